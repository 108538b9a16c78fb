"""An experiment's records as cells of a table, and the paper's table in the same form."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from condattn.classify.config import MAIN, model_name
from condattn.classify.record import RunRecord
from condattn.classify.variants import ALL_VARIANTS, BASELINE
from condattn.resources.catalogue import CATALOGUE
from condattn.resources.encoders import LSTM
from condattn.runs.table import Cell, compared, sample_of
from condattn.runs.verdict import Sample

PUBLISHED = "published (Margatina et al. 2019)"
STATE_OF_THE_ART = "state of the art (2019)"
DIFFERENCES_FROM_THE_PAPER = (
    "We have no LIWC, so Empath stands in for it. Our word vectors are not the paper's either: the table with the "
    "paper's settings has spaCy's, and the other has our own.",
    "The paper does not say whether its vectors were frozen, and gives no learning rate and no rule for stopping. With "
    "its settings we freeze them, use Adam's default rate, and stop once validation no longer improves.",
    "Our defaults have a smaller LSTM, more dropout, averaged weights and calibrated probabilities, and their lexicons "
    "also match phrases and negation.",
    "The paper's Table 1 swaps the word counts of Bing Liu and AFINN, and gives EmoLex 19 columns; the file has 10.",
    "Its Table 2 gives SCv1 and SCv2 100 more training rows and 100 fewer test rows than the published splits that we "
    "use. Its 9,645 for SST-5 is train plus dev.",
    "The authors' code scores Irony18 on text whose hashtags give the label away. We use the clean text, so that "
    "column may not be comparable.",
    "Its “state of the art” row mixes metrics: Felbo et al. report threshold-tuned F1, and Ilić et al. use another "
    "split.",
)


@dataclass(frozen=True, kw_only=True)
class VariantCell(Cell):
    experiment: str
    encoder: str
    variant: str
    arm: str
    records: Sequence[RunRecord] = ()

    def to_json(self) -> dict[str, Any]:
        names = {name: getattr(self, name) for name in ("experiment", "dataset", "encoder", "variant", "arm", "metric")}
        scores = {name: getattr(self.sample, name) for name in ("mean", "sd", "n")}
        measured = self.gap if self.gap and self.gap.runs > 1 else None
        gap = {name: getattr(measured, name, None) for name in ("p_adjusted", "gain", "low", "high", "weighs_rows")}
        return {**names, **scores, **gap, "verdict": self.verdict or None}


def cells_of(experiment: str, records: Iterable[RunRecord]) -> list[VariantCell]:
    groups = defaultdict(list)
    for record in records:
        groups[record.dataset, record.config.variant, record.config.arm].append(record)
    return _compared(
        VariantCell(
            experiment=experiment,
            model=model_name(variant, arm),
            dataset=dataset,
            metric=runs[0].metric,
            sample=sample_of(runs, runs[0].metric),
            records=runs,
            encoder=runs[0].config.encoder,
            variant=variant,
            arm=arm,
        )
        for (dataset, variant, arm), runs in groups.items()
    )


def published_cells() -> list[VariantCell]:
    with Path(__file__).with_name("published.csv").open(encoding="utf-8") as file:
        return _compared(
            VariantCell(
                experiment=PUBLISHED,
                model=row["model"],
                dataset=row["dataset"],
                metric="accuracy" if row["dataset"] == "sst5" else "macro_f1",
                sample=_published_sample(row),
                encoder=LSTM,
                variant=row["model"],
                arm=MAIN,
            )
            for row in csv.DictReader(file)
        )


def _published_sample(row: dict[str, str]) -> Sample:
    """The paper's own figures are means of ten runs. One that it quotes has no deviation."""
    if row["sd"]:
        return Sample(mean=float(row["mean"]), sd=float(row["sd"]), n=10)
    return Sample(mean=float(row["mean"]), sd=None, n=1)


def on_the_same_data(cells: Sequence[VariantCell]) -> list[VariantCell]:
    """The published cells. A user's file that happens to be called sst5.csv is not the paper's dataset."""
    named = {cell.dataset for cell in cells if cell.records and cell.records[0].config.dataset}
    return [cell for cell in published_cells() if cell.dataset in named]


def _compared(cells: Iterable[VariantCell]) -> list[VariantCell]:
    """In the table's order. A dataset's variants are judged together, and apart from its controls."""
    columns: dict[str, list[VariantCell]] = defaultdict(list)
    for cell in cells:
        columns[cell.dataset].append(cell)
    found = []
    for column in columns.values():
        if not (baseline := next((cell for cell in column if cell.variant == BASELINE), None)):
            found += column
            continue
        found += [cell for cell in column if cell.variant in (BASELINE, STATE_OF_THE_ART)]
        others = [cell for cell in column if cell.variant not in (BASELINE, STATE_OF_THE_ART)]
        for is_main in (True, False):
            found += compared(baseline, [cell for cell in others if (cell.arm == MAIN) == is_main])
    variants = [*ALL_VARIANTS, STATE_OF_THE_ART]
    datasets = [*CATALOGUE, *sorted(columns)]
    return sorted(found, key=lambda c: (c.arm != MAIN, variants.index(c.variant), c.arm, datasets.index(c.dataset)))
