"""c: what the lexicons say about each token, where it stands."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from condattn.core.errors import UserError
from condattn.core.storage import fingerprint, read_json, write_json
from condattn.data.records import Lexicon
from condattn.files.licences import has_restricted_columns, is_empath
from condattn.text.entries import match_to_tokens
from condattn.text.matching import Match, TokenLexicon
from condattn.text.tokenizer import Tokenizer

NEGATED_FACTOR = -0.5  # "not great" is less bad than "great" is good
_FILE = "lexicons.json"  # in a checkpoint
_UNSEEN = "0"  # reads as a word, but is no token and no entry: numbers become <number>

# For one token, the match that each lexicon has there, by the lexicon's name.
Evidence = dict[str, Match]


@dataclass(frozen=True)
class Features:
    lexicons: tuple[TokenLexicon, ...] = ()
    tokenizer: Tokenizer = field(default_factory=Tokenizer)
    scale: float = 1.0
    hidden: frozenset[str] = frozenset()  # tokens that the lexicons do not get to see
    codebook: str = ""  # the name of the lexicon that holds closeness to a codebook's classes

    @classmethod
    def of(cls, lexicons: Iterable[Lexicon], tokenizer: Tokenizer, scale: float = 1.0) -> "Features":
        matched: dict[str, TokenLexicon] = {}
        for read in lexicons:
            lexicon, _ = match_to_tokens(read, tokenizer)
            if not any((*lexicon.rows.values(), *lexicon.prefixes.values())):
                raise UserError(
                    f"The lexicon {lexicon.name!r} has no word or phrase with a value other than 0. Add some."
                )
            if lexicon.name in matched:
                raise UserError(f"Two lexicons are both called {lexicon.name!r}. Rename one of the files.")
            matched[lexicon.name] = replace(lexicon, shareable=read.shareable)
        return cls(tuple(matched.values()), tokenizer, scale)

    def with_codebook(self, closeness: TokenLexicon) -> "Features":
        name = closeness.name
        while any(lexicon.name == name for lexicon in self.lexicons):
            name += " (classes)"
        return replace(self, lexicons=(*self.lexicons, replace(closeness, name=name)), codebook=name)

    @property
    def has_codebook(self) -> bool:
        """An arm of an experiment may have left it out."""
        return bool(self.lexicons) and self.lexicons[-1].name == self.codebook

    @property
    def codebook_columns(self) -> slice:
        """Its place in c."""
        end = self.width - self._marks_negation
        return slice(end - len(self.lexicons[-1].scales), end)

    def size_of(self, lexicon: TokenLexicon) -> float:
        """Its largest value in c. So a lexicon of one column is heard as well as one of two hundred."""
        return float(max(self.scale / len(lexicon.scales) ** 0.5, 1))

    @property
    def column_sizes(self) -> np.ndarray:
        """[C]: the largest value that each column can have."""
        sizes: list[float] = []
        for lexicon in self.lexicons:
            sizes += [self.size_of(lexicon) for _ in lexicon.scales]
            if self._marks_negation:
                sizes.append(1)
        return np.array(sizes, np.float32)

    @property
    def width(self) -> int:
        return sum(len(lexicon.scales) + self._marks_negation for lexicon in self.lexicons)

    @property
    def _marks_negation(self) -> bool:
        """Whether each lexicon's columns are followed by one that is 1 on its negated matches."""
        return self.tokenizer.rules.negation

    @property
    def words(self) -> set[str]:
        return {word for lexicon in self.lexicons for entry in lexicon.rows for word in entry.split(" ")}

    @cached_property
    def fingerprint(self) -> str:
        # Bases follow from the rows and the run's settings.
        parts: list[object] = [[list(each.scales.items()), each.rows, each.prefixes] for each in self.lexicons]
        if negation := self.tokenizer.added_negation:
            parts.append(negation)
        return fingerprint(parts)

    def evidence(self, words: Sequence[str]) -> list[Evidence]:
        """Parallel to one text's tokens."""
        known = self._known(words)
        return [known.get(position, {}) for position in range(len(words))]

    def _known(self, words: Sequence[str]) -> dict[int, Evidence]:
        """By position, for the tokens that have any."""
        seen = [_UNSEEN if word in self.hidden else word for word in words] if self.hidden else words
        known: dict[int, Evidence] = {}
        for lexicon in self.lexicons:
            for match in lexicon.matches(seen, self.tokenizer):
                for position in match.positions:
                    known.setdefault(position, {})[lexicon.name] = match
        return known

    def table(self, texts: Iterable[Sequence[str]]) -> tuple[np.ndarray, np.ndarray]:
        """The distinct vectors c [rows, width], the first all zeros, and which of them each token has [tokens]."""
        rows: dict[tuple[object, ...], int] = {}
        distinct: list[Evidence] = [{}]
        row_ids = array("i")
        for words in texts:
            ids = [0] * len(words)
            for position, evidence in sorted(self._known(words).items()):
                key = tuple([(name, each.key, len(each.positions), each.negated) for name, each in evidence.items()])
                ids[position] = rows.setdefault(key, len(distinct))
                if ids[position] == len(distinct):
                    distinct.append(evidence)
            row_ids.extend(ids)
        return self.vectors(distinct), np.array(row_ids, np.int32)

    def vectors(self, distinct: list[Evidence]) -> np.ndarray:
        vectors = np.zeros((len(distinct), self.width), np.float32)
        offset = 0
        for lexicon in self.lexicons:
            columns = {column: offset + position for position, column in enumerate(lexicon.scales)}
            size = self.size_of(lexicon)
            offset += len(columns) + self._marks_negation
            for vector, evidence in zip(vectors, distinct, strict=True):
                if match := evidence.get(lexicon.name):
                    share = size / len(match.positions)  # a phrase counts once
                    for column, value in match.row.items():
                        signed = NEGATED_FACTOR * value if match.negated else value
                        vector[columns[column]] = share * signed / lexicon.scales[column]
                    if match.negated:
                        vector[offset - 1] = 1
        return vectors


def write_lexicons(folder: Path, lexicons: Iterable[TokenLexicon]) -> None:
    stored = [{part.name: getattr(lexicon, part.name) for part in fields(lexicon)} for lexicon in lexicons]
    # Scales go as pairs: their order is the order of the model's inputs, and JSON objects promise none.
    write_json(folder / _FILE, [each | {"scales": list(each["scales"].items())} for each in stored])


def read_lexicons(folder: Path) -> tuple[TokenLexicon, ...]:
    stored = (TokenLexicon(**{**each, "scales": dict(each["scales"])}) for each in read_json(folder / _FILE))
    return tuple(replace(each, shareable=True) if is_empath(each.scales) else each for each in stored)


def export_warning(folder: Path) -> str | None:
    """For a checkpoint that holds lexicons."""
    restricted = [
        lexicon.name
        for lexicon in read_lexicons(folder)
        if not lexicon.shareable or has_restricted_columns(lexicon.scales, len(lexicon.rows))
    ]
    if not restricted:
        return None
    return f"This model holds {', '.join(restricted)}, whose terms forbid passing it on. Keep the zip for your own use."
