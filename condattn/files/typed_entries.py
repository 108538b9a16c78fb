"""Entries that a user types: `rebook`, `rebook=-2`, `rebook:anger` or `rebook:valence=-2`."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from condattn.core.errors import UserError
from condattn.core.numerals import number
from condattn.core.wording import folded, listed
from condattn.data.records import Lexicon


class TypedEntry(NamedTuple):
    word: str
    lexicon: str
    column: str
    value: float


def typed_entry(typed: str, lexicons: Sequence[Lexicon]) -> TypedEntry:
    """The column may be left out if there is only one, and the value if the column is a plain list of words."""
    word, _, written = typed.rpartition("=")
    value = number(written.strip()) if word else None
    if value is None or not math.isfinite(value):
        word = typed
        value = None
    columns = [(lexicon, at) for lexicon in lexicons for at in range(len(lexicon.columns))]
    example = columns[0][0].columns[0]
    if named := re.fullmatch(r"(.*[^\s:]\s*):\s*(\w[^:]*)", word):
        word = named[1]
        wanted = folded(named[2])
        columns = [(each, at) for each, at in columns if wanted in (folded(each.columns[at]), folded(each.name))]
    if not (word := " ".join(word.split())) or (value is None and re.search(r"\w\s*=", word)):
        raise UserError(f"Cannot read {typed!r}. Write a word, and then its value if it has one, like rebook=-2.")
    if len(columns) != 1:
        known = listed(dict.fromkeys(column for lexicon in lexicons for column in lexicon.columns), 30)
        raise UserError(
            f"It is unclear which column {word!r} belongs in. Write it like {word}:{example}, with {known}."
        )
    lexicon, at = columns[0]
    if value is None and not np.isin(values := lexicon.values[:, at], (0, 1)).all():
        raise UserError(
            f"{word!r} needs a value, since those of {lexicon.columns[at]!r} run from {values.min():g} to "
            f"{values.max():g}. Write it like {typed.strip()}={values.max():g}."
        )
    return TypedEntry(word, lexicon.name, lexicon.columns[at], 1.0 if value is None else value)
