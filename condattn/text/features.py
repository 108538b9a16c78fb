"""c(w): what the lexicons say about each token."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from condattn.resources.records import Lexicon
from condattn.storage import fingerprint
from condattn.text.tokenizer import PLACEHOLDERS, tokenize

# A lexicon's values for one word, by column name. Zeros are left out.
Row = Mapping[str, float]


@dataclass(frozen=True)
class TokenLexicon:
    """A lexicon keyed by tokens, as a checkpoint carries it."""

    name: str
    scales: Mapping[str, float]  # each column's largest absolute value
    rows: Mapping[str, Row]
    prefixes: Mapping[str, Row]  # from wildcard entries
    shareable: bool = True  # whether its terms allow passing it on

    def row(self, word: str) -> Row:
        if word in self.rows or not self.prefixes:
            return self.rows.get(word, {})
        beginnings = (word[:end] for end in range(len(word), 0, -1))
        return next((self.prefixes[prefix] for prefix in beginnings if prefix in self.prefixes), {})

    def with_rows(self, rows: Mapping[str, Row]) -> "TokenLexicon":
        return replace(self, rows={**self.rows, **rows})

    def emptied(self) -> "TokenLexicon":
        return replace(self, rows={}, prefixes={})


@dataclass(frozen=True)
class Features:
    lexicons: tuple[TokenLexicon, ...] = ()

    @property
    def width(self) -> int:
        return sum(len(lexicon.scales) for lexicon in self.lexicons)

    @property
    def words(self) -> set[str]:
        return {word for lexicon in self.lexicons for word in lexicon.rows}

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint([[list(each.scales.items()), each.rows, each.prefixes] for each in self.lexicons])

    def evidence(self, word: str) -> dict[str, Row]:
        return {lexicon.name: row for lexicon in self.lexicons if (row := lexicon.row(word))}

    def matrix(self, words: Sequence[str]) -> np.ndarray:
        matrix = np.zeros((len(words), self.width), np.float32)
        offset = 0
        for lexicon in self.lexicons:
            positions = {column: offset + position for position, column in enumerate(lexicon.scales)}
            for index, word in enumerate(words):
                for column, value in lexicon.row(word).items():
                    matrix[index, positions[column]] = value / lexicon.scales[column]
            offset += len(positions)
        return matrix

    def to_json(self) -> list[dict[str, Any]]:
        # Scales go as pairs: their order is the order of the model's inputs, and JSON objects promise none.
        return [{**vars(lexicon), "scales": list(lexicon.scales.items())} for lexicon in self.lexicons]

    @classmethod
    def from_json(cls, stored: Iterable[dict[str, Any]]) -> "Features":
        return cls(tuple(TokenLexicon(**{**lexicon, "scales": dict(lexicon["scales"])}) for lexicon in stored))


def match_to_tokens(lexicon: Lexicon) -> tuple[TokenLexicon, list[str]]:
    """Normalises the entries as texts are. Also gives the entries that no single token can ever meet."""
    spelled: dict[tuple[bool, str], list[int]] = defaultdict(list)
    derived: dict[tuple[bool, str], list[int]] = defaultdict(list)
    unmatchable = []
    for index, entry in enumerate(lexicon.words):
        is_prefix = lexicon.wildcards and entry.endswith("*") and entry[-2:-1].isalnum()
        stem = entry[:-1] if is_prefix else entry
        words = [token.text for token in tokenize(stem).tokens if token.end > token.start]
        # An entry such as 143 must not speak for every <number>.
        if len(words) != 1 or (words[0] in PLACEHOLDERS and words[0] != stem):
            unmatchable.append(entry)
        else:
            (spelled if words[0] == stem.lower() else derived)[is_prefix, words[0]].append(index)

    rows: dict[str, Row] = {}
    prefixes: dict[str, Row] = {}
    # "wait" speaks for itself; "#wait" and "waittt" count only where it is absent.
    for (is_prefix, word), indices in (derived | spelled).items():
        values = lexicon.values[indices].mean(axis=0, dtype=np.float64)
        row = {lexicon.columns[column]: float(f"{values[column]:.6g}") for column in values.nonzero()[0]}
        (prefixes if is_prefix else rows)[word] = row
    largest = np.abs(lexicon.values).max(axis=0, initial=0)
    scales = {column: float(f"{value:.6g}") or 1.0 for column, value in zip(lexicon.columns, largest, strict=True)}
    return TokenLexicon(lexicon.name, scales, rows, prefixes), unmatchable
