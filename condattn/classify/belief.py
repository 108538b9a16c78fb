"""What a codebook leads one to believe of a text: a linear model that needs no label, and that labels correct.

docs/codebook.md has the method. Its settings were chosen on held-out training rows.
"""

from dataclasses import dataclass

import numpy as np
from scipy import optimize

from condattn.classify.objectives.base import Affine, Objective
from condattn.text.encoding import Encoded, Labelled, scoring_batches
from condattn.text.features import Features
from condattn.text.lexicon_counts import lexicon_counts
from condattn.text.tuning import Tunable

_EMPHASIS = 5  # in a text's vector, a keyword counts as much as so many more words
_LEXICON_WEIGHT, _CODEBOOK_WEIGHT = 0.5, 0.3  # of these inputs, beside the text's vector
_USUAL_SPREAD, _USUAL_TEXTS = 0.05, 5  # of closeness counts: what is assumed where there are few texts to tell
_SURENESS = 2  # of the answers that it learns from itself
_RIDGE, _SELF_TAUGHT_WEIGHT = 20, 3
# Before any label: the multiple of the codebook's scores, and the deviations of that, of a bias and of a weight.
_TRUST, _TRUST_SPREAD, _BIAS_SPREAD, _WEIGHT_SPREAD = 1.5, 0.5, 0.5, 1.4
_MOST_ROWS = 20_000  # of each kind


@dataclass(frozen=True)
class Belief:
    """Its inputs are a text's lexicon counts [2C] and then its vector [W], as `Classifier` works them out."""

    regression: Affine  # its logits are calibrated
    emphasis: np.ndarray  # [C]: a token's weight in the text's vector is 1 and the largest of |c| times this

    def logits(self, texts: Encoded) -> np.ndarray:
        return self.regression(_inputs(texts, self.emphasis))


def fit_belief(train: Labelled, unlabelled: Encoded | None, features: Features, objective: Objective) -> Belief:
    width = features.width
    columns = features.codebook_columns
    size = features.size_of(features.lexicons[-1])  # of a keyword
    emphasis = np.zeros(width, np.float32)
    emphasis[columns] = _EMPHASIS / size
    rows = _spread_rows(len(train.labels))
    labelled = _inputs(train.texts.take(rows), emphasis)
    inputs = labelled
    if unlabelled:
        inputs = np.vstack([labelled, _inputs(unlabelled.take(_spread_rows(len(unlabelled.corpus.lengths))), emphasis)])

    # Everything is centred on the corpus, so a class that no word speaks for wins where no other has a word.
    mean = inputs.mean(axis=0)
    centred = inputs - mean
    scales = _scales(centred, width, columns, (unlabelled or train.texts).lexicon)

    # What the codebook says: each class's closeness counts, with those of negated words against it.
    said = np.zeros((inputs.shape[1], len(objective.totals)), np.float32)
    said[:width][columns] = np.eye(len(objective.totals)) / size
    said[width : 2 * width][columns] = -np.eye(len(objective.totals)) / size
    squares = np.square(centred @ said).mean(axis=1).sum() + _USUAL_TEXTS * _USUAL_SPREAD**2
    said /= np.sqrt(squares / (len(centred) + _USUAL_TEXTS))

    # A regression on its own answers finds the other words that go with them in this corpus.
    answers = objective.expected(_SURENESS * centred @ said)
    answers = (answers - answers.mean(axis=0)) / max(answers.std(axis=0).mean(), 0.1)
    taught = said + _SELF_TAUGHT_WEIGHT * scales[:, None] * _ridge(centred * scales, answers)
    taught *= _spread(centred @ said) / _spread(centred @ taught)

    labelled = labelled - mean
    trust, correction = _corrected(labelled @ taught, labelled * scales, train.labels[rows], objective)
    weights = trust * taught + scales[:, None] * correction.weights
    return Belief(Affine(weights, objective.prior_logits + correction.bias - mean @ weights), emphasis)


