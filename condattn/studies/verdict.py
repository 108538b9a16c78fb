"""The verdict: the best model with the lexicon against the best without it, from their answers on the same folds.

The best of several scores is flattered by being picked. So each fold is scored by the model that did best on the rows
outside that fold, and no row both chooses a model and scores it.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from condattn.runs.verdict import HELPS, HURTS, Difference, judge, lexicon_verdict, over_folds
from condattn.studies.config import FOLDS, SHUFFLED, WITH, WITHOUT
from condattn.studies.findings import UNCLEAR


@dataclass(frozen=True)
class FoldAnswers:
    """One model's, in one arm, for one fold's test rows."""

    rows: list[int]
    score: float
    values: list[list[float]]
    labels: list[Any]
    attention: list[list[float]] | None = None  # a network's, in the first repeat


# By model, the simplest first, and by arm. Folds follow each other repeat by repeat, and a network has fewer repeats.
Results = Mapping[str, Mapping[str, Sequence[FoldAnswers]]]
Metric = Callable[[np.ndarray, np.ndarray], float]  # from rows' positions and the labels predicted for them


@dataclass(frozen=True)
class ArmComparison:
    answer: str
    means: dict[str, float]  # by arm
    over_none: Difference
    over_shuffled: Difference


def gap(ours: Sequence[float], theirs: Sequence[float]) -> Difference:
    return judge(over_folds(ours, theirs, FOLDS))[0]


def pooled(folds: Sequence[FoldAnswers]) -> tuple[np.ndarray, np.ndarray]:
    """The rows and their predicted labels, one fold after another."""
    return np.concatenate([fold.rows for fold in folds]), np.concatenate([fold.labels for fold in folds])


def choose_models(results: Results, metric: Metric) -> dict[str, list[str]]:
    """By arm, a model for each fold. Of equals it takes the simplest."""
    folds = max((by_arm[WITH] for by_arm in results.values()), key=len)
    chosen = {}
    for arm in (WITHOUT, WITH):
        answers = {model: pooled(by_arm[arm]) for model, by_arm in results.items()}
        chosen[arm] = [_best_outside(fold.rows, answers, metric) for fold in folds]
    return chosen | {SHUFFLED: chosen[WITH]}


def _best_outside(test: list[int], answers: Mapping[str, tuple[np.ndarray, np.ndarray]], metric: Metric) -> str:
    def score(model: str) -> float:
        rows, labels = answers[model]
        is_outside = ~np.isin(rows, test)
        return metric(rows[is_outside], labels[is_outside])

    return max(answers, key=score)


def compare(results: Results, chosen: Mapping[str, Sequence[str]]) -> ArmComparison:
    """On the folds that every chosen model has answered."""
    folds = min(len(results[model][arm]) for arm, models in chosen.items() for model in models)
    scores = {
        arm: [results[model][arm][fold].score for fold, model in enumerate(models[:folds])]
        for arm, models in chosen.items()
    }
    over_none = gap(scores[WITH], scores[WITHOUT])
    over_shuffled = gap(scores[WITH], scores[SHUFFLED])
    answer = lexicon_verdict(over_none, over_shuffled)
    return ArmComparison(
        answer=answer if answer in (HELPS, HURTS) else UNCLEAR,
        means={arm: fmean(each) for arm, each in scores.items()},
        over_none=over_none,
        over_shuffled=over_shuffled,
    )
