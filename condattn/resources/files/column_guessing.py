"""Which columns hold the text, the label and the split: by name first, then by content."""

from collections.abc import Collection
from statistics import fmean

from condattn.core import limits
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


def likely_labels(table: Table, taken: Collection[int | None]) -> list[int]:
    """More than one where nothing tells them apart. A model's predictions are never taken for the truth."""
    free = _free_columns(table, taken)
    free = {column: cells for column, cells in free.items() if not column_names.names_predictions(table.names[column])}
    if ranks := _ranks(table, free, column_names.LABEL):
        return [column for column, rank in ranks.items() if rank == min(ranks.values())]
    distinct = {
        column: len(set(map(folded, cells)))
        for column, cells in free.items()
        if not column_names.names_an_index(table.names[column]) and not (len(cells) > 2 and counts_rows(cells))
    }
    most = min(len(table.sample) // 3, limits.CLASSES)
    recurring = [c for c, count in distinct.items() if 1 < count <= most and 2 * len(free[c]) >= len(table.sample)]
    return recurring or sorted(distinct, key=lambda column: (distinct[column] == 1, distinct[column], -column))[:1]


def _is_named_otherwise(name: str) -> bool:
    return folded(name) in ("label", "class", "sentiment", "split", "id", "index")


def _free_columns(table: Table, taken: Collection[int | None]) -> dict[int, list[str]]:
    return {column: cells for column, cells in table.columns.items() if column not in taken}


def _ranks(table: Table, columns: Collection[int], role: tuple[str, ...]) -> dict[int, int]:
    return {column: rank for column in columns if (rank := column_names.rank(table.names[column], role)) is not None}
