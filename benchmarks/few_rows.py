"""What a lexicon is worth with few training rows: the default settings, five seeds, and the test sets.

    python -m benchmarks.few_rows

A seed draws its own training rows, and 100 more on which every model makes its choices. Each score is kept in
`few_rows.csv` beside this file as its run ends, so it resumes; delete the file to start afresh.
"""

import csv
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import sparse, stats

from benchmarks.small_sets import DATASETS, VALIDATION_ROWS, draw, prepared_for, with_rows
from condattn.classify.config import SHUFFLED, Config
from condattn.classify.data import Prepared
from condattn.classify.guidance import column_sizes, counts_of
from condattn.classify.references import regression_score, tf_idf_of
from condattn.classify.run import run
from condattn.classify.variants import BASELINE, DEFAULT_VARIANT, GUIDED
from condattn.core.progress import Watcher
from condattn.data.records import Split
from condattn.text.features import Features
from condattn.text.matching import TokenLexicon

SCORES = Path(__file__).with_suffix(".csv")
SEEDS = 5
LINEAR = COUNTING, TFIDF, BOTH = ("counting", "TF-IDF", "TF-IDF and counts")
CONTROL = "guided, shuffled"
IRRELEVANT = "guided, irrelevant"
MODELS = (*LINEAR, BASELINE, DEFAULT_VARIANT, GUIDED, CONTROL, IRRELEVANT)
CELLS = [(name, min(rows, 900) if name == "psychexp" else rows) for name in DATASETS for rows in (100, 300, 1000)]


def scores_of(dataset: str, rows: int, seed: int) -> list[float]:
    """In percent, parallel to MODELS."""
    config = Config(dataset, seed=seed, precision="fp32")
    whole = prepared_for(config)
    train, validation, test = whole.dataset.splits.values()
    pool = Split(train.texts + validation.texts, train.labels + validation.labels) if dataset == "psychexp" else train
    train, validation = draw(pool, seed, rows, VALIDATION_ROWS)
    prepared = with_rows(whole, train, validation, test)
    guided = replace(config, variant=GUIDED)
    networks = [
        (replace(config, variant=BASELINE), prepared),
        (config, prepared),
        (guided, prepared),
        (replace(guided, arm=SHUFFLED), prepared),
        (guided, replace(prepared, features=irrelevant(prepared, seed))),
    ]
    trained = (run(each, replace(used, watched=Features()), Watcher())[0].record.score for each, used in networks)
    return [round(100 * score, 2) for score in (*linear_scores(prepared, config), *trained)]


def irrelevant(prepared: Prepared, seed: int) -> Features:
    """Random valences for a random tenth of the data's words."""
    random = np.random.default_rng(seed)
    words = [word for word in sorted(prepared.word_counts) if random.random() < 0.1]
    rows = {word: {"valence": random.uniform(-1, 1)} for word in words}
    return replace(prepared.features, lexicons=(TokenLexicon("irrelevant", {"valence": 1}, rows, {}),))


def linear_scores(prepared: Prepared, config: Config) -> Iterator[float]:
    """Logistic regressions, with their strength and the counts' weight chosen on the validation rows."""
    parts = [prepared.labelled(name, prepared.features).texts for name in prepared.dataset.splits]
    # The counts that guided's own regression gets, with phrases and negation.
    counts = [counts_of(part) @ sparse.diags_array(1 / column_sizes(parts[0])) for part in parts]
    terms = tf_idf_of(prepared.dataset, config)
    joined = [[sparse.hstack([a, share * b]).tocsr() for a, b in zip(terms, counts, strict=True)] for share in (0.3, 1)]
    return (regression_score(prepared.dataset, config, choices) for choices in ([counts], [terms], joined))


def report() -> str:
    scores = pd.read_csv(SCORES).set_index(["dataset", "rows", "seed"])
    means = scores.groupby(["dataset", "rows"]).mean().loc[CELLS]
    lines = ["| Data | Rows | " + " | ".join(MODELS) + " |", "|---" + "|--:" * (len(MODELS) + 1) + "|"]
    for (dataset, rows), row in [*means.iterrows(), (("Mean", 0), means.mean())]:
        figures = (f"**{score:.1f}**" if score == row.max() else f"{score:.1f}" for score in row)
        lines.append(f"| {dataset} | {f'{rows:,}' if rows else ''} | " + " | ".join(figures) + " |")

    best_linear = means[list(LINEAR)].idxmax(axis=1)
    scores["each cell's best linear model"] = [row[best_linear[cell[:2]]] for cell, row in scores.iterrows()]
    gaps = [(GUIDED, BASELINE), (GUIDED, CONTROL), (GUIDED, scores.columns[-1]), (DEFAULT_VARIANT, BASELINE)]
    lines += ["", "| Model | Against | Points | 95% interval over the seeds |", "|---|---|--:|--:|"]
    for first, second in [*gaps, (IRRELEVANT, BASELINE), (CONTROL, BASELINE)]:
        by_seed = (scores[first] - scores[second]).groupby("seed").mean()
        low, high = stats.ttest_1samp(by_seed, 0).confidence_interval()
        lines.append(f"| {first} | {second} | {by_seed.mean():+.1f} | {low:+.1f} to {high:+.1f} |")
    return "\n".join(lines)


def main() -> None:
    if not SCORES.exists():
        pd.DataFrame(columns=["dataset", "rows", "seed", *MODELS]).to_csv(SCORES, index=False)
    done = set(pd.read_csv(SCORES).iloc[:, :3].itertuples(index=False, name=None))
    missing = [(*cell, seed) for seed in range(SEEDS) for cell in CELLS if (*cell, seed) not in done]
    found = Parallel(-1, batch_size=1, return_as="generator")(delayed(scores_of)(*each) for each in missing)
    for cell, scores in zip(missing, found, strict=True):
        with SCORES.open("a", newline="") as file:
            csv.writer(file, lineterminator="\n").writerow([*cell, *scores])
    print(report())


if __name__ == "__main__":
    main()
