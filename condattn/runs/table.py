"""Runs as a table, with a row a model and a column a dataset and metric, and what it says in words."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from condattn.core.limits import LEAST_RUNS_FOR_A_VERDICT
from condattn.core.wording import counted, in_words
from condattn.runs.record import METRIC_NAMES, Record
from condattn.runs.verdict import BETTER, TOO_FEW, UNCLEAR, WORSE, Difference, Sample, judge, on_a_split

MARKS = {BETTER: "▲", WORSE: "▼"}
Column = tuple[str, str]  # a dataset and a metric


@dataclass(frozen=True, kw_only=True)
class Cell:
    model: str
    dataset: str
    metric: str
    sample: Sample  # in percent
    records: Sequence[Record] = ()  # none for a published cell
    gap: Difference | None = None  # to the baseline

    @property
    def column(self) -> Column:
        return self.dataset, self.metric

    @property
    def verdict(self) -> str:
        return self.gap.verdict if self.gap else ""

    @property
    def figures(self) -> str:
        return f"{self.sample.mean:.1f}" + ("" if self.sample.sd is None else f" ({self.sample.sd:.1f})")


AnyCell = TypeVar("AnyCell", bound=Cell)


def sample_of(runs: Sequence[Record], metric: str) -> Sample:
    # A run keeps a jackknife of its own metric alone.
    jackknives = [[100 * score for score in run.jackknife] if metric == run.metric else [] for run in runs]
    return Sample.of([100 * run.score_in(metric) for run in runs], jackknives)


def compared(baseline: Cell, others: Sequence[AnyCell]) -> list[AnyCell]:
    """Together, so that the more there are, the more it takes to be clear."""
    gaps = judge(*(on_a_split(cell.sample, baseline.sample) for cell in others))
    return [replace(cell, gap=gap) for cell, gap in zip(others, gaps, strict=True)]


@dataclass(frozen=True)
class ScoreTable:
    title: str
    cells: Sequence[Cell]  # in the order of the rows, from the baseline's
    remarks: Sequence[str] = ()

    @property
    def columns(self) -> list[Column]:
        return list(dict.fromkeys(cell.column for cell in self.cells))

    @property
    def rows(self) -> dict[str, dict[Column, Cell]]:
        rows: dict[str, dict[Column, Cell]] = defaultdict(dict)
        for cell in self.cells:
            rows[cell.model][cell.column] = cell
        return dict(rows)

    @property
    def references(self) -> dict[str, dict[Column, float]]:
        """The simple methods' scores, in percent."""
        found: dict[str, dict[Column, float]] = defaultdict(dict)
        for cell in self.cells:
            for name, score in cell.records[0].references_in(cell.metric).items() if cell.records else ():
                found[name][cell.column] = 100 * score
        return dict(found)

    @property
    def runs_a_cell(self) -> int | None:
        """If every cell has the same number."""
        counts = {cell.sample.n for cell in self.cells if cell.records}
        return counts.pop() if len(counts) == 1 else None

    @property
    def key(self) -> str:
        """Two sentences, on the figures and on the marks."""
        runs = counted(self.runs_a_cell, "run") if self.runs_a_cell else "the runs"
        figures = f"Test scores in percent, as the mean (and standard deviation) of {runs}."
        gaps = [cell.gap for cell in self.cells if cell.gap and cell.gap.verdict != TOO_FEW]
        if not gaps and all(cell.sample.n >= LEAST_RUNS_FOR_A_VERDICT for cell in self.cells):
            return figures  # there is nothing to compare
        if not gaps:
            return f"{figures} It takes five runs of each model to tell a real gap from noise."
        if all(gap.weighs_rows for gap in gaps):
            test = "allowing for the luck of both seeds and test rows"
        elif any(gap.weighs_rows for gap in gaps):
            test = "by Welch's test on the seeds alone where the test rows were not kept"
        else:
            test = "by Welch's test on the seeds alone"
        return f"{figures} ▲ is clearly better and ▼ clearly worse than the first row, {test}."

    def sentence_on(self, model: str) -> str:
        """Empty if the model is compared with none."""
        by_verdict = defaultdict(list)
        for cell in self.rows[model].values():
            if cell.gap and cell.gap.is_clear:
                by_verdict[cell.verdict].append(f"{cell.dataset} ({cell.gap.gain:+.1f})")
            elif cell.gap:
                by_verdict[cell.verdict].append(cell.dataset)
        baseline = self.cells[0].model
        verbs = {
            BETTER: f"is better than {baseline}",
            WORSE: f"is worse than {baseline}",
            UNCLEAR: f"shows no clear difference from {baseline}",
            TOO_FEW: "has too few runs for a verdict",
        }
        parts = [f"{verb} on {in_words(by_verdict[each])}" for each, verb in verbs.items() if by_verdict[each]]
        return f"{model} {'; it '.join(parts)}." if parts else ""


def title_of(column: Column) -> str:
    return f"{column[0]} ({METRIC_NAMES[column[1]]})"


def warnings_of(cells: Iterable[Cell]) -> list[str]:
    return list(dict.fromkeys(warning for cell in cells for record in cell.records for warning in record.warnings))
