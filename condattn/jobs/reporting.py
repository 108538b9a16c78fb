"""A job from the inside: waiting for a core, and writing down how far each run is."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import joblib
from filelock import FileLock, Timeout

from condattn.core import paths
from condattn.core.checkpoint import RECORD
from condattn.core.progress import EpochReport, Watcher
from condattn.core.storage import read_json, write_json
from condattn.jobs.job import RunProgress

_POLL_SECONDS = 0.3


@contextmanager
def free_cores(every_core: bool) -> Iterator[None]:
    """Holds one of the machine's slots, or all. The system frees a killed process's lock."""
    slots = [FileLock(paths.cache("slots") / str(core)) for core in range(joblib.cpu_count())]
    if every_core:
        with ExitStack() as held:
            for slot in slots:
                held.enter_context(slot)
            yield
        return
    while True:
        for slot in slots:
            try:
                slot.acquire(blocking=False)
            except Timeout:
                continue
            try:
                yield
            finally:
                slot.release()
            return
        time.sleep(_POLL_SECONDS)


class JobWatcher(Watcher):
    def __init__(self, step: Path) -> None:
        self._step = step
        self._file: Path | None = None
        self._progress = RunProgress("", 0, "", 0, [], False)
        self._written = 0.0

    @contextmanager
    def running(self, model: str, seed: int, every_core: bool = False) -> Iterator[None]:
        self._file = self._step / "runs" / f"{time.time_ns()}-{os.getpid()}.json"
        self._write(RunProgress(model, seed, "Waiting for a free core", 0, [], False))
        try:
            with free_cores(every_core):
                self.stage("Loading")
                yield
        finally:
            self._write(replace(self._progress, ended=True))

    def for_workers(self) -> "JobWatcher":
        return JobWatcher(self._step)

    def stage(self, doing: str, share: float = 0.0) -> None:
        if doing != self._progress.doing or time.monotonic() - self._written > _POLL_SECONDS:
            self._write(replace(self._progress, doing=doing, share=share))

    def epoch(self, report: EpochReport) -> None:
        self._write(replace(self._progress, epochs=[*self._progress.epochs, report]))

    def step(self, objective: float) -> None:
        self._progress = replace(self._progress, objectives=[*self._progress.objectives, round(objective, 4)])
        self.stage(self._progress.doing, self._progress.share)

    def succeeded(self, checkpoint: Path | None = None) -> None:
        if checkpoint:
            write_json(self._step / RECORD, read_json(checkpoint / RECORD))
        write_json(self._step / "outcome.json", {"ok": True, "checkpoint": checkpoint and str(checkpoint)})

    def _write(self, progress: RunProgress) -> None:
        self._progress = progress
        self._written = time.monotonic()
        if self._file:
            with suppress(PermissionError):  # a run must not end because a page is reading its progress
                write_json(self._file, progress)
