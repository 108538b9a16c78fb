"""A table of results as text to take away."""

from collections.abc import Callable
from typing import NamedTuple

from condattn.classify.experiments.table import Cell, grid, is_best_reference, references_of, warnings_of
from condattn.classify.experiments.verdict import Verdict
from condattn.classify.scores import METRIC_NAMES
from condattn.core import escaping
from condattn.core.mentions import with_flags
from condattn.core.statistics import BETTER, WORSE

MARKS = {BETTER: "▲", WORSE: "▼"}
KEY = (
    "Test scores in percent: mean (sd). The highest score is bold. ▲ better and ▼ worse than the baseline (Welch's "
    "test, Holm-corrected, p < 0.05); no mark means no clear difference, or under five runs. A row marked (ours) is "
    "a variant of our own, and not the paper's."
)


Tables = dict[str, list[Cell]]  # by experiment
Answers = dict[str, list[Verdict]]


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
        found = (Entry(f"{scores[each]:.1f}", is_best_reference(cells, each, scores[each])) for each in datasets)
        rows.append([Entry(name), *found])
    return rows


def _entry(cell: Cell | None) -> Entry:
    if cell is None:
        return Entry("")
    runs = f", n={cell.summary.n}" if cell.records else ""
    return Entry(cell.figures + runs, cell.best, MARKS.get(cell.verdict, ""))


def _remarks(cells: list[Cell], verdicts: list[Verdict]) -> list[str]:
    return [*map(str, verdicts), *(f"Warning: {with_flags(warning)}" for warning in warnings_of(cells))]


def as_csv(tables: Tables, answers: Answers) -> str:
    """A row a cell. What holds for a whole dataset stands in the last columns of each of its rows."""
    rows = []
    for name, cells in tables.items():
        references, verdicts = references_of(cells), {each.dataset: each for each in answers.get(name, ())}
        for cell in cells:
            row = cell.to_json() | {reference: scores[cell.dataset] for reference, scores in references.items()}
            if verdict := verdicts.get(cell.dataset):
                row |= {"lexicon_verdict": verdict.answer, "lexicon_details": str(verdict)}
            rows.append(row | ({"warnings": with_flags(" ".join(found))} if (found := warnings_of([cell])) else {}))
    header = list(dict.fromkeys(column for row in rows for column in row))
    return "".join(map(escaping.csv_line, [header, *(map(row.get, header) for row in rows)])) if rows else ""


def as_markdown(tables: Tables, answers: Answers) -> str:
    def written(entry: Entry) -> str:
        text = escaping.markdown(entry.text)
        return f"{f'**{text}**' if entry.bold else text} {entry.mark}".strip()

    parts = []
    for name, cells in tables.items():
        header, *rows = ("| " + " | ".join(map(written, row)) + " |" for row in entries(cells))
        rule = "|---" + "|--:" * len(grid(cells)[0]) + "|"
        parts.append("\n".join([f"**{escaping.markdown(name)}**\n", header, rule, *rows]))
        parts += map(escaping.markdown, _remarks(cells, answers.get(name, [])))
    return "\n\n".join([*parts, KEY]) + "\n"


def as_latex(tables: Tables, answers: Answers) -> str:
    def marked(text: str) -> str:
        return text.replace("▲", r"$\uparrow$").replace("▼", r"$\downarrow$")

    def written(entry: Entry) -> str:
        text = escaping.latex(entry.text)
        return (rf"\textbf{{{text}}}" if entry.bold else text) + marked(entry.mark)

    parts = [r"% Needs \usepackage{booktabs}"]
    for name, cells in tables.items():
        header, *rows = (" & ".join(map(written, row)) + r" \\" for row in entries(cells))
        caption = " ".join([f"{name}.", *_remarks(cells, answers.get(name, [])), KEY])
        parts += [
            r"\begin{table}\centering\small",
            rf"\begin{{tabular}}{{l{'r' * len(grid(cells)[0])}}}",
            *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
            r"\end{tabular}",
            rf"\caption{{{marked(escaping.latex(caption))}}}",
            r"\end{table}",
        ]
    return "\n".join(parts) + "\n"


FORMATS: dict[str, Callable[[Tables, Answers], str]] = {"csv": as_csv, "markdown": as_markdown, "latex": as_latex}
