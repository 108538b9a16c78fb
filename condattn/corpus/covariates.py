"""A corpus's columns as the terms of a regression: a number is one term, and a category has one for each value."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.numerals import could_be_thousands, number
from condattn.core.wording import listed, quoted
from condattn.corpus.source import Source
from condattn.data.class_names import class_identity, in_order, is_missing, merge_spellings, missing_values
from condattn.files.grid import SPREADSHEET_ERROR

MOST_TERMS = 50


@dataclass(frozen=True)
class NumberColumn:
    name: str
    centre: float
    spread: float

    @property
    def terms(self) -> list[str]:
        return [self.name]

    def inputs(self, cells: Sequence[str]) -> np.ndarray:
        """[rows, 1], standardised. NaN where there is no number."""
        values = {cell: number(cell) for cell in set(cells)}
        return (np.array([values[cell] for cell in cells], float)[:, None] - self.centre) / self.spread


@dataclass(frozen=True)
class CategoryColumn:
    name: str
    reference: str  # the value that the others are compared with
    values: tuple[str, ...]  # the others

    @property
    def terms(self) -> list[str]:
        return [f"{self.name}: {value}" for value in self.values]

    def inputs(self, cells: Sequence[str]) -> np.ndarray:
        """[rows, values]. NaN where there is none of them, nor the reference."""
        positions = {class_identity(value): at for at, value in enumerate((self.reference, *self.values))}
        codes = {cell: positions.get(class_identity(cell), -1) for cell in set(cells)}
        size = len(self.values)
        return np.vstack([np.zeros(size), np.eye(size), np.full(size, np.nan)])[[codes[cell] for cell in cells]]


Covariate = NumberColumn | CategoryColumn


def covariate_of(source: Source, name: str, cells: Counter[str], reference: str | None) -> Covariate:
    """With a `reference`, numbers too are categories."""
    filled = {cell for cell in cells if cell and not SPREADSHEET_ERROR.fullmatch(cell)}
    numbers = {cell: value for cell in filled if (value := number(cell)) is not None and math.isfinite(value)}
    words = sorted(cell for cell in filled - numbers.keys() if not is_missing(cell))
    if reference is None and numbers and sum(map(cells.__getitem__, numbers)) >= 9 * sum(map(cells.__getitem__, words)):
        if words:
            raise UserError(
                f"The column {name!r} of {source.name} has numbers, and also {quoted(words[0])}. Mend or empty that "
                f"cell. If the numbers are categories, set {mention('reference')} to {name}=VALUE."
            )
        return _number_column(source, name, numbers, cells)

    known = filled - missing_values(filled)
    spellings, mergers = merge_spellings(cell for cell in cells.elements() if cell in known)
    source.note(*mergers)
    sizes = Counter[str]()
    for cell, spelled in spellings.items():
        sizes[spelled] += cells[cell]
    if len(sizes) < 2:
        raise _constant(source, name)
    if len(sizes) > MOST_TERMS:
        raise UserError(
            f"The column {name!r} has more than {MOST_TERMS} different values that are no numbers, such as "
            f"{listed(sizes, 3)}. Give {mention('on')} a column with fewer, or one of numbers."
        )
    values = in_order(sizes)
    wanted = [each for each in values if reference is None or class_identity(each) == class_identity(reference)]
    if not wanted:
        raise UserError(
            f"The column {name!r} has no {reference!r}. Give {mention('reference')} one of: {listed(values)}."
        )
    chosen = max(wanted, key=sizes.__getitem__)
    return CategoryColumn(name, chosen, tuple(value for value in values if value != chosen))


def _number_column(source: Source, name: str, numbers: dict[str, float], cells: Counter[str]) -> NumberColumn:
    values = np.array(list(numbers.values()))
    marked = sorted(cell for cell in numbers if not cell.lstrip("+-").isdecimal())
    if marked and all(map(could_be_thousands, marked)) and ("," in marked[0] or np.abs(values).max() >= 100):
        raise UserError(
            f"In the column {name!r} of {source.name}, {quoted(marked[0])} may have decimals or thousands. "
            "Write the numbers without a mark for thousands."
        )
    if not np.ptp(values):
        raise _constant(source, name)
    if 2 < len(set(values)) <= 12 and not (values % 1).any():
        source.note(
            f"Took {name!r} as a number. If its values are categories, set {mention('reference')} to "
            f"{name}={values.min():.0f}."
        )
    times = [cells[cell] for cell in numbers]
    largest = max(numbers, key=numbers.__getitem__)
    if len(numbers) > 4 and values.min() >= 0 and math.isclose(2 * numbers[largest], values @ times, rel_tol=1e-4):
        raise UserError(f"In the column {name!r} of {source.name}, {largest} is the total of the rest. Delete its row.")
    centre = float(np.average(values, weights=times))
    return NumberColumn(name, centre, float(np.sqrt(np.average(np.square(values - centre), weights=times))))


def _constant(source: Source, name: str) -> UserError:
    return UserError(f"The column {name!r} of {source.name} is the same in every row. Leave it out of {mention('on')}.")
