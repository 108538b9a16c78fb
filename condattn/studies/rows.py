"""A study's rows, and splitting them into folds."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from condattn.classify.folds import make_folds
from condattn.classify.scores import scores_of
from condattn.data.splitting import text_identity
from condattn.data.targets import Target
from condattn.studies.config import FOLDS

_LEAST_OF_A_CLASS = 3  # in a sample, so that each of a linear model's inner folds has one


@dataclass(frozen=True, eq=False)
class Rows:
    name: str
    metric: str
    target: Target
    texts: list[str]
    labels: np.ndarray
    groups: np.ndarray  # rows of one group are never parted
    numbers: list[int]  # as the user's file counts them

    @cached_property
    def strata(self) -> np.ndarray:
        return self.target.strata(self.labels)

    @cached_property
    def in_categories(self) -> np.ndarray:
        return self.target.in_categories(self.labels)

    def written(self, label: Any) -> str:
        return self.target.written(self.target.cell(label))

    def folds(self, seed: int, repeat: int) -> np.ndarray:
        return make_folds(self.strata, FOLDS, self.groups, np.random.default_rng([seed, repeat]))

    def split(self, seed: int, repeat: int, fold: int) -> tuple[np.ndarray, np.ndarray]:
        """The training rows and the test rows."""
        is_test = self.folds(seed, repeat) == fold
        return np.flatnonzero(~is_test), np.flatnonzero(is_test)

    def evidence_weights(self, rows: np.ndarray | list[int]) -> np.ndarray:
        """[rows]: what each is worth, where an independent row is worth 1: the inverse of Kish's design effect."""
        if not self._correlation:
            return np.ones(len(rows))
        _, group_of, sizes = np.unique(self.groups[rows], return_inverse=True, return_counts=True)
        return np.asarray(1 / (1 + (sizes[group_of] - 1) * self._correlation))

    @cached_property
    def _correlation(self) -> float:
        """Of labels within a group, for the class where it is largest. Copies of a text count once."""
        rows = self.distinct(np.arange(len(self.texts)))
        return intraclass_correlation(self.target.matrix(self.labels[rows]), self.groups[rows])

    def distinct(self, rows: np.ndarray) -> np.ndarray:
        """Copies of a text are no further evidence."""
        first = {(text_identity(self.texts[row]), self.labels[row].tobytes()): row for row in reversed(rows)}
        return np.array(sorted(first.values()))

    def score(self, rows: np.ndarray, predicted: np.ndarray) -> float:
        return scores_of(self.target, self.labels[rows], predicted)[self.metric]


def intraclass_correlation(columns: np.ndarray, groups: np.ndarray) -> float:
    """The one-way analysis of variance's estimate for each column, and of those the largest, or 0."""
    _, group_of, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(sizes) in (1, rows := len(groups)):
        return 0.0
    columns = columns[:, np.ptp(columns, axis=0) > 0]
    means = np.stack([np.bincount(group_of, column) / sizes for column in columns.T], axis=1)  # [groups, classes]
    between = sizes @ np.square(means - columns.mean(axis=0)) / (len(sizes) - 1)
    within = np.square(columns - means[group_of]).sum(axis=0) / (rows - len(sizes))
    typical_size = (rows - np.square(sizes).sum() / rows) / (len(sizes) - 1)
    return max(float(((between - within) / (between + (typical_size - 1) * within)).max()), 0.0)


def stratified_sample(rows: np.ndarray, labels: np.ndarray, size: int, random: np.random.Generator) -> np.ndarray:
    """With the classes in proportion, and some of each. With one seed, a larger sample holds a smaller one."""
    shuffled = random.permutation(rows)
    places = np.zeros(len(rows))
    for label in set(labels[rows]):
        is_its = labels[shuffled] == label
        places[is_its] = (np.arange(is_its.sum()) - (_LEAST_OF_A_CLASS - 1)).clip(min=0) / is_its.sum()
    return np.sort(shuffled[np.argsort(places, kind="stable")[:size]])
