"""Faithfulness and plausibility of every measure, on tweets that are not neutral: the table of docs/attention.md.

python -m benchmarks.plausibility EXPERIMENT [validation]

EXPERIMENT holds `baseline` and `guided` on tweet_spans. The figures are means over the seeds that it keeps models of.
Then come both variants' attention after training on few rows.
"""

import sys
from pathlib import Path
from statistics import fmean

import numpy as np

from condattn.classify.checkpoint import load_checkpoint
from condattn.classify.config import Recipe
from condattn.classify.explain.faithfulness import faithfulness, lexicons_of, sample_of
from condattn.classify.explain.plausibility import agreement
from condattn.classify.fitting import fit
from condattn.classify.inputs import read_knowledge
from condattn.data.records import Dataset, Split
from condattn.files.rationales import spans_of
from condattn.resources.library import load_dataset

TEXTS = 500
FEW_ROWS = 500
SEEDS = 3


def main(experiment: Path, split: str = "test") -> None:
    dataset = load_dataset("tweet_spans")
    rows = zip(dataset.splits[split].texts, dataset.splits[split].labels, strict=True)
    texts = sample_of([text for text, label in rows if dataset.labels[label] != "neutral"], TEXTS)
    models = list(map(load_checkpoint, sorted(experiment.glob("checkpoints/*"))))
    for variant in ("baseline", "guided"):
        its = [model for model in models if model.record.config.variant == variant]
        found = [faithfulness(model, texts, lexicons_of(models[-1:]), rationales=dataset.rationales) for model in its]
        print(variant, [model.record.score_text for model in its], found[0].marked_texts, "marked", file=sys.stderr)
        for measure in found[0].measures:
            figures = np.array([each.measures[measure] for each in found], float)
            cells = " | ".join(f"{mean:.2f}" for mean in figures.mean(axis=0))
            print(f"| `{variant}` | {measure} | {cells} |", flush=True)
    print_few_rows(dataset, texts)


def print_few_rows(dataset: Dataset, texts: list[str]) -> None:
    for variant in ("baseline", "guided"):
        means = []
        for seed in range(SEEDS):
            rows = np.random.default_rng(seed).permutation(len(dataset.train))[:FEW_ROWS]
            training = Split.of((dataset.train.texts[row], dataset.train.labels[row]) for row in rows)
            recipe = Recipe(variant=variant, seed=seed)
            model = fit(training.texts, training.labels, read_knowledge(recipe), recipe)
            found = (
                agreement(
                    each.spans, spans_of(dataset.rationales[each.text], each.text), np.argsort(each.attention)[::-1]
                )
                for each in model.predict(texts)
            )
            means.append(fmean(each.average_precision for each in found if each))
        print(f"{variant}, {FEW_ROWS} rows, average precision by seed:", np.round(means, 2))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
