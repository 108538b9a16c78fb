"""The jobs that pages start."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from condattn.classify.experiments.folder import Experiment
from condattn.classify.experiments.plan import Plan
from condattn.core import paths
from condattn.core.checkpoint import CLASSIFIER
from condattn.core.errors import UserError
from condattn.core.storage import fingerprint
from condattn.data.records import Dataset
from condattn.jobs.job import Job, all_jobs, running_for, start, starting


def start_plan(plan: Plan, dataset: Dataset) -> Job:
    """One seed gives models beside the others, and more give an experiment. Asking twice gives the same job."""
    (base,) = plan.bases
    variants, request = plan.all_variants, fingerprint(asdict(plan))
    with starting():
        if same := running_for(request):
            return same
        if plan.seeds == 1 and not plan.ablate:
            each = [{"kind": CLASSIFIER, "config": asdict(replace(base, variant=variant))} for variant in variants]
            return start(f"{dataset.name}: {', '.join(variants)}", each, len(each), dataset.metric, request=request)
        name = paths.slug(dataset.name)
        folder = paths.unused(paths.home() / "experiments", name, taken={job.experiment for job in all_jobs()})
        folder.mkdir(parents=True)
        title, runs = f"{dataset.name}: {', '.join(variants)} ({plan.seeds} seeds)", len(plan.runs(list(base.lexicons)))
        return start(title, _orders_for(plan, folder), runs, dataset.metric, folder.name, request)


def resume(experiment: Experiment) -> None:
    """The new job takes the place of the one that stopped."""
    with starting():
        if experiment.is_running():
            return
        stopped, left = experiment.jobs(), experiment.unfinished()
        for job in stopped:
            job.check_inputs()
        if left:
            orders, runs = _orders_for(left.plan, experiment.folder), left.planned - left.done
        elif stopped and stopped[0].orders():  # it was stopped before it had written down its plan
            orders, runs = stopped[0].orders(), stopped[0].runs
        else:
            raise UserError(f"{experiment.name} has no runs left that this version can resume. Start a new one.")
        metrics = [job.metric for job in stopped] + [record.metric for record in experiment.records()[0]]
        title = stopped[0].title if stopped else experiment.name
        start(title, orders, runs, next(iter(metrics), "macro_f1"), experiment.folder.name)
        for job in stopped:
            job.forget()


def _orders_for(plan: Plan, folder: Path) -> list[dict[str, Any]]:
    return [{"kind": CLASSIFIER, "plan": asdict(plan), "folder": str(folder)}]
