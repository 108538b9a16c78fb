"""Dates as people type them. A time of day and its zone are dropped, so the day is the one that is written."""

import datetime
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.wording import folded, quoted
from condattn.files.grid import SPREADSHEET_ERROR

DATE_ORDERS = {"dmy": "day", "mdy": "month", "ymd": "year"}  # with what comes first
PERIODS = ("day", "week", "month", "year")
_TIME = re.compile(
    r"(?:(?<=\d)t|,?\s+(?:at\s+)?)\d{1,2}(?:(?::\d\d){1,2}(?:[.,]\d+)?(?:\s*[ap]\.?m\b\.?)?|\s*[ap]\.?m\b\.?)"
    r"(?:\s*(?:z|utc|gmt|msk|[a-z]{1,4}t)\b)?(?:\s*[+-]\d\d?(?::?\d\d)?)?"
    r"(?:\s*\([^()]*\)|\[[^\[\]]*\])?"  # the zone's name, as JavaScript, e-mail and Java add it
)
_NUMBERS = re.compile(r"(\d{1,2})[-/.] ?(\d{1,2})[-/.] ?(\d{4}|\d\d)")
_ISO = re.compile(r"\d{4}-\d\d-\d\d")  # as a workbook's real dates are given
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.](\d{1,2})(?:[-/.](\d{1,2}))?)?|(\d{4})(\d\d)(\d\d)")
_MONTH_AND_YEAR = re.compile(r"(\d{1,2})[-/.](\d{4})")
_FULL_YEAR = re.compile(r"\d{4}")
_UNIX_TIME = re.compile(r"(\d{9,10})(?:\d{3}|\.\d+)?")  # in seconds or milliseconds
_EXCEL_DAYS = re.compile(r"([2-6]\d{4})(?:[.,]\d+)?")
_MISSING = {"", "na", "n/a", "nan", "nat", "null", "none", "-", "?"}
_EXCEL_EPOCH = datetime.date(1899, 12, 30)
_EXCEL_CODES = {"yyyy": "%Y", "yy": "%y", "mmmm": "%B", "mmm": "%b", "mm": "%m", "m": "%m", "dd": "%d", "d": "%d"}
_YEARS_AHEAD = 10  # a year of two digits is the latest one that is at most so far in the future


class Date(NamedTuple):
    day: datetime.date
    precision: str = "day"  # or month or year, if it says no more


class DateColumn:
    """One file's dates. `add` them all, since the last may be the one that tells their order, then `read_dates`."""

    def __init__(self, date_format: str | None = None) -> None:
        self._format = date_format
        self.places: dict[str, str] = {}  # where each different date first stands
        self.periods: dict[str, str] = {}

    def add(self, cell: str, place: str) -> None:
        typed = self._typed(cell)
        if typed is None:
            raise UserError(
                f"{place} has {quoted(cell)}, which does not fit {mention('date-format')} {self._format}. "
                "Change the format, or write the date like 2024-03-25."
            )
        if typed:
            self.places.setdefault(typed, place)

    def period(self, cell: str) -> str | None:
        return self.periods.get(self._typed(cell) or "")

    def _typed(self, cell: str) -> str | None:
        return _by_format(cell, self._format) if self._format else without_time(cell)


class Remarks(NamedTuple):
    notes: list[str]
    warnings: list[str]


def without_time(cell: str) -> str:
    """Empty for a missing date. A column has few different ones, however many rows it has."""
    cell = folded(cell)
    if unix := _UNIX_TIME.fullmatch(cell):
        return datetime.datetime.fromtimestamp(int(unix[1]), datetime.UTC).date().isoformat()
    if days := _EXCEL_DAYS.fullmatch(cell):
        return (_EXCEL_EPOCH + datetime.timedelta(int(days[1]))).isoformat()
    return "" if cell in _MISSING or SPREADSHEET_ERROR.fullmatch(cell.upper()) else _TIME.sub("", cell).strip()


def are_dates(cells: Iterable[str], numbers_too: bool = False, date_format: str | None = None) -> bool:
    """A plain number may be a year, Unix time or Excel's count of days, but is more often something else."""

    def is_date(cell: str) -> bool:
        if date_format and (typed := _by_format(cell, date_format)) and not _ISO.fullmatch(typed):
            return True
        if not numbers_too and re.fullmatch(r"\d+([.,]\d+)?", cell):
            return False
        return any(_parsed(without_time(cell), order) for order in DATE_ORDERS)

    cells = [cell for cell in cells if without_time(cell)][:50]
    return 2 * sum(map(is_date, cells)) > len(cells)


