"""From the results of a study's folds to its findings."""

from collections.abc import Iterable
from itertools import takewhile
from statistics import fmean

import numpy as np

from condattn.classify.objectives import objective_of
from condattn.core.storage import from_plain
from condattn.studies.config import BEST, COUNTING, FOLDS, MODELS, TF_IDF, WITH, WITHOUT
from condattn.studies.findings import CurvePoint, DisputedRow, JudgedModel, ModelScore, Verdict
from condattn.studies.folder import CURVE, StudyFolder, Task
from condattn.studies.verdict import FoldAnswers, Results, choose_models, compare, gap

_DISPUTED = 30


def results_of(study: StudyFolder) -> Results:
    """Of each model's first repeats, as far as they are whole."""
    tasks = sorted(study.tasks())
    results: dict[str, dict[str, list[FoldAnswers]]] = {}
    for model in study.models():
        for control in (False, True):
            own = [task for task in tasks if task.model == model.key and task.control == control]
            for task in _whole_repeats(study, own):
                for arm, answers in from_plain(dict[str, FoldAnswers], study.read(task)).items():
                    results.setdefault(model.key, {}).setdefault(arm, []).append(answers)
    return {model: by_arm for model, by_arm in results.items() if WITH in by_arm}


def _whole_repeats(study: StudyFolder, tasks: list[Task]) -> list[Task]:
    done = list(takewhile(study.is_done, tasks))
    return done[: len(done) // FOLDS * FOLDS]


def model_scores(study: StudyFolder, results: Results) -> tuple[ModelScore, ...]:
    """Each model without the lexicon and with it."""
    found = []
    for key, by_arm in results.items():
        scores = {arm: [fold.score for fold in folds] for arm, folds in by_arm.items()}
        for arm in (WITHOUT, WITH):
            model = ModelScore(
                name=study.rows.target.CONSTANT if (key, arm) == (COUNTING, WITHOUT) else MODELS[key].name,
                lexicon=arm == WITH,
                mean=fmean(scores[arm]),
                key=key,
                linear=not MODELS[key].network,
                folds=len(scores[arm]),
                gap=gap(scores[WITH], scores[WITHOUT]) if arm == WITH else None,
            )
            found.append(model)
    return tuple(found)


def new_finalists(study: StudyFolder, results: Results) -> set[str]:
    """Networks that the verdict turns out to need, and that have not yet been given its further folds."""
    chosen = choose_models(_candidates(study, results), study.rows.score)
    return {key for keys in chosen.values() for key in keys if MODELS[key].network} - study.finalists()


def _candidates(study: StudyFolder, results: Results) -> Results:
    judge = study.config.judge
    return results if judge == BEST else {judge: results[judge]}


def verdict_of(study: StudyFolder, results: Results) -> Verdict | None:
    """None until the models that it may be about are done."""
    keys = [model.key for model in study.models() if study.config.judge in (BEST, model.key)]
    if not all(study.is_done(task) for task in study.tasks() if task.model in keys) or new_finalists(study, results):
        return None
    candidates = _candidates(study, results)
    found = compare(candidates, choose_models(candidates, study.rows.score))
    models = model_scores(study, candidates)

    def side(arm: str) -> JudgedModel:
        best = max((model for model in models if model.lexicon == (arm == WITH)), key=lambda model: model.mean)
        return JudgedModel(best.key, best.name, found.means[arm])

    return Verdict(
        answer=found.answer,
        with_lexicon=side(WITH),
        without=side(WITHOUT),
        is_of_the_best=study.config.judge == BEST,
        over_none=found.over_none,
        over_shuffled=found.over_shuffled,
    )


def best_of(models: Iterable[ModelScore]) -> ModelScore:
    """Of those that read something. Of equals, the simplest."""
    return max((model for model in models if model.lexicon or model.key != COUNTING), key=lambda model: model.mean)


def learning_curve(study: StudyFolder, results: Results, training_rows: int) -> tuple[CurvePoint, ...]:
    folds = [study.read(task) for task in sorted(study.tasks()) if task.model == CURVE]
    by_size = {int(size): {arm: [fold[size][arm] for fold in folds] for arm in (WITHOUT, WITH)} for size in folds[0]}
    by_size[training_rows] = {arm: [fold.score for fold in results[TF_IDF][arm]] for arm in (WITHOUT, WITH)}
    return tuple(
        CurvePoint(size, fmean(scores[WITHOUT]), fmean(scores[WITH]), gap(scores[WITH], scores[WITHOUT]))
        for size, scores in by_size.items()
    )


def disputed(study: StudyFolder, results: Results) -> tuple[DisputedRow, ...]:
    """Rows that every model of the text answers otherwise, and on the whole with confidence."""
    rows = study.rows
    by_model = []
    for folds in (by_arm[WITH] for key, by_arm in results.items() if key != COUNTING):
        total = np.zeros((len(rows.texts), len(rows.target.names)))
        for fold in folds:
            total[fold.rows] += fold.values
        by_model.append(total * FOLDS / len(folds))
    found = objective_of(rows.target, rows.labels).disputes(np.stack(by_model), rows.labels)[:_DISPUTED]
    return tuple(DisputedRow(row, rows.written(rows.labels[row]), answer, sure) for row, answer, sure in found)
