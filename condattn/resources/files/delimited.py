"""Cutting lines into cells: which delimiter, and whether quotation marks are syntax or text."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from condattn.errors import UserError
from condattn.resources.files.decoding import too_long
from condattn.resources.files.grid import PREAMBLE_ROWS, SAMPLE_ROWS, Grid, Row

# A tie goes to the first: in `good;0,5` the comma is a decimal one.
_DELIMITERS = "\t;,|"
# The csv module wants a delimiter even for a single column.
ONE_COLUMN = "\x1f"
_TITLE_ROWS = 3
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*+)"')


def cut(lines: list[str], path: Path, notes: list[str], delimiter: str | None = None) -> Grid:
    if declared := re.fullmatch(r'"?sep=([^\w"])"?', lines[0]):  # Excel's own hint
        delimiter, lines = declared[1], ["", *lines[1:]]
    delimiter = delimiter or _guess_delimiter(lines)

    rows = []
    stray_rows = []
    for number, (cells, spanned) in enumerate(_records(lines, delimiter), 1):
        if delimiter in ("\t", ONE_COLUMN) and (cells is None or _swallows_rows(spanned, cells)):
            # Such files are often written with no quoting at all, and then no quotation mark is syntax.
            rows = [Row(row, _split_as_typed(line, delimiter)) for row, line in enumerate(lines, 1)]
            return Grid(rows, notes, delimiter)
        if cells is None:
            if sum(map(len, spanned)) > csv.field_size_limit():
                raise too_long(path, number)
            if len(spanned) > 1 or not _closes_quotes(spanned[0]):
                raise UserError(
                    f"Row {number} of {path.name} opens a quotation mark that is not closed properly. Close it, "
                    'and write a quotation mark inside a quoted text twice ("").'
                )
            cells = _split_around_quotes(spanned[0], delimiter)
            stray_rows.append(number)
        rows.append(Row(number, [cell.strip() for cell in cells]))
    if stray_rows:
        notes = [*notes, f"Kept irregular quotation marks as typed, first in row {stray_rows[0]}."]
    return Grid(rows, notes, delimiter)


def _records(lines: list[str], delimiter: str) -> Iterator[tuple[list[str] | None, list[str]]]:
    """Each record's cells, or None if its quoting is broken, with the lines that it spans."""
    reader = csv.reader((line + "\n" for line in lines), delimiter=delimiter, skipinitialspace=True, strict=True)
    while (start := reader.line_num) < len(lines):
        try:
            cells = next(reader)
        except csv.Error:
            cells = None
        yield cells, lines[start : reader.line_num]


def _swallows_rows(spanned: list[str], cells: list[str]) -> bool:
    """Whether two stray quotation marks happen to pair up across lines that are whole rows by themselves."""
    return len(spanned) > 1 and len(cells) > 1 and all(line.count("\t") >= len(cells) - 1 for line in spanned if line)


def _closes_quotes(line: str) -> bool:
    return line.count('"') > 1


def _split_as_typed(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in line.split(delimiter)]


def _split_around_quotes(line: str, delimiter: str) -> list[str]:
    """For typed lines such as `"Great, really" she said,good` and `"fine" , good`."""
    cells: list[list[str]] = []
    inside_quotes = False
    for piece in line.split(delimiter):
        if inside_quotes:
            cells[-1].append(piece)
        else:
            cells.append([piece])
        inside_quotes ^= piece.count('"') % 2 == 1
    texts = (delimiter.join(pieces).strip() for pieces in cells)
    return [match[1].replace('""', '"') if (match := _QUOTED_CELL.fullmatch(text)) else text for text in texts]


def _guess_delimiter(lines: list[str]) -> str:
    sample = lines[:SAMPLE_ROWS]
    fits = {delimiter: _fit(sample, delimiter) for delimiter in _DELIMITERS}
    best = max(fits, key=fits.__getitem__)
    ending = [line for line in sample if line][-3:]
    if fits["\t"][0] and all("\t" in line and best not in line for line in ending):
        return "\t"  # the other delimiter is punctuation in a preamble that is longer than the table
    return best if fits[best][0] else ONE_COLUMN


def _fit(lines: list[str], delimiter: str) -> tuple[int, int]:
    """How many rows have the usual number of cells, and how many have two filled ones. Zeros if it is no table."""
    rows = []
    for cells, spanned in _records(lines, delimiter):
        if cells is not None and not _swallows_rows(spanned, cells):
            rows.append(cells)
        else:
            rows += [
                line.split("\t") if delimiter == "\t" else _split_around_quotes(line, delimiter) for line in spanned
            ]
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    if not widths:
        return 0, 0
    usual, regular = widths.most_common(1)[0]

    # What stands above the table does not count against a delimiter: a title, or anything up to an empty line.
    first = next(index for index, cells in enumerate(rows) if len(cells) == usual)
    if delimiter != "\t":
        first = min(first, _TITLE_ROWS + max((index + 1 for index in range(first) if not rows[index]), default=0))
    table = [cells for cells in islice(rows, min(first, PREAMBLE_ROWS), None) if cells]
    divided = sum(len(cells) > 1 for cells in table)
    if 2 * divided <= len(table) or (divided == 1 and sum(map(bool, rows)) > 1):
        return 0, 0
    # Tabs do not occur in prose, so that even ragged rows speak for them.
    return divided if delimiter == "\t" else regular, sum(sum(map(bool, cells)) > 1 for cells in table)
