"""The epoch loop, with early stopping. A kind of model brings its batches, its loss and its validation."""

import copy
import math
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.progress import EpochReport
from condattn.nn.adamw import AdamW
from condattn.nn.training_state import TrainingState, learned_by

Model = TypeVar("Model", bound=nn.Module)
_LENGTH_JITTER = 0.1


@dataclass(frozen=True)
class Schedule:
    epochs: int  # at most
    patience: int  # epochs without a gain
    clip_norm: float
    average_weights: bool = False  # whether a running mean of the weights is what is validated and kept
    stop_on: str = "metric"  # or "loss"
    rate: Callable[[int], float] | None = None  # from a step, counted from 0, to a multiple of the learning rates
    resume_from: Path | None = None  # where the state after each epoch is kept, until training ends
    least_epochs: int = 1  # an earlier one is never kept, unless it is the last


class Loss(NamedTuple):
    total: Tensor
    items: int  # how many it sums over


class Validation(NamedTuple):
    loss: float
    score: float


def train_epochs(
    model: Model,
    optimizer: AdamW,
    losses: Callable[[int], Iterable[Loss]],
    validate: Callable[[Model], Validation] | None,
    schedule: Schedule,
) -> Iterator[EpochReport]:
    """`losses` goes through the batches of an epoch. Once this is exhausted, `model` holds the best one's weights.

    Without `validate`, the best epoch is the last.
    """
    scored = copy.deepcopy(model) if schedule.average_weights else model
    for part in scored.modules():
        if isinstance(part, nn.RNNBase):
            part.flatten_parameters()  # on a GPU, a copy's weights are no longer in the one block that cuDNN wants
    parameters = list(model.parameters())
    means = list(scored.parameters())
    state = TrainingState({"model": model, "scored": scored}, optimizer)
    if schedule.resume_from and schedule.resume_from.exists():
        state.read(schedule.resume_from)
    yield from state.reports
    model.zero_grad()

    while not state.reports or state.reports[-1].epoch < state.reports[-1].last_epoch:
        epoch = len(state.reports) + 1
        started = time.perf_counter()
        total = torch.zeros(())
        count = 0
        model.train()
        for loss in losses(epoch):
            (loss.total / loss.items).backward()
            nn.utils.clip_grad_norm_(parameters, schedule.clip_norm)
            optimizer.step(schedule.rate(state.steps) if schedule.rate else 1)
            if schedule.average_weights:
                _average(means, parameters, state.steps)
            total = total + loss.total.detach()
            count = count + loss.items
            state.steps = state.steps + 1

        for kept, latest in zip(scored.buffers(), model.buffers(), strict=True):
            kept.copy_(latest)  # a user's module may gather statistics, which `_average` leaves out
        validation = validate(scored) if validate else Validation(total.item(), 0)
        if not math.isfinite(validation.loss):
            raise UserError(f"Training diverged in epoch {epoch}. Lower {mention('learning-rate')}.")
        standing = (validation.score if schedule.stop_on == "metric" else 0, -validation.loss)  # the loss breaks ties
        if standing > state.best or epoch <= schedule.least_epochs or not validate:
            state.best = standing
            state.best_epoch = epoch
            state.best_weights = copy.deepcopy(learned_by(scored))
        report = EpochReport(
            epoch=epoch,
            train_loss=round(total.item() / count, 4),
            validation_loss=round(validation.loss, 4) if validate else None,
            validation_score=round(validation.score, 4) if validate else None,
            seconds=round(time.perf_counter() - started, 4),
            best_epoch=state.best_epoch,
            last_epoch=min(state.best_epoch + schedule.patience, schedule.epochs),
        )
        state.reports.append(report)
        if schedule.resume_from and epoch < report.last_epoch:
            state.write(schedule.resume_from)
        yield report
    model.load_state_dict(state.best_weights, strict=False)
    if schedule.resume_from:
        schedule.resume_from.unlink(missing_ok=True)


def warming_then_falling(steps: int, warm_up: float) -> Callable[[int], float]:
    """Rises to 1 over a share of the steps, and falls in a straight line to 0 just after the last."""
    return lambda step: min((step + 1) / max(warm_up * steps, 1), (steps - step) / max((1 - warm_up) * steps, 1), 1)


@torch.no_grad()
def _average(means: list[nn.Parameter], parameters: list[nn.Parameter], step: int) -> None:
    """Mostly over the last third of the steps so far. A score that moves smoothly has fewer lucky epochs."""
    for kept, latest in zip(means, parameters, strict=True):
        kept.lerp_(latest, 4 / (step + 4))


def training_batches(lengths: np.ndarray, size: int, random: np.random.Generator) -> list[np.ndarray]:
    """Texts of like length go together. The jitter gives each epoch other neighbours."""
    order = np.argsort((lengths + 1) * random.uniform(1 - _LENGTH_JITTER, 1 + _LENGTH_JITTER, len(lengths)))
    batches = np.array_split(order, math.ceil(len(order) / size))
    return [batches[index] for index in random.permutation(len(batches))]
