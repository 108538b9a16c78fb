"""Texts that a program printed as its own source code, such as `b'don\\xe2\\x80\\x99t'` or `one\\ntwo`."""

import re
from dataclasses import replace

from condattn.core.wording import counted, quoted
from condattn.files.grid import Row
from condattn.files.table import Table

# Atomic groups, here and in the other readers, since Python before 3.11.5 gets `(...)*+` wrong.
_BYTES = re.compile(r"""b(['"])((?>(?:\\.|(?!\1)[ -\[\]-~])*))\1""")
_HEX = "[0-9a-fA-F]"
# Python's and JSON's, and R's <U+2019>.
_ESCAPE = re.compile(
    rf"""(?P<bytes>(?>(?:\\x{_HEX}{{2}})+))|\\(?P<mark>[nrt"'/\\])"""
    rf"|(?:\\u(?={_HEX}{{4}})|\\U00(?=(?:0{_HEX}|10){_HEX}{{4}}))(?P<code>(?<=u){_HEX}{{4}}|{_HEX}{{6}})"
    rf"|<U\+(?:000)?(?P<r>{_HEX}{{4,5}})>"
)
_MARKS = {"n": "\n", "r": "\r", "t": "\t"}
_WINDOWS_PATH = re.compile(r"\b[A-Z]:\\(?!n[\sA-Z\\])")


def unescaped(table: Table, *columns: int | None) -> Table:
    """A column stays as typed if most of its backslashes are something else, as in paths, faces and LaTeX."""
    for column in dict.fromkeys(each for each in columns if each is not None):
        cells = (row.cell(column) for row in table.rows)
        marked = [cell for cell in cells if "\\" in cell or "<U+" in cell or _BYTES.fullmatch(cell)]
        meant = {cell: _meant(cell) for cell in marked if _is_escaped(cell)}
        if 2 * (count := sum(cell in meant for cell in marked)) <= len(marked):
            continue
        rows = [
            Row(row.number, [*row.cells[:column], meant[row.cells[column]], *row.cells[column + 1 :]])
            if row.cell(column) in meant
            else row
            for row in table.rows
        ]
        first = next(row.number for row in table.rows if row.cell(column) in meant)
        note = (
            f"Read escapes such as \\n and b'…' as what they stand for, in {counted(count, 'cell')} of "
            f"{quoted(table.names[column])}, first in row {first}."
        )
        table = replace(table, rows=rows, notes=[*table.notes, note])
    return table


def _is_escaped(cell: str) -> bool:
    rest, escapes = _ESCAPE.subn("", cell)
    return bool(_BYTES.fullmatch(cell) or (escapes and "\\" not in rest and not _WINDOWS_PATH.search(cell)))


def _meant(cell: str) -> str:
    text = _ESCAPE.sub(_characters, literal[2] if (literal := _BYTES.fullmatch(cell)) else cell)
    # JSON writes an emoji as two halves.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\r\n", "\n").strip()


def _characters(escape: re.Match[str]) -> str:
    if mark := escape["mark"]:
        return _MARKS.get(mark, mark)
    if not escape["bytes"]:
        return chr(int(escape["code"] or escape["r"], 16))
    # What is no UTF-8 is a character's own number, as Python prints \xa0 or \xe9 in a string.
    text = bytes.fromhex(escape["bytes"].replace("\\x", "")).decode(errors="surrogateescape")
    return text.translate({0xDC00 + byte: byte for byte in range(128, 256)})
