"""How long work tells whoever is waiting for it."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from condattn.core.mentions import with_arguments

# Called with the share of a long task that is done, from 0 to 1.
Progress = Callable[[float], None]


def no_progress(share: float) -> None:
    pass


@dataclass(frozen=True)
class EpochReport:
    epoch: int  # from 1
    train_loss: float
    validation_loss: float | None  # this and the next are None where no rows were held out
    validation_score: float | None  # the dataset's metric
    seconds: float
    best_epoch: int
    last_epoch: int  # where training ends unless a better epoch comes


class Watcher:
    """This one ignores everything. The command line draws bars, and a job writes its state to disk."""

    @contextmanager
    def running(self, model: str, seed: int, every_core: bool = False) -> Iterator[None]:
        """Surrounds one run, and may hold it back until a core is free, or all of them."""
        yield

    def for_workers(self) -> "Watcher":
        """What may be sent to other processes in its place."""
        return Watcher()

    def note(self, text: str) -> None:
        """What a reader guessed or merged."""

    def warn(self, text: str) -> None:
        """What loses rows, or makes a score misleading."""

    def stage(self, doing: str, share: float = 0.0) -> None:
        pass

    def epoch(self, report: EpochReport) -> None:
        pass

    def step(self, objective: float) -> None:
        """For work that has no epochs."""


class PythonWatcher(Watcher):
    def warn(self, text: str) -> None:
        warnings.warn(with_arguments(text), stacklevel=2)


def seconds_left(reports: list[EpochReport]) -> float:
    """If no later epoch does better. Each one that does adds to it."""
    pace = sum(report.seconds for report in reports) / len(reports)
    return pace * (reports[-1].last_epoch - reports[-1].epoch)
