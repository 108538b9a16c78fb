"""The default recipe against others, on held-out training rows. It never encodes a test text.

    python -m benchmarks.recipe few|many|head

Every variant is tried under every change that can affect it. Finished runs are kept, so it resumes.
"""

import sys
from dataclasses import replace
from typing import Any

import pandas as pd
from joblib import Memory, Parallel, delayed

from benchmarks.small_sets import DATASETS, VALIDATION_ROWS, draw, prepared_for, with_rows
from condattn.classify.config import EARLIER_SETTINGS, Config
from condattn.classify.run import run
from condattn.classify.variants import BASELINE, DEFAULT_VARIANT, GUIDED
from condattn.core import paths
from condattn.core.progress import Watcher

HELD_OUT_ROWS = 1500
PAPER = {"hidden_size": 300, "batch_size": 64, "clip_norm": 0.5}
PLAIN = {"learning_rate": 0.001, "patience_steps": 100, "embedding_dropout": 0.0, "class_weights": False}
FIRST_RECIPE: dict[str, Any] = EARLIER_SETTINGS | PAPER | PLAIN
CANDIDATE: dict[str, Any] = {"weight_decay": 0.3, "class_weights": True}  # what the last round of choices began from
CHANGES: dict[str, dict[str, Any]] = {
    "the defaults": {},
    "the first recipe": FIRST_RECIPE,
    "candidate": CANDIDATE,
    "candidate, word dropout 0.3": CANDIDATE | {"word_dropout": 0.3},
    "candidate, no dropout on the vectors": CANDIDATE | {"embedding_dropout": 0.0},
    "lexicon scale 1": {"lexicon_scale": 1.0},
    "bilstm": {"encoder": "bilstm"},
    "conv": {"encoder": "conv"},
}
HEAD = Config("starter", encoder="sentence-transformers/all-MiniLM-L6-v2")
# The base, the datasets with their training rows, and the changes.
STUDIES: dict[str, tuple[Config, list[tuple[str, int]], list[str]]] = {
    "few": (Config("starter"), [(name, rows) for name in DATASETS for rows in (150, 500)], list(CHANGES)),
    "many": (Config("starter"), [(name, 5000) for name in DATASETS[:3]], list(CHANGES)[:4]),
    "head": (HEAD, [(name, 500) for name in DATASETS], list(CHANGES)[:4]),
}


def held_out_score(config: Config, rows: int) -> float:
    prepared = prepared_for(config)
    if prepared.dataset.metric == "accuracy":  # which class weights can only harm
        config = replace(config, class_weights=False)
    parts = draw(prepared.dataset.train, config.seed, rows, VALIDATION_ROWS * (5 if rows > 1000 else 1), HELD_OUT_ROWS)
    return 100 * run(config, with_rows(prepared, *parts), Watcher())[0].record.score


def main(study: str) -> None:
    base, cells, changes = STUDIES[study]
    runs = [
        (change, rows, replace(base, dataset=dataset, variant=variant, seed=rows, precision="fp32", **CHANGES[change]))
        for change in changes
        for dataset, rows in cells
        for variant in (BASELINE, DEFAULT_VARIANT, GUIDED)
        if not (variant == BASELINE and change.startswith("lexicon"))
    ]
    score = Memory(paths.cache("recipes"), verbose=0).cache(held_out_score)
    scores = Parallel(-1, batch_size=1, return_as="generator")(delayed(score)(config, rows) for _, rows, config in runs)
    found = []
    for (change, rows, config), each in zip(runs, scores, strict=True):
        found.append({"change": change, "variant": config.variant, "score": each})
        print(change, config.dataset, rows, config.variant, f"{each:.1f}", sep="\t", file=sys.stderr)
    print(pd.DataFrame(found).pivot_table("score", "change", "variant", sort=False).round(1).to_string())


if __name__ == "__main__":
    main(sys.argv[1])
