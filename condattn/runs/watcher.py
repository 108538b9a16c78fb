"""How a run tells whoever is waiting for it."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from condattn.training.config import Config
from condattn.training.loop import EpochReport


class Watcher:
    """This one ignores everything. The command line draws bars, and a job writes its state to disk."""

    @contextmanager
    def running(self, config: Config) -> Iterator[None]:
        """Surrounds one run, and may hold it back until a core is free."""
        yield

    def note(self, text: str) -> None:
        """What a reader guessed or merged."""

    def warn(self, text: str) -> None:
        """What loses rows, or makes a score misleading."""

    def stage(self, doing: str, share: float = 0.0) -> None:
        pass

    def epoch(self, report: EpochReport) -> None:
        pass


class PythonWatcher(Watcher):
    def warn(self, text: str) -> None:
        warnings.warn(text, stacklevel=5)  # at the call of `condattn.train`


def seconds_left(reports: list[EpochReport]) -> float:
    """If no later epoch does better. Each one that does adds to it."""
    pace = sum(report.seconds for report in reports) / len(reports)
    return pace * (reports[-1].last_epoch - reports[-1].epoch)
