"""What a file's labels are: one class a text, several labels, or a rating."""

import ast
import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.numerals import TICKS, could_be_thousands, number
from condattn.core.wording import counted, in_words, listed, quoted
from condattn.data.class_names import class_identity, is_missing, merge_spellings, missing_values
from condattn.data.judgements import LabelEntry
from condattn.data.targets import CLASSES, LABELS, NO_LABELS, RATING, Cell
from condattn.files.grid import SPREADSHEET_ERROR

_SEPARATORS = "\n#;|,"
_AND_IF_SHOWN = "/+"  # these are as often part of a name
_LIST = re.compile(r"\[.*\]|\(\s*['\"].*\)|\{\s*['\"][^:]*\}|set\(\)", re.DOTALL)
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")
_SAYS_NONE = (NO_LABELS, "[]", "-", "–", "—")
_LEAST_UNLABELLED = 10  # empty cells that end a file, before they are taken for rows that nobody has come to yet
_MISSING_CODE = re.compile(r"-[1789]|9|-?(9+[6-9]|8{2,}|7{2,}|6{2,})")  # as surveys write for "no answer"
_TOGETHER = 3  # times that two parts must stand side by side, and never apart, to be taken as one name
TASK = mention("task")


class Column(NamedTuple):
    """The filled rows' cells. A row goes by its position, since each coder of a Label Studio task has its number."""

    name: str
    file: str
    cells: dict[int, str]
    numbers: Sequence[int]  # by position: as the file counts its rows

    @property
    def about(self) -> str:
        return f"{self.name!r} of {self.file}"


class Read(NamedTuple):
    task: str
    cells: dict[int, Cell]  # by position, of the rows that have a label
    skipped: dict[int, str]  # and why the others have none
    notes: list[str]


def read_column(column: Column, task: str | None, known: Collection[str] = (), may_be_empty: bool = True) -> Read:
    """`known` are the names that the labels are known to come from."""
    notes: list[str] = []
    task = task or _guessed_task(column, notes)
    if task == LABELS:
        return _label_sets(column, known, may_be_empty, notes)
    missing = missing_values(set(filter(None, column.cells.values())), known if task == CLASSES else ())
    skipped = {row: why for row, cell in column.cells.items() if (why := _why_unlabelled(cell, missing))}
    cells = {row: cell for row, cell in column.cells.items() if row not in skipped}
    if task != RATING:
        return Read(task, cells, skipped, notes)
    ratings = _ratings(column._replace(cells=cells))
    codes = _missing_codes(set(ratings.values()))
    if coded := [row for row, rating in ratings.items() if rating in codes]:
        rows = ", ".join(str(column.numbers[row]) for row in coded[:10]) + (", …" if coded[10:] else "")
        notes.append(
            f"Took {in_words([f'{code:g}' for code in sorted(codes)])} in {column.name!r} as a code for no answer, "
            f"since it lies far from the other ratings. That leaves out {counted(len(coded), 'row')}: {rows}."
        )
    skipped |= {row: f"no label, only the code {ratings[row]:g}" for row in coded}
    return Read(task, {row: rating for row, rating in ratings.items() if row not in skipped}, skipped, notes)


def _missing_codes(ratings: set[float]) -> set[float]:
    """Such as -99 or 999, where they lie off the scale that the other ratings show."""
    codes = {rating for rating in ratings if not rating % 1 and _MISSING_CODE.fullmatch(f"{rating:.0f}")}
    if len(others := ratings - codes) < 2:
        return set()
    low = min(others)
    high = max(others)

    def is_off_the_scale(code: float) -> bool:
        gap = max(low - code, code - high)
        if gap <= 1 or (abs(code) < 10 and len(others) < 3):  # 9 may be on a scale that so few ratings do not show
            return False
        return gap >= high - low or code < 0 <= low

    return set(filter(is_off_the_scale, codes))


def _why_unlabelled(cell: str, missing: Collection[str] = ()) -> str:
    if SPREADSHEET_ERROR.fullmatch(cell):
        return f"no label, only the spreadsheet error {cell}"
    if cell in missing:
        return f"no label, only {cell!r}"
    return "" if cell else "no label"


def _guessed_task(column: Column, notes: list[str]) -> str:
    counts = Counter(cell for cell in column.cells.values() if not (_why_unlabelled(cell) or is_missing(cell)))
    numbers = {cell: value for cell in counts if (value := number(cell)) is not None}
    is_numeric = counts and 10 * sum(map(counts.__getitem__, numbers)) >= 9 * counts.total()
    if is_numeric and not _are_lists_of_codes(column, counts):
        if fraction := next((cell for cell, value in numbers.items() if value % 1), None):
            notes.append(
                f"Took {column.name!r} as ratings, since it has fractions such as {fraction}. "
                f"If they name classes, set {TASK} to {CLASSES}."
            )
            return RATING
        if len(set(numbers.values())) > 2:
            notes.append(
                f"Took the whole numbers in {column.name!r} as classes, which have no order. "
                f"To predict a number, set {TASK} to {RATING}."
            )
        return CLASSES
    separators = _separators_shown(counts)
    several = {cell: count for cell, count in counts.items() if len(_parts(cell, separators)) > 1}
    # One such cell among thousands is a slip, which is then refused as a class that is too small.
    if sum(several.values()) >= min(3, counts.total() / 100) and several:
        notes.append(
            f"Took {column.name!r} as several labels a text, as in {quoted(next(iter(several)))}. "
            f"If each such cell names one class, set {TASK} to {CLASSES}."
        )
        return LABELS
    if joined := next((cell for cell in counts if len(_parts(cell, _SEPARATORS)) > 1), None):
        notes.append(f"Took {quoted(joined)} as one class. If it lists several labels, set {TASK} to {LABELS}.")
    return CLASSES


