"""Which rows of a labelled table are data, and why each of the others is not."""

import re
from collections import Counter
from collections.abc import Collection

from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.wording import folded, quoted
from condattn.data.class_names import class_identity
from condattn.files.grid import SPREADSHEET_ERROR, Row
from condattn.files.table import Table

EMPTY_ROW = "empty row"
_TOTAL = re.compile(r"(grand )?(totals?|sum|mean|average|count):?")


def usable_rows(
    table: Table, required: dict[str, int], label: int, classes: Collection[str]
) -> tuple[list[Row], dict[int, str]]:
    """Also gives the reason for each row that is skipped, by its number.

    `required` has the columns that a row must fill, by their role, and `classes` are those that are known.
    """
    last = next(row.number for row in reversed(table.rows) if row.filled)
    kept = []
    skipped = {}
    for row in (row for row in table.rows if row.number <= last):
        if reason := _reason_to_skip(table, row, required):
            skipped[row.number] = reason
        else:
            kept.append(row)
    sizes = Counter(class_identity(row.cell(label)) for row in kept)
    lone = {name for name, size in sizes.items() if size == 1} - set(map(class_identity, classes))
    while len(kept) > 1 and class_identity(kept[-1].cell(label)) in lone and _says_total(kept[-1], required["text"]):
        skipped[kept.pop().number] = "a total"
    return kept, skipped


def _reason_to_skip(table: Table, row: Row, required: dict[str, int]) -> str | None:
    if not row.filled:
        return EMPTY_ROW
    if table.repeats_header(row):
        return "repeats the header"
    if table.overflows(row):
        return f"{len(row.cells)} cells in {len(table.names)} columns: a text that holds the separator needs quotes"
    for role, column in required.items():
        if not (cell := row.cell(column)):
            return f"no {role}"
        if SPREADSHEET_ERROR.fullmatch(cell):
            return f"no {role}, only the spreadsheet error {cell}"
    return None


def _says_total(row: Row, text: int) -> bool:
    return any(_TOTAL.fullmatch(folded(row.cell(column))) for column in (0, text))


def refuse_second_header(table: Table, rows: list[Row], label: int) -> None:
    """A first row that is alone in its class, right under the header, may be a survey's line of questions."""
    header = table.header
    first = rows[0]
    if not (header and header.number) or first.number > header.number + 2:
        return
    sizes = Counter(class_identity(row.cell(label)) for row in rows)
    is_alone = sizes.pop(class_identity(first.cell(label))) == 1
    if is_alone and len(sizes) > 1 and min(sizes.values()) > 2:
        raise UserError(
            f"Row {first.number} of {table.path.name} may be a second header, or the only text of the class "
            f"{quoted(first.cell(label))}. Set {mention('header-row')} to {first.number} or to {header.number}."
        )
