"""Excel workbooks, through openpyxl."""

import datetime
import re
import warnings
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

from condattn.core import limits
from condattn.core.errors import UserError, unknown
from condattn.core.wording import counted, folded, listed
from condattn.files.grid import Grid, Row, TableFormat
from condattn.files.opening import empty, opened

# Streaming leaves out which cells are merged and which rows hidden, and loading a sheet whole takes gigabytes.
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row (?=[^>]*\bhidden="(?:1|true)")[^>]*?\br="(\d+)"')
_STRICT = b"purl.oclc.org/ooxml/spreadsheetml"  # openpyxl finds no sheet under this namespace
_LINE_BREAK = re.compile(r"_x000D_\n?|_x000[AB]_|\r\n?", re.IGNORECASE)


class _Sheet(NamedTuple):
    rows: list[Row]
    hidden: list[int]  # the numbers of the filled rows that are hidden or filtered out


def is_workbook(path: Path) -> bool:
    with opened(path, limits.FILE_BYTES) as stream:
        signature = stream.read(4)
    if signature == b"\xd0\xcf\x11\xe0":
        raise UserError(f"{path.name} is an old (.xls) or password-protected workbook. Save it as plain .xlsx or CSV.")
    return signature == b"PK\x03\x04"


def read_workbook(path: Path, options: TableFormat) -> Grid:
    try:
        with warnings.catch_warnings(action="ignore"):  # openpyxl warns about styles and extensions that it drops
            sheets = _read_sheets(path, options.sheet)
    except UserError:
        raise
    except Exception as error:  # a damaged workbook fails in zip, zlib, XML or openpyxl, with no common class
        raise UserError(f"{path.name} is damaged, or is no Excel workbook. Save it again; unpack a zip.") from error
    sizes = {name: size for name, sheet in sheets.items() if (size := sum(row.filled for row in sheet.rows))}
    if not sizes:
        raise empty(path)
    fullest, *others = sorted(sizes, key=lambda name: -sizes[name])
    if others and 2 * sizes[others[0]] > sizes[fullest]:
        raise UserError(
            f"The table of {path.name} may be on sheet {fullest!r} or {others[0]!r}. Set {options.flag('sheet')}."
        )
    rows, hidden = sheets[fullest]
    notes = [f"Read the fullest sheet, {fullest!r}, and not {listed(others)}."] if others else []
    if hidden:
        notes.append(
            f"Also read {counted(len(hidden), 'hidden or filtered-out row')}, from row {hidden[0]}. To leave them out, "
            "copy the visible rows to a new sheet."
        )
    return Grid(rows, notes)


def _read_sheets(path: Path, wanted: str | None) -> dict[str, _Sheet]:
    from openpyxl import load_workbook

    with opened(path, limits.FILE_BYTES) as stream, zipfile.ZipFile(stream) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.UNPACKED_BYTES:
            raise limits.too_large(path, limits.UNPACKED_BYTES)
        if "xl/workbook.xml" in archive.namelist() and _STRICT in archive.read("xl/workbook.xml"):
            raise UserError(
                f"{path.name} is a Strict Open XML spreadsheet, which condattn cannot read. In Excel, save it as "
                "“Excel Workbook (.xlsx)” or as CSV."
            )
        sheets = load_workbook(stream, read_only=True, data_only=True, keep_links=False).worksheets
        chosen = [s for s in sheets if (folded(s.title) == folded(wanted) if wanted else s.sheet_state == "visible")]
        if wanted and not chosen:
            raise unknown("sheet", wanted, (sheet.title for sheet in sheets))
        return {sheet.title: _read_sheet(sheet, archive.read(sheet._worksheet_path), path) for sheet in chosen}


def _read_sheet(sheet: Any, xml: bytes, path: Path) -> _Sheet:
    from openpyxl.utils import range_boundaries

    sheet.reset_dimensions()  # some writers declare too small a range
    rows = []
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        if number > limits.ROWS:
            raise limits.too_many_rows(path)
        cells = list(map(_as_shown, values))
        while cells and not cells[-1]:
            cells.pop()
        rows.append(Row(number, cells))
    for column, top, last_column, bottom in (range_boundaries(span.decode()) for span in _MERGED.findall(xml)):
        for row in rows[top:bottom] if column == last_column else ():  # a wider one is a title
            if row.filled:
                row.cells.extend([""] * (column - len(row.cells)))
                row.cells[column - 1] = rows[top - 1].cell(column - 1)
    hidden = set(map(int, _HIDDEN_ROW.findall(xml)))
    return _Sheet(rows, [row.number for row in rows if row.number in hidden and row.filled])


def _as_shown(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case float():
            return f"{value:.15g}"
        case datetime.datetime():
            return str(value).removesuffix(" 00:00:00")
    return _LINE_BREAK.sub("\n", str(value)).strip()
