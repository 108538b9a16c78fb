"""Gathers a lexicon's cells, whatever form they came in, and keeps count of what was merged or skipped."""

from array import array
from collections import defaultdict
from pathlib import Path

import numpy as np

from condattn.core import limits
from condattn.core.errors import UserError
from condattn.core.wording import counted, listed
from condattn.data.class_names import class_identity
from condattn.data.records import Lexicon


class Entries:
    def __init__(self, path: Path, notes: list[str]) -> None:
        self.path = path
        self.notes = list(notes)
        self.words: dict[str, int] = {}
        self._column_names: list[str] = []
        self._columns: dict[str, int] = {}
        self._cell_words = array("i")
        self._cell_columns = array("i")
        self._values = array("f")
        self._skipped: dict[str, list[int]] = defaultdict(list)

    def column(self, name: str) -> int:
        position = self._columns.setdefault(class_identity(name), len(self._columns))
        if position == len(self._column_names):
            self._column_names.append(" ".join(name.split()))
            self.check_size(len(self.words), len(self._columns))
        return position

    def add(self, word: str, column: int, value: float) -> None:
        self._cell_words.append(self.words.setdefault(word, len(self.words)))
        self._cell_columns.append(column)
        self._values.append(value)

    def skip(self, row: int, reason: str) -> None:
        self._skipped[reason].append(row)

    def check_size(self, words: int, columns: int) -> None:
        if columns > limits.LEXICON_COLUMNS:
            raise UserError(
                f"{self.path.name} has more than the limit of {limits.LEXICON_COLUMNS:,} columns or categories. "
                "Keep those that you need."
            )
        if words * columns > limits.LEXICON_CELLS:
            raise UserError(
                f"{self.path.name} has {words:,} entries by {columns:,} columns, and the limit is "
                f"{limits.LEXICON_CELLS:,} cells. Use a part of it."
            )

    def lexicon(self, wildcards: bool) -> Lexicon:
        skips = [
            f"Skipped {counted(len(rows), 'line')} with {reason}: {', '.join(map(str, rows[:5]))}."
            for reason, rows in self._skipped.items()
        ]
        if not self.words:
            raise UserError(" ".join([f"{self.path.name} has no entries.", *skips, "Write one word a line."]))
        words = tuple(self.words)
        width = len(self._columns)
        self.check_size(len(words), width)
        flat = np.asarray(self._cell_words, np.int64) * width + np.asarray(self._cell_columns)
        cells, cell_of_value, repeats = np.unique(flat, return_inverse=True, return_counts=True)
        values = np.zeros((len(words), width), np.float32)
        values.flat[cells] = np.bincount(cell_of_value, weights=self._values) / repeats

        notes = self.notes + skips
        if repeated := [words[row] for row in np.unique(cells[repeats > 1] // width)]:
            notes.append(
                f"Merged {counted(len(repeated), 'duplicated word')}, taking the mean where values differ: "
                f"{listed(repeated)}."
            )
        if opposed := self._opposed_by_case(values):
            notes.append(
                f"Left out {listed(opposed)}: texts are read in lower case, and there the sign is the opposite."
            )
            kept = [row for word, row in self.words.items() if word not in opposed]
            words = tuple(words[row] for row in kept)
            values = values[kept]
        return Lexicon(self.path.stem, tuple(self._column_names), words, values, wildcards, tuple(notes))

    def _opposed_by_case(self, values: np.ndarray) -> dict[str, None]:
        """Such as `Good` with 3 beside `good` with -3. Faces such as `:D` keep their case."""
        first: dict[str, str] = {}
        for word in sorted(self.words, key=str.islower, reverse=True):
            first.setdefault(word.lower(), word)
        pairs = ((word, first[word.lower()]) for word in self.words if word[0].isalpha() and word[-1].isalpha())
        signs = np.sign(values)
        return {a: None for a, b in pairs if a != b and (signs[self.words[a]] * signs[self.words[b]] < 0).any()}
