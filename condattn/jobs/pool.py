"""Worker processes: one a core on this machine, or a Dask cluster's."""

import os
import platform
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import joblib
import psutil

from condattn.core.errors import UserError, missing_extra
from condattn.core.mentions import mention


@contextmanager
def workers(jobs: int, scheduler: str | None) -> Iterator[Any]:
    options = {"return_as": "generator_unordered", "batch_size": 1}
    if scheduler is None:
        # joblib takes a worker that has loaded its data for a leak, and harmlessly replaces it between runs.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        yield joblib.Parallel(jobs, initializer=_end_with, initargs=(os.getpid(),), **options)
        return
    try:
        from distributed import Client

        client = Client(scheduler, timeout=10)
    except ImportError as error:
        raise missing_extra(mention("scheduler"), "cluster") from error
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at {scheduler!r}. Start one, or check the address.") from error
    with client, joblib.parallel_config("dask", wait_for_workers_timeout=60):
        yield joblib.Parallel(-1, **options)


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
