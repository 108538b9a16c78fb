"""A file as named columns."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, takewhile
from pathlib import Path

from condattn.core import limits
from condattn.core.errors import UserError
from condattn.core.numerals import is_number
from condattn.core.wording import counted, folded, listed, quoted
from condattn.files import column_names
from condattn.files.delimited import cut, separator_of
from condattn.files.grid import SAMPLE_ROWS, Grid, Row, TableFormat
from condattn.files.header import Start, find_start
from condattn.files.in_memory import InMemory
from condattn.files.json_lines import is_json, read_json_lines
from condattn.files.opening import empty, read_lines
from condattn.files.workbook import is_workbook, read_workbook


@dataclass(frozen=True)
class Table:
    path: Path
    names: tuple[str, ...]  # distinct
    header: Row | None  # as written
    rows: list[Row]  # below the header, the empty ones too
    notes: list[str]
    separator: str | None = None

    @cached_property
    def sample(self) -> list[Row]:
        """Spread over the file, which may be sorted by label."""
        rows = [row for row in self.rows if row.filled and not self.repeats_header(row) and not self.overflows(row)]
        return rows[:: 1 + len(rows) // SAMPLE_ROWS]

    @cached_property
    def columns(self) -> dict[int, list[str]]:
        """The sample's filled cells, for each column that has some."""
        columns = ([cell for row in self.sample if (cell := row.cell(column))] for column in range(len(self.names)))
        return {column: cells for column, cells in enumerate(columns) if cells}

    def repeats_header(self, row: Row) -> bool:
        return self.header is not None and self.header.filled > 1 and row.cells == self.header.cells

    def overflows(self, row: Row) -> bool:
        return any(row.cells[len(self.names) :])

    def whole_rows(self) -> list[Row]:
        """Those that hold data. Raises if one has more cells than there are columns."""
        for row in filter(self.overflows, self.rows):
            raise UserError(
                f"Row {row.number} of {self.path.name} has more cells than there are columns. Put quotation marks "
                "around a text that holds the separator."
            )
        return [row for row in self.rows if row.filled and not self.repeats_header(row)]

    def find(self, name: str) -> int | None:
        numbers = [str(number) for number in range(1, len(self.names) + 1)]
        for spellings, wanted in (
            (self.names, name),
            (list(map(folded, self.names)), folded(name)),
            (numbers, folded(name).removeprefix("column ")),
            ([folded(each).removeprefix("data.") for each in self.names], folded(name)),  # as Label Studio shows them
        ):
            if wanted in spellings:
                return spellings.index(wanted)
        return None

    def find_all(self, setting: str) -> list[int]:
        """The column of that name, or else all that it lists, unless one of those is lacking."""
        names = [setting] if self.find(setting) is not None else column_names.listed_in(setting)
        found = [column for column in map(self.find, names) if column is not None]
        return list(dict.fromkeys(found)) if len(found) == len(names) else []

    def position(self, name: str, flag: str) -> int:
        if (column := self.find(name)) is None:
            raise UserError(f"{self.path.name} has no column {name!r}. Give {flag} one of: {listed(self.names, 30)}.")
        return column


def read_grid(file: str | Path, options: TableFormat) -> Grid:
    if isinstance(file, InMemory):
        return replace(file.grid, notes=list(file.grid.notes))
    path = Path(file).expanduser()
    if is_workbook(path):
        return read_workbook(path, options)
    notes: list[str] = []
    lines = read_lines(path, options, notes)
    if is_json(lines, path):
        return read_json_lines(lines, path, notes)
    return cut(lines, separator_of(lines, path, options), path, notes)


def read_table(
    path: Path,
    options: TableFormat,
    roles: dict[str, tuple[str | None, tuple[str, ...]]],
    optional: Collection[str] = (),
) -> tuple[Table, dict[str, int | None]]:
    """With the column of each role: the one that the user has named, or else one with a name usual for the role."""
    usual = tuple(name for _, names in roles.values() for name in names)
    table = table_of(read_grid(path, options), path, options, [named for named, _ in roles.values()], usual)
    columns = {
        role: table.position(named, options.flag(f"{role}-column")) for role, (named, _) in roles.items() if named
    }
    for role, (_, names) in roles.items():
        free = {at: name for at, name in enumerate(table.names) if at not in columns.values()}
        ranked = sorted((rank, at) for at, name in free.items() if (rank := _rank(name, names)) is not None)
        if role in columns or (role in optional and not ranked):
            continue
        if not ranked or (len(ranked) > 1 and ranked[0][0] == ranked[1][0]):
            raise UserError(
                f"It is unclear which column of {path.name} holds the {role}. Give {options.flag(f'{role}-column')} "
                f"one of: {listed(table.names, 30)}."
            )
        columns[role] = ranked[0][1]
    return table, {role: columns.get(role) for role in roles}


def _rank(name: str, usual: tuple[str, ...]) -> int | None:
    joined = re.sub(r"[\s-]+", "_", folded(name))
    return usual.index(joined) if joined in usual else column_names.rank(name, usual)


