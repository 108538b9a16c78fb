"""A codebook as a lexicon: each word's closeness to each class. docs/codebook.md has the method.

Being a lexicon, it is matched, negated, stored, shown, edited and shuffled as any other is.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from condattn.data.codebook import Code, Codebook
from condattn.data.records import Lexicon
from condattn.resources.catalogue import DEFAULT_VECTORS
from condattn.text.entries import match_to_tokens
from condattn.text.function_words import function_words, intensifiers, yes_and_no
from condattn.text.languages import ENGLISH
from condattn.text.matching import ANY_ENDING, TokenLexicon, Values
from condattn.text.piece_vectors import CONTINUING, DefaultVectors, included_vectors
from condattn.text.tokenizer import Tokenizer

CODEBOOK = "codebook"  # the lexicon's name
_THRESHOLD = 0.25  # a cosine below it is no closeness
_SHARED = 0.5  # how much of a word's mean cosine with all classes is taken off each
_LEAST_CLOSENESS = 0.02
_MOST_ANCHORS = 50  # of a class, for the nearest one
_WORDS_FOR_A_WILDCARD = 5
# In a class's name, these say nothing about its texts.
_PLACEHOLDERS = frozenset(
    ["class", "label", "category", "cat", "type", "group", "topic", "cluster", "code", "level", "other", "others"]
) | {"none", "misc", "true", "false", "pos", "neg", "neu", "one", "two", "three", "four", "five", "zero"}
_NAME_PARTS = re.compile(r"(?<=[a-z])(?=[A-Z])|[_./-]")


class _CommonWords(NamedTuple):
    rows: dict[str, int]  # the commonest word first
    vectors: np.ndarray  # of unit length


@lru_cache(maxsize=8)
def closeness_lexicon(codebook: Codebook, tokenizer: Tokenizer) -> TokenLexicon:
    """A keyword has 1 for its class. In English, whose vectors come with condattn, words near it have less."""
    keywords, _ = match_to_tokens(keyword_lexicon(codebook, tokenizer), tokenizer)
    keywords = replace(keywords, shareable=codebook.shareable)
    if tokenizer.language != ENGLISH:
        return keywords
    near = _near_words(codebook, tokenizer)
    return keywords.with_rows({word: {**row, **keywords.row(word, tokenizer)} for word, row in near.items()})


def as_entries(closeness: TokenLexicon) -> Lexicon:
    """As if it had been read from a file, for a study to keep and to audit beside its other lexicons."""
    rows = {key.replace(ANY_ENDING, "*"): row for key, row in closeness.rows.items()}
    rows |= {f"{prefix}*": row for prefix, row in closeness.prefixes.items()}
    values = np.array([[row.get(column, 0) for column in closeness.scales] for row in rows.values()], np.float32)
    columns = tuple(closeness.scales)
    return Lexicon(closeness.name, columns, tuple(rows), values, wildcards=True, shareable=closeness.shareable)


def keyword_lexicon(codebook: Codebook, tokenizer: Tokenizer) -> Lexicon:
    """A class's name is one of its keywords."""
    entries = [
        list(filter(None, [" ".join(name_words(code.name, tokenizer)), *code.keywords])) for code in codebook.codes
    ]
    rows = {entry: row for row, entry in enumerate(dict.fromkeys(entry for each in entries for entry in each))}
    values = np.zeros((len(rows), len(entries)), np.float32)
    for column, own in enumerate(entries):
        values[[rows[entry] for entry in own], column] = 1
    return Lexicon(CODEBOOK, codebook.names, tuple(rows), values, wildcards=True)


def name_words(name: str, tokenizer: Tokenizer) -> list[str]:
    """Those that tell what the class is about. `class_a` has none, and nor has `not sarcastic`."""
    words = tokenizer(_NAME_PARTS.sub(" ", name).lower()).words
    if "non" in words or not tokenizer.negation.negators.isdisjoint(words):
        return []
    telling = [word for word in _content_words(words, tokenizer) if word not in _PLACEHOLDERS]
    if tokenizer.language != ENGLISH:
        return [word for word in telling if len(word) > 1 or not word.isascii()]
    return [word for word in telling if len(word) > 2 and word in _vocabulary().rows]


