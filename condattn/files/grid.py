"""Rows of cells, as every table format gives them, before anything is known about a header."""

import re
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from condattn.core.mentions import mention
from condattn.core.settings import check, setting

# Guesses look at this many rows, so that their cost does not grow with the file.
SAMPLE_ROWS = 1_000
# A header lies within this many rows of the top.
PREAMBLE_ROWS = 100
SPREADSHEET_ERROR = re.compile(r"#(N/A|NV|NAME\?|(DIV/0|VALUE|REF|NUM|NULL|SPILL|CALC|ERROR|WERT|BEZUG)!)")


@dataclass(frozen=True, kw_only=True)
class TableFormat:
    """How to read a file. What is left at None is guessed."""

    PREFIX: ClassVar[str] = ""

    encoding: str | None = setting(None, "The file's encoding, unless it is UTF-8, UTF-16 or Windows-1252.", "E")
    sheet: str | None = setting(None, "Which sheet of a workbook.", "NAME")
    separator: str | None = setting(None, "One character, or tab, comma, semicolon, bar, space or none.", "S")
    header_row: int | None = setting(None, "The row that names the columns, from 1; 0 for none.", "N", least=0)

    def __post_init__(self) -> None:
        check(self)

    def flag(self, name: str) -> str:
        """For messages."""
        return mention(self.PREFIX.replace("_", "-") + name)


class Row(NamedTuple):
    number: int  # as a spreadsheet shows it, from 1
    cells: list[str]  # without surrounding blanks

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def with_cell(self, column: int, cell: str) -> "Row":
        return Row(self.number, [*map(self.cell, range(column)), cell, *self.cells[column + 1 :]])

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")


@dataclass(frozen=True)
class Grid:
    rows: list[Row]  # the empty ones too
    notes: list[str]
    separator: str | None = None
    keys: list[str] | None = None  # JSON names its columns outside the rows
    by_coder: "Grid | None" = None  # where a row holds several coders' labels: a row for each, under the same number
