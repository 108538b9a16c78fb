"""Texts without labels. They are matched to something else by position, so no row is dropped."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from condattn.core import limits
from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.settings import setting
from condattn.files import column_names
from condattn.files.column_guessing import guess_text, no_text
from condattn.files.escapes import unescaped
from condattn.files.grid import SAMPLE_ROWS, Grid, Row, TableFormat
from condattn.files.opening import read_lines
from condattn.files.table import Table, read_grid, table_of

_BARE_SEPARATOR = re.compile(r'\t|[,;|](?![\s\d])|^\d+[,;|]|[^\d][,;|]\d|^"')


@dataclass(frozen=True)
class Texts:
    texts: list[str]
    others: dict[str, list[str]]  # the file's other columns, parallel to `texts`
    notes: list[str]  # what was guessed or skipped


@dataclass(frozen=True)
class UnlabelledFormat(TableFormat):
    """How to read the unlabelled texts that a run learns from."""

    PREFIX: ClassVar[str] = "unlabelled_"

    text_column: str | None = setting(None, "The column of texts in the unlabelled file.", "C")


def read_texts(file: str | Path, text_column: str | None = None, options: TableFormat | None = None) -> Texts:
    options = options or TableFormat()
    table = unlabelled_table(file, text_column, options)
    path = table.path
    column = table.position(text_column, options.flag("text-column")) if text_column else guess_text(table, ())
    if not table.rows:
        raise UserError(f"{path.name} has a header and no rows. Add a text in each row below it.")
    if column is None:
        raise no_text(table, options.flag("text-column"))
    table = unescaped(table, column)
    for row in table.rows:
        if len(row.cell(column)) > limits.TEXT_CHARACTERS:
            raise limits.too_long(path, row.number)
    columns = {name: [row.cell(index) for row in table.rows] for index, name in enumerate(table.names)}
    notes = list(table.notes)
    if len(columns) > 1 and not text_column:
        notes.append(f"Guessed the column {table.names[column]!r} as the text.")
    return Texts(columns.pop(table.names[column]), columns, notes)


def unlabelled_table(file: str | Path, column: str | None, options: TableFormat) -> Table:
    path = Path(file).expanduser()
    if path.suffix.lower() in (".txt", ".text") and not (column or options.separator or options.header_row):
        notes: list[str] = []
        rows = [Row(number, [line.strip()]) for number, line in enumerate(read_lines(path, options, notes), 1)]
        return table_of(Grid(rows, notes), path, replace(options, header_row=0), (), ())
    grid = read_grid(file, options)
    table = table_of(grid, path, options, [column], column_names.OF_DATA)
    if (
        grid.separator in (",", ";", "|")
        and not options.separator
        and _is_prose(table, column, read_lines(path, options, []))
    ):
        return unlabelled_table(path, column, replace(options, separator="none"))
    if row := next(filter(table.overflows, table.rows), None):
        raise UserError(
            f"Row {row.number} of {path.name} has {len(row.cells)} cells in {len(table.names)} columns. Put quotes "
            f"around a text that holds the separator, or set {mention('separator')} to none if each line is one text."
        )
    return table


def _is_prose(table: Table, column: str | None, lines: list[str]) -> bool:
    """Whether the commas are only punctuation, in a single column that was typed without quotes."""
    is_named = any(column_names.is_exactly(name, column_names.TEXT) for name in table.names)
    if len(table.names) > 1 and (is_named or (column and table.find(column) is not None)):
        return False
    sample = [line for line in lines[:SAMPLE_ROWS] if line]
    return 2 * sum(bool(_BARE_SEPARATOR.search(line)) for line in sample) < len(sample)
