"""Which columns hold the text, the label and the split: by name first, then by content."""

from collections.abc import Collection
from statistics import fmean

from condattn.resources.files import column_names
from condattn.resources.files.grid import folded
from condattn.resources.files.numerals import counts_rows, is_number
from condattn.resources.files.table import Table

PARTS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["validation", "validate", "valid", "val", "dev", "development"], "validation"),
    **dict.fromkeys(["test", "testing"], "test"),
}


def guess_split(table: Table, taken: Collection[int | None]) -> int | None:
    for column, values in _free_columns(table, taken).items():
        parts = [PARTS.get(folded(value)) for value in values]
        is_named = column_names.suggests(table.names[column], column_names.SPLIT)
        if "train" in parts and (is_named or (None not in parts and len(set(parts)) > 1)):
            return column
    return None


def guess_text(table: Table, taken: Collection[int | None]) -> int | None:
    free = _free_columns(table, taken)
    ranks = _ranks(table, range(len(table.names)), column_names.TEXT)
    for column, rank in ranks.items():
        if rank == 0 and column not in taken:
            return column
    if len(table.names) > 1:
        free = {column: values for column, values in free.items() if not _is_named_otherwise(table.names[column])}
    wordy = [column for column, values in free.items() if not all(map(is_number, values))]
    candidates = [column for column in wordy if column in ranks] or wordy or list(free)
    # Words before characters: a link or an identifier is long, and is still no text.
    return max(
        candidates,
        key=lambda column: (fmean(len(text.split()) for text in free[column]), fmean(map(len, free[column]))),
        default=None,
    )


def guess_label(table: Table, taken: Collection[int | None]) -> int | None:
    free = _free_columns(table, taken)
    if ranks := _ranks(table, free, column_names.LABEL):
        return min(ranks, key=ranks.__getitem__)
    distinct = {
        column: len(set(map(folded, values)))
        for column, values in free.items()
        if not column_names.names_an_index(table.names[column]) and not (len(values) > 2 and counts_rows(values))
    }
    return min(
        distinct,
        key=lambda column: (
            2 * len(free[column]) < len(table.sample),
            distinct[column] == 1,
            distinct[column],
            -column,
        ),
        default=None,
    )


def _is_named_otherwise(name: str) -> bool:
    return folded(name) in ("label", "class", "sentiment", "split", "id", "index")


def _free_columns(table: Table, taken: Collection[int | None]) -> dict[int, list[str]]:
    return {
        column: values
        for column in range(len(table.names))
        if column not in taken and (values := [value for row in table.sample if (value := row.cell(column))])
    }


def _ranks(table: Table, columns: Collection[int], role: tuple[str, ...]) -> dict[int, int]:
    return {column: rank for column in columns if (rank := column_names.rank(table.names[column], role)) is not None}
