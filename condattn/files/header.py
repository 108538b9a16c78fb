"""Where a table starts, and whether its first row is a header."""

from collections import Counter
from collections.abc import Callable
from statistics import median
from typing import NamedTuple

from condattn.core.numerals import counts_rows, is_number, is_numeric, is_value
from condattn.core.wording import folded
from condattn.files.grid import PREAMBLE_ROWS, Row

_COLUMNS_SEEN = 20


class Start(NamedTuple):
    position: int  # among the filled rows
    is_header: bool
    is_sure: bool = True


def find_start(top: list[Row], is_known_name: Callable[[str], bool]) -> Start:
    """`top` is the first filled rows of a table of several columns."""
    least = 2 if 10 * sum(row.filled > 1 for row in top) > len(top) else 1
    wide = [index for index, row in enumerate(top[:PREAMBLE_ROWS]) if row.filled >= least] or [0]
    columns = [[folded(row.cell(column)) for row in top] for column in range(_COLUMNS_SEEN)]
    counts = list(map(Counter, columns))
    lower = [list(filter(None, cells[len(top) // 2 :])) for cells in columns]
    numeric = [is_numeric(cells) and any(map(is_number, cells)) for cells in lower]

    def conforms(index: int) -> list[bool]:
        """For each cell: whether it is a number among numbers, or recurs in its column. A repeated header does not."""
        copies = sum(row.cells == top[index].cells for row in top)
        return [
            bool(cell) and (counts[column][folded(cell)] > copies or (numeric[column] and is_value(cell)))
            for column, cell in enumerate(top[index].cells[:_COLUMNS_SEEN])
        ]

    def names_known(index: int) -> int:
        cells = top[index].cells
        fits = conforms(index)
        known = sum(
            is_known_name(cell) and not fit for cell, fit in zip(cells, fits + [False] * len(cells), strict=False)
        )
        # One known name may be a short text or an entry, unless it opens the table, as in `text,spam`.
        is_doubtful = any(map(is_number, cells)) or (index != wide[0] and (any(fits) or index == len(top) - 1))
        return 0 if sum(other < index for other in data) > 3 or (known == 1 and is_doubtful) else known

    data = [index for index in wide if any(conforms(index))]
    if names_known(best := max(wide, key=names_known)):
        return Start(best, True, best not in data)
    usual = Counter(row.filled for row in reversed(top)).most_common(1)[0][0]
    first = next((index for index in wide if top[index].filled >= usual - 1), wide[0])
    # A title with a comma in it, or `Exported,2024-01-05`, is set off by an empty row, or stands above numbers.
    after_gap = [index for index in wide[1:4] if index > first and top[index].number > top[index - 1].number + 1]
    above_numbers = [data[0] - 1] if any(numeric) and data and data[0] - 1 in wide else []
    for index in (*after_gap, *above_numbers, first):
        names = list(filter(None, top[index].cells))
        numbered_by_pandas = len(names) > 1 and names[0] == "0" and counts_rows(names)
        is_unlike = _stands_apart if index not in data else _names_the_texts
        if numbered_by_pandas or is_unlike(top[index], top[index + 1 :]):
            return Start(index, True, is_sure=False)
    return Start(first, False)


def _names_the_texts(row: Row, below: list[Row]) -> bool:
    """A column may be named after one of its labels, as in `entry,spam`. Then only the bare word above prose tells."""
    if any(map(is_number, row.cells)) or len(below) < 4:
        return False
    for column, name in enumerate(row.cells[:_COLUMNS_SEEN]):
        words = [len(value.split()) for other in below if (value := other.cell(column))]
        if name.isidentifier() and words and median(words) >= 3 and 20 * words.count(1) <= len(words):
            return True
    return False


def _stands_apart(row: Row, below: list[Row]) -> bool:
    """Whether a row without known names is a header all the same."""
    if any(map(is_number, row.cells)):
        return False
    is_short = all(len(name.split()) <= 3 and name[-1] not in ".!" for name in row.cells if name)
    for column, name in enumerate(row.cells[:_COLUMNS_SEEN]):
        values = [value for other in below if (value := other.cell(column))]
        if name and values:
            all_recur = len(values) >= 4 and min(Counter(values).values()) > 1
            heads_prose = " " not in name and median(len(value.split()) for value in values) >= 3
            if is_numeric(values) or len(values) >= 10 * len(set(values)) or (is_short and (all_recur or heads_prose)):
                return True
    return False
