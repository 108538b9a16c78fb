"""What a codebook leads one to believe of a text: a linear model that needs no label, and that labels correct.

docs/codebook.md has the method. Its settings were chosen on held-out training rows. Nothing here needs PyTorch.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, sparse

from condattn.classify.objectives.base import Affine, Objective
from condattn.text.corpus import TokenizedTexts
from condattn.text.features import Features
from condattn.text.lexicon_counts import lexicon_counts

_EMPHASIS = 5  # in a text's vector, a keyword counts as much as so many more words
_LEXICON_WEIGHT = 0.5  # this and the next are beside the text's vector
_CODEBOOK_WEIGHT = 0.3
_USUAL_SPREAD = 0.05  # of closeness counts. It is assumed as firmly as if some texts had shown it
_USUAL_TEXTS = 5
_SURENESS = 2  # of the answers that it learns from itself
_RIDGE = 20
_SELF_TAUGHT_WEIGHT = 3
# Before any label: the multiple of the codebook's scores, and the deviations of that, of a bias and of a weight.
_TRUST = 1.5
_TRUST_SPREAD = 0.5
_BIAS_SPREAD = 0.5
_WEIGHT_SPREAD = 1.4
_ASSUMED_ROWS = 3  # of each class, beside those that are labelled


class Prior(NamedTuple):
    """What the codebook and the texts say, before any label. It reads `belief_inputs`."""

    scores: Affine  # centred on the texts, with a deviation of about 1
    mean: np.ndarray  # [inputs]; with the next, it standardises the inputs
    scales: np.ndarray


def emphasis_of(features: Features) -> np.ndarray:
    """[C]: a token's weight in its text's vector is 1, plus the largest of |c| times this."""
    emphasis = np.zeros(features.width, np.float32)
    emphasis[features.codebook_columns] = _EMPHASIS / features.size_of(features.lexicons[-1])
    return emphasis


def belief_inputs(
    corpus: TokenizedTexts, vectors: np.ndarray, lexicon: np.ndarray, lexicon_ids: np.ndarray, emphasis: np.ndarray
) -> np.ndarray:
    """[texts, 2C + W]: lexicon counts and a vector, as `Classifier` works them out. `vectors` go with `corpus.ids`."""
    weights = 1 + (np.abs(lexicon) * emphasis).max(axis=1)
    tokens = sparse.csr_array((weights[lexicon_ids], corpus.ids, corpus.offsets), (len(corpus.lengths), len(vectors)))
    counts = lexicon_counts(corpus, lexicon, lexicon_ids).astype(np.float32).toarray()
    return np.hstack([counts, _unit(tokens @ _unit(vectors.astype(np.float32)))])


def prior_of(inputs: np.ndarray, features: Features, objective: Objective) -> Prior:
    """It is centred on the texts, so a class with no keywords wins where no other class has a word."""
    mean = inputs.mean(axis=0)
    centred = inputs - mean
    scales = _scales(centred, features)

    # What the codebook says: each class's closeness counts, with those of negated words against it.
    classes = len(objective.totals)
    own = np.eye(classes) / features.size_of(features.lexicons[-1])
    said = np.zeros((inputs.shape[1], classes), np.float32)
    said[features.codebook_columns] = own
    said[features.width :][features.codebook_columns] = -own
    squares = np.square(centred @ said).mean(axis=1).sum() + _USUAL_TEXTS * _USUAL_SPREAD**2
    said /= np.sqrt(squares / (len(centred) + _USUAL_TEXTS))

    # A regression on its own answers finds the other words that go with them in these texts.
    answers = objective.expected(_SURENESS * (centred @ said))
    answers = (answers - answers.mean(axis=0)) / max(answers.std(axis=0).mean(), 0.1)
    weights = said + _SELF_TAUGHT_WEIGHT * scales[:, None] * _ridge(centred * scales, answers)
    weights *= _spread(centred @ said) / _spread(centred @ weights)
    return Prior(Affine(weights, -mean @ weights), mean, scales)


def corrected(scores: np.ndarray, inputs: Any, labels: np.ndarray, objective: Objective) -> tuple[float, Affine]:
    """The likeliest multiple of a prior's scores, which may be 0, and a regression on what that leaves.

    The two add up to calibrated logits. `inputs` are standardised, and may be sparse.
    """
    shape = (1 + inputs.shape[1], scores.shape[1])
    truth = objective.truth(labels)

    def unpacked(values: np.ndarray) -> tuple[float, Affine]:
        """From units in which each is expected to be 0, give or take 1."""
        table = values[1:].reshape(shape).astype(np.float32)
        regression = Affine(_WEIGHT_SPREAD * table[1:], objective.prior_logits + _BIAS_SPREAD * table[0])
        return _TRUST + _TRUST_SPREAD * values[0], regression

    def loss_and_gradient(values: np.ndarray) -> tuple[float, np.ndarray]:
        trust, regression = unpacked(values)
        logits = trust * scores + regression(inputs)
        errors = (objective.expected(logits) - truth).astype(np.float32)
        slopes = np.r_[
            _TRUST_SPREAD * (errors * scores).sum(),
            _BIAS_SPREAD * errors.sum(axis=0),
            _WEIGHT_SPREAD * (inputs.T @ errors).ravel(),
        ]
        return objective.row_losses(logits, labels).sum() + values @ values / 2, slopes + values

    start = np.zeros(1 + shape[0] * shape[1])
    if not len(labels):
        return unpacked(start)
    bounds = optimize.Bounds(np.r_[-_TRUST / _TRUST_SPREAD, np.full(len(start) - 1, -np.inf)])
    options = {"maxiter": 100, "ftol": 1e-6}
    return unpacked(optimize.minimize(loss_and_gradient, start, jac=True, bounds=bounds, options=options).x)


def with_every_class(objective: Objective) -> Objective:
    """A codebook says that each of its classes occurs, even one that no labelled row has."""
    rows = objective.rows + _ASSUMED_ROWS * max(len(objective.totals), 2)
    return replace(objective, totals=objective.totals + _ASSUMED_ROWS, rows=rows)


def _scales(centred: np.ndarray, features: Features) -> np.ndarray:
    """[inputs]: these give the lexicons, the codebook and the vector each a set length, however wide they are."""
    width = features.width
    is_codebook = np.zeros(width, bool)
    is_codebook[features.codebook_columns] = True
    counts = np.arange(2 * width)
    parts = [
        (counts[np.tile(~is_codebook, 2)], _LEXICON_WEIGHT),
        (counts[np.tile(is_codebook, 2)], _CODEBOOK_WEIGHT),
        (np.arange(2 * width, centred.shape[1]), 1.0),
    ]
    scales = np.ones(centred.shape[1], np.float32)
    # The root keeps part of the head start that `Features` gives to narrow lexicons.
    scales[counts] = np.tile(features.column_sizes**-0.5, 2)
    for part, weight in parts:
        length = np.sqrt(np.square(centred[:, part] * scales[part]).sum(axis=1).mean())
        scales[part] *= weight / max(length, 0.1)
    return scales


def _ridge(inputs: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    gram = inputs.T @ inputs + _RIDGE * np.eye(inputs.shape[1], dtype=np.float32)
    return np.linalg.solve(gram, inputs.T @ outputs.astype(np.float32))


def _spread(scores: np.ndarray) -> float:
    return max(float(np.sqrt(np.square(scores).mean())), 1e-6)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-6))
