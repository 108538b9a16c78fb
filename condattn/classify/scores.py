"""How good a set of predictions is. Every score agrees with scikit-learn's or SciPy's."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from condattn.data.targets import CLASSES, LABELS, RATING, Label, Target
from condattn.runs.verdict import jackknife

LabelRows = Sequence[Label] | np.ndarray


@dataclass(frozen=True)
class Scores:
    @classmethod
    def of(cls, truth: LabelRows, predicted: LabelRows, outputs: int) -> Self:
        raise NotImplementedError

    def summary(self, names: Sequence[str] = ()) -> dict[str, float]:
        raise NotImplementedError

    def __getitem__(self, metric: str) -> float:
        return self.summary()[metric]

    def counts(self) -> np.ndarray:
        """[3, classes or labels]: the hits, the true and the predicted. A rating has none."""
        return np.zeros((3, 0), int)

    def _macro_f1(self) -> float:
        hits, true, predicted = self.counts()
        f1 = 2 * hits / np.maximum(true + predicted, 1)
        present = (true + predicted > 0).sum()  # a class that is neither true nor predicted does not count
        return float(f1.sum() / max(present, 1))


def by_class(counts: np.ndarray) -> dict[str, list[float]]:
    hits, true, predicted = counts
    return {
        "precision": (hits / np.maximum(predicted, 1)).tolist(),
        "recall": (hits / np.maximum(true, 1)).tolist(),
        "F1": (2 * hits / np.maximum(true + predicted, 1)).tolist(),
        "rows": true.tolist(),
    }


@dataclass(frozen=True)
class ClassScores(Scores):
    confusion: list[list[int]]  # [true class][predicted class]

    @classmethod
    def of(cls, truth: LabelRows, predicted: LabelRows, outputs: int) -> Self:
        cells = np.bincount(np.asarray(truth) * outputs + np.asarray(predicted), minlength=outputs**2)
        return cls(cells.reshape(outputs, outputs).tolist())

    def counts(self) -> np.ndarray:
        matrix = np.array(self.confusion)
        return np.stack([matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)])

    def summary(self, names: Sequence[str] = ()) -> dict[str, float]:
        counts = self.counts()
        hits, true, _ = counts
        summary = {"accuracy": float(hits.sum() / true.sum()), "macro_f1": self._macro_f1()}
        if tuple(names) == ("negative", "neutral", "positive"):  # SemEval-2017's own measures
            classes = by_class(counts)
            summary["average_recall"] = sum(classes["recall"]) / 3
            summary["f1_positive_negative"] = (classes["F1"][0] + classes["F1"][2]) / 2
        return summary


@dataclass(frozen=True)
class LabelScores(Scores):
    hits: list[int]
    true: list[int]
    predicted: list[int]

    @classmethod
    def of(cls, truth: LabelRows, predicted: LabelRows, outputs: int) -> Self:
        true, given = (np.asarray(each, bool).reshape(-1, outputs) for each in (truth, predicted))
        return cls(
            hits=(true & given).sum(axis=0).tolist(),
            true=true.sum(axis=0).tolist(),
            predicted=given.sum(axis=0).tolist(),
        )

    def counts(self) -> np.ndarray:
        return np.array([self.hits, self.true, self.predicted])

    def summary(self, names: Sequence[str] = ()) -> dict[str, float]:
        micro_f1 = 2 * sum(self.hits) / max(sum(self.true) + sum(self.predicted), 1)
        return {"macro_f1": self._macro_f1(), "micro_f1": micro_f1}


@dataclass(frozen=True)
class RatingScores(Scores):
    """A correlation with something that never varies is 0."""

    pearson: float
    spearman: float
    mae: float

    @classmethod
    def of(cls, truth: LabelRows, predicted: LabelRows, outputs: int = 1) -> Self:
        both = np.array([truth, predicted], float)
        ranks = np.array([_ranks(row) for row in both])
        return cls(
            pearson=_correlation(both), spearman=_correlation(ranks), mae=float(np.abs(both[0] - both[1]).mean())
        )

    def summary(self, names: Sequence[str] = ()) -> dict[str, float]:
        return dict(vars(self))


def _ranks(values: np.ndarray) -> np.ndarray:
    """Doubled, so that the mean rank of equal values is a whole number."""
    ranked = np.sort(values)
    return np.asarray(ranked.searchsorted(values, "left") + ranked.searchsorted(values, "right"))


def _correlation(both: np.ndarray) -> float:
    """Between the two rows."""
    if not np.ptp(both, axis=1).all():
        return 0.0
    return float(np.asarray(np.corrcoef(both))[0, 1])


SCORES: dict[str, type[Scores]] = {CLASSES: ClassScores, LABELS: LabelScores, RATING: RatingScores}


def scores_of(target: Target, truth: LabelRows, predicted: LabelRows) -> Scores:
    return SCORES[target.TASK].of(truth, predicted, len(target.names))


def jackknife_of(target: Target, truth: LabelRows, predicted: LabelRows, metric: str) -> list[float]:
    both = np.array([truth, predicted])
    return jackknife(lambda rows: scores_of(target, both[0, rows], both[1, rows])[metric], len(truth))
