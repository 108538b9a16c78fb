"""A table of results as text to take away."""

from collections.abc import Sequence
from typing import NamedTuple

from condattn.core import escaping
from condattn.core.mentions import with_flags
from condattn.runs.table import MARKS, Cell, ScoreTable, title_of, warnings_of


class Entry(NamedTuple):
    text: str
    mark: str = ""
    runs: str = ""

    @property
    def in_full(self) -> str:
        return ", ".join(filter(None, [self.text, self.runs]))


def entries(table: ScoreTable) -> list[list[Entry]]:
    """The header and the rows that every layout shows: a row a model, then the simple references."""

    def of_cell(cell: Cell) -> Entry:
        runs = f"n={cell.sample.n}" if cell.records else ""
        return Entry(cell.figures, mark=MARKS.get(cell.verdict, ""), runs=runs)

    rows = {model: {column: of_cell(cell) for column, cell in row.items()} for model, row in table.rows.items()}
    for name, scores in table.references.items():
        rows[name] = {column: Entry(f"{score:.1f}") for column, score in scores.items()}
    body = ([Entry(name), *(row.get(column, Entry("")) for column in table.columns)] for name, row in rows.items())
    return [[Entry("model"), *(Entry(title_of(column)) for column in table.columns)], *body]


def remarks_on(table: ScoreTable) -> list[str]:
    return [*table.remarks, *(f"Warning: {with_flags(warning)}" for warning in warnings_of(table.cells))]


def lines_under(table: ScoreTable) -> list[str]:
    return [table.key, *remarks_on(table)]


def as_markdown(tables: Sequence[ScoreTable]) -> str:
    def written(entry: Entry) -> str:
        return f"{escaping.markdown(entry.in_full)} {entry.mark}".strip()

    parts = []
    for table in tables:
        header, *rows = ("| " + " | ".join(map(written, row)) + " |" for row in entries(table))
        rule = "|---" + "|--:" * len(table.columns) + "|"
        parts.append("\n".join([f"**{escaping.markdown(table.title)}**\n", header, rule, *rows]))
        parts += map(escaping.markdown, lines_under(table))
    return "\n\n".join(parts) + "\n"


def as_latex(tables: Sequence[ScoreTable]) -> str:
    def marked(text: str) -> str:
        return text.replace("▲", r"$\uparrow$").replace("▼", r"$\downarrow$")

    def written(entry: Entry) -> str:
        return escaping.latex(entry.in_full) + marked(entry.mark)

    parts = [r"% Needs \usepackage{booktabs}"]
    for table in tables:
        header, *rows = (" & ".join(map(written, row)) + r" \\" for row in entries(table))
        caption = f"{table.title}: {table.key}"
        parts += ("% " + " ".join(line.split()) for line in remarks_on(table))  # each kept to its one line
        parts += [
            r"\begin{table}\centering\small",
            rf"\begin{{tabular}}{{l{'r' * len(table.columns)}}}",
            *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
            r"\end{tabular}",
            rf"\caption{{{marked(escaping.latex(caption))}}}",
            r"\end{table}",
        ]
    return "\n".join(parts) + "\n"
