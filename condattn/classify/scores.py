"""How good a set of predictions is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from condattn.runs.verdict import jackknife

Labels = Sequence[int] | np.ndarray


@dataclass(frozen=True)
class Scores:
    """Fractions, all derived from the confusion matrix."""

    confusion: list[list[int]]  # [true class][predicted class]

    @classmethod
    def of(cls, truth: Labels, predicted: Labels, classes: int) -> "Scores":
        cells = np.bincount(np.asarray(truth) * classes + np.asarray(predicted), minlength=classes**2)
        return cls(cells.reshape(classes, classes).tolist())

    def __getitem__(self, metric: str) -> float:
        """Agrees with scikit-learn."""
        matrix = np.array(self.confusion)
        hits, seen = matrix.diagonal(), matrix.sum(axis=1) + matrix.sum(axis=0)
        if metric == "accuracy":
            return float(hits.sum() / matrix.sum())
        return float((2 * hits / np.maximum(seen, 1)).sum() / (seen > 0).sum())

    def by_class(self) -> dict[str, list[float]]:
        matrix = np.array(self.confusion)
        hits, true, predicted = matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)
        return {
            "precision": (hits / np.maximum(predicted, 1)).tolist(),
            "recall": (hits / np.maximum(true, 1)).tolist(),
            "F1": (2 * hits / np.maximum(true + predicted, 1)).tolist(),
            "rows": true.tolist(),
        }

    def summary(self, labels: Sequence[str]) -> dict[str, float]:
        summary = {metric: self[metric] for metric in ("accuracy", "macro_f1")}
        if tuple(labels) == ("negative", "neutral", "positive"):  # SemEval-2017's own measures
            classes = self.by_class()
            summary["average_recall"] = sum(classes["recall"]) / 3
            summary["f1_positive_negative"] = (classes["F1"][0] + classes["F1"][2]) / 2
        return summary


def jackknife_of(truth: Labels, predicted: Labels, classes: int, metric: str) -> list[float]:
    both = np.array([truth, predicted])
    return jackknife(lambda rows: Scores.of(both[0, rows], both[1, rows], classes)[metric], len(truth))
