"""Prediction-powered inference for logistic and linear regression, with power tuning (Angelopoulos et al. 2023).

loss = loss(labels) + weight * (loss(predictions, unlabelled rows) - loss(predictions, labelled rows))

A linear regression adds up the three parts' coefficients in this way, as the authors' ppi-python does. Their standard
errors are too small for a value that only twenty labelled rows have, so ours allow for each labelled row's leverage, as
HC3 does (MacKinnon and White 1985), and the intervals are Student's.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from condattn.runs.verdict import ALPHA

_MOST_STEPS = 50
_MOST_LOG_ODDS = 15  # a coefficient beyond this is on its way to infinity


class Observed(NamedTuple):
    inputs: np.ndarray  # [rows, terms], with a column of ones, and none on a scale far from 1
    outcome: np.ndarray  # [rows]


class Coefficients(NamedTuple):
    estimates: np.ndarray
    covariance: np.ndarray
    reach: float  # of a 95% interval, in standard errors
    weight: float


def estimate(labelled: Observed, predicted: np.ndarray, rest: Observed, is_logistic: bool) -> Coefficients:
    """`predicted` is for the labelled rows, and `rest` has the others' predictions as its outcome.

    Raises LinAlgError if the rows leave a coefficient open, or make it infinite.
    """
    modelled = Observed(labelled.inputs, predicted)
    n, terms = labelled.inputs.shape
    others = len(rest.outcome)

    def fit(weight: float) -> np.ndarray:
        parts = [(1.0, labelled), (weight, rest), (-weight, modelled)] if weight else [(1.0, labelled)]
        if is_logistic:
            return _minimum(parts, is_logistic)
        return np.asarray(sum(share * plain_estimate(rows, is_logistic) for share, rows in parts))

    def bread(at: np.ndarray) -> np.ndarray:
        summed = _curvature(labelled.inputs, at, is_logistic) + _curvature(rest.inputs, at, is_logistic)
        return np.linalg.inv(summed / (n + others))

    def influences(rows: Observed, at: np.ndarray) -> np.ndarray:
        """[rows, terms]: how each row pulls at each coefficient."""
        return np.asarray((rows.inputs * _errors(rows, at, is_logistic)[:, None]) @ bread(at))

    found = fit(0.0)
    weight = 0.0
    rest_can_help = others > terms and np.linalg.matrix_rank(rest.inputs.T @ rest.inputs) == terms
    for _ in range(2 if rest_can_help else 0):  # the best weight depends a little on the coefficients
        of_labels, of_model, of_rest = (influences(rows, found) for rows in (labelled, modelled, rest))
        together = ((of_labels - of_labels.mean(axis=0)) * (of_model - of_model.mean(axis=0))).sum() / n
        spread = (1 + n / others) * np.vstack([of_model, of_rest]).var(axis=0, ddof=1).sum()
        weight = float(np.clip(together / (spread + 1e-12), 0, 1))
        found = fit(weight)

    corrections = influences(labelled, found) - weight * influences(modelled, found)
    corrections = (corrections - corrections.mean(axis=0)) / (1 - _leverages(labelled.inputs, found, is_logistic))[
        :, None
    ]
    covariance = corrections.T @ corrections / n**2
    if weight:
        covariance += weight**2 * np.cov(influences(rest, found).T) / others
    return Coefficients(found, covariance, float(special.stdtrit(n - terms, 1 - ALPHA / 2)), weight)


def plain_estimate(rows: Observed, is_logistic: bool) -> np.ndarray:
    return _minimum([(1.0, rows)], is_logistic)


def _minimum(parts: list[tuple[float, Observed]], is_logistic: bool) -> np.ndarray:
    """Of a weighted sum of mean losses, by Newton's method."""
    at = np.zeros(parts[0][1].inputs.shape[1])
    shares = [(weight / len(rows.outcome), rows) for weight, rows in parts]
    for _ in range(_MOST_STEPS):
        gradient = sum(share * rows.inputs.T @ _errors(rows, at, is_logistic) for share, rows in shares)
        step = np.linalg.solve(
            sum(share * _curvature(rows.inputs, at, is_logistic) for share, rows in shares), gradient
        )
        at = at - step
        if not is_logistic or np.abs(step).max() < 1e-8:
            return at
        if np.abs(at).max() > _MOST_LOG_ODDS:
            break
    raise np.linalg.LinAlgError("A coefficient is infinite.")


def _errors(rows: Observed, at: np.ndarray, is_logistic: bool) -> np.ndarray:
    scores = rows.inputs @ at
    return np.asarray((special.expit(scores) if is_logistic else scores) - rows.outcome)


def _slopes(inputs: np.ndarray, at: np.ndarray, is_logistic: bool) -> np.ndarray:
    chances = special.expit(inputs @ at)
    return np.asarray(chances * (1 - chances)) if is_logistic else np.ones(len(inputs))


def _curvature(inputs: np.ndarray, at: np.ndarray, is_logistic: bool) -> np.ndarray:
    return np.asarray((inputs.T * _slopes(inputs, at, is_logistic)) @ inputs)


def _leverages(inputs: np.ndarray, at: np.ndarray, is_logistic: bool) -> np.ndarray:
    spread = ((inputs @ np.linalg.inv(_curvature(inputs, at, is_logistic))) * inputs).sum(axis=1)
    return np.asarray(spread * _slopes(inputs, at, is_logistic)).clip(max=0.99)
