"""The recipe that readers and captioners share. An interrupted run goes on from its last whole epoch."""

import math
from collections.abc import Callable, Iterator
from typing import Protocol

import numpy as np
from filelock import FileLock

from condattn.core import paths
from condattn.core.hardware import reseed
from condattn.core.progress import EpochReport, Watcher
from condattn.core.storage import fingerprint
from condattn.nn.adamw import AdamW, ParameterGroup
from condattn.nn.epochs import (
    Loss,
    Model,
    Schedule,
    Validation,
    train_epochs,
    training_batches,
    warming_then_falling,
)

_WARM_UP = 0.05
_WEIGHT_DECAY = 0.05
_CLIP_NORM = 5.0
_PATIENCE = 4


class Settings(Protocol):
    @property
    def seed(self) -> int: ...
    @property
    def epochs(self) -> int: ...
    @property
    def batch_size(self) -> int: ...
    @property
    def learning_rate(self) -> float: ...


def train_resumably(
    model: Model,
    lengths: np.ndarray,
    loss_of: Callable[[np.ndarray], Loss],
    validate: Callable[[Model], Validation],
    settings: Settings,
    data_key: object,
    watcher: Watcher,
) -> list[EpochReport]:
    """`loss_of` takes the positions of some training rows. The same settings and `data_key` find a stopped run."""
    device = next(model.parameters()).device.type
    steps = math.ceil(len(lengths) / settings.batch_size)

    def losses(epoch: int) -> Iterator[Loss]:
        draws = np.random.default_rng([settings.seed, epoch])
        reseed(int(draws.integers(2**62)), device)
        for step, rows in enumerate(training_batches(lengths, settings.batch_size, draws)):
            watcher.stage(f"Training, epoch {epoch}", step / steps)
            yield loss_of(rows)

    matrices = [each for each in model.parameters() if each.dim() > 1]
    others = [each for each in model.parameters() if each.dim() <= 1]
    groups = [
        ParameterGroup(matrices, settings.learning_rate, _WEIGHT_DECAY),
        ParameterGroup(others, settings.learning_rate, 0),
    ]
    optimizer = AdamW(groups, betas=(0.9, 0.98))
    place = paths.cache("unfinished") / f"{fingerprint([repr(model), repr(settings), data_key])}.safetensors"
    rate = warming_then_falling(settings.epochs * steps, _WARM_UP)
    schedule = Schedule(settings.epochs, _PATIENCE, _CLIP_NORM, True, rate=rate, resume_from=place)
    curves = []
    with FileLock(f"{place}.lock"):
        if place.exists():
            watcher.note("Going on from where the same run was stopped.")
        for report in train_epochs(model, optimizer, losses, validate, schedule):
            curves.append(report)
            watcher.epoch(report)
    return curves
