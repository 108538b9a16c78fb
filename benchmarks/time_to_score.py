"""How long one run of gate+emb.conc. takes to reach a validation score: our defaults against the usual recipe.

    python -m benchmarks.time_to_score

The usual recipe has the paper's settings and every core; condattn has its own settings and one thread. Both get their
texts already tokenised, and the same vectors and lexicons.
"""

import math
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from statistics import median

from benchmarks.usual_recipe import PAPER_SETTINGS, UsualRecipe
from condattn.classify.config import Config
from condattn.classify.data import Prepared, prepare
from condattn.classify.fitting import fit_encoded
from condattn.classify.inputs import read_inputs
from condattn.core.hardware import take_over_process
from condattn.core.progress import EpochReport, Watcher

SCORES_AND_EPOCHS = {"psychexp": (0.45, 20), "sst5": (0.42, 6)}  # a run that is not there by then counts as never
SEEDS = 3


class Reached(Exception):
    pass


class Until(Watcher):
    def __init__(self, score: float) -> None:
        self.score = score

    def epoch(self, report: EpochReport) -> None:
        if (report.validation_score or 0) >= self.score:
            raise Reached


def usual_seconds(scores: Iterable[tuple[object, float]], wanted: float) -> float:
    started = time.perf_counter()
    return time.perf_counter() - started if any(score >= wanted for _, score in scores) else math.inf


def our_seconds(config: Config, prepared: Prepared, wanted: float) -> float:
    train, validation = (prepared.labelled(name, prepared.features) for name in ("train", "validation"))
    dataset = prepared.dataset
    started = time.perf_counter()
    with suppress(Reached):
        fit_encoded(train, validation, dataset.target, dataset.metric, config, prepared.hardware, Until(wanted))
        return math.inf
    return time.perf_counter() - started


if __name__ == "__main__":
    take_over_process("cpu", "auto")  # which helps the usual recipe too
    for name, (wanted, epochs) in SCORES_AND_EPOCHS.items():
        ours = Config(name, epochs=epochs, device="cpu")
        first = replace(replace(ours, **PAPER_SETTINGS), epochs=epochs)
        prepared = prepare(read_inputs(ours))
        usual = UsualRecipe(prepare(read_inputs(first)))
        seconds = {
            "usual": [usual_seconds(usual.epochs(replace(first, seed=seed)), wanted) for seed in range(SEEDS)],
            "condattn": [our_seconds(replace(ours, seed=seed), prepared, wanted) for seed in range(SEEDS)],
        }
        for who, each in seconds.items():
            by_seed = " ".join(f"{value:.1f}" for value in each)
            print(f"{name} to {wanted:.0%}, {who}: median {median(each):.1f} s (by seed: {by_seed})", flush=True)
