"""Training one model and scoring it."""

import platform
import tempfile
import time
from dataclasses import dataclass
from datetime import date
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

import condattn
from condattn import paths
from condattn.errors import UserError
from condattn.inference import shelf
from condattn.inference.checkpoint import Checkpoint, round_as_saved, save_checkpoint
from condattn.runs.prepare import Materials, load_materials, with_absolute_paths
from condattn.runs.references import reference_scores
from condattn.runs.watcher import PythonWatcher, Watcher
from condattn.text.corpus import Corpus
from condattn.text.features import Features
from condattn.text.transformer import FrozenEncoder
from condattn.training.config import MAIN, Config
from condattn.training.hardware import reproducible
from condattn.training.loop import fit, new_model
from condattn.training.outputs import outputs_of
from condattn.training.record import LexiconWords, RunRecord
from condattn.training.scores import Scores


@dataclass(frozen=True)
class Trained:
    checkpoint: Path
    labels: list[str]
    rows: dict[str, int]
    best_epoch: int
    test: dict[str, float]
    references: dict[str, float]
    notes: list[str]  # what was guessed in the files, and any warnings


def run(config: Config, materials: Materials, watcher: Watcher) -> tuple[Checkpoint, list[int]]:
    """The trained model, and its predictions for the test rows."""
    dataset, hardware, features = materials.dataset, materials.hardware, materials.features_for(config)
    with reproducible(config.seed, hardware.device):
        train, validation, test = (
            materials.labelled(name, features, partial(watcher.stage, f"Encoding the {name} texts"))
            for name in dataset.splits
        )
        if not len(train.texts.corpus.ids):
            raise UserError(f"The training texts of {dataset.name!r} hold no words. Check --text-column.")
        watcher.stage("Scoring the simple references")
        references = reference_scores(dataset, config)
    # Seeded only now, since loading an encoder draws random numbers, and only a cold cache loads one.
    with reproducible(config.seed, hardware.device):
        watcher.stage("Training")
        started, curves = time.perf_counter(), []
        model = new_model(config, train.texts, len(dataset.labels))
        for report in fit(model, train, validation, dataset.metric, config, hardware):
            curves.append(report)
            watcher.epoch(report)
        watcher.stage("Scoring the test texts")
        logits, attention = outputs_of(round_as_saved(model), test.texts)
        predicted = logits.argmax(dim=1).tolist()

    record = RunRecord(
        config=config,
        command=config.command,
        dataset=dataset.name,
        labels=list(dataset.labels),
        metric=dataset.metric,
        rows={name: len(split) for name, split in dataset.splits.items()},
        lexicons=[lexicon.name for lexicon in features.lexicons],
        fingerprints=materials.fingerprints | ({} if features.lexicons else {"lexicons": ""}),
        versions=_versions(materials),
        hardware=hardware,
        parameters=sum(parameter.numel() for parameter in model.parameters()),
        curves=curves,
        best_epoch=curves[-1].best_epoch,
        test=Scores.of(test.labels, predicted, len(dataset.labels)),
        references=references,
        seconds=round(time.perf_counter() - started, 1),
        lexicon_words=lexicon_words(materials.watched, test.texts.corpus, attention),
        warnings=materials.warnings if features.lexicons else list(dataset.warnings),
        date=date.today().isoformat(),
    )
    return Checkpoint(model, materials.embedder, features, record), predicted


def lexicon_words(features: Features, texts: Corpus, attention: np.ndarray) -> LexiconWords | None:
    """`attention` is parallel to the texts' tokens."""
    lengths = texts.lengths[texts.lengths > 0]
    if not (features.lexicons and len(lengths)):
        return None
    known, even = features.table(texts.texts())[1] > 0, np.repeat(1 / lengths, lengths)
    shares = (round(float(weights[known].sum()) / len(lengths), 4) for weights in (attention, even))
    return LexiconWords([lexicon.name for lexicon in features.lexicons], *shares)


def _versions(materials: Materials) -> dict[str, str]:
    versions = {
        "condattn": condattn.__version__,
        "pipeline": str(materials.reading.pipeline),
        "python": platform.python_version(),
    }
    versions |= {package: version(package) for package in ("torch", "numpy")}
    if isinstance(materials.embedder, FrozenEncoder):
        versions |= {"transformers": version("transformers"), "encoder": materials.embedder.files.revision}
    return versions


def run_name(dataset: str, config: Config) -> str:
    parts = (dataset, config.variant, *([] if config.arm == MAIN else [config.arm]), f"seed{config.seed}")
    return "-".join(map(paths.slug, parts))


def train_and_save(config: Config, out: Path | None, watcher: Watcher) -> Trained:
    out = out and out.expanduser().resolve()
    _check_writable(out)
    config = with_absolute_paths(config)
    with watcher.running(config):
        materials = load_materials(config, partial(watcher.stage, "Loading"))
        materials.tell(watcher)
        checkpoint, _ = run(config, materials, watcher)
        try:
            saved = _save(checkpoint, materials, out)
        except OSError as error:
            if out is None:
                raise
            saved = _save(checkpoint, materials, None)
            watcher.warn(f"Could not write {out} ({error.strerror}), so the model was saved as {saved}.")
    record = checkpoint.record
    scores, notes = record.test.summary(record.labels), materials.notes + materials.warnings
    return Trained(saved, record.labels, record.rows, record.best_epoch, scores, record.references, notes)


def _check_writable(out: Path | None) -> None:
    """Before training, and not after."""
    if out and (out.is_file() or any(out.glob("*"))):
        raise UserError(f"{out} already exists, and nothing is overwritten. Choose another --out.")
    parent = out.parent if out else shelf.own_folder()
    try:
        parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=parent) as trial:
            Path(trial, out.name if out else "model").mkdir()
    except OSError as error:
        raise UserError(f"Cannot write a model to {out or parent}: {error.strerror}. Choose another --out.") from error


def _save(checkpoint: Checkpoint, materials: Materials, out: Path | None) -> Path:
    record = checkpoint.record
    with FileLock(paths.cache("naming.lock")):  # so that two runs that end together get two names
        if out is None:
            out = shelf.free_name(run_name(record.dataset, record.config).removesuffix("-seed0"))
        elif any(out.glob("*")):
            out = paths.unused(out.parent, out.name)
        elif out.exists():
            out.rmdir()
        save_checkpoint(checkpoint, out, materials.word_counts)
    return out


def train(dataset: str | None = None, *, out: str | Path | None = None, **settings: Any) -> Trained:
    """Trains one model on a named dataset, or on the file `data`, and saves it.

    `settings` are the flags of `condattn train`, with underscores: `data`, `test_data`, `text_column`, `sheet`,
    `variant`, `seed`, `epochs` and so on, and `lexicons` and `lexicon_columns` as lists.
    """
    return train_and_save(Config.of({"dataset": dataset, **settings}), Path(out) if out else None, PythonWatcher())
