"""Running what an experiment still lacks, on this machine's cores or on a Dask cluster."""

import shutil
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import lru_cache, partial

from condattn.classify.checkpoint import save_checkpoint
from condattn.classify.conditioning import OwnConditioning, module_for
from condattn.classify.config import REVISION, Config
from condattn.classify.data import Prepared, prepare
from condattn.classify.experiments.folder import DATASET, EMBEDDER, LEXICONS, OWN_MODULE, Experiment
from condattn.classify.experiments.plan import Plan
from condattn.classify.inputs import Inputs, read_inputs
from condattn.classify.run import run
from condattn.core import paths
from condattn.core.errors import UserError
from condattn.core.hardware import take_over_process
from condattn.core.mentions import mention
from condattn.core.progress import Watcher
from condattn.runs.executing import RunOutcome, execute

_SEEDS_WITH_CHECKPOINTS = 2
# These tell runs apart, are compared by fingerprint, or depend on the machine, which never blocks a resume.
_FREE_SETTINGS = {
    *("variant", "conditioning", "arm", "seed"),
    *("dataset", "data", "vectors", "lexicons", "lexicon_format", "encoder"),
    *("codebook", "unlabelled", "unlabelled_format"),
    *("device", "precision"),
}


@dataclass(frozen=True)
class PlannedRun:
    experiment: Experiment
    name: str
    base: Config
    config: Config
    fingerprints: tuple[tuple[str, str], ...]
    conditioning: OwnConditioning


def missing_runs(
    plan: Plan, inputs: list[Inputs], experiment: Experiment, watcher: Watcher, conditioning: OwnConditioning = None
) -> list[PlannedRun]:
    """Checks everything first, so that a mistake is found before anything runs or is written."""
    prepared = {each.config: prepare(each, partial(watcher.stage, "Loading")) for each in inputs}
    plan = replace(plan, bases=tuple(prepared))
    first = prepared[plan.bases[0]]
    if not all(each.dataset.test for each in prepared.values()):
        raise UserError(f"An experiment needs labelled rows to test on. Give more of them with {mention('data')}.")

    settings = {name: value for name, value in asdict(plan.bases[0]).items() if name not in _FREE_SETTINGS}
    settings |= {EMBEDDER: first.embedder.fingerprint}
    settings |= {} if first.embedder.is_contextual else {"encoder": plan.bases[0].encoder}  # else a path may differ
    settings |= {LEXICONS: first.features.fingerprint} if first.features.lexicons else {}
    settings |= {"unlabelled texts": first.fingerprints.get("unlabelled")}
    settings |= {OWN_MODULE: plan.bases[0].conditioning} if plan.bases[0].conditioning else {}
    settings |= {DATASET + paths.slug(each.dataset.name): each.dataset.fingerprint for each in prepared.values()}
    runs = [
        PlannedRun(
            experiment, config.run_name(used.dataset.name), base, config, tuple(used.fingerprints.items()), conditioning
        )
        for base, config in plan.runs([lexicon.name for lexicon in first.features.lexicons])
        for used in [prepared[base]]
    ]
    if len({planned.name for planned in runs}) < len(runs):
        raise UserError("Two lexicons' names differ only in case or punctuation. Rename one of the files.")
    missing = [planned for planned in runs if not experiment.is_done(planned.name)]
    if missing and plan.bases[0].revision != REVISION:
        raise UserError(
            f"{experiment.folder} was made by an earlier condattn, which trained otherwise, so new runs would not "
            f"compare with its own. Choose another {mention('out')}."
        )
    for planned in {each.config.variant: each for each in missing}.values():  # a faulty module would fail every seed
        config = planned.config.settled(len(prepared[planned.base].dataset.train))
        module_for(config, conditioning, config.hidden_size or 0, first.features.width)
    experiment.claim(settings)
    experiment.remember(plan, [planned.name for planned in runs])
    for each in prepared.values():
        each.tell(watcher)
    return missing


def execute_runs(
    runs: list[PlannedRun], watcher: Watcher, jobs: int | None, scheduler: str | None = None
) -> Iterator[RunOutcome]:
    if runs:
        set_up = partial(take_over_process, runs[0].config.device, runs[0].config.precision)
        by_name = {planned.name: partial(_train_and_store, planned, watcher) for planned in runs}
        yield from execute(runs[0].experiment, by_name, set_up, jobs, scheduler)


def _train_and_store(planned: PlannedRun, watcher: Watcher) -> None:
    with watcher.running(planned.config.model_name, planned.config.seed):
        prepared = _prepared(planned.base, planned.fingerprints)
        checkpoint, predicted = run(planned.config, prepared, watcher, planned.conditioning)
    if planned.config.seed < _SEEDS_WITH_CHECKPOINTS:
        folder = planned.experiment.checkpoint_of(checkpoint.record)
        shutil.rmtree(folder, ignore_errors=True)  # of a run killed just before its record
        save_checkpoint(checkpoint, folder, prepared.word_counts)
    planned.experiment.store(checkpoint.record, prepared.dataset.test.labels, predicted)


@lru_cache(maxsize=8)
def _prepared(base: Config, fingerprints: tuple[tuple[str, str], ...]) -> Prepared:
    """A worker reads the files itself, since to send their rows along with each run would take far more memory."""
    prepared = prepare(read_inputs(base))
    if changed := [name for name, expected in fingerprints if prepared.fingerprints[name] != expected]:
        raise UserError(f"This worker's {changed[0]} differs from the experiment's. Give it the same files.")
    return prepared


def run_all(
    plan: Plan,
    inputs: list[Inputs],
    experiment: Experiment,
    watcher: Watcher,
    jobs: int | None = None,
    scheduler: str | None = None,
    conditioning: OwnConditioning = None,
) -> None:
    """Raises at the end if some run failed."""
    runs = missing_runs(plan, inputs, experiment, watcher, conditioning)
    outcomes = execute_runs(runs, watcher, jobs, scheduler)
    failures = [f"{each.name}: {each.error}" for each in outcomes if each.error]
    if failures:
        raise UserError("\n".join(failures))
