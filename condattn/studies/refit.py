"""A study's models as checkpoints: fitted again on all rows, with their cross-validated scores as their records."""

from condattn.classify.scores import scores_of
from condattn.classify.text_model import Origin
from condattn.files.dataset_file import DataFile
from condattn.files.own_data import read_dataset
from condattn.resources.catalogue import terms_of
from condattn.studies.config import WITH, WITHOUT
from condattn.studies.evaluator import Evaluator
from condattn.studies.findings import ModelScore
from condattn.studies.summary import results_of
from condattn.studies.verdict import pooled


def checkpoint_name(model: ModelScore) -> str:
    return f"{model.key}-{_arm_of(model)}-lexicon"


def _arm_of(model: ModelScore) -> str:
    return WITH if model.lexicon else WITHOUT


def refit(evaluator: Evaluator, model: ModelScore) -> None:
    study = evaluator.study
    folder = study.folder / "checkpoints" / checkpoint_name(model)
    if folder.exists():
        return
    rows = study.rows
    data = DataFile(str(study.rows_file), "text", "label", "", task=rows.target.TASK)
    tested, predicted = pooled(results_of(study)[model.key][_arm_of(model)])
    origin = Origin(
        name=model.name,
        command=study.config.command,
        dataset=rows.name,
        data=data,
        fingerprint=read_dataset(data).fingerprint,
        rows=len(rows.texts),
        terms=terms_of(evaluator.base.dataset),
        metric=rows.metric,
        fold_mean=model.mean,
        pooled=scores_of(rows.target, rows.labels[tested], predicted),
        warnings=study.settings.warnings,
    )
    method = evaluator.method(model.key, _arm_of(model), seed=evaluator.base.seed)
    method.fit(evaluator.labelled).save(folder, origin)
