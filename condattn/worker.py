"""One step of a job, in a process of its own: `python -m condattn.worker STEP_FOLDER`."""

import sys
from pathlib import Path
from typing import Any

from condattn.core.ending import clean_up_when_stopped
from condattn.core.errors import UserError, plain_message
from condattn.core.hardware import collect_garbage_seldom
from condattn.core.storage import read_json
from condattn.corpus import jobs as corpus
from condattn.corpus.projects import refitting
from condattn.jobs.job import ORDER
from condattn.jobs.reporting import JobWatcher
from condattn.kinds import KINDS
from condattn.studies import jobs as studies


def execute(order: dict[str, Any], watcher: JobWatcher) -> Path | None:
    """The checkpoint that the order made, if it made one."""
    if studies.is_study(order):
        studies.execute(order, watcher)
    elif order["kind"] == corpus.CORPUS:
        corpus.execute(order, watcher)
    elif order["kind"] == refitting.PROJECT:
        refitting.execute(order, watcher)
    else:
        return KINDS[order["kind"]].execute(order, watcher)
    return None


if __name__ == "__main__":
    clean_up_when_stopped()
    collect_garbage_seldom()
    step = Path(sys.argv[1])
    order = read_json(step / ORDER)
    watcher = JobWatcher(step)
    try:
        watcher.succeeded(execute(order, watcher))
    except (UserError, OSError) as error:
        sys.exit(plain_message(error))
