"""Doing the runs that a folder still lacks, on this machine's cores or on a Dask cluster."""

import os
import platform
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import joblib
import psutil
from filelock import Timeout

from condattn.core.errors import UserError, plain_message
from condattn.core.hardware import collect_garbage_seldom
from condattn.runs.cluster import cluster_at
from condattn.runs.folder import RunFolder

Runs = Mapping[str, Callable[[], None]]  # by name. Each writes its file in the folder


class RunOutcome(NamedTuple):
    name: str
    error: str | None = None


def execute(
    folder: RunFolder, runs: Runs, set_up: Callable[[], None], jobs: int | None, scheduler: str | None = None
) -> Iterator[RunOutcome]:
    """Yields each run as it ends. Those that another process holds come last, and are waited for.

    `set_up` comes before each run in a worker, and never in the caller's own process.
    """
    if not (left := dict(runs)):
        return
    attempt = joblib.delayed(_attempt)
    caller = this_process()
    with folder.at_work(), workers(min(jobs or joblib.cpu_count(), len(runs)), scheduler) as parallel:
        for wait in (False, True):
            attempts = [attempt(folder, name, run, set_up, wait, caller) for name, run in left.items()]
            for outcome in filter(None, parallel(attempts)):
                del left[outcome.name]
                yield outcome


def _attempt(
    folder: RunFolder, name: str, run: Callable[[], None], set_up: Callable[[], None], wait: bool, caller: object
) -> RunOutcome | None:
    try:
        if this_process() != caller:
            set_up()
        with folder.lock(name).acquire(blocking=wait):
            if not folder.is_done(name):
                run()
    except Timeout:
        return None
    except (UserError, OSError) as error:
        return RunOutcome(name, plain_message(error))
    except Exception:  # one failed run must not stop the rest
        return RunOutcome(name, traceback.format_exc())
    return RunOutcome(name)


@contextmanager
def workers(jobs: int, scheduler: str | None) -> Iterator[Any]:
    """Gives a pool, which is called with calls from `joblib.delayed` and yields their results as they come.

    Its `n_jobs` is how many it does at once.
    """
    if scheduler is not None:
        with cluster_at(scheduler) as cluster:
            yield cluster
        return
    # joblib takes a worker that has loaded its data for a leak, and harmlessly replaces it between runs.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    yield joblib.Parallel(
        jobs, return_as="generator_unordered", batch_size=1, initializer=_start_worker, initargs=(os.getpid(),)
    )


def _start_worker(parent_pid: int) -> None:
    collect_garbage_seldom()
    _end_with(parent_pid)


def _end_with(parent_pid: int) -> None:
    """A worker whose experiment was killed would otherwise train on, unseen."""
    parent = psutil.Process(parent_pid)

    def watch() -> None:
        try:
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def this_process() -> tuple[str, int]:
    """So that a task can tell whether it runs in a worker, or in the process that asked for it."""
    return platform.node(), os.getpid()
