"""How much of a dataset a lexicon has anything to say about."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from condattn.core.errors import UserError, plain_message
from condattn.data.records import Dataset, Lexicon
from condattn.resources import library
from condattn.text.corpus import Reading, cached_corpus
from condattn.text.entries import match_to_tokens
from condattn.text.features import Evidence, Features
from condattn.text.languages import ENGLISH
from condattn.text.matching import TokenLexicon
from condattn.text.tokenizer import Tokenizer

_COMMONEST = 15


@dataclass(frozen=True)
class Shares:
    tokens: float
    texts: float  # that hold at least one match


@dataclass(frozen=True)
class Coverage:
    overall: Shares
    by_class: dict[str, Shares]
    negated: float  # the share of the matches
    matches: list[tuple[str, int]]
    misses: list[tuple[str, int]]  # without function words, punctuation and tags


def coverage(lexicon: Lexicon, dataset: Dataset, reading: Reading) -> Coverage:
    """On the training texts alone, so that improving a word list by it never peeks at the test set."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    corpus = cached_corpus(dataset.train.texts, reading)
    matched, _ = match_to_tokens(lexicon, reading.tokenizer)
    hits = np.zeros(len(dataset.train))
    negated = 0
    matches = Counter[str]()
    misses = corpus.counts()
    for row, words in enumerate(corpus.texts()):
        for match in matched.matches(words, reading.tokenizer):
            hits[row] += len(match.positions)
            negated += match.negated
            matches[match.entry] += 1
            misses.subtract(words[position] for position in match.positions)
    is_in = dataset.target.in_categories(np.array(dataset.train.labels))

    def shares(rows: np.ndarray) -> Shares:
        tokens = max(corpus.lengths[rows].sum(), 1)
        texts = max(rows.sum(), 1)
        return Shares(float(hits[rows].sum() / tokens), float((hits[rows] > 0).sum() / texts))

    # In another language, the commonest words stand in for a list of function words.
    function_words = (
        ENGLISH_STOP_WORDS if reading.tokenizer.language == ENGLISH else dict(corpus.counts().most_common(100))
    )
    misses = Counter({word: n for word, n in (+misses).items() if word.isalpha() and word not in function_words})
    by_class = dict(zip(dataset.target.categories, map(shares, is_in.T), strict=True))
    return Coverage(
        overall=shares(np.ones(len(hits), bool)),
        by_class=by_class,
        negated=negated / max(matches.total(), 1),
        matches=matches.most_common(_COMMONEST),
        misses=misses.most_common(_COMMONEST),
    )


def lexicons_here() -> tuple[list[TokenLexicon], list[str]]:
    """The lexicons, and what is wrong with each that cannot be read."""
    lexicons = []
    problems = []
    for name in library.names_here("lexicon"):
        try:
            lexicons.append(match_to_tokens(library.load_lexicon(name), Tokenizer())[0])
        except UserError as error:
            problems.append(f"Left out {name}: {plain_message(error)}")
    return lexicons, problems


def look_up(text: str, lexicons: list[TokenLexicon]) -> dict[str, Evidence]:
    """By typed word."""
    tokenized = Tokenizer()(text)
    evidence = Features(tuple(lexicons)).evidence(tokenized.words)
    return {token.text: each for token, each in zip(tokenized.tokens, evidence, strict=True) if token.end > token.start}
