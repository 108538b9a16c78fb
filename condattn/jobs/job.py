"""Starting, reading and cancelling jobs. A job is one or more `python -m condattn` processes, each with a folder."""

import os
import shutil
import subprocess
import sys
import time
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import psutil

import condattn
from condattn import paths
from condattn.storage import read_json, visible_children, write_json
from condattn.training.loop import EpochReport

JOB_VARIABLE = "CONDATTN_JOB_STEP"  # tells a process the folder to report to
State = Literal["running", "done", "failed", "cancelled"]
_LOG_TAIL = 4000


@dataclass(frozen=True)
class RunProgress:
    model: str
    seed: int
    doing: str
    share: float
    epochs: list[EpochReport]
    ended: bool


@dataclass(frozen=True)
class Job:
    folder: Path
    title: str
    started: float
    runs: int  # how many are planned
    metric: str
    experiment: str | None  # its folder's name, if the job is an experiment
    processes: list[list[float]]  # for each step: its process id, and that process's start, since ids get reused

    @property
    def steps(self) -> list[Path]:
        return [self.folder / f"step{index}" for index in range(len(self.processes))]

    def state(self) -> State:
        # Asked first: a step writes its outcome before it ends, so one found dead has said all that it will.
        alive = bool(self._alive())
        outcomes = [self._outcome(step) for step in self.steps]
        if all(outcome.get("ok") for outcome in outcomes):
            return "done"
        if (self.folder / "cancelled").exists():
            return "cancelled"
        return "running" if alive else "failed"

    def checkpoints(self) -> list[Path]:
        found = (self._outcome(step).get("checkpoint") for step in self.steps)
        return [Path(folder) for folder in found if folder]

    def progress(self) -> list[RunProgress]:
        stored = (read_json(file) for step in self.steps for file in visible_children(step / "runs"))
        return [RunProgress(**run | {"epochs": [EpochReport(**each) for each in run["epochs"]]}) for run in stored]

    def log(self) -> str:
        failed = (step for step in self.steps if not self._outcome(step).get("ok"))
        logs = ((step / "log.txt").read_text(encoding="utf-8", errors="replace")[-_LOG_TAIL:] for step in failed)
        return "\n".join(logs).strip()

    def cancel(self) -> None:
        """Whatever a run writes is whole or absent, so it may be killed at any moment."""
        (self.folder / "cancelled").touch()
        for process in self._alive():
            with suppress(psutil.NoSuchProcess):
                process.kill()  # an experiment's workers see that and end

    def forget(self) -> None:
        """Removes the job's own state. Its models and records stay."""
        shutil.rmtree(self.folder, ignore_errors=True)

    def _alive(self) -> list[psutil.Process]:
        alive = []
        for pid, born in self.processes:
            with suppress(psutil.Error):
                process = psutil.Process(int(pid))
                if abs(_birth(process) - born) < 2 and process.status() != psutil.STATUS_ZOMBIE:
                    alive.append(process)
        return alive

    @staticmethod
    def _outcome(step: Path) -> dict[str, Any]:
        return dict(read_json(step / "outcome.json")) if (step / "outcome.json").exists() else {}


def _birth(process: psutil.Process) -> float:
    # Linux counts from boot, so there a change of the clock, as after a sleep, shifts both times alike.
    return float(process.create_time() - (psutil.boot_time() if psutil.LINUX else 0))


def start(title: str, commands: Sequence[Sequence[str]], runs: int, metric: str, experiment: str | None = None) -> Job:
    folder = paths.home() / "jobs" / f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:6]}"
    processes = [_spawn(folder / f"step{index}", command) for index, command in enumerate(commands)]
    job = Job(folder, title, time.time(), runs, metric, experiment, processes)
    write_json(folder / "job.json", {name: value for name, value in vars(job).items() if name != "folder"}, indent=2)
    return job


def _spawn(step: Path, command: Sequence[str]) -> list[float]:
    step.mkdir(parents=True)
    # A clone may be run without being installed.
    search = os.pathsep.join(filter(None, [str(Path(condattn.__file__).parent.parent), os.environ.get("PYTHONPATH")]))
    with (step / "log.txt").open("wb") as log:
        process = psutil.Popen(
            [sys.executable, "-m", "condattn", *command],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env={**os.environ, JOB_VARIABLE: str(step), "PYTHONPATH": search, "PYTHONUTF8": "1"},
            start_new_session=True,
            creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
        )
    with suppress(psutil.Error):
        process.nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))  # so that pages stay quick
    return [process.pid, _birth(process)]


def all_jobs() -> list[Job]:
    """The newest first."""
    jobs = []
    for folder in visible_children(paths.home() / "jobs"):
        with suppress(OSError, ValueError, TypeError):  # one that is just starting, or was damaged
            jobs.append(Job(folder, **read_json(folder / "job.json")))
    return sorted(jobs, key=lambda job: -job.started)
