"""Two stages: a ridge regression scores the text, and a second regression weighs that against lexicon counts.

The second stage learns from scores of rows that the first had not seen. It is also cheap, so every lexicon can be tried
on one and the same first stage.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.linear_model import Ridge

from condattn.classify.objectives.base import Affine, Answers, Decision, Objective
from condattn.classify.references import words_and_pairs
from condattn.data.targets import Target

_PENALTIES = (0.5, 1.5, 4.5)  # of the ridge regression
_COUNT_SIZES = (0.03, 0.15, 0.7, 3.0)  # how far one lexicon word is expected to move a logit
_SCORE_SIZE = 10.0  # so large that the first stage's scores are hardly held back
_CHARACTER_SPANS = (2, 3, 4, 5)
_LEAST_TEXTS = 2  # that a term must be in
_CHARACTERS = "#"  # marks a term made of characters; one made of words starts with a space


class Head(NamedTuple):
    target: Target
    logits: Affine  # calibrated
    decision: Decision

    def __call__(self, inputs: np.ndarray) -> Answers:
        return self.decision.answers(self.target, self.logits(inputs))


class TrainingRows(NamedTuple):
    """The training rows, apart from their inputs."""

    labels: np.ndarray
    folds: np.ndarray  # each row's inner fold, on which settings are chosen
    objective: Objective

    @property
    def weights(self) -> np.ndarray:
        return np.asarray(self.objective.row_weights(self.labels))

    def splits(self) -> list[tuple[np.ndarray, np.ndarray]]:
        return [(np.flatnonzero(self.folds != fold), np.flatnonzero(self.folds == fold)) for fold in set(self.folds)]


def count_terms(texts: Sequence[Sequence[str]], terms: list[str] | None = None) -> tuple[sparse.csr_array, list[str]]:
    """[texts, terms]: words, word pairs, and runs of characters inside words."""
    counter = CountVectorizer(analyzer=_terms_of, vocabulary=terms, min_df=_LEAST_TEXTS, dtype=np.float32)
    return sparse.csr_array(counter.fit_transform(texts)), counter.get_feature_names_out().tolist()


def _terms_of(words: Sequence[str]) -> list[str]:
    spaced = [f" {word} " for word in words]
    runs = (word[at : at + span] for word in spaced for span in _CHARACTER_SPANS for at in range(len(word) - span + 1))
    return [f" {term}" for term in words_and_pairs(list(words))] + [_CHARACTERS + run for run in runs]


def fit_idf(counts: sparse.csr_array, terms: list[str]) -> np.ndarray:
    """[2, terms]: inverse document frequencies, of the words and of the characters. Too rare a term gets 0."""
    idf = TfidfTransformer().fit(counts.astype(np.float64)).idf_ * ((counts > 0).sum(axis=0) >= _LEAST_TEXTS)
    is_characters = np.array([term[0] == _CHARACTERS for term in terms])
    return np.stack([idf * ~is_characters, idf * is_characters]).astype(np.float32)


def tf_idf(counts: sparse.csr_array, idf: np.ndarray) -> sparse.csr_array:
    """Words and characters each get unit length, so that the many characters do not drown the words."""
    words, characters = TfidfTransformer(sublinear_tf=True), TfidfTransformer(sublinear_tf=True)
    words.idf_, characters.idf_ = idf
    return sparse.csr_array(words.transform(counts) + characters.transform(counts))


def fit_scorer(inputs: Any, rows: TrainingRows) -> tuple[Affine, np.ndarray]:
    """The first stage, and its scores [rows, classes] for the training rows as if it had not seen each."""
    targets = rows.objective.truth(rows.labels).astype(np.float32)

    def fitted(seen: np.ndarray, penalty: float) -> Affine:
        ridge = Ridge(penalty, tol=1e-3).fit(inputs[seen], targets[seen], rows.weights[seen])
        return Affine(np.atleast_2d(ridge.coef_).T, ridge.intercept_)

    unseen = {penalty: np.zeros_like(targets) for penalty in _PENALTIES}
    for seen, held in rows.splits():
        for penalty, scores in unseen.items():
            scores[held] = fitted(seen, penalty)(inputs[held])
    best = min(unseen, key=lambda penalty: rows.weights @ np.square(unseen[penalty] - targets).sum(axis=1))
    return fitted(np.arange(len(targets)), best), unseen[best]


def fit_head(scores: np.ndarray, counts: np.ndarray, rows: TrainingRows) -> Head:
    """The second stage, from [scores, counts] to logits. Either may have no columns."""
    typical = np.sqrt(np.square(counts).sum(axis=0) / np.maximum((counts != 0).sum(axis=0), 1))
    inputs, used = np.hstack([scores, counts]), np.concatenate([np.ones(scores.shape[1], bool), typical > 0])

    def fitted(seen: np.ndarray, size: float) -> Affine:
        scales = np.concatenate([np.full(scores.shape[1], _SCORE_SIZE), size / typical[typical > 0]])
        # Centred, since the solver is slow on inputs that are large and far from zero.
        centre = inputs[seen][:, used].mean(axis=0)
        found = rows.objective.fit_linear((inputs[seen][:, used] - centre) * scales, rows.labels[seen], tol=1e-3)
        weights = np.zeros((len(used), len(found.bias)))
        weights[used] = found.weights * scales[:, None]
        return Affine(weights, found.bias - centre @ weights[used])

    sizes = _COUNT_SIZES if typical.any() else [0.0]
    unseen = {size: np.zeros((len(inputs), len(rows.objective.totals))) for size in sizes}
    for seen, held in rows.splits():
        for size, logits in unseen.items():
            logits[held] = fitted(seen, size)(inputs[held])
    best = min(unseen, key=lambda size: rows.weights @ rows.objective.row_losses(unseen[size], rows.labels))
    (multiple,), shift, decision, *_ = rows.objective.calibrate([unseen[best]], rows.labels, [1])
    weights, bias = fitted(np.arange(len(inputs)), best)
    return Head(rows.objective.target, Affine(multiple * weights, multiple * bias + shift), decision)
