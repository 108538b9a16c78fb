"""Which rows of a lexicon's table are entries, and which columns hold words, categories and scores."""

import math
from dataclasses import dataclass
from pathlib import Path

from condattn.errors import UserError
from condattn.resources.files import column_names
from condattn.resources.files.grid import PREAMBLE_ROWS, SAMPLE_ROWS, Grid, Row, folded, listed, preamble_note, quoted
from condattn.resources.files.numerals import counts_rows, is_not_finite, is_number, number

# How people tick the cells of a wide table.
TICKS = {"x": 1.0, "✓": 1.0, "yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
COMMON_CATEGORIES = frozenset(
    {"positive", "negative", "neutral", "pos", "neg", "joy", "anger", "fear", "sadness", "disgust", "surprise"}
)
# Up to this many rows, values that never repeat may still be categories.
_FEW_ROWS = 20


@dataclass(frozen=True)
class Layout:
    rows: list[Row]
    width: int
    word: int
    categories: list[int]
    scores: dict[int, str]  # with the name of each
    notes: list[str]


def layout_of(grid: Grid, path: Path) -> Layout:
    rows = [row for row in grid.rows if row.filled]
    start, header = _find_entries(rows)
    notes = preamble_note(rows[: start - (header is not None)])
    rows = [row for row in rows[start:] if header is None or header.filled == 1 or row.cells != header.cells]
    if not rows:
        raise UserError(f"{path.name} has a header and no entries. Write one word a line below it.")
    if header:
        notes.append(f"Took row {header.number} as the header: {listed(map(quoted, filter(None, header.cells)))}.")

    width = len(header.cells) if header and grid.delimiter else max(len(row.cells) for row in rows)
    columns = _filled_columns(rows, width)
    names = {column: header.cell(column) if header else "" for column in columns}
    numeric = [column for column, cells in columns.items() if _is_numeric(cells)]
    textual = [column for column in columns if column not in numeric]
    word = _word_column(columns, names, textual, path)
    scores = [
        column for column in numeric if column != word and not _is_index(column, columns[column], names[column], word)
    ]
    others = [column for column in textual if column != word]
    categories = [column for column in others if _is_category(columns[column], names[column])]
    if any(columns[column][0].startswith("[") for column in others) and not header:
        # VADER: the mean, then the deviation and the single ratings, which describe the raters and not the word.
        scores, categories = scores[:1], []
    if len(scores) > 1:
        categories = []
    elif scores:
        if header and len(set(columns[word])) == len(rows):
            # With one row a word, an extra column is a remark unless its name says otherwise.
            categories = [c for c in categories if column_names.suggests(names[c], column_names.LABEL)]
        categories = sorted(categories, key=lambda c: not column_names.suggests(names[c], column_names.LABEL))[:1]

    if not header:
        _refuse_doubtful(columns, scores, others if not scores and not categories else [], grid, path)
    if unused := [names[c] or f"column {c + 1}" for c in columns if c not in (word, *scores, *categories)]:
        notes.append(f"Left out {listed(map(quoted, unused))}.")
    if scores and _ends_with_total(rows, word, scores[0]):
        notes.append(f"Skipped the total in row {rows.pop().number}.")
    score_names = {
        column: names[column] or ("score" if len(scores) == 1 else f"column {column + 1}") for column in scores
    }
    return Layout(rows, width, word, categories, score_names, notes)


def _find_entries(rows: list[Row]) -> tuple[int, Row | None]:
    """The position of the first entry, and the header above it."""
    top = rows[:PREAMBLE_ROWS]
    lower_half = rows[min(len(rows) // 2, PREAMBLE_ROWS) :][:SAMPLE_ROWS]
    columns = _filled_columns(lower_half, max(len(row.cells) for row in lower_half))
    numeric = [column for column, cells in columns.items() if _is_numeric(cells)]
    for index, row in enumerate(top):
        if _is_familiar_header(row, top[:index], len(columns)):
            return index + 1, row
        if len(columns) > 1 and row.filled > 1 and any(_is_value(row.cell(column)) for column in numeric):
            if any(
                _is_familiar_header(below, [], 2) and not any(map(_is_value, below.cells)) for below in top[index:5]
            ):
                continue  # a line such as `Version,2` above the header
            above = top[index - 1]
            is_header = index > 0 and all(above.cell(column) for column in numeric[1:] or numeric)
            return index, above if is_header else None
    if len(columns) > 1:
        return next((index for index, row in enumerate(top) if row.filled > 1), 0), None
    # Above a plain list, a title is a few words set off by an empty line.
    for index in range(1, len(top)):
        if top[index].number > top[index - 1].number + 1:
            is_title = all(" " in row.cells[-1] for row in top[:index]) and " " not in top[index].cells[-1]
            return index if is_title and len(top[0].cells[-1].split()) > 2 else 0, None
    return 0, None


def _is_familiar_header(row: Row, above: list[Row], width: int) -> bool:
    """`word` is also a word, so it heads a column only if nothing like an entry stands above or beside it."""
    if row.filled < min(width, 2) or any(map(_is_value, row.cells)):
        return False
    if not any(column_names.is_exactly(cell, column_names.WORD) for cell in row.cells):
        return False
    if row.filled > 1 and any(column_names.suggests(cell, column_names.LABEL) for cell in row.cells):
        return True
    return all(other.filled < row.filled or " " in "".join(other.cells) for other in above)


def _ends_with_total(rows: list[Row], word: int, score: int) -> bool:
    if len(rows) < 3 or folded(rows[-1].cell(word)).rstrip(":") not in ("total", "grand total", "sum"):
        return False
    *values, last = (number(row.cell(score)) or 0 for row in rows)
    return math.isclose(sum(values), last, rel_tol=1e-6)


def _filled_columns(rows: list[Row], width: int) -> dict[int, list[str]]:
    columns: dict[int, list[str]] = {}
    for row in rows:
        for column, cell in enumerate(row.cells[:width]):
            if cell:
                columns.setdefault(column, []).append(cell)
    return dict(sorted(columns.items()))


def _is_value(cell: str) -> bool:
    return is_number(cell) or is_not_finite(cell) or cell.casefold() in TICKS


def _is_numeric(cells: list[str]) -> bool:
    sample = cells[:: 1 + len(cells) // SAMPLE_ROWS]
    return 2 * sum(map(_is_value, sample)) >= len(sample) and (
        any(map(is_number, sample)) or all(map(_is_value, sample))
    )


def _is_index(column: int, cells: list[str], name: str, word: int) -> bool:
    if name:
        return column_names.names_an_index(name)
    return column < word and len(cells) > 2 and counts_rows(cells)


def _is_category(cells: list[str], name: str) -> bool:
    if name and column_names.suggests(name, column_names.LABEL):
        return True
    if column_names.suggests(name, (*column_names.TEXT, "note", "example", "source", "definition")):
        return False
    return len(cells) <= _FEW_ROWS or 2 * len(set(cells)) <= len(cells)


def _word_column(columns: dict[int, list[str]], names: dict[int, str], textual: list[int], path: Path) -> int:
    for column, name in names.items():
        if column_names.suggests(name, column_names.WORD) and (column in textual or not textual):
            return column
    if not textual:
        if columns and not all(map(is_number, next(iter(columns.values())))):
            return next(iter(columns))  # a tiny list of words such as `yes` and `no`
        raise UserError(f"{path.name} has numbers and no words. Put the words in a column headed 'word'.")

    def looks_like_categories(column: int) -> bool:
        kinds = set(map(folded, columns[column]))
        most_kinds = max(len(set(columns[other])) for other in textual)
        return (
            column_names.suggests(names[column], column_names.LABEL)
            or kinds <= COMMON_CATEGORIES
            or len(kinds) < _FEW_ROWS < most_kinds
        )

    return min(textual, key=looks_like_categories)


def _refuse_doubtful(
    columns: dict[int, list[str]], scores: list[int], unexplained: list[int], grid: Grid, path: Path
) -> None:
    if unexplained:
        raise UserError(
            f"Cannot tell what column {unexplained[0] + 1} of {path.name} holds, such as "
            f"{quoted(columns[unexplained[0]][0])}. Write one word a line, or add a header such as word,category."
        )
    if grid.delimiter == "," and len(scores) == 2:
        whole, fraction = (columns[column] for column in scores)
        if all(cell.lstrip("+-").isdigit() for cell in whole) and all(map(str.isdigit, fraction)):
            raise UserError(
                f"In {path.name}, a pair such as {whole[0]},{fraction[0]} may be two scores or one with a decimal "
                "comma. Add a header that names both columns, or write decimal points."
            )
