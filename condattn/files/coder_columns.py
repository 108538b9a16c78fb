"""Tables whose coders the user points out: one column that names them, or a column of labels for each."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from condattn.core import limits
from condattn.core.mentions import mention
from condattn.core.wording import folded, listed
from condattn.data.class_names import class_identity
from condattn.files import column_names
from condattn.files.coding_tools import coder_column, is_sheet
from condattn.files.grid import Row
from condattn.files.label_cells import is_ticks
from condattn.files.table import Table

LABEL = "label"
_CODER = "coder"
_AGREED = ("gold", "truth", "final", "consensus", "decision", "majority", "adjudicated")


def columns_named(table: Table, settings: Sequence[str]) -> list[int]:
    """Each setting is a column's name, or lists several."""
    found = (table.find_all(each) or [table.position(each, mention("coder-column"))] for each in settings)
    return list(dict.fromkeys(column for columns in found for column in columns))


def guess_coders(table: Table, label_column: str | None, is_expected: bool) -> list[int]:
    """Columns such as `coder_1` and `coder_2`, unless there is one for the label that counts.

    `is_expected`: the table is known to hold several coders. Then any columns with the same few values will do.
    """
    if is_sheet(table) or coder_column(table) is not None:
        return []
    if label_column:
        columns = table.find_all(label_column) if is_expected else []
        return columns if len(columns) > 1 else []
    if not is_expected and any(
        column_names.suggests(name, (*column_names.LABEL, *_AGREED)) and not column_names.names_a_coders_labels(name)
        for name in table.names
    ):
        return []
    values = {at: set(map(class_identity, cells)) for at, cells in table.columns.items()}
    named = [at for at in values if column_names.names_a_coders_labels(table.names[at])]
    few = [at for at in values if is_expected and len(values[at]) <= limits.CLASSES and _may_be_a_coders(table, at)]
    for candidates in (named, few):
        pairs = combinations(candidates, 2)
        if alike := [(a, b) for a, b in pairs if 3 * len(values[a] & values[b]) >= len(values[a] | values[b])]:
            return sorted({column for pair in alike for column in pair})
    return []


def _may_be_a_coders(table: Table, column: int) -> bool:
    """Ticks are more likely to be a column for each label."""
    name = table.names[column]
    is_derived = column_names.names_predictions(name) or any(word in folded(name) for word in _AGREED)
    return not (is_derived or column_names.names_an_index(name) or is_ticks(table.columns[column]))


def with_coder_in(table: Table, column: int) -> Table:
    """The column gets the name by which the reader knows a coder's."""
    names = _out_of_the_way(table.names, (_CODER,))
    names[column] = _CODER
    return replace(table, names=tuple(names))


def with_a_row_for_each(table: Table, coders: Sequence[int]) -> Table:
    """From a column for each coder. Their labels are then in `LABEL`, and each keeps its row's number."""
    others = [at for at in range(len(table.names)) if at not in coders]
    names = _out_of_the_way([table.names[at] for at in others], (_CODER, LABEL, "row id"))
    rows = [
        Row(row.number, [*map(row.cell, others), table.names[coder], row.cell(coder), str(row.number)])
        for row in table.whole_rows()
        for coder in coders
        if row.cell(coder)
    ]
    note = f"Took each of {listed((table.names[at] for at in coders), 30)} as one coder's labels."
    return replace(table, names=(*names, _CODER, LABEL, "row id"), rows=rows, notes=[*table.notes, note])


def _out_of_the_way(names: Sequence[str], ours: Sequence[str]) -> list[str]:
    return [f"{name} (input)" if folded(name) in ours or column_names.names_a_coder(name) else name for name in names]