def _are_lists_of_codes(column: Column, cells: Collection[str]) -> bool:
    """3,5 is three and a half, or the codes 3 and 5."""
    lists = [re.split(r"\s*,\s*", cell) for cell in cells if re.fullmatch(r"\d+(\s*,\s*\d+)+", cell)]
    if any(re.fullmatch(r"\d+(,\d+){2,}|\d+(, \d+)+", cell) for cell in cells):
        return True
    decimals = {parts[1] for parts in lists}
    if lists and decimals <= set(cells) and decimals - {"5"} and "0" not in decimals:
        raise UserError(
            f"In the column {column.about}, {quoted(','.join(lists[0]))} may be a number or two labels. "
            f"Set {TASK} to {RATING} or to {LABELS}."
        )
    return False


def _ratings(column: Column) -> dict[int, float]:
    found = {}
    for row, cell in column.cells.items():
        if (value := number(cell)) is None or not math.isfinite(value) or abs(value) > 1e15:
            raise UserError(
                f"Row {column.numbers[row]} has {quoted(cell)} in the column {column.about}, and a rating must be a "
                f"number. Mend it, or set {TASK} to {CLASSES}."
            )
        found[row] = value
    marked = [cell for cell in column.cells.values() if not cell.lstrip("+-").isdecimal()]
    if marked and all(map(could_be_thousands, marked)) and max(map(abs, found.values())) >= 100:
        raise UserError(
            f"In the column {column.about}, {quoted(marked[0])} may have decimals or thousands. "
            "Write the numbers without a mark for thousands."
        )
    return found


def _separators_shown(cells: Iterable[str]) -> str:
    """Those whose parts also stand alone, or in another place. So `C#` and `sport/golf` stay whole."""
    cells = list(cells)
    found = ""
    if any(map(_LIST.fullmatch, cells)):
        return found
    for separator in _SEPARATORS + _AND_IF_SHOWN:
        split = [list(dict.fromkeys(map(class_identity, _parts(cell, separator)))) for cell in cells]
        alone = {each[0] for each in split if len(each) == 1}
        split = [each for each in split if len(each) > 1]
        firsts = {parts[0] for parts in split}
        later = {part for parts in split for part in parts[1:]}
        if any(map(alone.issuperset, split)) or (separator in _SEPARATORS and firsts & later):
            found += separator
    return found


def _parts(cell: str, separators: str) -> list[str]:
    if _LIST.fullmatch(cell):
        parts = _items(cell)
    else:
        parts = re.split(f"[{re.escape(separators)}]", cell) if separators else [cell]
    return list(filter(None, map(str.strip, parts)))


def _items(cell: str) -> list[str]:
    """Of a list as JSON, Python or NumPy writes it, or as a person types it."""
    inside = cell.removeprefix("set")[1:-1]
    if not _QUOTED.sub("", inside).strip():  # without commas, which Python would join into one string
        return [each[1:-1] for each in _QUOTED.findall(inside)]
    try:
        return list(map(str, ast.literal_eval(f"[{inside}]")))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return re.split("[,;]" if re.search("[^\\d\\s]", inside) else r"\s+", inside)


def _label_sets(column: Column, known: Collection[str], may_be_empty: bool, notes: list[str]) -> Read:
    counts = Counter(column.cells.values())
    distinct = set(counts)
    names = set(map(class_identity, known))
    has_lists = any(map(_LIST.fullmatch, distinct))
    usual = "" if has_lists else next((each for each in _SEPARATORS if any(each in cell for cell in distinct)), "")
    separators = _separators_shown(distinct) or usual
    parts = {cell: [cell] if class_identity(cell) in names else _parts(cell, separators) for cell in distinct}
    if "," in separators and not has_lists:
        parts = _with_whole_options(parts, counts, known, notes)
    # NA may be the code for "not applicable", if it is ever one of several.
    names |= {class_identity(name) for each in parts.values() if len(each) > 1 for name in each}
    parts |= {cell: [] for cell in distinct if is_missing(cell) and class_identity(cell) not in names}
    blank = [row for row, cell in column.cells.items() if not parts[cell] and class_identity(cell) not in _SAYS_NONE]
    skipped = {row: why for row, cell in column.cells.items() if cell and (why := _why_unlabelled(cell))}
    unlabelled = [] if has_lists else _not_reached(column, blank)
    why = f"no label yet, where a text without any would say {NO_LABELS!r}"
    skipped |= dict.fromkeys(unlabelled if may_be_empty else blank, why)
    if empty := len(set(blank) - set(skipped)):
        notes.append(f"Took {counted(empty, 'empty cell')} of {column.name!r} to mean that no label applies.")
    return Read(LABELS, {row: parts[cell] for row, cell in column.cells.items() if row not in skipped}, skipped, notes)


