"""What each choice of the default recipe is worth, on held-out training rows. It never encodes a test text.

    python -m benchmarks.recipe

Each row undoes one choice, for the baseline as for `guided`. Finished runs are kept, so it resumes.
"""

import sys
from dataclasses import replace
from typing import Any

import pandas as pd
from joblib import Memory, Parallel, delayed

from benchmarks.small_sets import VALIDATION_ROWS, draw, prepared_for, with_rows
from condattn.classify.config import Config
from condattn.classify.run import run
from condattn.classify.variants import BASELINE, GUIDED
from condattn.core import paths
from condattn.core.progress import Watcher
from condattn.data.records import Split
from condattn.text.features import Features

# Training rows, and held-out rows.
CELLS = {
    "sent17": (300, 3000),
    "goemotions": (1000, 3000),
    "sst5": (1000, 3000),
    "irony18": (1000, 2700),
    "psychexp": (400, 500),
    "scv1": (400, 400),
    "scv2": (400, 400),
}
CHANGES: dict[str, dict[str, Any]] = {
    "**the defaults**": {},
    "`--vectors wordllama`": {"vectors": "wordllama"},
    "dropout of 0.2, and none of words": {"dropout": 0.2, "embedding_dropout": 0.2, "word_dropout": 0},
    "`--no-class-weights`: the likeliest class": {"class_weights": False},
    "`--class-weights`: all classes alike": {"class_weights": True},
    "`--stop-on metric`": {"stop_on": "metric"},
    "`--lexicon-dropout 0`": {"lexicon_dropout": 0},
    "`--lexicon-scale 1`": {"lexicon_scale": 1},
}


def held_out_score(config: Config) -> float:
    whole = prepared_for(config)
    rows, held_out = CELLS[config.dataset or ""]
    train = whole.dataset.train
    validation = whole.dataset.validation
    pool = Split(train.texts + validation.texts, train.labels + validation.labels)
    prepared = with_rows(whole, *draw(pool, config.seed, rows, VALIDATION_ROWS, held_out))
    return 100 * run(config, replace(prepared, watched=Features()), Watcher())[0].record.score


def main() -> None:
    runs = [
        (change, Config(dataset, variant=variant, precision="fp32", **settings))
        for change, settings in CHANGES.items()
        for dataset in CELLS
        for variant in (BASELINE, GUIDED)
        if not (variant == BASELINE and "lexicon" in change)
    ]
    score = Memory(paths.cache("recipes"), verbose=0).cache(held_out_score)
    scores = Parallel(-1, batch_size=1, return_as="generator")(delayed(score)(config) for _, config in runs)
    found = []
    for (change, config), each in zip(runs, scores, strict=True):
        found.append({"change": change, "variant": config.variant, "score": each})
        print(change, config.dataset, config.variant, f"{each:.1f}", sep="\t", file=sys.stderr)
    print(pd.DataFrame(found).pivot_table("score", "change", "variant", sort=False).round(1).to_string())


if __name__ == "__main__":
    main()
