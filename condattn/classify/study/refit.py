"""A study's models as checkpoints: fitted again on all rows, with their cross-validated scores as their records."""

import time
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np

from condattn.classify.checkpoint import Checkpoint, save_checkpoint
from condattn.classify.linear.model import fit_head
from condattn.classify.linear.predictor import LinearPredictor, save_linear
from condattn.classify.record import RunRecord
from condattn.classify.run import trained_parameters, versions_of
from condattn.classify.scores import Scores
from condattn.classify.study.bench import Bench
from condattn.classify.study.config import ENCODER, RUNGS, TF_IDF, WITH, WITHOUT
from condattn.classify.study.findings import pieces_of, truth_and_answers
from condattn.nn.weights import round_as_saved
from condattn.resources.catalogue import terms_of
from condattn.resources.files.dataset_file import DataFile
from condattn.resources.own_data import read_dataset


def checkpoint_name(rung: str, has_lexicon: bool) -> str:
    return f"{rung}-{WITH if has_lexicon else WITHOUT}-lexicon"


def refit(bench: Bench, model: dict[str, Any]) -> None:
    """`model` is one of the ladder's."""
    folder = bench.study.path / "checkpoints" / checkpoint_name(model["rung"], model["lexicon"])
    if not folder.exists():
        (_refit_linear if model["linear"] else _refit_network)(
            bench, model, WITH if model["lexicon"] else WITHOUT, folder
        )


def _refit_linear(bench: Bench, model: dict[str, Any], arm: str, folder: Path) -> None:
    rows, rung, features = np.arange(len(bench.rows.texts)), model["rung"], bench.features_of_arm(arm)
    first = bench.first_stage(rung, rows, rows[:1])
    predictor = LinearPredictor(
        labels=bench.rows.classes,
        reading=bench.base.reading,
        features=features,
        scorer=first.scorer,
        head=fit_head(first.training, bench.counts(arm), bench.taught(rows)),
        terms=bench.terms[1] if rung == TF_IDF else [],
        rarity=first.rarity,
        encoder=bench.encoder if rung == ENCODER else None,
    )
    record = {"name": model["name"], "metric": bench.rows.metric, "score": model["mean"], "rows": len(rows)}
    record |= {"lexicons": [each.name for each in features.lexicons], "terms": terms_of(bench.base.dataset)}
    save_linear(predictor, folder, record | {"command": bench.study.config.command})


def _refit_network(bench: Bench, model: dict[str, Any], arm: str, folder: Path) -> None:
    rows, rung, features = bench.rows, RUNGS[model["rung"]], bench.features_of_arm(arm)
    # The study's own copy of the rows, so that Examples knows which texts this model has met.
    data = DataFile(str(bench.study.rows_file), "text", "label", "")
    config = replace(bench.recipe(rung, arm, bench.base.seed), dataset=None, data=data).settled(len(rows.texts))
    started = time.perf_counter()
    network, curves, _, embedder = bench.network(rung, config, features, np.arange(len(rows.texts)))
    truth, said = truth_and_answers(bench.study, pieces_of(bench.study, rung.key), arm)
    record = RunRecord(
        config=config,
        command=bench.study.config.command,
        dataset=rows.name,
        labels=rows.classes,
        metric=rows.metric,
        rows={"train": len(rows.texts), "validation": 0, "test": len(rows.texts)},
        lexicons=[lexicon.name for lexicon in features.lexicons],
        fingerprints={
            "dataset": read_dataset(data).fingerprint,
            "embedder": embedder.fingerprint,
            "lexicons": features.fingerprint if features.lexicons else "",
        },
        versions=versions_of(config.reading, embedder),
        hardware=bench.hardware,
        parameters=trained_parameters(network, embedder),
        curves=curves,
        best_epoch=curves[-1].best_epoch,
        test=Scores.of(truth, said, len(rows.classes)),
        references={},
        seconds=round(time.perf_counter() - started, 1),
        warnings=bench.study.manifest["warnings"],
        date=date.today().isoformat(),
        cross_validated=True,
    )
    checkpoint = Checkpoint(round_as_saved(network), embedder, features, config.reading, rows.classes, record)
    save_checkpoint(checkpoint, folder, bench.corpus.words)
