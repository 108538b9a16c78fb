"""Excel workbooks."""

import datetime
import warnings
import zipfile
from pathlib import Path
from typing import Any, BinaryIO

from condattn import limits
from condattn.errors import UserError, unknown
from condattn.resources.files.decoding import empty, opened, too_large, too_many_rows
from condattn.resources.files.grid import Grid, Row, folded, listed, quoted


def is_workbook(path: Path) -> bool:
    with opened(path, limits.FILE_BYTES) as stream:
        signature = stream.read(4)
    if signature == b"\xd0\xcf\x11\xe0":
        raise UserError(f"{path.name} is an old (.xls) or password-protected workbook. Save it as plain .xlsx or CSV.")
    if signature.startswith(b"\x1f\x8b"):
        raise UserError(f"{path.name} is compressed. Unpack it first.")
    return signature == b"PK\x03\x04"


def read_workbook(path: Path, sheet: str | None) -> Grid:
    with opened(path, limits.FILE_BYTES) as stream, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # openpyxl warns about styles and extensions that it drops
        try:
            sheets = _read_sheets(stream, path, sheet)
        except UserError:
            raise
        except Exception as error:  # a damaged workbook fails in zip, zlib, XML or openpyxl, with no common class
            raise UserError(
                f"{path.name} is damaged, or is no Excel workbook. Save it again as .xlsx or CSV; unpack a zip first."
            ) from error
    sizes = {name: size for name, rows in sheets.items() if (size := sum(row.filled for row in rows))}
    if not sizes:
        raise empty(path)
    fullest = max(sizes, key=sizes.__getitem__)
    others = [quoted(name) for name in sizes if name != fullest]
    return Grid(sheets[fullest], [f"Read the fullest sheet, {fullest!r}, and not {listed(others)}."] if others else [])


def _read_sheets(stream: BinaryIO, path: Path, wanted: str | None) -> dict[str, list[Row]]:
    from openpyxl import load_workbook

    with zipfile.ZipFile(stream) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.UNPACKED_BYTES:
            raise too_large(path, limits.UNPACKED_BYTES)
    sheets = load_workbook(stream, read_only=True, data_only=True, keep_links=False).worksheets
    if not wanted:
        return {sheet.title: _rows(sheet, path) for sheet in sheets if sheet.sheet_state == "visible"}
    for sheet in sheets:
        if folded(sheet.title) == folded(wanted):
            return {sheet.title: _rows(sheet, path)}
    raise unknown("sheet", wanted, (sheet.title for sheet in sheets))


def _rows(sheet: Any, path: Path) -> list[Row]:
    sheet.reset_dimensions()  # some writers declare too small a range
    rows = []
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        if number > limits.ROWS:
            raise too_many_rows(path)
        cells = ["" if value is None else _as_shown(value) for value in values]
        while cells and not cells[-1]:
            cells.pop()
        rows.append(Row(number, cells))
    return rows


def _as_shown(value: object) -> str:
    match value:
        case bool():
            return str(value).upper()
        case float():
            return f"{value:.15g}"
        case datetime.datetime():
            return str(value).removesuffix(" 00:00:00")
    return str(value).replace("_x000D_", "").replace("\r\n", "\n").strip()
