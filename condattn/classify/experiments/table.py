"""Run records as a table of cells, and the paper's table in the same form."""

import csv
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from condattn.classify.config import MAIN, model_name
from condattn.classify.record import RunRecord
from condattn.classify.variants import ALL_VARIANTS, BASELINE
from condattn.core.statistics import TOO_FEW, Gap, Summary, gaps
from condattn.resources.catalogue import CATALOGUE
from condattn.resources.encoders import LSTM

PUBLISHED = "published (Margatina et al. 2019)"
STATE_OF_THE_ART = "state of the art (2019)"
DIFFERENCES_FROM_THE_PAPER = (
    "We have no LIWC (Empath stands in for it), and our word vectors are not the paper's. The table “tuned” uses three "
    "lexicons (AFINN, VADER and Empath), where the others have six.",
    "Frozen vectors, the learning rate, when to stop, class weights and the choice of labels for the metric are ours. "
    "The paper gives none. We also depart from its sizes, and regularise more.",
    "The paper's Table 1 swaps the word counts of Bing Liu and AFINN, and gives EmoLex 19 columns; the file has 10.",
    "Its Table 2 gives SCv1 and SCv2 100 more training rows and 100 fewer test rows than the published splits that we "
    "use. Its 9,645 for SST-5 is train plus dev.",
    "The authors' code scores Irony18 on text whose hashtags give the label away. We use the clean text, so that "
    "column may not be comparable.",
    "Its “state of the art” row mixes metrics: Felbo et al. report threshold-tuned F1, and Ilić et al. use another "
    "split.",
)


@dataclass(frozen=True)
class Cell:
    experiment: str
    dataset: str
    encoder: str
    variant: str
    arm: str
    metric: str
    summary: Summary  # in percent
    records: tuple[RunRecord, ...] = ()  # none for a published cell
    gap: Gap | None = None  # to the baseline
    best: bool = False  # the highest score on its dataset, the simple references' included

    @property
    def model(self) -> str:
        return model_name(self.variant, self.arm)

    @property
    def is_baseline(self) -> bool:
        return self.variant == BASELINE

    @property
    def verdict(self) -> str:
        if self.gap:
            return self.gap.verdict
        return TOO_FEW if self.records and not self.is_baseline and self.summary.n == 1 else ""

    @property
    def figures(self) -> str:
        mean, sd, _ = self.summary
        return f"{mean:.1f}" if sd is None else f"{mean:.1f} ({sd:.1f})"

    def to_json(self) -> dict[str, Any]:
        names = {name: getattr(self, name) for name in ("experiment", "dataset", "encoder", "variant", "arm", "metric")}
        gap = {name: getattr(self.gap, name, None) for name in ("p_adjusted", "gain", "low", "high")}
        return {**names, **self.summary._asdict(), **gap, "verdict": self.verdict or None}


def cells_of(experiment: str, records: Iterable[RunRecord]) -> list[Cell]:
    groups = defaultdict(list)
    for record in records:
        groups[record.dataset, record.config.variant, record.config.arm].append(record)
    cells = []
    for (dataset, variant, arm), runs in groups.items():
        scores = [100 * run.score for run in runs]
        summary = Summary(fmean(scores), stdev(scores) if len(scores) > 1 else None, len(scores))
        cells.append(Cell(experiment, dataset, runs[0].config.encoder, variant, arm, runs[0].metric, summary, (*runs,)))
    return _compared(cells)


def published_cells() -> list[Cell]:
    cells = []
    with Path(__file__).with_name("published.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            summary = Summary(float(row["mean"]), *((float(row["sd"]), 10) if row["sd"] else (None, 1)))
            metric = "accuracy" if row["dataset"] == "sst5" else "macro_f1"
            cells.append(Cell(PUBLISHED, row["dataset"], LSTM, row["model"], MAIN, metric, summary))
    return _compared(cells)


def _place_in_column(cell: Cell) -> tuple[bool, int, str]:
    return cell.arm != MAIN, [*ALL_VARIANTS, STATE_OF_THE_ART].index(cell.variant), cell.arm


def _compared(cells: list[Cell]) -> list[Cell]:
    datasets = [*CATALOGUE, *sorted({cell.dataset for cell in cells})]
    result = []
    for dataset in sorted({cell.dataset for cell in cells}, key=datasets.index):
        column = [cell for cell in cells if cell.dataset == dataset]
        column.sort(key=_place_in_column)
        found: list[Gap | None] = [None] * len(column)
        if column[0].is_baseline:
            found[1:] = gaps(column[0].summary, [cell.summary for cell in column[1:]])
        top = max(cell.summary.mean for cell in column if cell.variant in ALL_VARIANTS)
        top = max([top, *(scores[dataset] for scores in references_of(column).values())])
        result += [
            replace(cell, gap=gap, best=cell.summary.mean == top) for cell, gap in zip(column, found, strict=True)
        ]
    return result


def grid(cells: list[Cell]) -> tuple[list[str], dict[str, list[Cell | None]]]:
    """The datasets, and for each model its cell on each."""
    datasets = list(dict.fromkeys(cell.dataset for cell in cells))
    by_place = {(cell.model, cell.dataset): cell for cell in cells}
    models = dict.fromkeys(cell.model for cell in sorted(cells, key=_place_in_column))
    return datasets, {model: [by_place.get((model, dataset)) for dataset in datasets] for model in models}


def references_of(cells: list[Cell]) -> dict[str, dict[str, float]]:
    """For each simple classifier, its score in percent on each dataset."""
    references: dict[str, dict[str, float]] = defaultdict(dict)
    for cell in cells:
        for name, score in cell.records[0].references.items() if cell.records else ():
            references[name][cell.dataset] = 100 * score
    return references


def is_best_reference(cells: list[Cell], dataset: str, score: float) -> bool:
    column = [cell for cell in cells if cell.dataset == dataset]
    best = max(scores[dataset] for scores in references_of(column).values())
    return score == best >= max(cell.summary.mean for cell in column)


def warnings_of(cells: list[Cell]) -> list[str]:
    return list(dict.fromkeys(warning for cell in cells for record in cell.records for warning in record.warnings))
