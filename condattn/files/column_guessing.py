"""Which columns hold the text, the label and the split: by name first, then by content."""

import re
from collections.abc import Collection
from statistics import fmean

from condattn.core import limits
from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.numerals import counts_rows, is_number
from condattn.core.wording import folded, listed
from condattn.data.targets import LABELS
from condattn.files import column_names
from condattn.files.label_cells import is_ticks
from condattn.files.table import Table

PARTS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["validation", "validate", "valid", "val", "dev", "development"], "validation"),
    **dict.fromkeys(["test", "testing"], "test"),
}

# Links, addresses, file names, and whatever has a digit, with the words that dates hold.
_NO_WORDS = re.compile(
    r"(?>(?:(?:(?:https?://|www\.)\S++|[\w.+-]++@[\w-]++\.\S++|[!-~]+\.(?:jpe?g|png|gif|pdf|txt|html?|wav|mp[34])"
    r"|(?=[!-~]*?\d)[!-~]++|(?:mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"(?:[a-z]{0,3}day|r?uary|ch|il|e|y|ust|t?ember|ober)?[.,]?|[ap]m|utc|gmt|[a-z][sd]t)(?:\s++|$))+)",
    re.IGNORECASE,
)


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
    free = {column: values for column, values in free.items() if not _is_named_otherwise(table.names[column])}
    wordless = wordless_columns(table) if len(table.names) > 1 else []
    wordy = [column for column in free if column not in wordless]
    if not all(all(map(is_number, table.columns[column])) for column in wordless):
        # Beside links or dates, a column of single words is some name or code, and the texts have been left out.
        wordy = [c for c in wordy if c in ranks or any(" " in cell or not cell.isascii() for cell in free[c])]
    candidates = [column for column in wordy if column in ranks] or wordy
    # Words before characters: a name is long, and is still no text.
    return max(
        candidates,
        key=lambda column: (fmean(len(text.split()) for text in free[column]), fmean(map(len, free[column]))),
        default=None,
    )


def wordless_columns(table: Table) -> list[int]:
    """Those that hold links, dates, numbers or identifiers."""
    return [
        column
        for column, cells in table.columns.items()
        if 10 * sum(is_number(cell) or bool(_NO_WORDS.fullmatch(cell[:500])) for cell in cells) >= 9 * len(cells)
    ]


def no_text(table: Table, flag: str) -> UserError:
    wordless = listed(table.names[column] for column in wordless_columns(table))
    return UserError(
        f"Found no text column in {table.path.name}"
        + (f": there are only links, dates, numbers or codes in {wordless}" if wordless else "")
        + f". Add the texts, or set {mention('separator')}, or give {flag} one of: {listed(table.names, 30)}."
    )


def guess_labels(table: Table, taken: Collection[int | None], task: str | None) -> list[list[int]]:
    """Each choice that there is: one column, or a column for each label."""
    likely = _likely_labels(table, taken)
    ticks = [
        column
        for column, name in enumerate(table.names)
        if column not in taken and not column_names.names_predictions(name) and not column_names.names_an_index(name)
        if is_ticks(table.columns.get(column) or (row.cell(column) for row in table.rows))  # too rare for the sample
    ]
    is_named = len(likely) == 1 and column_names.suggests(table.names[likely[0]], column_names.LABEL)
    if len(ticks) < 2 or task not in (None, LABELS) or (is_named and not (task and likely[0] in ticks)):
        return [[column] for column in likely]
    return [ticks] if task else [ticks, *([column] for column in likely if column not in ticks)]


def _likely_labels(table: Table, taken: Collection[int | None]) -> list[int]:
    """More than one where nothing tells them apart. A model's predictions are never taken for the truth."""
    free = _free_columns(table, taken)
    free = {column: cells for column, cells in free.items() if not column_names.names_predictions(table.names[column])}
    # A column named `label` is the one even while it is empty, or the sample has none of its few cells.
    exact = [at for at, name in enumerate(table.names) if at not in taken and folded(name) in ("label", "labels")]
    if ranks := _ranks(table, sorted({*free, *exact}), column_names.LABEL):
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
    return folded(name) in ("label", "class", "sentiment", "split", "id", "index", "picked")


def _free_columns(table: Table, taken: Collection[int | None]) -> dict[int, list[str]]:
    return {column: cells for column, cells in table.columns.items() if column not in taken}


def _ranks(table: Table, columns: Collection[int], role: tuple[str, ...]) -> dict[int, int]:
    return {column: rank for column in columns if (rank := column_names.rank(table.names[column], role)) is not None}
