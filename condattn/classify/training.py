"""One network's epochs: what `nn.epochs` needs to know of a classifier's batches, loss and validation."""

import hashlib
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import nn

from condattn.classify.config import Recipe
from condattn.classify.model import Classifier
from condattn.classify.objectives.base import Calibration, Objective
from condattn.classify.outputs import read_rows
from condattn.classify.parameters import parameter_groups
from condattn.classify.scores import scores_of
from condattn.core import paths
from condattn.core.hardware import Hardware, reseed
from condattn.core.progress import EpochReport, Watcher
from condattn.core.storage import fingerprint
from condattn.nn.adamw import AdamW, ParameterGroup
from condattn.nn.epochs import Loss, Schedule, Validation, train_epochs, training_batches, warming_then_falling
from condattn.text.encoding import Labelled
from condattn.text.tuning import Learner, Tunable

_LEAST_PATIENCE_EPOCHS = 2
_HEAD_RATE = 0.2  # of the usual one, over an encoder that is learning too
_ENCODER_DECAY = 0.01


@dataclass(frozen=True, kw_only=True)
class ClassifierTraining:
    model: Classifier
    train: Labelled
    validation: Labelled
    objective: Objective
    calibration_of: Callable[[Classifier], Calibration]  # on the validation rows
    recipe: Recipe  # settled
    hardware: Hardware
    watcher: Watcher

    def epochs(self) -> Iterator[EpochReport]:
        """Once this is exhausted, the model holds the best epoch's weights."""
        if self._learner:
            return self._fine_tuning_epochs(self._learner)
        recipe = self.recipe
        epochs_of_patience_steps = math.ceil(recipe.patience_steps / self._steps_an_epoch)
        patience = max(epochs_of_patience_steps, recipe.patience or _LEAST_PATIENCE_EPOCHS)
        # On few validation rows, an early epoch is often just lucky. `patience` asks for plain early stopping.
        least_epochs = 1 if recipe.patience else epochs_of_patience_steps
        schedule = Schedule(
            epochs=recipe.epochs or 1,
            patience=patience,
            clip_norm=recipe.clip_norm,
            average_weights=recipe.average_weights,
            stop_on=recipe.stop_on,
            least_epochs=least_epochs,
        )
        optimizer = AdamW(parameter_groups(self.model, recipe))
        return train_epochs(
            self.model, optimizer, self._losses, self._validate if len(self.validation.labels) else None, schedule
        )

    def _losses(self, epoch: int) -> Iterator[Loss]:
        device = self.hardware.device
        loss_of = self.objective.loss(device)
        texts, labels = self.train
        draws = np.random.default_rng([self.recipe.seed, epoch])  # so that a run can be resumed
        if self._learner:
            reseed(int(draws.integers(2**62)), device)
        kept = draws.random(len(texts.lexicon_ids)) >= self.recipe.lexicon_dropout
        texts = replace(texts, lexicon_ids=texts.lexicon_ids * kept)  # row 0 is all zeros
        for step, rows in enumerate(training_batches(texts.corpus.lengths, self.recipe.batch_size, draws)):
            if self._learner:  # whose epochs take minutes
                self.watcher.stage(f"Fine-tuning, epoch {epoch}", step / self._steps_an_epoch)
            with torch.autocast(device, torch.bfloat16, enabled=self.hardware.precision == "bf16"):
                logits = read_rows(self.model, texts, rows, device).logits
            yield Loss(loss_of(logits.float(), labels[rows]), len(rows))

    def _validate(self, model: Classifier) -> Validation:
        calibration = self.calibration_of(model)
        scores = scores_of(self.objective.target, self.validation.labels, calibration.predicted)
        return Validation(calibration.loss, scores[self.objective.metric])

    @property
    def _steps_an_epoch(self) -> int:
        return math.ceil(len(self.train.labels) / self.recipe.batch_size)

    @property
    def _learner(self) -> Learner | None:
        return self.train.texts.learner if isinstance(self.train.texts, Tunable) else None

    def _fine_tuning_epochs(self, learner: Learner) -> Iterator[EpochReport]:
        recipe = self.recipe
        groups = [
            group._replace(learning_rate=_HEAD_RATE * group.learning_rate)
            for group in parameter_groups(self.model, recipe)
        ]
        groups.append(ParameterGroup(list(learner.encoder.weights.values()), recipe.encoder_rate or 0, _ENCODER_DECAY))
        epochs = min(recipe.tuning_epochs or 1, recipe.epochs or 1)
        schedule = Schedule(
            epochs=epochs,
            patience=epochs,
            clip_norm=recipe.clip_norm,
            stop_on=recipe.stop_on,
            # Rates that fall to nothing settle the weights, as their running mean does otherwise.
            rate=warming_then_falling(epochs * self._steps_an_epoch, recipe.warm_up or 0),
            resume_from=self._resume_file(),
        )

        def validate(both: nn.Module) -> Validation:
            both.eval()
            return self._validate(self.model)

        both = nn.ModuleList([self.model, learner])
        return train_epochs(
            both, AdamW(groups), self._losses, validate if len(self.validation.labels) else None, schedule
        )

    def _resume_file(self) -> Path:
        """Where an interrupted run waits. The same rows and settings find it again."""
        digest = hashlib.sha256(repr((self.model, self.recipe)).encode())
        for texts, labels in (self.train, self.validation):
            assert isinstance(texts, Tunable)
            digest.update(fingerprint([texts.learner.encoder.fingerprint, texts.texts, labels.tolist()]).encode())
            digest.update(texts.lexicon.tobytes() + texts.lexicon_ids.tobytes())
        return paths.cache("tuning") / f"{digest.hexdigest()[:16]}.safetensors"
