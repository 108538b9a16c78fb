"""A study's models as checkpoints: fitted again on all rows, with their cross-validated scores as their records."""

import time
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np

from condattn.classify.checkpoint import Checkpoint, save_checkpoint
from condattn.classify.linear.model import fit_head
from condattn.classify.linear.predictor import LinearPredictor, save_linear
from condattn.classify.record import RunRecord
from condattn.classify.run import trained_parameters, versions_of
from condattn.classify.scores import scores_of
from condattn.files.dataset_file import DataFile
from condattn.files.own_data import read_dataset
from condattn.nn.weights import round_as_saved
from condattn.resources.catalogue import terms_of
from condattn.studies.config import ENCODER, MODELS, TF_IDF, WITH, WITHOUT
from condattn.studies.evaluator import Evaluator
from condattn.studies.findings import ModelScore
from condattn.studies.summary import results_of, truth_and_predictions


def checkpoint_name(model: ModelScore) -> str:
    return f"{model.key}-{WITH if model.lexicon else WITHOUT}-lexicon"


def refit(evaluator: Evaluator, model: ModelScore) -> None:
    folder = evaluator.study.folder / "checkpoints" / checkpoint_name(model)
    if not folder.exists():
        (_refit_linear if model.linear else _refit_network)(
            evaluator, model, WITH if model.lexicon else WITHOUT, folder
        )


def _refit_linear(evaluator: Evaluator, model: ModelScore, arm: str, folder: Path) -> None:
    rows, features = np.arange(len(evaluator.rows.texts)), evaluator.features_of_arm(arm)
    first = evaluator.first_stage(model.key, rows, rows[:1])
    predictor = LinearPredictor(
        reading=evaluator.base.reading,
        features=features,
        scorer=first.scorer,
        head=fit_head(first.training, evaluator.counts(arm), evaluator.training_rows(rows)),
        terms=evaluator.terms[1] if model.key == TF_IDF else [],
        idf=first.idf,
        encoder=evaluator.encoder if model.key == ENCODER else None,
    )
    record = {"name": model.name, "metric": evaluator.rows.metric, "score": model.mean, "rows": len(rows)}
    record |= {"lexicons": [each.name for each in features.lexicons], "terms": terms_of(evaluator.base.dataset)}
    save_linear(predictor, folder, record | {"command": evaluator.study.config.command})


def _refit_network(evaluator: Evaluator, model: ModelScore, arm: str, folder: Path) -> None:
    rows, spec, features = evaluator.rows, MODELS[model.key], evaluator.features_of_arm(arm)
    # The study's own copy of the rows, so that Examples knows which texts this model has met.
    data = DataFile(str(evaluator.study.rows_file), "text", "label", "", task=rows.target.TASK)
    config = replace(evaluator.recipe(spec, arm, evaluator.base.seed), dataset=None, data=data).settled(len(rows.texts))
    started = time.perf_counter()
    network, curves, _, embedder = evaluator.network(spec, config, features, np.arange(len(rows.texts)))
    truth, predicted = truth_and_predictions(evaluator.study, results_of(evaluator.study, model.key), arm)
    record = RunRecord(
        config=config,
        command=evaluator.study.config.command,
        dataset=rows.name,
        target=rows.target,
        metric=rows.metric,
        rows={"train": len(rows.texts), "validation": 0, "test": len(rows.texts)},
        lexicons=[lexicon.name for lexicon in features.lexicons],
        fingerprints={
            "dataset": read_dataset(data).fingerprint,
            "embedder": embedder.fingerprint,
            "lexicons": features.fingerprint if features.lexicons else "",
        },
        versions=versions_of(config.reading, embedder),
        hardware=evaluator.hardware,
        parameters=trained_parameters(network, embedder),
        curves=curves,
        best_epoch=curves[-1].best_epoch,
        test=scores_of(rows.target, truth, predicted),
        references={},
        seconds=round(time.perf_counter() - started, 1),
        warnings=evaluator.study.settings["warnings"],
        date=date.today().isoformat(),
        cross_validated=True,
        fold_mean=model.mean,
    )
    checkpoint = Checkpoint(round_as_saved(network), embedder, features, config.reading, rows.target, record)
    save_checkpoint(checkpoint, folder, evaluator.corpus.words)
