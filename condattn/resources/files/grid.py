"""Rows of cells, as every table format gives them, before anything is known about a header."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

# Guesses look at this many rows, so that their cost does not grow with the file.
SAMPLE_ROWS = 1_000
# A header lies within this many rows of the top.
PREAMBLE_ROWS = 100


class Row(NamedTuple):
    number: int  # as a spreadsheet shows it, from 1
    cells: list[str]  # without surrounding blanks

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")


@dataclass(frozen=True)
class Grid:
    rows: list[Row]  # the empty ones too
    notes: list[str] = field(default_factory=list)
    delimiter: str | None = None
    keys: list[str] | None = None  # JSON names its columns outside the rows


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def quoted(value: str) -> str:
    return repr(value if len(value) <= 40 else value[:39] + "…")


def listed(values: Iterable[str], most: int = 5) -> str:
    first = list(islice(values, most + 1))
    return ", ".join(first[:most]) + (", …" if len(first) > most else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def preamble_note(rows: list[Row]) -> list[str]:
    texts = [" ".join(filter(None, row.cells)) for row in rows if row.filled]
    return [f"Skipped {counted(len(texts), 'row')} above the table, from {quoted(texts[0])}."] if texts else []
