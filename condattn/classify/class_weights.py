"""How much a row of each class counts in the loss."""

import numpy as np

from condattn.classify.scores import Labels

_ENOUGH_ROWS = 300


def weights_of_classes(labels: Labels, classes: int, metric: str, balanced: bool | None) -> np.ndarray:
    """`balanced` makes all classes count alike. None does so for macro-F1, but less the more rows a class has.

    A class with a handful of rows is never predicted without a weight. One with hundreds is then predicted too often.
    """
    counts = np.maximum(np.bincount(labels, minlength=classes), 1)
    if balanced:
        return len(labels) / (classes * counts)
    if balanced is None and metric == "macro_f1":
        weights = 1 / counts + 1 / _ENOUGH_ROWS
        return weights / weights[np.asarray(labels)].mean()
    return np.ones(classes)
