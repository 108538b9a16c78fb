"""From the results of a study's folds to its findings."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from condattn.classify.objectives import objective_of
from condattn.runs.verdict import HELPS, HURTS, Difference, judge, lexicon_verdict, over_folds
from condattn.studies.config import COUNTING, FOLDS, MODELS, SHUFFLED, TF_IDF, WITH, WITHOUT
from condattn.studies.findings import (
    UNCLEAR,
    ChangedRow,
    ChangedRows,
    CurvePoint,
    DisputedRow,
    ModelScore,
    Outcome,
    Verdict,
)
from condattn.studies.folder import CURVE, StudyFolder
from condattn.studies.serialising import from_json

_DISPUTED = 30
_EXAMPLES = 3  # of rows fixed, and as many of rows broken


def gap(ours: Sequence[float], theirs: Sequence[float]) -> Difference:
    return judge(over_folds(ours, theirs, FOLDS))[0]


def results_of(study: StudyFolder, model: str) -> list[dict[str, Any]]:
    """Of all of a model's folds, or of none while some are missing."""
    tasks = sorted(task for task in study.tasks() if task.model == model)
    return list(map(study.read, tasks)) if all(map(study.is_done, tasks)) else []


def _fold_scores(study: StudyFolder, model: str) -> dict[str, list[float]]:
    """By arm."""
    results = results_of(study, model)
    return {arm: [each["scores"][arm] for each in results] for arm in (results[0]["scores"] if results else ())}


def model_scores(study: StudyFolder) -> tuple[ModelScore, ...]:
    """Of the models that are done, each without the lexicon and with it."""
    found = []
    for model in study.models():
        if scores := _fold_scores(study, model.key):
            plain = study.rows.target.CONSTANT if model.key == COUNTING else model.name
            about = model.key, not model.network, len(scores[WITH])
            found += [
                ModelScore(plain, False, fmean(scores[WITHOUT]), *about),
                ModelScore(model.name, True, fmean(scores[WITH]), *about, gap(scores[WITH], scores[WITHOUT])),
            ]
    return tuple(found)


def verdict_of(study: StudyFolder) -> Verdict | None:
    """None until the judged model is done."""
    if not (scores := _fold_scores(study, study.config.judge)):
        return None
    gaps = gap(scores[WITH], scores[WITHOUT]), gap(scores[WITH], scores[SHUFFLED])
    answer = lexicon_verdict(*gaps)
    return Verdict(answer if answer in (HELPS, HURTS) else UNCLEAR, MODELS[study.config.judge].name, *gaps)


def best_of(models: Iterable[ModelScore]) -> ModelScore:
    """Of equals, the simplest."""
    return max((model for model in models if model.lexicon or model.key != COUNTING), key=lambda model: model.mean)


def learning_curve(study: StudyFolder, training_rows: int) -> tuple[CurvePoint, ...]:
    results = results_of(study, CURVE)
    by_size = {int(size): [each[size] for each in results] for size in results[0]}
    by_size[training_rows] = [each["scores"] for each in results_of(study, TF_IDF)]
    curve = []
    for size, folds in by_size.items():
        without, with_it = ([fold[arm] for fold in folds] for arm in (WITHOUT, WITH))
        curve.append(CurvePoint(size, fmean(without), fmean(with_it), gap(with_it, without)))
    return tuple(curve)


def _mean_values(study: StudyFolder, model: str) -> np.ndarray:
    """[rows, classes], with the lexicon, each row's from the folds that had not seen it."""
    results, total = results_of(study, model), np.zeros((len(study.rows.texts), len(study.rows.target.names)))
    for each in results:
        total[each["rows"]] += each["chances"][WITH]
    return total * FOLDS / len(results)


def disputed(study: StudyFolder) -> tuple[DisputedRow, ...]:
    """Rows that every model of the text answers otherwise, and on the whole with confidence."""
    rows, keys = study.rows, [model.key for model in study.models() if model.key != COUNTING]
    by_model = np.stack([_mean_values(study, key) for key in keys])
    found = objective_of(rows.target, rows.labels).disputes(by_model, rows.labels)[:_DISPUTED]
    return tuple(DisputedRow(row, rows.written(rows.labels[row]), answer, sure) for row, answer, sure in found)


def truth_and_predictions(study: StudyFolder, results: list[dict[str, Any]], arm: str) -> tuple[np.ndarray, np.ndarray]:
    """For these folds' test rows, one fold after another."""
    truth = study.rows.labels[[row for each in results for row in each["rows"]]]
    return truth, np.concatenate([each["labels"][arm] for each in results])


def changed_rows(study: StudyFolder) -> ChangedRows:
    """Of the judged model, so that they bear on the verdict."""
    results = results_of(study, study.config.judge)[:FOLDS]
    before, after = (study.rows.target.is_right(*truth_and_predictions(study, results, arm)) for arm in (WITHOUT, WITH))
    examples = [from_json(ChangedRow, row) for each in results for row in each["heatmaps"]]
    examples.sort(key=lambda row: -row.moved)
    fixed, broken = (
        Outcome(int(is_so.sum()), tuple(row for row in examples if row.outcome == outcome)[:_EXAMPLES])
        for outcome, is_so in (("fixed", after & ~before), ("broken", before & ~after))
    )
    return ChangedRows(MODELS[study.config.judge].name, fixed, broken)