def _with_whole_options(
    parts: dict[str, list[str]], counts: Counter[str], known: Collection[str], notes: list[str]
) -> dict[str, list[str]]:
    """Joins again what was cut at an option's own comma, as in `Noise, smell or dirt`."""
    own_commas = _own_commas(parts, counts)
    own_commas |= {pair for name in known for pair in pairwise(map(class_identity, name.split(", ")))}
    joined = {}
    for cell, pieces in parts.items():
        options = pieces[:1]
        for first, second in pairwise(pieces):
            if (class_identity(first), class_identity(second)) in own_commas:
                options[-1] += f", {second}"
            else:
                options.append(second)
        joined[cell] = [each[1:-1] if _QUOTED.fullmatch(each) and "," in each else each for each in options]
    if whole := sorted({option for options in joined.values() for option in options if "," in option} - set(known)):
        notes.append(f"Kept the commas in {listed(whole)}, whose parts do not occur apart.")
    return joined


def _own_commas(parts: dict[str, list[str]], counts: Counter[str]) -> set[tuple[str, str]]:
    """The pairs of parts in which the second only ever follows the first, after a comma and a space.

    Two labels may do that by chance. So the two must often be together and never apart, or the second must start in
    lower case where every cell starts with a capital.
    """
    total = Counter[str]()
    together = Counter[tuple[str, str]]()
    spellings = defaultdict(set)
    for cell, pieces in parts.items():
        for piece in pieces:
            total[class_identity(piece)] += counts[cell]
            spellings[class_identity(piece)].add(piece)
        for first, second in pairwise(pieces):
            if f"{first}, {second}" in cell:
                together[class_identity(first), class_identity(second)] += counts[cell]
    has_capitals = not any(cell[:1].islower() for cell in parts if not is_missing(cell))
    return {
        (first, second)
        for (first, second), count in together.items()
        if count == total[second]
        if count == total[first] >= _TOGETHER or (has_capitals and all(each[0].islower() for each in spellings[second]))
    }


def _not_reached(column: Column, blank: list[int]) -> list[int]:
    """The empty rows that end a file, if there are many more of them than above."""
    last = max(column.cells.keys() - set(blank), default=0)
    below = [row for row in blank if row > last]
    return below if len(below) >= max(_LEAST_UNLABELLED, len(blank) - len(below)) else []


def is_ticks(cells: Iterable[str]) -> bool:
    """But for a slip or a gap, which `read_ticks` then names."""
    counts = Counter(filter(None, cells))
    return 10 * sum(count for cell, count in counts.items() if _tick(cell) is not None) > 9 * counts.total()


def _tick(cell: str) -> bool | None:
    value = TICKS.get(cell.casefold(), number(cell or "0"))
    return bool(value) if value in (0, 1) else None


def read_ticks(columns: Sequence[Column], may_be_empty: bool = True) -> Read:
    """A column for each label."""
    cells: dict[int, list[str]] = {row: [] for row in columns[0].cells}
    for column in columns:
        for row, cell in column.cells.items():
            if (is_ticked := _tick(cell)) is None:
                raise UserError(
                    f"Row {column.numbers[row]} has {quoted(cell)} in the column {column.about}, where each label has "
                    f"a column. Write 1 or 0, or change {mention('label-column')}."
                )
            if is_ticked:
                cells[row].append(column.name)
    blank = [row for row in cells if not any(column.cells[row] for column in columns)]
    has_zeros = any(cell and not _tick(cell) for column in columns for cell in column.cells.values())
    unlabelled = blank if has_zeros or not may_be_empty else _not_reached(columns[0], blank)
    skipped = dict.fromkeys(unlabelled, "no label yet, where a text without any would have a 0")
    note = f"Took each of {listed((each.name for each in columns), 30)} as a label, of which a text may have several."
    return Read(LABELS, {row: names for row, names in cells.items() if row not in skipped}, skipped, [note])


def names_in(task: str, entries: Iterable[LabelEntry]) -> list[str]:
    """Each class or label, as often as it is given."""
    if task == RATING:
        return []
    return [name for entry in entries for name in ([entry.label] if task == CLASSES else entry.label)]


def with_one_spelling(task: str, entries: Sequence[LabelEntry]) -> tuple[list[LabelEntry], list[str]]:
    """Also gives a note for each merger."""
    name_of, mergers = merge_spellings(names_in(task, entries))
    if task == CLASSES:
        entries = [entry._replace(label=name_of[entry.label]) for entry in entries]
    elif task == LABELS:
        entries = [entry._replace(label=tuple(sorted({name_of[name] for name in entry.label}))) for entry in entries]
    return list(entries), mergers
