"""The jobs that the Train page starts."""

from dataclasses import replace

from condattn import paths
from condattn.experiments.plan import Plan
from condattn.jobs.job import Job, start
from condattn.model.variants import DEFAULT_VARIANT
from condattn.resources.records import Dataset


def start_plan(plan: Plan, dataset: Dataset) -> Job:
    """One seed gives models beside the others. More give an experiment with a folder of its own."""
    (base,) = plan.bases
    variants = plan.all_variants
    if plan.seeds == 1 and not plan.ablate:
        commands = [["train", *replace(base, variant=variant).flags()] for variant in variants]
        return start(f"{dataset.name}: {', '.join(variants)}", commands, len(variants), dataset.metric)

    folder = paths.unused(paths.home() / "experiments", paths.slug(dataset.name))
    folder.mkdir(parents=True)  # takes the name before another visitor can
    command = ["experiment", *replace(base, variant=DEFAULT_VARIANT, seed=0).flags(), f"--seeds={plan.seeds}"]
    command += [f"--variant={variant}" for variant in variants] + ["--control"] * plan.control
    command += ["--ablate"] * plan.ablate + [f"--out={folder}"]
    what = "does the lexicon help?" if plan.control else ", ".join(variants)
    runs = len(plan.runs(list(base.lexicons)))
    return start(f"{dataset.name}: {what} ({plan.seeds} seeds)", [command], runs, dataset.metric, folder.name)
