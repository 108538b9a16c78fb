"""Texts to predict. Output is matched to input by position, so no row is dropped."""

import re
from pathlib import Path
from typing import NamedTuple

from condattn import limits
from condattn.errors import UserError
from condattn.resources.files import column_names
from condattn.resources.files.column_guessing import guess_text
from condattn.resources.files.decoding import read_lines, too_long, too_many_rows
from condattn.resources.files.delimited import ONE_COLUMN, cut
from condattn.resources.files.grid import SAMPLE_ROWS, Row, listed, quoted
from condattn.resources.files.json_lines import is_json, read_json_lines
from condattn.resources.files.table import Table, table_of
from condattn.resources.files.workbook import is_workbook, read_workbook

_BARE_SEPARATOR = re.compile(r'\t|[,;|](?![\s\d])|^\d+[,;|]|[^\d][,;|]\d|^"')
_Numbered = list[tuple[int, str]]  # each text with its row number


class Texts(NamedTuple):
    texts: list[str]
    notes: list[str]  # what was guessed or skipped


def read_texts(path: Path, text_column: str | None = None, encoding: str | None = None) -> Texts:
    rows, notes = _text_rows(path, text_column, encoding)
    if len(rows) > limits.ROWS:
        raise too_many_rows(path)
    for number, text in rows:
        if len(text) > limits.TEXT_CHARACTERS:
            raise too_long(path, number)
    return Texts([text for _, text in rows], notes)


def _text_rows(path: Path, text_column: str | None, encoding: str | None) -> tuple[_Numbered, list[str]]:
    if is_workbook(path):
        return _column(table_of(read_workbook(path, None), path, [text_column]), text_column)
    notes: list[str] = []
    lines = read_lines(path, encoding, notes)
    if path.suffix.lower() == ".txt" and not text_column:
        return [(number, line.strip()) for number, line in enumerate(lines, 1)], notes
    if is_json(lines, path):
        return _column(table_of(read_json_lines(lines, path, notes), path, [text_column]), text_column)

    grid = cut(lines, path, notes)
    table = table_of(grid, path, [text_column])
    if grid.delimiter != ONE_COLUMN and _is_prose(table, lines, text_column):
        grid = cut(lines, path, notes, ONE_COLUMN)
        table = table_of(grid, path, [text_column])
    return _column(table, text_column, all_rows=grid.rows)


def _is_prose(table: Table, lines: list[str], text_column: str | None) -> bool:
    """Whether the commas are only punctuation, in a single column that was typed without quotes."""
    if text_column and text_column.removeprefix("column ").strip().isdigit():
        return False
    header = [name for name in table.header or [] if name]
    if len(header) > 1 and any(
        column_names.is_exactly(name, column_names.TEXT) or name.casefold() == (text_column or "").strip().casefold()
        for name in header
    ):
        return False
    sample = [line for line in lines[:SAMPLE_ROWS] if line]
    return 2 * sum(bool(_BARE_SEPARATOR.search(line)) for line in sample) < len(sample)


def _column(table: Table, text_column: str | None, all_rows: list[Row] | None = None) -> tuple[_Numbered, list[str]]:
    column = table.position(text_column, "--text-column") if text_column else guess_text(table, ())
    rows = all_rows if all_rows and table.header is None and len(table.names) == 1 else table.rows
    for row in rows:
        if table.overflows(row):
            raise UserError(
                f"Row {row.number} of {table.path.name} has {len(row.cells)} cells in {len(table.names)} columns. "
                "Put quotes around a text that holds the separator, or use a .txt file with one text a line."
            )
    if column is None and rows:
        choices = listed(map(quoted, table.names), most=30)
        raise UserError(f"Found no text column in {table.path.name}. Give --text-column one of: {choices}.")
    if column is None or not rows:
        raise UserError(f"{table.path.name} has a header and no rows. Add a text in each row below it.")
    guessed = len(table.names) > 1 and not text_column
    notes = table.notes + [f"Guessed the column {table.names[column]!r} as the text."] * guessed
    return [(row.number, row.cell(column)) for row in rows], notes
