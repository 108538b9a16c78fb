"""Finding a lexicon's entries in a text: phrases first, the longest first, and which of them are negated."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from condattn.text.languages import Negation
from condattn.text.tokenizer import ANNOTATIONS, Tokenizer

# A lexicon's values for one entry, by column name. Zeros are left out.
Values = Mapping[str, float]

ANY_ENDING = "…"  # stands for a phrase's *, since no token holds it, and a token may hold a star
NEGATION_REACH = 3  # words, as in VADER
_PASSED_OVER = ANNOTATIONS | {"-"}  # so that "FED up" and "fed-up" both meet "fed up"
_QUOTES = frozenset("\"'“”")
_SKIN_TONES = str.maketrans("", "", "🏻🏼🏽🏾🏿")


class Match(NamedTuple):
    key: str  # the token, or the phrase as the lexicon keeps it
    positions: tuple[int, ...]
    row: Values
    negated: bool = False

    @property
    def entry(self) -> str:
        return self.key.replace(ANY_ENDING, "*")


@dataclass(frozen=True)
class TokenLexicon:
    """A lexicon keyed by tokens, as a checkpoint carries it."""

    name: str
    scales: Mapping[str, float]  # each column's largest absolute value
    rows: Mapping[str, Values]  # a phrase has spaces between its tokens
    prefixes: Mapping[str, Values]  # from wildcard entries of one word
    shareable: bool = True  # whether its terms allow passing it on
    bases: Mapping[str, Values] = field(default_factory=dict)  # by stem or lemma, for words that no entry spells

    def row(self, word: str, tokenizer: Tokenizer) -> Values:
        """For a word on its own, or a phrase as the lexicon spells it."""
        if word in self.rows:
            return self.rows[word]
        if tokenizer.pipeline > 1 and not word.isascii() and (toneless := word.translate(_SKIN_TONES)) in self.rows:
            return self.rows[toneless]
        for prefix in _beginnings(word) if self.prefixes and " " not in word else ():
            if prefix in self.prefixes:
                return self.prefixes[prefix]
        return self.bases.get(tokenizer.base_of(word) or "", {}) if self.bases else {}

    def with_rows(self, rows: Mapping[str, Values]) -> "TokenLexicon":
        return replace(self, rows={**self.rows, **rows})

    def emptied(self) -> "TokenLexicon":
        return replace(self, rows={}, prefixes={}, bases={})

    def matches(self, words: Sequence[str], tokenizer: Tokenizer) -> list[Match]:
        """No token is in two matches. A phrase whose values are all zero only keeps its words from matching."""
        found, taken = [], set[int]()
        phrases = (each for start, word in enumerate(words) if self._may_open(word) for each in self._at(words, start))
        for positions, key in sorted(phrases, key=_precedence):
            if taken.isdisjoint(positions):
                taken.update(positions)
                found.append(Match(key, positions, self.rows[key]))
        for position, word in enumerate(words):
            if (row := self.row(word, tokenizer)) and position not in taken:
                found.append(Match(word, (position,), row))
        found = [match for match in found if match.row]
        negation = tokenizer.negation
        return found if negation.negators.isdisjoint(words) else _with_negation(found, words, negation)

    @cached_property
    def _openings(self) -> set[str]:
        """Each phrase's first token, its first two, and so on to the whole, each with a space after it."""
        phrases = (f"{key} " for key in self.rows if " " in key)
        return {phrase[: at + 1] for phrase in phrases for at, character in enumerate(phrase) if character == " "}

    @cached_property
    def _has_open_phrases(self) -> bool:
        return any(ANY_ENDING in key for key in self.rows)

    def _may_open(self, word: str) -> bool:
        return self._has_open_phrases or f"{word} " in self._openings

    def _at(self, words: Sequence[str], start: int) -> Iterator[tuple[tuple[int, ...], str]]:
        """Every phrase that starts at this token: the positions that it marks, and its key in `rows`."""
        openings, positions = [""], tuple[int, ...]()
        for position in range(start, len(words)):
            word = words[position]
            forms = [word, *(stem + ANY_ENDING for stem in _beginnings(word) if self._has_open_phrases)]
            longer = [key for opening in openings for form in forms if (key := f"{opening}{form} ") in self._openings]
            passed_over = word in _PASSED_OVER and position > start
            positions += () if passed_over else (position,)
            if position > start:
                yield from ((positions, key[:-1]) for key in longer if key[:-1] in self.rows)
            if not (openings := longer + openings * passed_over):
                return


def _beginnings(word: str) -> Iterator[str]:
    return (word[:end] for end in range(len(word), 0, -1))


def _precedence(phrase: tuple[tuple[int, ...], str]) -> tuple[int, ...]:
    """The most words, then the leftmost, then the most exactly spelled."""
    positions, key = phrase
    return -len(positions), positions[0], key.count(ANY_ENDING), -len(key)


def _with_negation(matches: list[Match], words: Sequence[str], negation: Negation) -> list[Match]:
    # The "not" of "can't stand" is already in that entry's value, but an entry that is just "don't" still negates.
    spent = {position for match in matches for position in match.positions[:-1]}
    negated, reach = set(), 0
    for position, word in enumerate(words):
        if word in negation.negators:
            reach = 0 if position in spent else NEGATION_REACH
        elif word in negation.ends or word == "</hashtag>":
            reach = 0
        elif word not in _PASSED_OVER and word not in _QUOTES:
            if reach and word.lstrip("'")[:1].isalnum():
                negated.add(position)
                reach -= 1
            else:  # punctuation, or a face, which no negator turns
                reach = 0
    return [match._replace(negated=match.positions[0] in negated) for match in matches]