def _inputs(texts: Encoded, emphasis: np.ndarray) -> np.ndarray:
    counts = lexicon_counts(texts.corpus, texts.lexicon, texts.lexicon_ids)
    sums = np.zeros((counts.shape[0], texts.vectors.shape[1]), np.float32)
    # An encoder that is being fine-tuned has no vectors that would stay as they are.
    for rows in () if isinstance(texts, Tunable) else scoring_batches(texts):
        vectors, lexicon, lengths = (each.numpy() for each in texts.batch(rows))
        weights = 1 + (np.abs(lexicon) * emphasis).max(axis=1, keepdims=True)
        filled = lengths > 0
        if filled.any():
            sums[rows[filled]] = np.add.reduceat(weights * _unit(vectors), (lengths.cumsum() - lengths)[filled])
    return np.hstack([counts.astype(np.float32).toarray(), _unit(sums)])


def _scales(centred: np.ndarray, width: int, columns: slice, lexicon: np.ndarray) -> np.ndarray:
    """[inputs]: these give the lexicons, the codebook and the vector each a set length, however wide they are."""
    is_codebook = np.zeros(width, bool)
    is_codebook[columns] = True
    counts = np.arange(2 * width)
    parts = [
        (counts[np.tile(~is_codebook, 2)], _LEXICON_WEIGHT),
        (counts[np.tile(is_codebook, 2)], _CODEBOOK_WEIGHT),
        (np.arange(2 * width, centred.shape[1]), 1.0),
    ]
    scales = np.ones(centred.shape[1], np.float32)
    # The root keeps part of the head start that `Features` gives to narrow lexicons.
    scales[: 2 * width] = np.tile(np.abs(lexicon).max(axis=0).clip(min=1) ** -0.5, 2)
    for part, weight in parts:
        length = np.sqrt(np.square(centred[:, part] * scales[part]).sum(axis=1).mean())
        scales[part] *= weight / max(length, 0.1)
    return scales


def _ridge(inputs: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    gram = inputs.T @ inputs + _RIDGE * np.eye(inputs.shape[1], dtype=np.float32)
    return np.linalg.solve(gram, inputs.T @ outputs.astype(np.float32))


def _corrected(said: np.ndarray, inputs: np.ndarray, labels: np.ndarray, objective: Objective) -> tuple[float, Affine]:
    """The likeliest multiple of what was said, which may be zero, and a regression on what that leaves."""
    shape = (1 + inputs.shape[1], said.shape[1])
    if not len(labels):
        return _TRUST, Affine(np.zeros(shape)[1:], np.zeros(shape[1]))
    truth = objective.truth(labels)

    def unpacked(values: np.ndarray) -> tuple[float, Affine]:
        """From units in which each is expected to be 0, give or take 1."""
        table = values[1:].reshape(shape).astype(np.float32)
        return _TRUST + _TRUST_SPREAD * values[0], Affine(_WEIGHT_SPREAD * table[1:], _BIAS_SPREAD * table[0])

    def loss_and_gradient(values: np.ndarray) -> tuple[float, np.ndarray]:
        trust, correction = unpacked(values)
        logits = objective.prior_logits + trust * said + correction(inputs)
        errors = (objective.expected(logits) - truth).astype(np.float32)
        slopes = np.r_[
            _TRUST_SPREAD * (errors * said).sum(),
            _BIAS_SPREAD * errors.sum(axis=0),
            _WEIGHT_SPREAD * (inputs.T @ errors).ravel(),
        ]
        return objective.row_losses(logits, labels).sum() + values @ values / 2, slopes + values

    start = np.zeros(1 + shape[0] * shape[1])
    least = np.r_[-_TRUST / _TRUST_SPREAD, np.full(len(start) - 1, -np.inf)]
    options = {"maxiter": 100, "ftol": 1e-6}
    return unpacked(
        optimize.minimize(loss_and_gradient, start, jac=True, bounds=optimize.Bounds(least), options=options).x
    )


def _spread_rows(count: int) -> np.ndarray:
    """Over a file that may be sorted."""
    return np.arange(0, count, 1 + count // (_MOST_ROWS + 1))


def _spread(scores: np.ndarray) -> float:
    return max(float(np.sqrt(np.square(scores).mean())), 1e-6)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-6))