def _content_words(words: Iterable[str], tokenizer: Tokenizer) -> list[str]:
    empty = _empty_words(tokenizer.language)
    return [word for word in words if word.isalpha() and word not in empty]


def _empty_words(language: str) -> frozenset[str]:
    return function_words(language) | intensifiers(language) | yes_and_no(language)


def _near_words(codebook: Codebook, tokenizer: Tokenizer) -> dict[str, Values]:
    vocabulary = _vocabulary()
    cosines = np.zeros((len(vocabulary.rows), len(codebook.codes)), np.float32)
    for column, (code, described) in enumerate(zip(codebook.codes, _descriptions(codebook, tokenizer), strict=True)):
        anchors = _anchors(code, tokenizer)
        centre = _unit(anchors.sum(axis=0) + described)
        central = (
            anchors[np.argsort(-anchors @ centre, kind="stable")[:_MOST_ANCHORS]] if len(anchors) else centre[None]
        )
        # The centre finds what the keywords share, and the nearest of them what each adds.
        cosines[:, column] = (vocabulary.vectors @ centre + (vocabulary.vectors @ central.T).max(axis=1)) / 2
    cosines -= _SHARED * cosines.mean(axis=1, keepdims=True)
    closeness = (cosines - _THRESHOLD) / (1 - _THRESHOLD)

    words = list(vocabulary.rows)
    near: dict[str, dict[str, float]] = {}
    for row, column in np.argwhere(closeness >= _LEAST_CLOSENESS).tolist():
        near.setdefault(words[row], {})[codebook.codes[column].name] = round(float(closeness[row, column]), 2)
    return dict(near)


def _anchors(code: Code, tokenizer: Tokenizer) -> np.ndarray:
    """[anchors, dimensions]: the vectors of a class's name and of its keywords."""
    phrases = [name_words(code.name, tokenizer), *(_keyword_words(keyword, tokenizer) for keyword in code.keywords)]
    anchors = [_mean_vector(words) for words in phrases if words]
    return np.array(anchors, np.float32).reshape(len(anchors), _vectors().dimensions)


def _keyword_words(keyword: str, tokenizer: Tokenizer) -> list[str]:
    """`frustrat*` is no word, so the commonest words that it meets stand for it. `not happy` is far from `happy`."""
    if keyword.endswith("*") and (stem := keyword[:-1].lower()).isalpha():
        return _starting(stem)
    words = tokenizer(keyword.replace("*", "")).words
    return _content_words(words, tokenizer) if tokenizer.negation.negators.isdisjoint(words) else []


def _descriptions(codebook: Codebook, tokenizer: Tokenizer) -> np.ndarray:
    """[classes, dimensions]: what sets each description apart from the others, and zeros where there is none."""
    words = [_content_words(tokenizer(code.description).words, tokenizer) for code in codebook.codes]
    vectors = np.array([_mean_vector(each) for each in words])
    described = vectors.any(axis=1)
    if described.sum() > 1:
        vectors[described] -= vectors[described].mean(axis=0)
    return _unit(vectors)


def _mean_vector(words: list[str]) -> np.ndarray:
    return _unit(_vectors().matrix(words).sum(axis=0, dtype=np.float32))


def _unit(vectors: np.ndarray) -> np.ndarray:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-6))


def _vectors() -> DefaultVectors:
    vectors = included_vectors(DEFAULT_VECTORS)
    assert isinstance(vectors, DefaultVectors)
    return vectors


@cache
def _vocabulary() -> _CommonWords:
    empty = _empty_words(ENGLISH)
    words = [word for word in _vectors().pieces if (word.isalpha() or not word.isascii()) and word not in empty]
    words = [word for word in words if not word.startswith(CONTINUING)]
    return _CommonWords({word: row for row, word in enumerate(words)}, _unit(_vectors().piece_matrix(words)))


@lru_cache(maxsize=2**12)
def _starting(stem: str) -> list[str]:
    return list(islice((word for word in _vocabulary().rows if word.startswith(stem)), _WORDS_FOR_A_WILDCARD))