def read_dates(columns: Sequence[DateColumn], every: str, order: str | None, date_format: str | None) -> Remarks:
    """Gives each column its periods. Day, month and year are taken to stand in one order in all of them."""
    places = {typed: place for column in reversed(columns) for typed, place in column.places.items()}
    order = "dmy" if date_format else order or _order_of(places)
    remarks = Remarks([], [])
    for column in columns:
        dates = {typed: _checked(typed, place, order, every) for typed, place in column.places.items()}
        if swapped := _swapped_by_excel(dates):
            dates = _swapped_back(dates, swapped, column.places, remarks.warnings)
        column.periods = {typed: _period(date.day, every) for typed, date in dates.items()}
        if years := [date.day.year for typed, date in dates.items() if not _FULL_YEAR.search(typed)]:
            span = f"{min(years)} to {max(years)}" if min(years) < max(years) else years[0]
            remarks.notes.append(f"Read the years of two digits as {span}.")
    return Remarks(remarks.notes[:1], remarks.warnings[:1])  # what holds for the first file mostly does for the others


@lru_cache(maxsize=8)
def strptime_format(date_format: str) -> str:
    """From Python's codes, or from Excel's, such as dd/mm/yy."""
    pattern = date_format
    if "%" not in pattern:
        pattern = re.sub("|".join(_EXCEL_CODES), lambda code: _EXCEL_CODES[code[0]], pattern.lower())
    example = datetime.datetime(2024, 3, 25, tzinfo=datetime.UTC)
    with suppress(ValueError, re.error), warnings.catch_warnings(action="ignore"):
        read = datetime.datetime.strptime(example.strftime(pattern), pattern)
        if (read.year, read.month, read.day) in [(2024, 3, 25), (2024, 3, 1), (2024, 1, 1)] and (
            re.search("%[mbBj]", pattern) or "%M" not in pattern  # %M, typed for the month, is the minute
        ):
            return pattern
    raise UserError(
        f"{quoted(date_format)} is no format of dates. Give {mention('date-format')} one such as dd/mm/yy, or "
        "%d/%m/%y in Python's codes."
    )


@lru_cache(maxsize=2**12)
def _by_format(cell: str, date_format: str) -> str | None:
    """The date with its day first, or None if it does not fit. A workbook's real dates have no format to fit."""
    pattern = strptime_format(date_format)
    typed = without_time(cell)
    for spelling in (cell, typed):
        with suppress(ValueError):
            day = datetime.datetime.strptime(spelling, pattern).date()
            day = _in_century(day) if "%y" in pattern else day
            if re.search("%[dj]", pattern):
                return f"{day.day}/{day.month}/{day.year:04}"
            return f"{day.month}/{day.year:04}" if re.search("%[mbB]", pattern) else f"{day.year:04}"
    return typed if not typed or (_ISO.fullmatch(typed) and typed in cell) else None


def _period(day: datetime.date, every: str) -> str:
    if every == "week":
        day -= datetime.timedelta(day.weekday())
    return day.isoformat()[: {"month": 7, "year": 4}.get(every)]


def _checked(typed: str, place: str, order: str, every: str) -> Date:
    if not (date := _parsed(typed, order)):
        why = f" with the {DATE_ORDERS[order]} first" if _NUMBERS.fullmatch(typed) else ""
        raise UserError(
            f"{place} has {quoted(typed)}, which is no date{why}. Write it like 2024-03-25, or set "
            f"{mention('date-format')}."
        )
    if PERIODS.index(date.precision) > PERIODS.index(every):
        raise UserError(
            f"{place} has {quoted(typed)}, which names no {every}. Set {mention('every')} to {date.precision}."
        )
    return date


