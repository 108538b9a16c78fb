"""Words in context."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.corpus.config import FindConfig
from condattn.corpus.source import Source
from condattn.data.records import Lexicon
from condattn.files.lexicon_layout import LexiconFormat
from condattn.text.entries import match_to_tokens
from condattn.text.features import Features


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
        return f"[{self.match}]{' ' * (self.right[:1] not in '.,;:!?')}{self.right}"


@dataclass(frozen=True)
class Search:
    features: Features
    width: int
    as_typed: re.Pattern[str] | None = None
    has_columns: bool = False

    def __call__(self, texts: list[str]) -> list[Hit]:
        """Rows count from 0."""
        return [hit for row, text in enumerate(texts) for hit in self.hits(row, text)]

    def hits(self, row: int, text: str) -> Iterator[Hit]:
        tokenizer, found = self.features.tokenizer, list[tuple[int, int, bool, str, tuple[str, ...]]]()
        tokens = tokenizer(text).tokens if self.features.lexicons else ()
        for lexicon in self.features.lexicons:
            for match in lexicon.matches([token.text for token in tokens], tokenizer):
                span = tokens[match.positions[0]].start, tokens[match.positions[-1]].end
                found.append((*span, match.negated, match.entry, tuple(match.row) * self.has_columns))
        if self.as_typed:
            found += [(*each.span(), False, each[0].lower(), ()) for each in self.as_typed.finditer(text)]
        for start, end, *about in sorted(found):
            left, right = text[max(start - self.width, 0) : start], text[end : end + self.width]
            # Whole words only, unless the script has no spaces.
            left = left.partition(" ")[2] or left if start > self.width else left
            right = right.rpartition(" ")[0] or right if end + self.width < len(text) else right
            yield Hit(row, " ".join(left.split()), text[start:end], " ".join(right.split()), *about)  # type: ignore[arg-type]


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
    return Search(Features.of([others] if others.words else [], source.tokenizer), width, as_typed)


def find_hits(source: Source, config: FindConfig, options: LexiconFormat) -> Iterator[Hit]:
    if bool(word_list(config.patterns).words) == bool(config.lexicons):
        raise UserError(f"Give either words to find or {mention('lexicon')}.")
    lexicons = source.lexicons(config.lexicons, options, config.columns)
    if lexicons:
        search = Search(Features.of(lexicons, source.tokenizer), config.width, has_columns=True)
    else:
        search = search_for(source, config.patterns, config.width)
    for block, hits in source.map(search, "Searching"):
        yield from (hit._replace(row=block.numbers[hit.row]) for hit in hits)
