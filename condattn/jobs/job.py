"""Starting, reading, cancelling and resuming jobs. Each is one or more processes, with a folder and an order."""

import os
import shutil
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

import psutil
from filelock import FileLock

import condattn
from condattn.core import paths
from condattn.core.checkpoint import CLASSIFIER, RECORD
from condattn.core.errors import UserError
from condattn.core.progress import EpochReport
from condattn.core.storage import fingerprint, from_plain, read_json, to_plain, visible_children, write_json
from condattn.jobs.inputs import fingerprints_of

ORDER = "order.json"  # names a kind of model, and holds what that kind is to do
_JOB = "job.json"
_NICENESS = 10
_STEP_VARIABLE = "CONDATTN_JOB_STEP"
# Windows: a hidden console. With none at all, a venv's launcher opens one for its child, and closing that ends the job.
_CREATE_NO_WINDOW = 0x08000000
_CREATE_NEW_PROCESS_GROUP = 0x00000200
State = Literal["running", "done", "failed", "cancelled"]
_LOG_TAIL = 4000
_SECONDS_TO_CLEAN_UP = 2
_SECONDS_TO_DIE = 5


@dataclass(frozen=True)
class RunProgress:
    model: str
    seed: int
    doing: str
    share: float
    epochs: list[EpochReport]
    ended: bool
    objectives: list[float] = field(default_factory=list)  # of work that has steps, and no epochs


class StepProcess(NamedTuple):
    pid: int
    born: float  # since ids get reused


@dataclass(frozen=True)
class Job:
    folder: Path
    title: str
    started: float
    runs: int  # how many are planned
    metric: str
    experiment: str | None  # its folder's name, if the job is an experiment
    processes: list[StepProcess]  # one for each step
    request: str = ""  # a fingerprint of what was asked for
    study: str | None = None  # its folder's name, if the job is a study
    inputs: dict[str, str] = field(default_factory=dict)  # fingerprints of the user's data, by name or path

    @property
    def works_on(self) -> Path | None:
        """Its experiment's or study's folder."""
        name = self.experiment or self.study
        return paths.home() / ("experiments" if self.experiment else "studies") / name if name else None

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

    def orders(self) -> list[dict[str, Any]]:
        return [read_json(step / ORDER) for step in self.steps if (step / ORDER).exists()]

    @property
    def kind(self) -> str:
        return str(next(iter(self.orders()), {}).get("kind", CLASSIFIER))

    def records(self) -> dict[str, Path]:
        """Of the models that it made, by the names that they were given, whatever has become of them since."""
        made = ((self._outcome(step).get("checkpoint"), step / RECORD) for step in self.steps)
        return {Path(folder).name: file for folder, file in made if folder and file.exists()}

    def progress(self) -> list[RunProgress]:
        runs = []
        for file in (file for step in self.steps for file in visible_children(step / "runs")):
            with suppress(OSError):  # on Windows, while it is being replaced
                runs.append(from_plain(RunProgress, read_json(file)))
        return runs

    def log(self) -> str:
        failed = (step for step in self.steps if not self._outcome(step).get("ok"))
        logs = ((step / "log.txt").read_text(encoding="utf-8", errors="replace")[-_LOG_TAIL:] for step in failed)
        return "\n".join(logs).strip()

    def cancel(self) -> None:
        """It gets a moment to delete its drafts. What a run writes is whole or absent, so it may then be killed."""
        (self.folder / "cancelled").touch()
        self._end(psutil.Process.terminate, _SECONDS_TO_CLEAN_UP)
        self._end(psutil.Process.kill, _SECONDS_TO_DIE)  # an experiment's workers see that and end

    def _end(self, send: Callable[[psutil.Process], None], seconds: float) -> None:
        for process in self._alive():
            with suppress(psutil.NoSuchProcess):
                send(process)
        deadline = time.monotonic() + seconds
        while self._alive() and time.monotonic() < deadline:  # until then it holds its locks
            time.sleep(0.05)

    def resume(self) -> None:
        """Starts the steps that did not finish again, as the same job."""
        with starting():
            job = _read_job(self.folder)  # another tab may have resumed it
            if job.state() in ("running", "done"):
                return
            job.check_inputs()
            processes = list(job.processes)
            for index, step in enumerate(job.steps):
                if not job._outcome(step).get("ok"):
                    shutil.rmtree(step / "runs", ignore_errors=True)
                    processes[index] = _spawn(step, read_json(step / ORDER))
            replace(job, processes=processes)._write()
            (job.folder / "cancelled").unlink(missing_ok=True)

    def check_inputs(self) -> None:
        """Raises unless its names and paths still stand for the data that it began with."""
        now = fingerprints_of(self.orders())
        if changed := [name for name, was in self.inputs.items() if now.get(name) != was]:
            raise UserError(
                f"{changed[0]} has been replaced or deleted since this job began, so further runs would not compare "
                "with its own. Put the same data back, or start a new job."
            )

    def _write(self) -> None:
        write_json(self.folder / _JOB, {name: value for name, value in vars(self).items() if name != "folder"}, 2)

    def forget(self) -> None:
        """Removes the job's own state. Its models and records stay."""
        shutil.rmtree(self.folder, ignore_errors=True)

    def _alive(self) -> list[psutil.Process]:
        alive = []
        for step, (pid, born) in zip(self.steps, self.processes, strict=True):
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                # On macOS, correcting the clock shifts a process's start. Its environment then tells.
                is_ours = abs(_birth(process) - born) < 2 or process.environ().get(_STEP_VARIABLE) == str(step)
                # Linux calls it a zombie once its first thread has ended, while the others still hold its locks.
                if is_ours and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1):
                    alive.append(process)
        return alive

    @staticmethod
    def _outcome(step: Path) -> dict[str, Any]:
        return dict(read_json(step / "outcome.json")) if (step / "outcome.json").exists() else {}


