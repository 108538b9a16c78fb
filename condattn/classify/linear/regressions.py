"""The two ways to fit a linear model. Each is a `Method`, and both give a `LinearModel`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.linear_model import Ridge

from condattn.classify.belief import corrected, with_every_class
from condattn.classify.folds import cross_fit
from condattn.classify.linear.features import CodebookScores, Feature
from condattn.classify.linear.model import LinearModel
from condattn.classify.objectives import objective_of
from condattn.classify.objectives.base import Affine, Decision
from condattn.classify.text_set import LabelledTexts
from condattn.data.targets import Target
from condattn.text.corpus import Reading

INNER_FOLDS = 3  # on which settings are chosen
_PENALTIES = (0.5, 1.5, 4.5)  # of the ridge regression
_COUNT_SIZES = (0.03, 0.15, 0.7, 3.0)  # how far one lexicon word is expected to move a logit
_SCORE_SIZE = 10.0  # so large that the first stage's scores are hardly held back


@dataclass(frozen=True)
class Regression:
    """One regression on all features. It has nothing to choose, so it suits few rows. It gives the likeliest answer."""

    features: tuple[Feature, ...]
    codebook: CodebookScores | None = None  # what it starts from, and believes less as labels disagree

    def fit(self, rows: LabelledTexts) -> LinearModel:
        features = tuple(feature.fit(rows.texts) for feature in self.features)
        tables = [_standardised(feature(rows.texts), feature.SIZE) for feature in features]
        inputs = sparse.hstack([sparse.csr_array(table.inputs) for table in tables], format="csr")
        objective = objective_of(rows.target, rows.labels, balanced=False)
        believed = []
        if self.codebook:
            trust, found = corrected(self.codebook(rows.texts), inputs, rows.labels, with_every_class(objective))
            believed.append((self.codebook, trust * np.eye(len(found.bias))))
        else:
            found = objective.fit_linear(inputs, rows.labels, tol=1e-3)

        weights = found.weights * np.concatenate([table.scales for table in tables])[:, None]
        bias = found.bias - np.concatenate([table.centre for table in tables]) @ weights
        ends = np.cumsum([len(table.scales) for table in tables])
        return LinearModel(
            reading=rows.texts.reading,
            target=rows.target,
            parts=(*zip(features, np.split(weights, ends[:-1]), strict=True), *believed),
            bias=bias,
            decision=objective.decision(np.zeros(0)),
        )


def believing(codebook: CodebookScores, target: Target, reading: Reading) -> LinearModel:
    """What a `Regression` would be with no rows."""
    outputs = len(target.names)
    objective = with_every_class(objective_of(target, [], balanced=False))
    trust, found = corrected(np.zeros((0, outputs)), np.zeros((0, 0)), np.zeros(0), objective)
    parts = ((codebook, trust * np.eye(outputs)),)
    return LinearModel(reading, target, parts, found.bias, objective.decision(np.zeros(0)))


class _Standardised(NamedTuple):
    inputs: Any  # (table - centre) * scales
    centre: np.ndarray
    scales: np.ndarray


def _standardised(table: Any, size: float | None) -> _Standardised:
    """Centred, and with `size` as the spread of all its columns together."""
    columns = table.shape[1]
    if size is None:
        return _Standardised(table, np.zeros(columns), np.ones(columns))
    centre = table.mean(axis=0)
    scales = np.full(columns, size / (np.sqrt(table.var(axis=0).sum()) or 1))
    return _Standardised((table - centre) * scales, centre, scales)


@dataclass(frozen=True)
class StackedRegression:
    """A ridge regression scores the text, and a second regression weighs those scores against the counts.

    The second stage learns from scores of rows that the first had not seen, and is calibrated. It is also cheap, and
    fits on the same rows share their first stage, so several lexicons cost little more than one.
    """

    text: Feature | None
    counts: Feature | None

    def fit(self, rows: LabelledTexts) -> LinearModel:
        nothing = np.zeros((len(rows.labels), 0))
        first = rows.memo.once(self.text, partial(_first_stage, self.text, rows)) if self.text else None
        scores = first.unseen if first else nothing
        logits, decision = second_stage(scores, self.counts(rows.texts) if self.counts else nothing, rows)

        # Both stages are linear, so together they are one set of weights.
        of_scores, of_counts = np.split(logits.weights, [scores.shape[1]])
        parts = []
        bias = logits.bias
        if first:
            parts.append((first.feature, first.scorer.weights @ of_scores))
            bias = bias + first.scorer.bias @ of_scores
        if self.counts:
            parts.append((self.counts, of_counts))
        return LinearModel(rows.texts.reading, rows.target, tuple(parts), bias, decision)


class _FirstStage(NamedTuple):
    feature: Feature  # fitted
    scorer: Affine
    unseen: np.ndarray  # [rows, outputs]: each row's scores from a fit without it


def _first_stage(text: Feature, rows: LabelledTexts) -> _FirstStage | None:
    """None if the feature finds nothing in these texts."""
    feature = text.fit(rows.texts)
    inputs = feature(rows.texts)
    if not inputs.shape[1]:
        return None
    targets = rows.objective.truth(rows.labels).astype(np.float32)
    weights = rows.objective.row_weights(rows.labels)

    def fit(penalty: float, seen: np.ndarray) -> Affine:
        ridge = Ridge(penalty, tol=1e-3).fit(inputs[seen], targets[seen], weights[seen])
        return Affine(np.atleast_2d(ridge.coef_).T, np.atleast_1d(ridge.intercept_))

    scorer, unseen = _tuned(fit, _PENALTIES, inputs, lambda scores: np.square(scores - targets).sum(axis=1), rows)
    return _FirstStage(feature, scorer, unseen)


def second_stage(scores: np.ndarray, counts: np.ndarray, rows: LabelledTexts) -> tuple[Affine, Decision]:
    """From [scores, counts] to calibrated logits, and the rule for answers. Either table may have no columns."""
    objective = rows.objective
    inputs = np.hstack([scores, counts])
    typical = np.sqrt(np.square(counts).sum(axis=0) / np.maximum((counts != 0).sum(axis=0), 1))
    used = np.concatenate([np.ones(scores.shape[1], bool), typical > 0])

    def fit(size: float, seen: np.ndarray) -> Affine:
        scales = np.concatenate([np.full(scores.shape[1], _SCORE_SIZE), size / typical[typical > 0]])
        # Centred, since the solver is slow on inputs that are large and far from zero.
        centre = inputs[seen][:, used].mean(axis=0)
        found = objective.fit_linear((inputs[seen][:, used] - centre) * scales, rows.labels[seen], tol=1e-3)
        weights = np.zeros((len(used), len(found.bias)))
        weights[used] = found.weights * scales[:, None]
        return Affine(weights, found.bias - centre @ weights[used])

    sizes = _COUNT_SIZES if typical.any() else [0.0]
    found, unseen = _tuned(fit, sizes, inputs, lambda logits: objective.row_losses(logits, rows.labels), rows)
    calibration = objective.calibrate([unseen], rows.labels, [1])
    (multiple,) = calibration.multiples
    return Affine(multiple * found.weights, multiple * found.bias + calibration.bias), calibration.decision


def _tuned(
    fit: Callable[[float, np.ndarray], Affine],
    settings: Sequence[float],
    inputs: Any,
    row_losses: Callable[[np.ndarray], np.ndarray],
    rows: LabelledTexts,
) -> tuple[Affine, np.ndarray]:
    """The fit to all rows with the setting that does best on the inner folds, and its outputs on those folds."""
    folds = rows.memo.once(_tuned, lambda: rows.folds(INNER_FOLDS))
    weights = rows.objective.row_weights(rows.labels)

    def predict(model: Affine, held: np.ndarray) -> np.ndarray:
        return model(inputs[held])

    unseen = {each: cross_fit(partial(fit, each), predict, folds, range(INNER_FOLDS)).unseen for each in settings}
    best = min(settings, key=lambda each: weights @ row_losses(unseen[each]))
    return fit(best, np.arange(len(rows.labels))), unseen[best]
