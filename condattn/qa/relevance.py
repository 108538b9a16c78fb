"""Whether a question is about its passage at all. A reader's probability does not tell: it must pick something."""

import numpy as np

from condattn.qa.words import WORDS
from condattn.resources.catalogue import WORDLLAMA
from condattn.text.function_words import function_words
from condattn.text.languages import ENGLISH
from condattn.text.piece_vectors import included_vectors

_LEAST_SIMILARITY = 0.26  # 2% of the training questions of `squad` lie under it


def seems_unrelated(passage: str, question: str) -> bool:
    """By the mean cosine of the question's words to their nearest in the passage, so that "tall" meets "high"."""
    words = list(map(_content_words, (passage, question)))
    if not all(words):
        return False
    given, asked = map(_unit_vectors, words)
    return bool((asked @ given.T).max(axis=1).mean() < _LEAST_SIMILARITY)


def _content_words(text: str) -> list[str]:
    return sorted({word.lower() for word in WORDS.tokens(text).words if word[0].isalnum()} - function_words(ENGLISH))


def _unit_vectors(words: list[str]) -> np.ndarray:
    vectors = included_vectors(WORDLLAMA).matrix(words).astype(np.float32)
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
