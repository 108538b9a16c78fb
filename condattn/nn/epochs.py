"""The epoch loop, with early stopping. A kind of model brings its batches, its loss and its validation."""

import copy
import math
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from condattn.core.errors import UserError
from condattn.core.progress import EpochReport

Model = TypeVar("Model", bound=nn.Module)
_LENGTH_JITTER = 0.1


@dataclass(frozen=True)
class Schedule:
    epochs: int  # at most
    patience: int  # epochs without a gain
    clip_norm: float
    average_weights: bool = False  # whether a running mean of the weights is what is validated and kept
    stop_on: str = "metric"  # or "loss"


class Loss(NamedTuple):
    total: Tensor
    items: int  # how many it sums over


class Validation(NamedTuple):
    loss: float
    score: float


class AdamW(torch.optim.AdamW):
    def _accelerator_graph_capture_health_check(self) -> None:
        """PyTorch's own starts CUDA at every step, even for a model on the CPU. We capture no graphs."""

    _cuda_graph_capture_health_check = _accelerator_graph_capture_health_check  # its name in older releases


def train_epochs(
    model: Model,
    optimizer: torch.optim.Optimizer,
    losses: Callable[[], Iterable[Loss]],
    validate: Callable[[Model], Validation],
    schedule: Schedule,
) -> Iterator[EpochReport]:
    """`losses` goes through one epoch's batches. Once this is exhausted, `model` holds the best epoch's weights."""
    scored = copy.deepcopy(model) if schedule.average_weights else model
    best, best_epoch, best_weights = (-math.inf, -math.inf), 0, model.state_dict()
    step = 0

    for epoch in range(1, schedule.epochs + 1):
        started, total, count = time.perf_counter(), torch.zeros(()), 0
        model.train()
        for loss in losses():
            optimizer.zero_grad()
            (loss.total / loss.items).backward()
            nn.utils.clip_grad_norm_(model.parameters(), schedule.clip_norm)
            optimizer.step()
            if schedule.average_weights:
                _average(scored, model, step)
            total, count, step = total + loss.total.detach(), count + loss.items, step + 1

        validation = validate(scored)
        if not math.isfinite(validation.loss):
            raise UserError(f"Training diverged in epoch {epoch}. Lower --learning-rate.")
        standing = (validation.score if schedule.stop_on == "metric" else 0, -validation.loss)  # the loss breaks ties
        if standing > best:
            best, best_epoch, best_weights = standing, epoch, copy.deepcopy(scored.state_dict())
        last_epoch = min(best_epoch + schedule.patience, schedule.epochs)
        yield EpochReport(
            epoch=epoch,
            train_loss=round(total.item() / count, 4),
            validation_loss=round(validation.loss, 4),
            validation_score=round(validation.score, 4),
            seconds=round(time.perf_counter() - started, 4),
            best_epoch=best_epoch,
            last_epoch=last_epoch,
        )
        if epoch == last_epoch:
            break
    model.load_state_dict(best_weights)


@torch.no_grad()
def _average(mean: nn.Module, model: nn.Module, step: int) -> None:
    """Mostly over the last third of the steps so far. A score that moves smoothly has fewer lucky epochs."""
    for kept, latest in zip(mean.parameters(), model.parameters(), strict=True):
        kept.lerp_(latest, 4 / (step + 4))


def training_batches(lengths: np.ndarray, size: int, random: np.random.Generator) -> list[np.ndarray]:
    """Texts of like length go together. The jitter gives each epoch other neighbours."""
    order = np.argsort((lengths + 1) * random.uniform(1 - _LENGTH_JITTER, 1 + _LENGTH_JITTER, len(lengths)))
    batches = np.array_split(order, math.ceil(len(order) / size))
    return [batches[index] for index in random.permutation(len(batches))]
