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


def columns_named(table: Table, settings: Sequence[str]) -> list[int]:
    """Each setting is a column's name, or lists several."""
    found = (table.find_all(each) or [table.position(each, mention("coder-column"))] for each in settings)
    return list(dict.fromkeys(column for columns in found for column in columns))


def guess_coders(table: Table, by_cells: bool) -> list[int]:
    """Columns such as `coder_1` and `coder_2` or, `by_cells`, columns that have the same few values."""
    if is_sheet(table) or coder_column(table) is not None:
        return []
    values = {at: set(map(class_identity, cells)) for at, cells in table.columns.items()}
    named = [at for at in values if column_names.names_a_coders_labels(table.names[at])]
    few = [
        at
        for at in values
        if len(values[at]) <= limits.CLASSES and not column_names.names_predictions(table.names[at])
        if by_cells and not is_ticks(table.columns[at]) and not column_names.names_an_index(table.names[at])
    ]
    for candidates in (named, few):
        pairs = combinations(candidates, 2)
        if alike := [(a, b) for a, b in pairs if 3 * len(values[a] & values[b]) >= len(values[a] | values[b])]:
            return sorted({column for pair in alike for column in pair})
    return []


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
