"""One step of a job, in a process of its own: `python -m condattn.jobs STEP_FOLDER`."""

import sys
from pathlib import Path

from condattn.errors import UserError, plain_message
from condattn.experiments.folder import Experiment
from condattn.experiments.plan import Plan
from condattn.experiments.runner import missing_tasks, run_tasks
from condattn.jobs.job import ORDER
from condattn.jobs.reporting import JobWatcher
from condattn.runs.run import train_and_save
from condattn.storage import read_json
from condattn.training.config import Config


def carry_out(step: Path) -> None:
    order, watcher = read_json(step / ORDER), JobWatcher(step)
    if "config" in order:
        trained = train_and_save(Config.from_json(order["config"]), None, watcher)
        return watcher.succeeded(trained.checkpoint)
    tasks = missing_tasks(Plan.from_json(order["plan"]), Experiment(Path(order["folder"])), watcher)
    if failures := [f"{each.task.name}: {each.error}" for each in run_tasks(tasks, watcher, None) if each.error]:
        raise UserError("\n".join(failures))
    watcher.succeeded()


if __name__ == "__main__":
    try:
        carry_out(Path(sys.argv[1]))
    except (UserError, OSError) as error:
        sys.exit(plain_message(error))
