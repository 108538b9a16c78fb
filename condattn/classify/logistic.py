"""scikit-learn's logistic regression, with a weight for every class even when there are two."""

import warnings
from typing import Any, NamedTuple

import numpy as np

from condattn.classify.calibration import Objective


class Affine(NamedTuple):
    weights: np.ndarray  # [inputs, classes]
    bias: np.ndarray  # [classes]

    def __call__(self, inputs: Any) -> np.ndarray:
        return np.asarray(inputs @ self.weights + self.bias)


def fit_logistic(inputs: Any, labels: np.ndarray, objective: Objective, **options: float) -> Affine:
    """A class that these rows lack keeps its base rate."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    weights, bias = np.zeros((inputs.shape[1], len(objective.counts))), objective.base_logits
    if inputs.shape[1] and len(set(labels)) > 1:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model = LogisticRegression(**options).fit(inputs, labels, objective.class_weights[labels])
        halves = [-0.5, 0.5] if len(model.classes_) == 2 else 1  # of two classes, scikit-learn gives the difference
        weights[:, model.classes_] = model.coef_.T * halves
        bias[model.classes_] = model.intercept_ * halves + bias[model.classes_].mean()
    return Affine(weights, bias)