def _order_of(places: Mapping[str, str]) -> str:
    """The only one in which all dates can be read, or any that gives the same dates."""
    orders = list(DATE_ORDERS)
    telling = ""  # the last date that ruled an order out
    numeric = [typed for typed in places if _NUMBERS.fullmatch(typed)]
    for typed in numeric:
        own = [order for order in DATE_ORDERS if _parsed(typed, order)]
        shared = [order for order in orders if order in own]
        if own and not shared:
            raise UserError(
                f"{places[telling]} has the {DATE_ORDERS[orders[0]]} first ({telling}), and {places[typed]} the "
                f"{DATE_ORDERS[own[0]]} ({typed}). Write all dates one way, such as 2024-03-25."
            )
        if own and shared != orders:
            orders = shared
            telling = typed
    for typed in numeric:
        days = {order: date.day for order in orders if (date := _parsed(typed, order))}
        if len(set(days.values())) > 1:
            readings = " or ".join(f"{_in_words(day)} ({order})" for order, day in days.items())
            raise UserError(
                f"{places[typed]} has {typed}, which may be {readings}, and no other date tells. "
                f"Set {mention('date-order')} to {' or to '.join(days)}."
            )
    return orders[0]


def _swapped_by_excel(dates: Mapping[str, Date]) -> list[str]:
    """An Excel that expects the other order converts the dates with a day up to 12, wrongly, and leaves the rest."""
    converted = {typed: date.day for typed, date in dates.items() if _ISO.fullmatch(typed)}
    left = [date.day for typed, date in dates.items() if _NUMBERS.fullmatch(typed)]
    if left and all(day.day > 12 for day in left) and all(day.day <= 12 for day in converted.values()):
        return [typed for typed, day in converted.items() if day.day != day.month]
    return []


def _swapped_back(
    dates: dict[str, Date], swapped: list[str], places: Mapping[str, str], warned: list[str]
) -> dict[str, Date]:
    """Unless that would scatter them over the year, as it does with dates that were right."""

    def months(some: Mapping[str, Date]) -> int:
        return len({_period(date.day, "month") for date in some.values()})

    days = {typed: dates[typed].day for typed in swapped}
    restored = dates | {typed: Date(day.replace(month=day.day, day=day.month)) for typed, day in days.items()}
    cause = (
        "Dates up to the 12th are stored as dates and the later ones as text, as when Excel swaps day and month "
        f"wherever it can. {places[swapped[0]]} has {_in_words(days[swapped[0]])}."
    )
    other = _in_words(restored[swapped[0]].day)
    if months(restored) >= 2 * months(dates):
        warned.append(f"{cause} It was kept. If it should be {other}, import the column into Excel again as text.")
        return dates
    warned.append(f"{cause} It was read as {other}, and the others likewise. If not so, write all dates one way.")
    return restored


def _in_words(day: datetime.date) -> str:
    return f"{day.day} {day:%B %Y}"


def _in_century(day: datetime.date) -> datetime.date:
    latest = datetime.date.today().year + _YEARS_AHEAD
    return day.replace(year=latest - (latest - day.year) % 100)


def _parsed(typed: str, order: str) -> Date | None:
    with suppress(ValueError, OverflowError):
        if found := _NUMBERS.fullmatch(typed):
            parts = dict(zip(order, found.groups(), strict=True))
            pattern = "%d %m %Y" if len(parts["y"]) == 4 else "%d %m %y"
            day = datetime.datetime.strptime(f"{parts['d']} {parts['m']} {parts['y']}", pattern).date()
            return Date(day if len(parts["y"]) == 4 else _in_century(day))
        if found := _MONTH_AND_YEAR.fullmatch(typed):
            return Date(datetime.date(int(found[2]), int(found[1]), 1), "month")
        if found := _YEAR_FIRST.fullmatch(typed):
            numbers = [int(part) for part in found.groups() if part]
            year, month, day_of_month = [*numbers, 1, 1][:3]
            return Date(datetime.date(year, month, day_of_month), ("year", "month", "day")[len(numbers) - 1])
        return _with_month_name(typed)
    return None


def _with_month_name(typed: str) -> Date | None:
    import pandas as pd

    numbers = re.findall(r"\d+", typed)
    has_day = len(numbers) == 2
    if not re.search("[a-z]{3}", typed) or not (has_day or [len(each) for each in numbers] == [4]):
        return None  # pandas would make up what is missing
    with warnings.catch_warnings(action="ignore"):
        day = pd.to_datetime(typed).date()
    return Date(day if _FULL_YEAR.search(typed) else _in_century(day), "day" if has_day else "month")
