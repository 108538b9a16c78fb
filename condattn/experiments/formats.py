"""A table of results as text to take away."""

from collections.abc import Callable
from typing import NamedTuple

from condattn import escaping
from condattn.experiments.statistics import BETTER, WORSE
from condattn.experiments.table import Cell, grid, references_of
from condattn.training.scores import METRIC_NAMES

MARKS = {BETTER: "▲", WORSE: "▼"}
KEY = (
    "Test scores in percent: mean (sd). The highest mean is bold. ▲ better and ▼ worse than the baseline (Welch's "
    "test, Holm-corrected, p < 0.05); no mark means no clear difference, or under five runs. A row marked (ours) is "
    "a variant of our own, and not the paper's."
)


class Entry(NamedTuple):
    text: str
    bold: bool = False
    mark: str = ""


def entries(cells: list[Cell]) -> list[list[Entry]]:
    """The header and the rows that every layout shows: a row a model, then the simple references."""
    datasets, models = grid(cells)
    metrics = {cell.dataset: METRIC_NAMES[cell.metric] for cell in cells}
    rows = [[Entry("model"), *(Entry(f"{dataset} ({metrics[dataset]})") for dataset in datasets)]]
    rows += [[Entry(model), *map(_entry, row)] for model, row in models.items()]
    for name, scores in references_of(cells).items():
        rows.append([Entry(name), *(Entry(f"{scores[dataset]:.1f}") for dataset in datasets)])
    return rows


def _entry(cell: Cell | None) -> Entry:
    if cell is None:
        return Entry("")
    runs = f", n={cell.summary.n}" if cell.records else ""
    return Entry(cell.figures + runs, cell.best, MARKS.get(cell.verdict, ""))


def as_csv(tables: dict[str, list[Cell]]) -> str:
    rows = [cell.to_json() for cells in tables.values() for cell in cells]
    return escaping.csv_line(rows[0]) + "".join(escaping.csv_line(row.values()) for row in rows) if rows else ""


def as_markdown(tables: dict[str, list[Cell]]) -> str:
    def written(entry: Entry) -> str:
        text = escaping.markdown(entry.text)
        return f"{f'**{text}**' if entry.bold else text} {entry.mark}".strip()

    parts = []
    for name, cells in tables.items():
        header, *rows = ("| " + " | ".join(map(written, row)) + " |" for row in entries(cells))
        rule = "|---" + "|--:" * len(grid(cells)[0]) + "|"
        parts.append("\n".join([f"**{escaping.markdown(name)}**\n", header, rule, *rows]))
    return "\n\n".join([*parts, KEY]) + "\n"


def as_latex(tables: dict[str, list[Cell]]) -> str:
    def marked(text: str) -> str:
        return text.replace("▲", r"$\uparrow$").replace("▼", r"$\downarrow$")

    def written(entry: Entry) -> str:
        text = escaping.latex(entry.text)
        return (rf"\textbf{{{text}}}" if entry.bold else text) + marked(entry.mark)

    parts = [r"% Needs \usepackage{booktabs}"]
    for name, cells in tables.items():
        header, *rows = (" & ".join(map(written, row)) + r" \\" for row in entries(cells))
        parts += [
            r"\begin{table}\centering\small",
            rf"\begin{{tabular}}{{l{'r' * len(grid(cells)[0])}}}",
            *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
            r"\end{tabular}",
            rf"\caption{{{escaping.latex(name)}. {marked(escaping.latex(KEY))}}}",
            r"\end{table}",
        ]
    return "\n".join(parts) + "\n"


FORMATS: dict[str, Callable[[dict[str, list[Cell]]], str]] = {"csv": as_csv, "markdown": as_markdown, "latex": as_latex}
