"""scikit-learn's logistic regression, with a weight for every class even when there are two."""

import warnings
from typing import Any

import numpy as np


def fit_logistic(
    inputs: Any, labels: np.ndarray, row_weights: np.ndarray, **options: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The classes that these rows have, with their weights [inputs, those classes] and their biases."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model = LogisticRegression(**options).fit(inputs, labels, row_weights)
    halves = [-0.5, 0.5] if len(model.classes_) == 2 else 1  # of two classes, scikit-learn gives the difference
    return model.classes_, model.coef_.T * halves, model.intercept_ * halves
