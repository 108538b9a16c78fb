"""A file of texts as named columns: where the table starts, and whether its first row is a header."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from statistics import median

from condattn import limits
from condattn.errors import UserError
from condattn.resources.files import column_names
from condattn.resources.files.decoding import empty, read_lines, too_many_rows
from condattn.resources.files.delimited import cut
from condattn.resources.files.grid import PREAMBLE_ROWS, SAMPLE_ROWS, Grid, Row, folded, listed, preamble_note, quoted
from condattn.resources.files.json_lines import is_json, read_json_lines
from condattn.resources.files.numerals import counts_rows, is_number
from condattn.resources.files.workbook import is_workbook, read_workbook

_KNOWN_NAMES = column_names.TEXT + column_names.LABEL + ("id",)


@dataclass(frozen=True)
class Table:
    path: Path
    names: tuple[str, ...]  # distinct
    header: list[str] | None  # as written
    rows: list[Row]  # below the header, the empty ones too
    notes: list[str]

    @cached_property
    def sample(self) -> list[Row]:
        """Spread over the file, which may be sorted by label."""
        rows = [row for row in self.rows if row.filled and row.cells != self.header and not self.overflows(row)]
        return rows[:: 1 + len(rows) // SAMPLE_ROWS]

    def overflows(self, row: Row) -> bool:
        return any(row.cells[len(self.names) :])

    def position(self, name: str, flag: str) -> int:
        if name in self.names:
            return self.names.index(name)
        for spellings in (
            [folded(known) for known in self.names],
            [f"column {number}" for number in range(1, len(self.names) + 1)],
            [str(number) for number in range(1, len(self.names) + 1)],
        ):
            if folded(name) in spellings:
                return spellings.index(folded(name))
        choices = listed(map(quoted, self.names), most=30)
        raise UserError(f"{self.path.name} has no column {name!r}. Give {flag} one of: {choices}.")


def read_table(path: Path, encoding: str | None, sheet: str | None, named: Sequence[str | None]) -> Table:
    if is_workbook(path):
        return table_of(read_workbook(path, sheet), path, named)
    notes: list[str] = []
    lines = read_lines(path, encoding, notes)
    return table_of((read_json_lines if is_json(lines, path) else cut)(lines, path, notes), path, named)


def table_of(grid: Grid, path: Path, named: Sequence[str | None]) -> Table:
    """`named` holds the column names that the user gave, which show where the header is."""
    top = list(islice((row for row in grid.rows if row.filled), SAMPLE_ROWS))
    if not top:
        raise empty(path)
    if grid.keys is not None:
        header, rows, notes = grid.keys, grid.rows, grid.notes
        return _checked(Table(path, _distinct_names(header, len(header)), header, rows, notes))

    wanted = {folded(name) for name in named if name and not is_number(name)}
    first, has_header = _find_start(top, wanted)
    notes = grid.notes + preamble_note(top[:first])
    rows = grid.rows[top[first].number - 1 + has_header :]
    body = top[first + has_header :]
    cells = top[first].cells if has_header else None
    if cells and _lacks_name_for_row_numbers(cells, body):
        cells = ["", *cells]
    if grid.delimiter is None:  # in a workbook no cell can spill into the next
        width = max(len(row.cells) for row in [top[first], *rows])
    else:
        width = len(cells) if cells else Counter(len(row.cells) for row in body).most_common(1)[0][0]
    if not has_header:
        notes.append("Found no header, so the first row counts as data and the columns are numbered.")
    return _checked(Table(path, _distinct_names(cells or [], width), cells, rows, notes))


def _checked(table: Table) -> Table:
    if len(table.rows) > limits.ROWS:
        raise too_many_rows(table.path)
    if len(table.names) > limits.LEXICON_COLUMNS:
        raise UserError(
            f"{table.path.name} has more than the limit of {limits.LEXICON_COLUMNS:,} columns. Put one text in a row."
        )
    return table


def _find_start(top: list[Row], wanted: set[str]) -> tuple[int, bool]:
    """The position of the table's first row, and whether that is a header."""
    usual = Counter(row.filled for row in reversed(top)).most_common(1)[0][0]
    candidates = [index for index, row in enumerate(top[:PREAMBLE_ROWS]) if row.filled >= min(usual, 2)]
    if usual == 1 and all(len(row.cells) == 1 for row in top):
        # In a single column any row could be a text, so a header has to come first, or after a title and a gap.
        candidates = [0] + [index for index in candidates[1:4] if top[index].number > top[index - 1].number + 1]
    scores = {index: _header_score(top, index, wanted) for index in candidates}
    if any(scores.values()):
        return max(scores, key=scores.__getitem__), True
    if usual == 1 or not candidates:
        return 0, False
    first = next((index for index in candidates if top[index].filled >= usual - 1), candidates[0])
    for index in candidates[1:4]:
        # A title with a comma in it, or `Exported,2024-01-05`, is set off by an empty row.
        if index > first and top[index].number > top[index - 1].number + 1 and _differs_from_data(top, index):
            return index, True
    return first, _differs_from_data(top, first)


def _header_score(top: list[Row], index: int, wanted: set[str]) -> int:
    """How many cells are known column names, and not values that their column also holds."""
    cells = top[index].cells
    known = [
        column
        for column, cell in enumerate(cells[: limits.LEXICON_COLUMNS])
        if folded(cell) in wanted or column_names.is_exactly(cell, _KNOWN_NAMES)
    ]
    if not known or _holds_data(top, index):
        return 0
    # Further down, one familiar word is more likely a short text, unless the rows above are plainly no data.
    if len(known) == 1 and folded(cells[known[0]]) not in wanted and any(_holds_data(top, i) for i in range(index)):
        return 0
    return len(known)


def _holds_data(top: list[Row], index: int) -> bool:
    row = top[index]
    if len(row.cells) == 1:
        return False
    others = [other for other in top[index + 1 :] if other.cells != row.cells]
    return any(
        cell and any(folded(other.cell(column)) == folded(cell) for other in others)
        for column, cell in enumerate(row.cells[:20])
    )


def _differs_from_data(top: list[Row], index: int) -> bool:
    """Whether a row of unfamiliar words is a header all the same."""
    names = [cell for cell in top[index].cells if cell]
    below = top[index + 1 :]
    if names[0] == "0" and counts_rows(names):  # pandas numbers columns that have no name
        return True
    if not below or any(map(is_number, names)) or _holds_data(top, index):
        return False
    is_short = all(len(name.split()) <= 3 and name[-1] not in ".!" for name in names)
    for column, name in enumerate(top[index].cells[:20]):
        values = [value for row in below if (value := row.cell(column))]
        if not name or not values:
            continue
        if all(map(is_number, values)) or (len(values) >= 4 and min(Counter(values).values()) > 1 and is_short):
            return True
        if is_short and " " not in name and median(len(value.split()) for value in values) >= 3:
            return True
        if len(values) >= 10 * len(set(values)):
            return True
    return False


def _lacks_name_for_row_numbers(header: list[str], body: list[Row]) -> bool:
    """R's write.table starts its header one column in."""
    return (
        bool(body)
        and all(len(row.cells) == len(header) + 1 and row.cells[0].isdigit() and row.cells[-1] for row in body)
        and not column_names.names_an_index(header[0])
    )


def _distinct_names(header: list[str], width: int) -> tuple[str, ...]:
    names: dict[str, None] = {}
    for column in range(width):
        name = " ".join(header[column].split()) if column < len(header) else ""
        name = name or f"column {column + 1}"
        while name in names:
            name += f" ({column + 1})"
        names[name] = None
    return tuple(names)