def table_of(
    grid: Grid,
    path: Path,
    options: TableFormat,
    named: Collection[str | None],
    known: tuple[str, ...],
    ragged: bool = False,
) -> Table:
    """The columns that the user has `named`, and those `known` for this kind of file, show where the header is."""
    top = list(islice((row for row in grid.rows if row.filled), SAMPLE_ROWS))
    if not top:
        raise empty(path)
    if grid.keys is not None:
        return _checked(
            Table(path, _distinct_names(grid.keys, len(grid.keys)), Row(0, grid.keys), grid.rows, grid.notes)
        )

    start = _start(top, path, options, {folded(name) for name in named if name and not is_number(name)}, known)
    first = top[start.position]
    notes = list(grid.notes)
    if above := [" ".join(filter(None, row.cells)) for row in top[: start.position]]:
        notes.append(f"Skipped {counted(len(above), 'row')} above the table, from {quoted(above[0])}.")
    header, body = (first, top[start.position + 1 :]) if start.is_header else (None, top[start.position :])
    # Qualtrics puts the questions, and then a row of its own identifiers, between the header and the answers.
    extra = max((count for count, row in enumerate(body[:2], 1) if row.cell(0).startswith('{"ImportId"')), default=0)
    if header and extra:
        notes.append(f"Skipped the survey's {counted(extra, 'further header row')}.")
        first = body[extra - 1]
        body = body[extra:]
    elif header and not start.is_sure:
        notes.append(f"Took row {first.number} as the header: {listed(filter(None, first.cells))}.")
    rows = grid.rows[first.number - 1 + start.is_header :] if start.position or header else grid.rows
    if header and _lacks_name_for_row_numbers(header.cells, body):
        header = Row(header.number, ["", *header.cells])
    if grid.separator is None or (ragged and not header):  # in a workbook no cell can spill into the next
        width = max(len(row.cells) for row in [header or first, *rows])
    else:
        width = len(header.cells) if header else Counter(len(row.cells) for row in body).most_common(1)[0][0]
    if not header and width > 1 and options.header_row is None:
        notes.append("Found no header, so the first row counts as data and the columns are numbered.")
    return _checked(
        Table(path, _distinct_names(header.cells if header else [], width), header, rows, notes, grid.separator)
    )


def _start(top: list[Row], path: Path, options: TableFormat, wanted: set[str], known: tuple[str, ...]) -> Start:
    def is_known_name(cell: str) -> bool:
        return folded(cell) in wanted or column_names.is_exactly(cell, known)

    numbers = [row.number for row in top]
    flag = options.flag("header-row")
    if options.header_row is not None:
        if options.header_row and options.header_row not in numbers:
            raise UserError(
                f"Row {options.header_row} of {path.name} is empty or too far down. Change {flag}; 0 is none."
            )
        return Start(numbers.index(options.header_row), True) if options.header_row else Start(0, False)
    if any(row.cell(0).startswith('{"ImportId"') for row in top[1:3]):
        return Start(0, True)
    if any(row.filled > 1 for row in top):
        return find_start(top, is_known_name)
    # In a single column any row could be a text, so a header has to come first, after comments, or after a title and
    # a gap.
    comments = len(list(takewhile(lambda row: "".join(row.cells).startswith("# "), top)))
    if 0 < comments < len(top) and is_known_name("".join(top[comments].cells)):
        return Start(comments, True)
    for index, row in enumerate(top[:4]):
        name = "".join(row.cells)
        if is_known_name(name) and (index == 0 or row.number > numbers[index - 1] + 1):
            if index and folded(name) not in {*wanted, known[0]}:
                raise UserError(
                    f"Row {row.number} of {path.name}, {name!r}, may be a header under a title, or a row like the "
                    f"others. Set {flag} to {row.number}, or to 0 for none."
                )
            return Start(index, True)
    return Start(0, False)


def _checked(table: Table) -> Table:
    if len(table.rows) > limits.ROWS:
        raise limits.too_many_rows(table.path)
    if len(table.names) > limits.LEXICON_COLUMNS + 1:
        raise UserError(f"{table.path.name} has more than the limit of {limits.LEXICON_COLUMNS:,} columns. Use fewer.")
    return table


def _lacks_name_for_row_numbers(header: list[str], body: list[Row]) -> bool:
    """R's write.table starts its header one column in."""
    shifted = (len(row.cells) == len(header) + 1 and row.cells[0].isdigit() and row.cells[-1] for row in body)
    return bool(body) and all(shifted) and not column_names.names_an_index(header[0])


def _distinct_names(header: list[str], width: int) -> tuple[str, ...]:
    names: dict[str, None] = {}
    for column in range(width):
        name = " ".join(Row(0, header).cell(column).split()) or f"column {column + 1}"
        while name in names:
            name += f" ({column + 1})"
        names[name] = None
    return tuple(names)
