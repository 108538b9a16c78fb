"""How much of a dataset a lexicon has anything to say about."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from condattn.explanations.what_if import typed_words
from condattn.resources import library
from condattn.resources.records import Dataset, Lexicon
from condattn.text.corpus import cached_corpus
from condattn.text.features import Row, TokenLexicon, match_to_tokens
from condattn.training.config import Config

_COMMONEST = 15


@dataclass(frozen=True)
class Shares:
    tokens: float
    texts: float  # that hold at least one match


@dataclass(frozen=True)
class Coverage:
    overall: Shares
    by_class: dict[str, Shares]
    matches: list[tuple[str, int]]
    misses: list[tuple[str, int]]  # without function words, punctuation and tags


def notes_on(lexicon: Lexicon) -> list[str]:
    """What the reader merged or skipped, and the entries that can never count."""
    _, unmatchable = match_to_tokens(lexicon)
    if not unmatchable:
        return list(lexicon.notes)
    examples = ", ".join(map(repr, unmatchable[:5]))
    return [
        *lexicon.notes,
        f"{len(unmatchable):,} of {len(lexicon.words):,} entries can never match, since they are phrases, hyphenated "
        f"words or numbers and a model looks up one token at a time: {examples}.",
    ]


def coverage(lexicon: Lexicon, dataset: Dataset) -> Coverage:
    """On the training texts alone, so that improving a word list by it never peeks at the test set."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    corpus, (matched, _) = cached_corpus(dataset.train.texts, Config.max_tokens), match_to_tokens(lexicon)
    known = np.array([bool(matched.row(word)) for word in corpus.words], bool)
    hits = np.diff(np.concatenate([[0], known[corpus.ids].cumsum()])[corpus.offsets])  # in each text
    labels = np.array(dataset.train.labels)

    def shares(rows: np.ndarray) -> Shares:
        tokens, texts = max(corpus.lengths[rows].sum(), 1), max(rows.sum(), 1)
        return Shares(float(hits[rows].sum() / tokens), float((hits[rows] > 0).sum() / texts))

    counts = corpus.counts()
    matches = Counter({word: count for word, count in counts.items() if matched.row(word)})
    misses = Counter(
        {word: n for word, n in (counts - matches).items() if word.isalpha() and word not in ENGLISH_STOP_WORDS}
    )
    by_class = {name: shares(labels == label) for label, name in enumerate(dataset.labels)}
    return Coverage(shares(labels >= 0), by_class, matches.most_common(_COMMONEST), misses.most_common(_COMMONEST))


def lexicons_here() -> list[TokenLexicon]:
    return [match_to_tokens(library.load_lexicon(name))[0] for name in library.names_here("lexicon")]


def look_up(text: str, lexicons: list[TokenLexicon]) -> dict[str, dict[str, Row]]:
    return {word: {each.name: row for each in lexicons if (row := each.row(word))} for word in typed_words(text)}
