"""What a linear model can read in a text. Each feature turns texts into a table with a row for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.preprocessing import normalize

from condattn.classify.belief import belief_inputs, emphasis_of
from condattn.classify.objectives.base import Affine
from condattn.classify.text_set import TextSet
from condattn.text.corpus import TokenizedTexts
from condattn.text.features import Features
from condattn.text.lexicon_counts import lexicon_counts
from condattn.text.vector_choice import word_vectors

if TYPE_CHECKING:
    from condattn.text.sentences import SentenceEncoder

_CHARACTER_SPANS = (2, 3, 4, 5)
_LEAST_TEXTS = 2  # that a term must be in
_CHARACTERS = "#"  # marks a term made of characters; one made of words starts with a space
_MOST_REFERENCE_TERMS = 50_000

open_vectors = lru_cache(maxsize=1)(word_vectors)


class Feature:
    """A new one gives `compute`. It is sent to workers, so it holds what is large by its name."""

    # How much it may weigh in a `Regression`, where TF-IDF's words and its characters each have 1. None leaves it as
    # it is. The sizes were chosen on sent17, phrasebank, goemotions and tweet_spans.
    SIZE: ClassVar[float | None] = 1.0

    def fit(self, texts: TextSet) -> "Feature":
        """With whatever it learns from texts alone. Most learn nothing."""
        return self

    def __call__(self, texts: TextSet) -> Any:
        """[texts, columns], dense or sparse."""
        return texts.table(self, self.compute)

    def compute(self, texts: TextSet) -> Any:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class LexiconCounts(Feature):
    features: Features
    SIZE = 0.7

    def compute(self, texts: TextSet) -> np.ndarray:
        """[texts, 2C]"""
        lexicon, lexicon_ids = self.features.table(texts.corpus.texts())
        return np.asarray(lexicon_counts(texts.corpus, lexicon, lexicon_ids).toarray())


@dataclass(frozen=True, eq=False)
class MeanVectors(Feature):
    vectors: str  # their name or path
    SIZE = 1.2

    def compute(self, texts: TextSet) -> np.ndarray:
        return mean_vectors(texts.corpus, self.vectors)


@dataclass(frozen=True, eq=False)
class BeliefInputs(Feature):
    features: Features  # with a codebook
    vectors: str

    def compute(self, texts: TextSet) -> np.ndarray:
        lexicon, lexicon_ids = self.features.table(texts.corpus.texts())
        vectors = open_vectors(self.vectors).matrix(texts.corpus.words)
        return belief_inputs(texts.corpus, vectors, lexicon, lexicon_ids, emphasis_of(self.features))


@dataclass(frozen=True, eq=False)
class CodebookScores(Feature):
    """What a codebook says of each class, before any label."""

    inputs: BeliefInputs
    scores: Affine

    def compute(self, texts: TextSet) -> np.ndarray:
        return self.scores(self.inputs.compute(texts))


def mean_vectors(corpus: TokenizedTexts, vectors: str) -> np.ndarray:
    """[texts, dimensions], of unit length."""
    shape = len(corpus.lengths), len(corpus.words)
    tokens = sparse.csr_array((np.ones(len(corpus.ids)), corpus.ids, corpus.offsets), shape)
    return np.asarray(normalize(tokens @ open_vectors(vectors).matrix(corpus.words).astype(np.float32)))


@dataclass(frozen=True, eq=False)
class SentenceVectors(Feature):
    encoder: "SentenceEncoder"

    def compute(self, texts: TextSet) -> np.ndarray:
        return self.encoder.vectors(list(map(texts.reading.tokens, texts)))


@dataclass(frozen=True, eq=False)
class TermCounts(Feature):
    """Of words, word pairs, and runs of characters inside words."""

    terms: list[str]

    @classmethod
    def found_in(cls, texts: TextSet) -> "TermCounts":
        counter = CountVectorizer(analyzer=_terms_of, min_df=_LEAST_TEXTS, dtype=np.float32)
        try:
            counts = sparse.csr_array(counter.fit_transform(texts.corpus.texts()))
        except ValueError:  # no term is in two texts
            return cls([])
        found = cls(counter.get_feature_names_out().tolist())
        texts.memo.once(found, lambda: counts)
        return found

    def compute(self, texts: TextSet) -> sparse.csr_array:
        if not self.terms:
            return sparse.csr_array((len(texts), 0), dtype=np.float32)
        counter = CountVectorizer(analyzer=_terms_of, vocabulary=self.terms, dtype=np.float32)
        return sparse.csr_array(counter.transform(texts.corpus.texts()))


class TfIdf(Feature):
    """Of words and characters. It has to be fitted."""

    def fit(self, texts: TextSet) -> "FittedTfIdf":
        # Terms are counted once for all folds. Which of them a fit uses, and their weights, depend on its own texts.
        counter = texts.whole.memo.once(TfIdf, lambda: TermCounts.found_in(texts.whole))
        counts = counter(texts)
        used = np.flatnonzero((counts > 0).sum(axis=0) >= _LEAST_TEXTS)
        idf = TfidfTransformer().fit(counts[:, used].astype(np.float64)).idf_ if len(used) else np.zeros(0)
        is_characters = np.array([counter.terms[at].startswith(_CHARACTERS) for at in used], bool)
        by_kind = np.stack([np.where(is_characters, 0, idf), np.where(is_characters, idf, 0)])
        return FittedTfIdf(counter, used, by_kind.astype(np.float32))


@dataclass(frozen=True, eq=False)
class FittedTfIdf(Feature):
    counter: TermCounts
    used: np.ndarray  # positions among the counter's terms
    idf: np.ndarray  # [2, used]: inverse document frequencies, of the words and of the characters
    SIZE = None

    @property
    def terms(self) -> list[str]:
        return [self.counter.terms[at] for at in self.used]

    def __call__(self, texts: TextSet) -> sparse.csr_array:
        # Not for the whole, of which one fit may only ever read a small part.
        return texts.memo.once(self, lambda: self.compute(texts))

    def compute(self, texts: TextSet) -> sparse.csr_array:
        """Words and characters each get unit length, so that the many characters do not drown the words."""
        counts = self.counter(texts)[:, self.used]
        if not len(self.used):
            return sparse.csr_array(counts)
        words = TfidfTransformer(sublinear_tf=True)
        characters = TfidfTransformer(sublinear_tf=True)
        words.idf_, characters.idf_ = self.idf
        return sparse.csr_array(words.transform(counts) + characters.transform(counts))


def reference_tf_idf() -> TfidfVectorizer:
    """Of tokenised texts' words and word pairs: the usual baseline, whose score stands in every run record."""
    return TfidfVectorizer(analyzer=words_and_pairs, sublinear_tf=True, max_features=_MOST_REFERENCE_TERMS)


def words_and_pairs(words: Sequence[str]) -> list[str]:
    return [*words, *(" ".join(pair) for pair in pairwise(words))]


def _terms_of(words: Sequence[str]) -> list[str]:
    spaced = [f" {word} " for word in words]
    runs = (word[at : at + span] for word in spaced for span in _CHARACTER_SPANS for at in range(len(word) - span + 1))
    return [f" {term}" for term in words_and_pairs(words)] + [_CHARACTERS + run for run in runs]
