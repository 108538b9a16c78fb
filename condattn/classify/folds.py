"""Folds, and predictions for each row by a fit that has not seen it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

M = TypeVar("M")


@dataclass(frozen=True)
class CrossFit(Generic[M]):
    models: list[M]  # one for each fold
    rows: np.ndarray  # those of these folds, in rising order
    unseen: np.ndarray  # [rows, ...]: what its own fold's model gives each


def cross_fit(
    fit: Callable[[np.ndarray], M],
    predict: Callable[[M, np.ndarray], np.ndarray],
    folds: np.ndarray,
    which: Iterable[int],
) -> CrossFit[M]:
    """For each fold in `which`, fits on the other folds' rows and predicts its own. Both are given rows' positions."""
    models = []
    held = []
    predictions = []
    for fold in which:
        models.append(fit(np.flatnonzero(folds != fold)))
        if len(rows := np.flatnonzero(folds == fold)):
            held.append(rows)
            predictions.append(predict(models[-1], rows))
    rows = np.concatenate(held)
    order = np.argsort(rows)
    return CrossFit(models, rows[order], np.concatenate(predictions)[order])


def make_folds(
    strata: np.ndarray, count: int, groups: np.ndarray | None = None, random: np.random.Generator | None = None
) -> np.ndarray:
    """Each row's fold. Every stratum is spread over the folds, and the rows of one group stay together.

    Without groups, rows are dealt out in turn. With them, large groups go first, each to the fold that has least of its
    strata, and `random` orders those of one size. scikit-learn's StratifiedGroupKFold does the same, but takes seconds
    where nearly every row is its own group.
    """
    if groups is None:
        return np.asarray(np.argsort(np.argsort(strata, kind="stable")) % count)
    _, group_of = np.unique(groups, return_inverse=True)
    contents = np.zeros((group_of.max() + 1, strata.max() + 1))  # [groups, strata]
    np.add.at(contents, (group_of, strata), 1)
    shares = contents / np.maximum(contents.sum(axis=0), 1) ** 2
    order = random.permutation(len(contents)) if random else np.arange(len(contents))
    held = np.zeros((count, contents.shape[1]))
    fold_of = np.zeros(len(contents), int)
    for group in order[np.argsort(-contents[order].sum(axis=1), kind="stable")]:
        fold_of[group] = (held @ (shares[group] + 1e-15)).argmin()  # a tie goes to the smallest fold
        held[fold_of[group]] += contents[group]
    return np.asarray(fold_of[group_of])
