"""Writing a table for a spreadsheet, a row at a time. No text in it can run as a formula."""

import csv
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from condattn.core import escaping
from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.storage import atomic

Append = Callable[[Sequence[object]], None]
_WORKBOOK_ROWS = 1_048_576
_CELL_CHARACTERS = 32_767
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,10})(?:\.\d{0,3}[1-9])?", re.ASCII)  # which Excel shows as it was typed


def check_sheet_name(path: Path) -> None:
    """Raises unless a new sheet can be written there."""
    if path.suffix.lower() not in (".csv", ".xlsx") or path.is_dir():
        raise UserError(f"{path.name} must be a file that ends in .csv or .xlsx. Change {mention('out')}.")
    if path.exists():
        raise UserError(f"{path.name} is already there, and may hold labels or edits. Change {mention('out')}.")


def beside(ours: Sequence[str], others: Sequence[str]) -> list[str]:
    """A header of our columns and then the input's, which give way where a name is taken."""
    taken = {name.casefold() for name in ours}
    return [*ours, *(f"{name} (input)" if name.casefold() in taken else name for name in others)]


def unescaped_text(cell: str) -> str:
    """Without the apostrophe that a CSV file of ours puts before a text such as `@united thanks`."""
    return cell[1:] if cell.startswith("'") and escaping.spreadsheet(cell[1:]) == cell else cell


@contextmanager
def writing_sheet(path: Path, options: Mapping[str, Sequence[str]] | None = None) -> Iterator[Append]:
    """In a workbook, a column with `options` gets a drop-down of them."""
    is_workbook = path.suffix.lower() == ".xlsx"
    with atomic(path) as draft, _workbook(draft, options or {}) if is_workbook else _csv(draft) as append:
        yield append


def written(name: str, write: Callable[[Path], object]) -> bytes:
    """What would be in a file of this name, for a download."""
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder, name))
        return Path(folder, name).read_bytes()


@contextmanager
def _csv(path: Path) -> Iterator[Append]:
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:  # Excel needs the mark
        write = csv.writer(file).writerow
        yield lambda cells: write([escaping.spreadsheet(cell) if isinstance(cell, str) else cell for cell in cells])


@contextmanager
def _workbook(path: Path, options: Mapping[str, Sequence[str]]) -> Iterator[Append]:
    """A cell says that it is a text, so the text needs no escape."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    rows = 0

    def cell_of(value: object) -> object:
        if not isinstance(value, str) or not value:
            return None if value == "" else value
        if _PLAIN_NUMBER.fullmatch(value):
            return float(value)
        if len(value) > _CELL_CHARACTERS:
            raise UserError(f"A workbook's cell holds {_CELL_CHARACTERS:,} characters, and a text has more. Use CSV.")
        cell = WriteOnlyCell(sheet, _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", value))
        cell.data_type = "s"
        return cell

    def add_drop_down(column: str, values: Sequence[str]) -> None:
        """The values stand on a hidden sheet, since a list in the rule itself holds no comma and 255 characters."""
        hidden = book.create_sheet(f"options{column}")
        hidden.sheet_state = "hidden"
        for value in values:
            hidden.append([cell_of(value)])
        rule = DataValidation("list", f"{hidden.title}!$A$1:$A${len(values)}", allow_blank=True, errorStyle="warning")
        rule.showErrorMessage = True
        rule.add(f"{column}2:{column}{_WORKBOOK_ROWS}")
        sheet.data_validations.append(rule)

    def append(cells: Sequence[object]) -> None:
        nonlocal rows
        for position, name in enumerate(cells, 1) if not rows else ():
            if values := options.get(str(name)):
                add_drop_down(get_column_letter(position), values)
        if (rows := rows + 1) > _WORKBOOK_ROWS:
            raise UserError(f"A workbook holds {_WORKBOOK_ROWS:,} rows, and there are more. Use CSV.")
        sheet.append(list(map(cell_of, cells)))

    try:
        yield append
    finally:
        book.save(path)  # which also removes openpyxl's own temporary copy of the texts
