"""Cutting lines into cells with the csv module: at which separator, and what to do where its quoting fails."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from condattn.core import limits
from condattn.core.errors import UserError
from condattn.files.grid import PREAMBLE_ROWS, SAMPLE_ROWS, Grid, Row, TableFormat

ONE_COLUMN = "\x1f"  # the csv module wants a separator even then
SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " ", "@": "@", "none": ONE_COLUMN}
_LABEL_AFTER_AT = re.compile(r"[^\t]*[^\s,;|]@(\w+)\s*")  # as in the Financial PhraseBank


def separator_of(lines: list[str], path: Path, options: TableFormat) -> str:
    _refuse_long_lines(lines, path)
    if options.separator:
        separator = SEPARATORS.get(options.separator.lower(), options.separator.replace("\\t", "\t"))
        if len(separator) > 1 or separator in '"\r\n':
            raise UserError(f"Set {options.flag('separator')} to one character, or one of: {', '.join(SEPARATORS)}.")
        return separator
    if declared := _declared(lines):
        return declared
    sample = lines[:SAMPLE_ROWS]
    filled = [line for line in sample if line.strip()]
    labels = {match and match[1] for match in map(_LABEL_AFTER_AT.fullmatch, filled[len(filled) > 5 :])}
    if None not in labels and 0 < len(labels) <= max(len(filled) // 2, 3):
        return "@"
    fits = {separator: _fit(sample, separator) for separator in "\t;,|"}
    best, second = sorted(fits, key=lambda separator: -fits[separator])[:2]
    if filled and all("\t" in line and best not in line for line in filled[-3:]) and len(filled) > 2:
        return "\t"  # any other is punctuation, in a preamble that is longer than the table
    # A tie goes to the first unless both look deliberate: not as in `fine, thanks;good` or `good;0,5`.
    if best != "\t" and fits[best] == fits[second] > 0:
        bare = [each for each in (best, second) if _is_bare(each, filled)]
        if len(bare) == 2:
            raise UserError(
                f"The separator of {path.name} may be {best!r} or {second!r}. Set {options.flag('separator')}."
            )
        return (bare or [best])[0]
    return best if fits[best] else ONE_COLUMN


def _refuse_long_lines(lines: list[str], path: Path) -> None:
    """Before any guessing, which goes through a line many times."""
    longest = max(lines, key=len, default="")
    if len(longest) > limits.LINE_CHARACTERS:
        raise UserError(
            f"Line {lines.index(longest) + 1} of {path.name} is longer than the limit of {limits.LINE_CHARACTERS:,} "
            f"characters. Shorten it: a text may have {limits.TEXT_CHARACTERS:,}."
        )


def _declared(lines: list[str]) -> str | None:
    hint = re.fullmatch(r'"?sep=([^\w"])"?', lines[0])  # Excel's own
    return hint[1] if hint else None


def _is_bare(separator: str, lines: list[str]) -> bool:
    return all(re.search(rf"(?<!\d)[{separator}]\S|[{separator}][^\s\d]", line) for line in lines[-20:])


def _fit(lines: list[str], separator: str) -> int:
    """Counts the rows cut into the usual number of cells, then those with two filled. 0 if it makes no table."""
    rows = [
        row
        for cells, spanned in _records(lines, separator)
        for row in ([cells] if cells is not None else [_split_as_typed(line, separator) for line in spanned])
        if any(row)
    ]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    lower = rows[min(len(rows) // 2, PREAMBLE_ROWS) :]
    if 2 * sum(len(row) > 1 for row in lower) <= len(lower) or widths.total() == 1 < len(rows):
        return 0
    regular = widths.total() if separator == "\t" else max(widths.values())  # no prose has tabs, so ragged rows count
    return SAMPLE_ROWS * regular + sum(sum(map(bool, row)) > 1 for row in rows)


def cut(lines: list[str], separator: str, path: Path, notes: list[str]) -> Grid:
    lines = ["", *lines[1:]] if _declared(lines) else lines
    if separator == "@":  # the last one, since a text may name people
        return _line_by_line([line.rsplit("@", 1) for line in lines], separator, notes)
    rows = []
    irregular = []
    escapes = _has_escaped_quotes(lines, separator)
    if escapes:
        notes = [*notes, "Took a backslash before a quotation mark or the separator to make it text."]
    for number, (cells, spanned) in enumerate(_records(lines, separator, escapes), 1):
        if cells is None and separator in ("\t", ONE_COLUMN):
            # Such files are often written with no quoting at all, and then no quotation mark is syntax.
            return _line_by_line([line.split(separator) for line in lines], separator, notes)
        if cells is None:
            if sum(map(len, spanned)) > csv.field_size_limit():
                raise limits.too_long(path, number)
            if len(spanned) > 1 or spanned[0].count('"') < 2:
                raise UserError(
                    f"Row {number} of {path.name} opens a quotation mark that is not closed properly. Close it, "
                    'and write a quotation mark inside a quoted text twice ("").'
                )
            cells = _split_as_typed(spanned[0], separator)
            irregular.append(f"Kept irregular quotation marks as typed, first in row {number}.")
        rows.append(Row(number, [cell.strip() for cell in cells]))
    return Grid(rows, notes + irregular[:1], separator)


def _has_escaped_quotes(lines: list[str], separator: str) -> bool:
    """As MySQL and Spark write them. Only if that makes a more regular table, since a text may end in a backslash."""

    def irregular(escapes: bool) -> int:
        widths = Counter(cells and len(cells) for cells, _ in _records(lines, separator, escapes) if cells != [])
        return widths.total() - max((count for width, count in widths.items() if width), default=0)

    is_possible = separator != "\\" and any('\\"' in line or f"\\{separator}" in line for line in lines)
    return is_possible and irregular(True) < irregular(False)


def _line_by_line(rows: list[list[str]], separator: str, notes: list[str]) -> Grid:
    return Grid([Row(row, [cell.strip() for cell in cells]) for row, cells in enumerate(rows, 1)], notes, separator)


def _records(lines: list[str], separator: str, escapes: bool = False) -> Iterator[tuple[list[str] | None, list[str]]]:
    """Each record's cells, or None if its quoting is broken, with the lines that it spans."""
    # The csv module would drop every other backslash too, as in \n, unless it is doubled.
    other = re.compile(rf'(\\[\\"{re.escape(separator)}])|\\')
    typed = (other.sub(lambda found: found[1] or "\\\\", line) for line in lines) if escapes else lines
    dialect: dict[str, Any] = {"delimiter": separator, "escapechar": "\\" if escapes else None}
    reader = csv.reader((line + "\n" for line in typed), skipinitialspace=True, strict=True, **dialect)
    while (start := reader.line_num) < len(lines):
        try:
            cells = next(reader)
        except csv.Error:
            cells = None
        spanned = lines[start : reader.line_num]
        # Two stray quotation marks may happen to pair up across lines that are whole rows by themselves.
        if len(spanned) > 1 and cells and all(0 < len(cells) - 1 <= line.count("\t") for line in spanned if line):
            cells = None if separator == "\t" else cells
        yield cells, spanned


def _split_as_typed(line: str, separator: str) -> list[str]:
    """For lines such as `"Great, really" she said,good` and `"fine" , good`."""
    if separator == "\t":
        return line.split("\t")
    mark = re.escape(separator)
    cells = (cell.strip() for cell in re.findall(rf'{mark}((?:"[^"]*+"|[^{mark}])*+)', separator + line))
    return [cell[1:-1].replace('""', '"') if re.fullmatch(r'"(?>(?:[^"]++|"")*)"', cell) else cell for cell in cells]
