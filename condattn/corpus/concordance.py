"""Words in context."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.corpus.config import FindConfig
from condattn.corpus.scores import column_names, open_dictionary
from condattn.corpus.source import Source
from condattn.data.records import Lexicon
from condattn.text.dictionary import Dictionary, readable
from condattn.text.entries import match_to_tokens


class Hit(NamedTuple):
    row: int
    left: str
    match: str  # as typed
    right: str
    negated: bool
    entry: str  # as the lexicon reads it
    columns: tuple[str, ...]

    @property
    def from_match(self) -> str:
        """The match in brackets, and what follows it."""
        gap = "" if self.right[:1] in ".,;:!?" else " "
        return f"[{self.match}]{gap}{self.right}"


@dataclass(frozen=True)
class Search:
    dictionary: Dictionary
    width: int
    as_typed: re.Pattern[str] | None = None
    column_names: Sequence[str] = ()  # of the dictionary's columns, if hits are to name them

    def __call__(self, texts: list[str]) -> list[Hit]:
        """Rows count from 0."""
        return [hit for row, text in enumerate(texts) for hit in self.hits(row, text)]

    def hits(self, row: int, text: str) -> list[Hit]:
        text = readable(text)
        found = []
        if occurrences := self.dictionary.occurrences(self.dictionary.words(text)):
            spans = self.dictionary.spans(text, {at for each in occurrences for at in each.positions})
            for positions, sense, negated in occurrences:
                start, _ = spans[positions[0]]
                _, end = spans[positions[-1]]
                columns = tuple(self.column_names[column] for column, _ in sense.values) if self.column_names else ()
                found.append((start, end, negated, sense.entry, columns))
        if self.as_typed:
            found += [(each.start(), each.end(), False, each[0].lower(), ()) for each in self.as_typed.finditer(text)]
        return [
            Hit(row, self._before(text, start), text[start:end], self._after(text, end), negated, entry, columns)
            for start, end, negated, entry, columns in sorted(found)
        ]

    def _before(self, text: str, start: int) -> str:
        """Whole words only, unless the script has no spaces."""
        left = text[max(start - self.width, 0) : start]
        if start > self.width:
            left = left.partition(" ")[2] or left
        return " ".join(left.split())

    def _after(self, text: str, end: int) -> str:
        right = text[end : end + self.width]
        if end + self.width < len(text):
            right = right.rpartition(" ")[0] or right
        return " ".join(right.split())


def word_list(words: Sequence[str]) -> Lexicon:
    distinct = tuple(dict.fromkeys(filter(None, map(str.strip, words))))
    return Lexicon("words", ("listed",), distinct, np.ones((len(distinct), 1), np.float32), wildcards=True)


def search_for(source: Source, patterns: Sequence[str], width: int) -> Search:
    """The tokeniser hides mentions, numbers and a hashtag's sign, so a pattern with one is sought as it is typed."""
    words = word_list(patterns).words
    if bare := [word for word in words if not word.strip("* ")]:
        raise UserError(f"The pattern {bare[0]!r} would match every word. Add some letters, as in delay*.")
    unmatchable = match_to_tokens(word_list(words), source.tokenizer)[1]
    literal = [word for word in words if word in unmatchable or word.startswith(("#", "@"))]
    others = word_list([word for word in words if word not in literal])
    choices = "|".join(re.escape(word).replace(r"\*", r"\w*") for word in sorted(literal, key=len, reverse=True))
    as_typed = re.compile(rf"(?:(?<!\w)|(?=\W))(?:{choices})(?:(?!\w)|(?<=\W))", re.IGNORECASE) if literal else None
    return Search(Dictionary.of([others] if others.words else [], source.tokenizer, cased=True), width, as_typed)


def find_hits(source: Source, lexicons: Sequence[Lexicon], config: FindConfig) -> Iterator[Hit]:
    if bool(word_list(config.patterns).words) == bool(lexicons):
        raise UserError(f"Give either words to find or {mention('lexicon')}.")
    if lexicons:
        dictionary = open_dictionary(source, lexicons, config.columns)
        search = Search(dictionary, config.width, column_names=column_names(dictionary))
    else:
        search = search_for(source, config.patterns, config.width)
    for block, hits in source.map(search, "Searching"):
        yield from (hit._replace(row=block.numbers[hit.row]) for hit in hits)