def _birth(process: psutil.Process) -> float:
    # Linux counts from boot, so there a change of the clock, as after a sleep, shifts both times alike.
    return float(process.create_time() - (psutil.boot_time() if psutil.LINUX else 0))


def start(
    title: str,
    orders: Sequence[dict[str, Any]],
    runs: int,
    metric: str,
    experiment: str | None = None,
    request: str = "",
    study: str | None = None,
) -> Job:
    folder = paths.home() / "jobs" / f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:6]}"
    job = Job(
        folder=folder,
        title=title,
        started=time.time(),
        runs=runs,
        metric=metric,
        experiment=experiment,
        request=request,
        study=study,
        inputs=fingerprints_of(map(to_plain, orders)),
        processes=[_spawn(folder / f"step{index}", order) for index, order in enumerate(orders)],
    )
    job._write()
    return job


def _spawn(step: Path, order: dict[str, Any]) -> StepProcess:
    write_json(step / ORDER, order)
    # A clone may be run without being installed.
    search = os.pathsep.join(filter(None, [str(Path(condattn.__file__).parent.parent), os.environ.get("PYTHONPATH")]))
    with (step / "log.txt").open("wb") as log:
        process = psutil.Popen(
            [sys.executable, "-m", "condattn.worker", str(step)],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env={**os.environ, _STEP_VARIABLE: str(step), "PYTHONPATH": search, "PYTHONUTF8": "1"},
            start_new_session=True,
            creationflags=_CREATE_NO_WINDOW | _CREATE_NEW_PROCESS_GROUP if psutil.WINDOWS else 0,
        )
    with suppress(psutil.Error):
        process.nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", _NICENESS))  # so that pages stay quick
    with suppress(OSError):  # Linux shares the cores between sessions first, whatever their processes' niceness
        Path(f"/proc/{process.pid}/autogroup").write_text(str(_NICENESS), encoding="ascii")
    return StepProcess(process.pid, _birth(process))


def all_jobs() -> list[Job]:
    """The newest first."""
    jobs = []
    for folder in visible_children(paths.home() / "jobs"):
        with suppress(OSError, ValueError, TypeError, KeyError):  # one that is just starting, or was damaged
            jobs.append(_read_job(folder))
    return sorted(jobs, key=lambda job: -job.started)


def _read_job(folder: Path) -> Job:
    stored = read_json(folder / _JOB)
    processes = from_plain(list[StepProcess], stored.pop("processes"))
    return Job(folder=folder, processes=processes, **stored)


def running_for(request: str) -> Job | None:
    return next((job for job in all_jobs() if job.request == request and job.state() == "running"), None)


def starting() -> FileLock:
    """Held from looking whether a job runs until it is started."""
    return FileLock(paths.cache("starting.lock"))


def start_once(title: str, orders: Sequence[dict[str, Any]], metric: str) -> Job:
    """One run an order. Asking twice gives the same job."""
    with starting():
        request = fingerprint(orders)
        return running_for(request) or start(title, orders, len(orders), metric, request=request)
