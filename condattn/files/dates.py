"""Dates as people type them. A time of day and its zone are dropped, so the day is the one that is written."""

import datetime
import re
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.wording import folded, quoted
from condattn.files.grid import SPREADSHEET_ERROR

DAY_FIRST, MONTH_FIRST = DATE_ORDERS = ("dmy", "mdy")
PERIODS = ("day", "week", "month", "year")
_TIME = re.compile(
    r"(?:(?<=\d)t|,?\s+(?:at\s+)?)\d{1,2}(?:(?::\d\d){1,2}(?:[.,]\d+)?(?:\s*[ap]\.?m\b\.?)?|\s*[ap]\.?m\b\.?)"
    r"(?:\s*(?:z|utc|gmt|[a-z]{1,3}t)\b)?(?:\s*[+-]\d\d?(?::?\d\d)?)?"
)
_NUMBERS = re.compile(r"(\d{1,2})[-/.] ?(\d{1,2})[-/.] ?(\d{4}|\d\d)")
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.](\d{1,2})(?:[-/.](\d{1,2}))?)?|(\d{4})(\d\d)(\d\d)")
_MONTH_AND_YEAR = re.compile(r"(\d{1,2})[-/.](\d{4})")
_UNIX_TIME = re.compile(r"(\d{9,10})(?:\d{3}|\.\d+)?")  # in seconds or milliseconds
_EXCEL_DAYS = re.compile(r"([2-6]\d{4})(?:[.,]\d+)?")
_MISSING = {"", "na", "n/a", "nan", "nat", "null", "none", "-", "?"}
_EXCEL_EPOCH = datetime.date(1899, 12, 30)


class Date(NamedTuple):
    day: datetime.date
    precision: str = "day"  # or month or year, if it says no more


def without_time(cell: str) -> str:
    """Empty for a missing date. A column has few different ones, however many rows it has."""
    cell = folded(cell)
    if unix := _UNIX_TIME.fullmatch(cell):
        return datetime.datetime.fromtimestamp(int(unix[1]), datetime.UTC).date().isoformat()
    if days := _EXCEL_DAYS.fullmatch(cell):
        return (_EXCEL_EPOCH + datetime.timedelta(int(days[1]))).isoformat()
    return "" if cell in _MISSING or SPREADSHEET_ERROR.fullmatch(cell.upper()) else _TIME.sub("", cell).strip()


def are_dates(cells: Iterable[str], numbers_too: bool = False) -> bool:
    """A plain number may be a year, Unix time or Excel's count of days, but is more often something else."""
    cells = [cell for cell in cells if without_time(cell)][:50]
    found = sum(
        (numbers_too or not re.fullmatch(r"\d+([.,]\d+)?", cell))
        and any(_parsed(without_time(cell), order) for order in DATE_ORDERS)
        for cell in cells
    )
    return 2 * found > len(cells)


def read_periods(places: Mapping[str, str], every: str, order: str | None) -> dict[str, str]:
    """For each of a column's different dates, the period that it is in. `places` says where each first stands."""
    order = order or _order_of(places)
    periods = {}
    for typed, place in places.items():
        if not (date := _parsed(typed, order)):
            why = f" with {mention('date-order')} {order}" if _NUMBERS.fullmatch(typed) else ""
            raise UserError(f"{place} has {quoted(typed)}, which is no date{why}. Write it like 2024-03-25.")
        if PERIODS.index(date.precision) > PERIODS.index(every):
            raise UserError(
                f"{place} has {quoted(typed)}, which names no {every}. Set {mention('every')} to {date.precision}."
            )
        monday = date.day - datetime.timedelta(date.day.weekday())
        periods[typed] = (monday if every == "week" else date.day).isoformat()[: {"month": 7, "year": 4}.get(every)]
    return periods


def _order_of(places: Mapping[str, str]) -> str:
    readings = {typed: [_parsed(typed, each) for each in DATE_ORDERS] for typed in places if _NUMBERS.fullmatch(typed)}
    day_first = next((typed for typed, (dmy, mdy) in readings.items() if dmy and not mdy), None)
    month_first = next((typed for typed, (dmy, mdy) in readings.items() if mdy and not dmy), None)
    if day_first and month_first:
        raise UserError(
            f"{places[day_first]} has the day first ({day_first}), and {places[month_first]} the month "
            f"({month_first}). Write all dates one way, such as 2024-03-25."
        )
    for typed, (dmy, mdy) in readings.items() if not (day_first or month_first) else ():
        if dmy and mdy and dmy != mdy:
            raise UserError(
                f"{places[typed]} has {typed}, which may be {dmy.day.day} {dmy.day:%B %Y} or {mdy.day.day} "
                f"{mdy.day:%B %Y}, and no other date tells. Set {mention('date-order')} to dmy or to mdy."
            )
    return MONTH_FIRST if month_first else DAY_FIRST


def _parsed(typed: str, order: str) -> Date | None:
    with suppress(ValueError, OverflowError):
        if found := _NUMBERS.fullmatch(typed):
            pattern = ("%d %m " if order == DAY_FIRST else "%m %d ") + ("%Y" if len(found[3]) == 4 else "%y")
            return Date(datetime.datetime.strptime(" ".join(found.groups()), pattern).date())
        if found := _YEAR_FIRST.fullmatch(typed) or _MONTH_AND_YEAR.fullmatch(typed):
            parts = [int(part) for part in found.groups() if part][:: -1 if found.re is _MONTH_AND_YEAR else 1]
            year, month, day, *_ = *parts, 1, 1
            return Date(datetime.date(year, month, day), ("year", "month", "day")[len(parts) - 1])
        return _with_month_name(typed)
    return None


def _with_month_name(typed: str) -> Date | None:
    import pandas as pd

    numbers = re.findall(r"\d+", typed)
    has_day = len(numbers) == 2
    if not re.search("[a-z]{3}", typed) or not (has_day or [len(each) for each in numbers] == [4]):
        return None  # pandas would make up what is missing
    with warnings.catch_warnings(action="ignore"):
        return Date(pd.to_datetime(typed).date(), "day" if has_day else "month")
