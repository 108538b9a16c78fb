"""Numbers as people and spreadsheets spell them."""

import re
import unicodedata

_PLAIN = re.compile(r"[-+]?(\d++([.,]\d*+)?|[.,]\d++)(e[-+]?\d++)?", re.IGNORECASE)
# Digit groups that cannot be mistaken for decimals: 1 234, 1,234.5 and 1.234,5.
_GROUPED = re.compile(
    r"[-+]?\d{1,3}(?:(?>(?:([ '’])\d{3})+)(?:[.,]\d+)?|(?>(?:(,)\d{3})+)\.\d+|(?>(?:(\.)\d{3})+),\d+)"
)
_THOUSANDS_OR_DECIMALS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_DASHES = re.compile("[\u2010-\u2015\u2212]")
_ACCOUNTING = re.compile(r"\(([\d.,]++)\)|([\d.,]++)-")
_NOT_FINITE = re.compile(r"[-+]?(nan|inf|infinity|∞)", re.IGNORECASE)
# How people tick the cells of a wide table.
TICKS = {"x": 1.0, "✓": 1.0, "yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}


def number(cell: str) -> float | None:
    cell = _with_plain_sign(cell)
    if _PLAIN.fullmatch(cell):
        return float(cell.replace(",", "."))
    if grouped := _GROUPED.fullmatch(cell):
        return float(cell.replace(grouped[1] or grouped[2] or grouped[3], "").replace(",", "."))
    if cell.endswith("%") and _PLAIN.fullmatch(percent := cell[:-1].rstrip()):
        return float(percent.replace(",", ".")) / 100
    return None


def is_number(cell: str) -> bool:
    return number(cell) is not None


def is_not_finite(cell: str) -> bool:
    return bool(_NOT_FINITE.fullmatch(cell))


def is_value(cell: str) -> bool:
    return is_number(cell) or is_not_finite(cell) or cell.casefold() in TICKS


def is_numeric(cells: list[str]) -> bool:
    """Whether a column holds numbers or ticks, apart from some gaps such as `n/a`."""
    values = list(filter(is_value, cells))
    return bool(values) and (
        len(values) == len(cells) or (2 * len(values) >= len(cells) and any(map(is_number, values)))
    )


def could_be_thousands(cell: str) -> bool:
    return bool(_THOUSANDS_OR_DECIMALS.fullmatch(_with_plain_sign(cell)))


def counts_rows(cells: list[str]) -> bool:
    return any(cells == [str(row) for row in range(first, first + len(cells))] for first in (0, 1))


def _with_plain_sign(cell: str) -> str:
    cell = _DASHES.sub("-", unicodedata.normalize("NFKC", cell))
    accounting = _ACCOUNTING.fullmatch(cell)
    return f"-{accounting[1] or accounting[2]}" if accounting else cell
