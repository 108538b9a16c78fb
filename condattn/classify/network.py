"""The network with conditioned attention, as a text model."""

import time
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from condattn.classify.checkpoint import Checkpoint, save_checkpoint
from condattn.classify.codebooks import needs_validation
from condattn.classify.config import Config
from condattn.classify.data import learner_for
from condattn.classify.fitting import fit_encoded
from condattn.classify.predictor import Predictor
from condattn.classify.recording import record_of
from condattn.classify.text_model import Origin
from condattn.classify.text_set import LabelledTexts
from condattn.core.hardware import Hardware
from condattn.core.progress import EpochReport, Watcher
from condattn.nn.weights import round_as_saved
from condattn.text.embedder import Embedder
from condattn.text.encoding import Encoded, Labelled, encode_cached
from condattn.text.features import Features
from condattn.text.tuning import Tunable

_VALIDATION_FOLDS = 8  # the epoch is chosen on one of so many parts of the rows


@dataclass(frozen=True)
class Network:
    config: Config  # its recipe counts, and its data does not
    features: Features
    embedder: Embedder
    hardware: Hardware

    def fit(self, rows: LabelledTexts) -> "NetworkModel":
        started = time.perf_counter()
        whole = rows.texts.whole
        learner = learner_for(self.config, self.embedder)
        if learner:
            encoded: Encoded = Tunable.of(whole.strings, whole.reading, learner)
        else:
            encoded = whole.memo.once(self.embedder, lambda: encode_cached(whole.strings, whole.reading, self.embedder))
        encoded = encoded.with_features(self.features)

        def part(is_in: np.ndarray) -> Labelled:
            return Labelled(encoded.take(rows.texts.rows[is_in]), rows.labels[is_in])

        is_held = rows.folds(_VALIDATION_FOLDS) == 0
        if not needs_validation(self.features, len(is_held)):
            is_held[:] = False
        train = part(~is_held)
        config = self.config.settled(len(train.labels), validated=bool(is_held.any()))
        model, curves = fit_encoded(
            train, part(is_held), rows.target, rows.metric, config, self.hardware, Watcher(), features=self.features
        )
        if learner:
            learner.eval().encoder.round_as_saved()
        return NetworkModel(
            model=round_as_saved(model.cpu()).requires_grad_(False),
            embedder=learner.encoder if learner else self.embedder,
            features=self.features,
            reading=whole.reading,
            target=rows.target,
            config=config,
            hardware=self.hardware,
            curves=curves,
            seconds=round(time.perf_counter() - started, 1),
            words=encoded.corpus.words,
        )


@dataclass(frozen=True, repr=False)
class NetworkModel(Predictor):
    config: Config
    hardware: Hardware
    curves: list[EpochReport]
    seconds: float
    words: list[str]  # whose vectors a checkpoint keeps

    def save(self, folder: Path, origin: Origin) -> None:
        record = record_of(
            self,
            config=replace(self.config, dataset=None, data=origin.data),
            hardware=self.hardware,
            curves=self.curves,
            dataset=origin.dataset,
            fingerprint=origin.fingerprint,
            metric=origin.metric,
            rows={"train": origin.rows, "validation": 0, "test": origin.rows},
        )
        record = replace(
            record,
            command=origin.command,
            test=origin.pooled,
            seconds=self.seconds,
            warnings=origin.warnings,
            cross_validated=True,
            fold_mean=origin.fold_mean,
        )
        save_checkpoint(Checkpoint.of(self, record), folder, self.words)
