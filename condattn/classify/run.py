"""Training one model and scoring it."""

import platform
import tempfile
import time
from dataclasses import dataclass
from datetime import date
from functools import partial
from html import escape
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from filelock import FileLock

import condattn
from condattn.classify.checkpoint import Checkpoint, round_as_saved, save_checkpoint
from condattn.classify.config import Config
from condattn.classify.data import Prepared, prepare, with_absolute_paths
from condattn.classify.fitting import fit_encoded
from condattn.classify.outputs import outputs_of
from condattn.classify.record import LexiconWords, RunRecord
from condattn.classify.references import reference_scores
from condattn.classify.scores import Scores
from condattn.core import model_store, paths
from condattn.core.errors import UserError
from condattn.core.hardware import reproducible
from condattn.core.progress import Watcher
from condattn.text.corpus import Corpus, Reading
from condattn.text.embedder import Embedder
from condattn.text.features import Features

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Trained:
    checkpoint: Path
    labels: list[str]
    rows: dict[str, int]
    best_epoch: int
    test: dict[str, float]
    references: dict[str, float]
    notes: list[str]  # what was guessed in the files, and any warnings

    def to_frame(self) -> "pd.DataFrame":
        """The test scores, and under the dataset's metric those of the simple references."""
        import pandas as pd

        return pd.DataFrame([*self.test.items(), *self.references.items()], columns=["measure", "score"])

    def _repr_html_(self) -> str:
        table = self.to_frame().to_html(index=False, float_format="{:.1%}".format)
        return f"<p>Saved epoch {self.best_epoch} as {escape(str(self.checkpoint))}</p>{table}"


def run(config: Config, prepared: Prepared, watcher: Watcher) -> tuple[Checkpoint, list[int]]:
    """The trained model, and its predictions for the test rows."""
    dataset, hardware, features = prepared.dataset, prepared.hardware, prepared.features_for(config)
    with reproducible(config.seed, hardware.device):
        train, validation, test = (
            prepared.labelled(name, features, partial(watcher.stage, f"Encoding the {name} texts"))
            for name in dataset.splits
        )
        watcher.stage("Scoring the simple references")
        references = reference_scores(dataset, config)
    started = time.perf_counter()
    model, curves = fit_encoded(train, validation, len(dataset.labels), dataset.metric, config, hardware, watcher)
    with reproducible(config.seed, hardware.device):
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
        fingerprints=prepared.fingerprints | ({} if features.lexicons else {"lexicons": ""}),
        versions=versions_of(prepared.reading, prepared.embedder),
        hardware=hardware,
        parameters=sum(parameter.numel() for parameter in model.parameters()),
        curves=curves,
        best_epoch=curves[-1].best_epoch,
        test=Scores.of(test.labels, predicted, len(dataset.labels)),
        references=references,
        seconds=round(time.perf_counter() - started, 1),
        lexicon_words=lexicon_words(prepared.watched, test.texts.corpus, attention),
        warnings=prepared.warnings if features.lexicons else list(dataset.warnings),
        date=date.today().isoformat(),
    )
    return Checkpoint(model, prepared.embedder, features, config.reading, record.labels, record), predicted


def lexicon_words(features: Features, texts: Corpus, attention: np.ndarray) -> LexiconWords | None:
    """`attention` is parallel to the texts' tokens."""
    lengths = texts.lengths[texts.lengths > 0]
    if not (features.lexicons and len(lengths)):
        return None
    known, even = features.table(texts.texts())[1] > 0, np.repeat(1 / lengths, lengths)
    shares = (round(float(weights[known].sum()) / len(lengths), 4) for weights in (attention, even))
    return LexiconWords([lexicon.name for lexicon in features.lexicons], *shares)


def versions_of(reading: Reading, embedder: Embedder) -> dict[str, str]:
    versions = {
        "condattn": condattn.__version__,
        "pipeline": str(reading.tokenizer.pipeline),
        "python": platform.python_version(),
    }
    return versions | {package: version(package) for package in ("torch", "numpy")} | embedder.versions()


def train_and_save(config: Config, out: Path | None, watcher: Watcher) -> Trained:
    out = out and out.expanduser().resolve()
    _check_writable(out)
    config = with_absolute_paths(config)
    with watcher.running(config.model_name, config.seed):
        prepared = prepare(config, partial(watcher.stage, "Loading"))
        prepared.tell(watcher)
        checkpoint, _ = run(config, prepared, watcher)
        try:
            saved = _save(checkpoint, prepared, out)
        except OSError as error:
            if out is None:
                raise
            saved = _save(checkpoint, prepared, None)
            watcher.warn(f"Could not write {out} ({error.strerror}), so the model was saved as {saved}.")
    record = checkpoint.record
    scores, notes = record.test.summary(record.labels), prepared.notes + prepared.warnings
    return Trained(saved, record.labels, record.rows, record.best_epoch, scores, record.references, notes)


def _check_writable(out: Path | None) -> None:
    """Before training, and not after."""
    if out and (out.is_file() or any(out.glob("*"))):
        raise UserError(f"{out} already exists, and nothing is overwritten. Choose another --out.")
    parent = out.parent if out else model_store.own_folder()
    try:
        parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=parent) as trial:
            Path(trial, out.name if out else "model").mkdir()
    except OSError as error:
        raise UserError(f"Cannot write a model to {out or parent}: {error.strerror}. Choose another --out.") from error


def _save(checkpoint: Checkpoint, prepared: Prepared, out: Path | None) -> Path:
    record = checkpoint.record
    with FileLock(paths.cache("naming.lock")):  # so that two runs that end together get two names
        if out is None:
            out = model_store.free_name(record.config.run_name(record.dataset).removesuffix("-seed0"))
        elif any(out.glob("*")):
            out = paths.unused(out.parent, out.name)
        elif out.exists():
            out.rmdir()
        save_checkpoint(checkpoint, out, prepared.word_counts)
    return out
