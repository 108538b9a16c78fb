"""Jobs that keep a project's model up with its labels, so that no coder waits for it."""

import itertools
import math
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from condattn.core.progress import Watcher
from condattn.core.storage import from_plain, read_json, write_json
from condattn.corpus import tasks
from condattn.corpus.config import UNCERTAIN
from condattn.corpus.findings import Share, share_type
from condattn.corpus.projects.folder import Project, project_named
from condattn.corpus.projects.ledger import CorpusRow
from condattn.corpus.projects.sheets import CODEBOOK_FILE, codebook_bytes, label_settings
from condattn.jobs.dependants import delete_for_good
from condattn.jobs.job import Job, all_jobs, start_once

PROJECT = "project"  # an order's kind
REFIT = "refit"
LABELS_A_REFIT = 10  # at least. It is a tenth of all labels once there are more
UNCERTAIN_ROWS = 50
_HISTORY = "refits.json"
_Z_SQUARED = 3.84


def job_for(project: Project, task: str) -> Job | None:
    """The latest one. `task` is REFIT or UNCERTAIN."""
    wanted = (PROJECT, project.name, task)
    for job in all_jobs():
        if any((each.get("kind"), each.get("project"), each.get("task")) == wanted for each in job.orders()):
            return job
    return None


def start(project: Project, task: str) -> Job:
    if (earlier := job_for(project, task)) and earlier.state() == "running":
        return earlier
    order = {"kind": PROJECT, "project": project.name, "task": task, "labelled": project.ledger.labelled_rows()}
    job = start_once(f"The model of {project.name}", [order], "")
    if earlier:
        earlier.forget()
    return job


def keep_fitted(project: Project) -> Job | None:
    """Starts a refit if enough has been labelled since the last. Gives the latest."""
    job = job_for(project, REFIT)
    before = max((order["labelled"] for order in job.orders()), default=0) if job else 0
    if project.ledger.labelled_rows() - before >= max(LABELS_A_REFIT, before // 10):
        return start(project, REFIT)
    return job


def execute(order: dict[str, Any], watcher: Watcher) -> None:
    project = project_named(order["project"])
    with watcher.running(project.name, 0), tempfile.TemporaryDirectory() as folder:
        source = tasks.open_source(project.corpus, watcher, jobs=1)
        values = label_settings(project, Path(folder))
        if order["task"] == REFIT:
            shares = [each for each in tasks.shares(source, values, None).shares if each.group is None]
            earlier = [each for each in history(project) if each[0].labelled < shares[0].labelled]
            write_json(project.folder / _HISTORY, [*earlier, shares])
            return
        values.pop("sampling", None)
        if order["labelled"] < LABELS_A_REFIT:  # too few to fit to
            (codebook := Path(folder, CODEBOOK_FILE)).write_bytes(codebook_bytes(project))
            values = {"codebook": str(codebook), "task": project.record.task}
        picks = tasks.next_rows(source, values | {"pick": UNCERTAIN, "rows": UNCERTAIN_ROWS}, None)
        columns = source.stream.other_columns
        rows = [
            CorpusRow(each.row, each.text, dict(zip(columns, each.others, strict=True)), each.suggestion)
            for each in picks
        ]
        project.ledger.enqueue(UNCERTAIN, rows, itertools.repeat(1.0))  # none goes to two coders


def history(project: Project) -> list[list[Share]]:
    """The shares of the whole corpus after each refit, the oldest first."""
    with suppress(OSError, ValueError):  # the next refit starts it again
        kind = share_type(project.record.task)
        return [[from_plain(kind, each) for each in shares] for shares in read_json(project.folder / _HISTORY)]
    return []


def labels_needed(shares: list[Share], width: float) -> int:
    """About how many random rows it takes in all until no interval is wider, if the model gets no better.

    Wilson's interval narrows with the root of z² more labels than it has.
    """
    needed = [
        ((each.worth + _Z_SQUARED) * ((each.high - each.low) / width) ** 2 - _Z_SQUARED) * each.labelled / each.worth
        for each in shares
    ]
    return min(math.ceil(max(needed)), shares[0].rows)


def delete_project(project: Project) -> None:
    for job in all_jobs():
        if any(_is_about(order, project) for order in job.orders()):
            job.cancel()
            job.forget()
    delete_for_good(project.folder)


def _is_about(order: dict[str, Any], project: Project) -> bool:
    corpus = Path((order.get("config") or {}).get("input", ""))
    return order.get("project") == project.name or project.folder in corpus.parents
