"""The jobs that pages start."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from condattn.classify.experiments.folder import Experiment
from condattn.classify.experiments.plan import Plan
from condattn.core import paths
from condattn.core.checkpoint import CLASSIFIER
from condattn.core.errors import UserError
from condattn.core.storage import fingerprint, to_plain
from condattn.data.records import Dataset
from condattn.jobs.job import Job, all_jobs, running_for, start, starting


def start_plan(plan: Plan, dataset: Dataset) -> Job:
    """One seed gives models beside the others, and more give an experiment. Asking twice gives the same job."""
    (base,) = plan.bases
    variants = plan.all_variants
    title = f"{dataset.name}: {', '.join(variants)}"
    request = fingerprint(plan)
    with starting():
        if same := running_for(request):
            return same
        if plan.seeds == 1 and not plan.ablate:
            each = [{"kind": CLASSIFIER, "config": to_plain(replace(base, variant=variant))} for variant in variants]
            return start(title, each, len(each), dataset.metric, request=request)
        name = paths.slug(dataset.name)
        folder = paths.unused(paths.home() / "experiments", name, taken={job.experiment for job in all_jobs()})
        folder.mkdir(parents=True)
        runs = len(plan.runs(list(base.lexicons)))
        return start(
            f"{title} ({plan.seeds} seeds)", _orders_for(plan, folder), runs, dataset.metric, folder.name, request
        )


def resume(experiment: Experiment) -> None:
    """The new job takes the place of the one that stopped."""
    with starting():
        if experiment.is_running():
            return
        stopped = experiment.jobs()
        for job in stopped:
            job.check_inputs()
        if left := experiment.unfinished():
            orders = _orders_for(left.plan, experiment.folder)
            runs = left.planned - left.done
        elif stopped and stopped[0].orders():  # it was stopped before it had written down its plan
            orders = stopped[0].orders()
            runs = stopped[0].runs
        else:
            raise UserError(f"{experiment.name} has no runs left that this version can resume. Start a new one.")
        metrics = [job.metric for job in stopped] + [record.metric for record in experiment.records()[0]]
        title = stopped[0].title if stopped else experiment.name
        start(title, orders, runs, next(iter(metrics), "macro_f1"), experiment.folder.name)
        for job in stopped:
            job.forget()


def _orders_for(plan: Plan, folder: Path) -> list[dict[str, Any]]:
    return [{"kind": CLASSIFIER, "plan": to_plain(plan), "folder": str(folder)}]
