"""Finished runs an hour on the whole machine: condattn against the usual recipe, in alternating rounds.

    python -m benchmarks.training_speed

In a round the usual recipe does one run on its default threads, and condattn one run a core through the experiment
runner, with its records and checkpoints. An untimed round first starts the workers and fills the caches. Both train
with the paper's settings, and then with the default sizes and rate, where only condattn has the further regularisers.
Arguments name the precisions to time.
"""

import sys
import tempfile
import time
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import fmean, stdev

import joblib

from benchmarks.usual_recipe import PAPER_SETTINGS, UsualRecipe
from condattn.classify.config import Config
from condattn.classify.data import prepare
from condattn.classify.experiments.folder import Experiment
from condattn.classify.experiments.plan import Plan
from condattn.classify.experiments.runner import execute_runs, missing_runs
from condattn.classify.inputs import read_inputs
from condattn.classify.references import reference_scores
from condattn.core.progress import Watcher

EPOCHS_AND_ROUNDS = {"psychexp": (8, 3), "sst5": (2, 2)}


def measure(config: Config, rounds: int, folder: Path) -> None:
    cores = joblib.cpu_count()
    prepared = prepare(read_inputs(config))
    experiment = Experiment(folder / "timed")
    usual = UsualRecipe(prepared)
    plan = Plan((config,), (config.variant,), rounds * cores)
    reference_scores(prepared.dataset, config)
    warm_up = replace(plan, bases=(replace(config, dataset="starter", epochs=1),), seeds=cores)
    list(
        execute_runs(
            missing_runs(warm_up, warm_up.read_inputs(), Experiment(folder / "warm-up"), Watcher()), Watcher(), cores
        )
    )

    tasks = missing_runs(plan, plan.read_inputs(), experiment, Watcher())
    theirs = []
    ours = []
    their_scores = []
    for turn in range(rounds):
        started = time.perf_counter()
        their_scores.append(100 * usual.run(replace(config, seed=turn)))
        theirs.append(time.perf_counter() - started)
        started = time.perf_counter()
        errors = [each.error for each in execute_runs(tasks[turn * cores :][:cores], Watcher(), cores) if each.error]
        ours.append((time.perf_counter() - started) / cores)
        assert not errors, errors

    our_scores = [100 * (record.validation_score or 0) for record in experiment.records()[0]]
    print(f"{config.dataset}, {config.hidden_size} units, {config.epochs} epochs, {prepared.hardware}")
    for name, seconds, scores in (("usual", theirs, their_scores), ("condattn", ours, our_scores)):
        validation = f"validation {fmean(scores):.1f} (sd {stdev(scores):.1f}, n={len(scores)})"
        print(f"  {name:9}{3600 / fmean(seconds):5.0f} runs an hour, {validation}")
    by_round = " ".join(f"{slow / fast:.2f}" for slow, fast in zip(theirs, ours, strict=True))
    print(f"  ratio {fmean(theirs) / fmean(ours):.2f} (by round: {by_round})", flush=True)


if __name__ == "__main__":
    default = {"hidden_size": 64, "learning_rate": 0.007}
    for precision, settings, dataset in product(sys.argv[1:] or ["auto"], (PAPER_SETTINGS, default), EPOCHS_AND_ROUNDS):
        epochs, rounds = EPOCHS_AND_ROUNDS[dataset]
        config = Config(dataset, **settings, epochs=epochs, patience_steps=10**6, device="cpu", precision=precision)
        with tempfile.TemporaryDirectory() as scratch:
            measure(config, rounds, Path(scratch))
