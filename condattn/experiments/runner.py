"""Running what an experiment still lacks, on this machine's cores or on a Dask cluster."""

import os
import threading
import time
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import lru_cache, partial
from typing import Any

import joblib
import psutil
from filelock import Timeout

from condattn import paths
from condattn.errors import UserError
from condattn.experiments.folder import DATASET, EMBEDDER, LEXICONS, Experiment
from condattn.experiments.plan import Plan
from condattn.resources.encoders import OWN_ENCODERS
from condattn.runs.prepare import Materials, load_materials, with_absolute_paths
from condattn.runs.run import run, run_name
from condattn.runs.watcher import Watcher
from condattn.training.config import Config

# These tell runs apart, are compared by fingerprint, or depend on the machine, which never blocks a resume.
_FREE_SETTINGS = {
    *("variant", "arm", "seed"),
    *("dataset", "data", "vectors", "lexicons", "lexicon_format", "encoder"),
    *("device", "precision"),
}


@dataclass(frozen=True)
class Task:
    experiment: Experiment
    name: str
    base: Config
    config: Config
    fingerprints: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Outcome:
    task: Task
    error: str | None = None
    busy: bool = False  # another process is at it


def missing_tasks(plan: Plan, experiment: Experiment, watcher: Watcher) -> list[Task]:
    """Reads every resource first, so that a mistake is found before anything runs or is written."""
    # The last variant uses lexicons if any does, and so decides whether they are loaded.
    bases = (replace(with_absolute_paths(base), variant=plan.all_variants[-1]) for base in plan.bases)
    plan = replace(plan, bases=tuple(dict.fromkeys(bases)))
    materials = {base: load_materials(base, partial(watcher.stage, "Loading")) for base in plan.bases}
    first = materials[plan.bases[0]]

    settings = {name: value for name, value in asdict(plan.bases[0]).items() if name not in _FREE_SETTINGS}
    settings |= {EMBEDDER: first.embedder.fingerprint}
    settings |= {"encoder": encoder} if (encoder := plan.bases[0].encoder) in OWN_ENCODERS else {}
    settings |= {LEXICONS: first.features.fingerprint} if first.features.lexicons else {}
    settings |= {DATASET + paths.slug(each.dataset.name): each.dataset.fingerprint for each in materials.values()}
    tasks = [
        Task(experiment, run_name(used.dataset.name, config), base, config, tuple(used.fingerprints.items()))
        for base, config in plan.runs([lexicon.name for lexicon in first.features.lexicons])
        for used in [materials[base]]
    ]
    if len({task.name for task in tasks}) < len(tasks):
        raise UserError("Two lexicons' names differ only in case or punctuation. Rename one of the files.")
    experiment.claim(settings)
    experiment.remember(plan, [task.name for task in tasks])
    for each in materials.values():
        each.tell(watcher)
    return [task for task in tasks if not experiment.has(task.name)]


def run_tasks(tasks: list[Task], watcher: Watcher, jobs: int | None, scheduler: str | None = None) -> Iterator[Outcome]:
    """Yields each run as it ends. Those that another process holds come last, and are waited for."""
    if not tasks:
        return
    with tasks[0].experiment.at_work(), _workers(min(jobs or joblib.cpu_count(), len(tasks)), scheduler) as parallel:
        for wait in (False, True):
            outcomes, tasks = parallel(joblib.delayed(_attempt)(task, watcher, wait) for task in list(tasks)), []
            for outcome in outcomes:
                if outcome.busy:
                    tasks.append(outcome.task)
                else:
                    yield outcome


@contextmanager
def _workers(jobs: int, scheduler: str | None) -> Iterator[Any]:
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
        raise UserError("--scheduler needs Dask. In condattn's folder, run: pip install '.[cluster]'") from error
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


def _attempt(task: Task, watcher: Watcher, wait: bool) -> Outcome:
    try:
        with task.experiment.lock(task.name).acquire(blocking=wait):
            if not task.experiment.has(task.name):
                with watcher.running(task.config):
                    materials = _materials(task.base, task.fingerprints)
                    checkpoint, predicted = run(task.config, materials, watcher)
                    task.experiment.store(checkpoint, materials.dataset.test.labels, predicted, materials.word_counts)
    except Timeout:
        return Outcome(task, busy=True)
    except (UserError, OSError) as error:
        return Outcome(task, str(error))
    except Exception:  # one failed run must not stop the rest
        return Outcome(task, traceback.format_exc())
    return Outcome(task)


@lru_cache(maxsize=8)
def _materials(base: Config, fingerprints: tuple[tuple[str, str], ...]) -> Materials:
    materials = load_materials(base)
    if changed := [name for name, expected in fingerprints if materials.fingerprints[name] != expected]:
        raise UserError(f"This worker's {changed[0]} differs from the experiment's. Give it the same files.")
    return materials
