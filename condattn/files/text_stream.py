"""Texts without labels, a block at a time, so that memory does not grow with the file.

The usual reader makes its guesses on the top of the file, and the rest is cut the same way. Workbooks, UTF-16, gzip and
JSON other than one record a line cannot be cut at a line's end, and are read whole.
"""

import csv
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from condattn.core import limits
from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.files.column_guessing import guess_text, no_text
from condattn.files.delimited import cut, separator_of
from condattn.files.escapes import unescaped
from condattn.files.grid import Grid, Row, TableFormat
from condattn.files.in_memory import InMemory
from condattn.files.json_lines import is_json, read_json_lines
from condattn.files.opening import decoded, opened
from condattn.files.table import Table, table_of
from condattn.files.text_file import unlabelled_table

BLOCK_ROWS = 2_000
WHOLE_BYTES = 8 * 2**20  # a smaller file is read at once
_READ_BYTES = 2**18


class Block(NamedTuple):
    numbers: list[int]  # as a spreadsheet shows them
    texts: list[str]
    others: dict[str, list[str]]
    share: float  # of the file, up to the block's end


class TextStream:
    def __init__(self, file: str | Path, text_column: str | None = None, options: TableFormat | None = None) -> None:
        self.path = path = Path(file).expanduser()
        self._named = text_column
        self._options = options or TableFormat()
        self._top_lines = 0  # how many `top` was made from, unless that is the whole file
        self.size = 0  # in bytes
        self.top = self._take(file.grid) if isinstance(file, InMemory) else self._open()
        column = self.top.position(text_column, mention("text-column")) if text_column else guess_text(self.top, ())
        if not self.top.rows:
            raise UserError(f"{path.name} has a header and no rows. Add a text in each row below it.")
        if column is None:
            raise no_text(self.top, mention("text-column"))
        self.text_column = self.top.names[column]
        self.other_columns = [name for name in self.top.names if name != self.text_column]
        self.top = unescaped(self.top, column)
        self.notes = list(self.top.notes)
        if not any(row.cell(column) for row in self.top.rows):
            empty = f"The column {self.text_column!r} of {path.name} is empty"
            if not self._top_lines:
                raise UserError(f"{empty}. Fill it in, or choose another with {mention('text-column')}.")
            self.notes.append(f"{empty} in its first {len(self.top.rows):,} rows. Check {mention('text-column')}.")
        if self.other_columns and not text_column:
            self.notes.append(f"Guessed the column {self.text_column!r} as the text.")

    def _open(self) -> Table:
        """The top of a large file that can be cut at its lines' ends, and all of any other."""
        with opened(self.path, limits.FILE_BYTES) as stream:
            start = stream.read(_READ_BYTES)
        self.size = self.path.stat().st_size
        has_lines = b"\n" in start and b"\0" not in start and not start.startswith((b"\x1f\x8b", b"PK"))
        if self.size > WHOLE_BYTES and has_lines and self.path.suffix.lower() != ".json":
            with suppress(UserError):
                return self._read_top()
        return unlabelled_table(self.path, self._named, self._options)

    def _take(self, grid: Grid) -> Table:
        """A table in memory. Like a file that is streamed, it may have any number of rows."""
        self.size = sum(len(cell) for row in grid.rows for cell in row.cells)
        top = table_of(replace(grid, rows=grid.rows[: limits.ROWS]), self.path, self._options, (), ())
        return replace(top, rows=grid.rows)

    def cells(self, column: str) -> list[str]:
        """A sample of a column's filled cells."""
        return self.top.columns.get(self.top.names.index(column), [])

    def __iter__(self) -> Iterator[Block]:
        if not self._top_lines:
            yield from self._blocks(self.top.rows, 0, 1)
            return
        last = 0
        share = 0.0
        try:
            for rows, reached in self._parts():
                yield from self._blocks(rows, share, reached)
                last = rows[-1].number if rows else last
                share = reached
        except UserError:
            # Seeing the whole file, the usual reader either makes sense of it or names the right row.
            whole = unlabelled_table(self.path, self._named, self._options)
            if whole.names != self.top.names:
                raise
            rows = unescaped(whole, whole.names.index(self.text_column)).rows
            yield from self._blocks([row for row in rows if row.number > last], share, 1)

    def _blocks(self, rows: list[Row], start: float, end: float) -> Iterator[Block]:
        for first in range(0, len(rows), BLOCK_ROWS):
            part = rows[first : first + BLOCK_ROWS]
            part = [Row(row.number, []) if self.top.repeats_header(row) else row for row in part]
            columns = {name: [row.cell(at) for row in part] for at, name in enumerate(self.top.names)}
            texts = columns.pop(self.text_column)
            numbers = [row.number for row in part]
            for number, text in zip(numbers, texts, strict=True):
                if len(text) > limits.TEXT_CHARACTERS:
                    raise limits.too_long(self.path, number)
            yield Block(numbers, texts, columns, start + (end - start) * (first + len(part)) / len(rows))

    def _lines(self) -> Iterator[tuple[str, float]]:
        with opened(self.path, limits.FILE_BYTES) as stream:
            while data := b"".join(stream.readlines(_READ_BYTES)):
                share = stream.tell() / self.size
                yield from ((line, share) for line in decoded(data, self.path, self._options, []).split("\n"))

    def _read_top(self) -> Table:
        first = [line for line, _ in islice(self._lines(), BLOCK_ROWS)]
        self._is_json = is_json(first, self.path)
        separator = None if self._is_json else separator_of(first, self.path, self._options)
        lines, _ = next(_whole_records(self._lines(), separator))
        with tempfile.TemporaryDirectory() as folder:
            (copy := Path(folder, self.path.name)).write_text("\n".join(lines) + "\n", encoding="utf-8")
            top = unlabelled_table(copy, self._named, replace(self._options, encoding="utf-8"))
        self._top_lines = len(lines)
        return replace(top, path=self.path)

    def _parts(self) -> Iterator[tuple[list[Row], float]]:
        top = self.top
        lines = self._lines()
        *_, (_, share) = islice(lines, self._top_lines)
        yield top.rows, share
        before = self._top_lines if self._is_json else top.rows[-1].number
        for part, share in _whole_records(lines, top.separator):
            rows = [Row(before + row.number, row.cells) for row in self._rows_of(part)]
            if any(map(top.overflows, rows)):
                raise UserError(f"A row of {self.path.name} has more cells than there are columns. Quote its text.")
            before += len(part) if self._is_json else len(rows)
            yield unescaped(replace(top, rows=rows), top.names.index(self.text_column)).rows, share

    def _rows_of(self, lines: list[str]) -> list[Row]:
        if self.top.separator:
            return cut(lines, self.top.separator, self.path, []).rows
        if not self._is_json:
            return [Row(number, [line.strip()]) for number, line in enumerate(lines, 1)]
        grid = read_json_lines(lines, self.path, [])
        named = ((row.number, dict(zip(grid.keys or (), row.cells, strict=False))) for row in grid.rows)
        return [Row(number, [cells.get(name, "") for name in self.top.names]) for number, cells in named]


def _whole_records(lines: Iterator[tuple[str, float]], separator: str | None) -> Iterator[tuple[list[str], float]]:
    """Runs of lines that do not end inside a quoted text, each with the share of the file that it reaches."""
    taken: list[tuple[str, float]] = []

    def taking(first: tuple[str, float]) -> Iterator[str]:
        for line in chain([first], lines):
            taken.append(line)
            yield line[0] + "\n"

    for first in lines:
        records = csv.reader(taking(first), delimiter=separator, skipinitialspace=True) if separator else taking(first)
        with suppress(csv.Error):  # `cut` says what is wrong
            for _ in islice(records, BLOCK_ROWS):
                pass
        yield [line for line, _ in taken], taken[-1][1]
        taken.clear()
