"""Finding a lexicon's entries in a text: phrases first, the longest first, and which of them are negated."""

import fnmatch
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from condattn.text.languages import Negation
from condattn.text.tokenizer import ANNOTATIONS, TAGS, Tokenizer

# A lexicon's values for one entry, by column name. Zeros are left out.
Values = Mapping[str, float]

ANY_ENDING = "…"  # stands for an entry's *, since no token holds it, and a token may hold a star
_CONTEXT = re.compile(r"\([^ ]+\) ")  # as in the key `(i) like`: a word that must come first, and is not matched
_GLOB = re.compile(rf"(?!\()[^ ]*(?:{ANY_ENDING}[^ ]|\w\?+\w)[^ ]*")  # a key's word with more than an open ending
NEGATION_REACH = 3  # words, as in VADER
PASSED_OVER = ANNOTATIONS | {"-"}  # so that "FED up" and "fed-up" both meet "fed up"
_QUOTES = frozenset("\"'“”")
SKIN_TONES = str.maketrans("", "", "🏻🏼🏽🏾🏿")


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
    """A lexicon keyed by tokens, as a checkpoint stores it."""

    name: str
    scales: Mapping[str, float]  # each column's largest absolute value
    rows: Mapping[str, Values]  # a phrase has spaces between its tokens, and any word may be a glob
    prefixes: Mapping[str, Values]  # from wildcard entries of one word
    shareable: bool = True  # whether its terms allow passing it on
    bases: Mapping[str, Values] = field(default_factory=dict)  # by stem or lemma, for words that no entry spells

    def row(self, word: str, tokenizer: Tokenizer) -> Values:
        """For a word on its own, or a phrase as the lexicon spells it."""
        if word in self.rows:
            return self.rows[word]
        if not word.isascii() and tokenizer.rules.skin_tones and (toneless := word.translate(SKIN_TONES)) in self.rows:
            return self.rows[toneless]
        for prefix in _beginnings(word) if self.prefixes and " " not in word else ():
            if prefix in self.prefixes:
                return self.prefixes[prefix]
        for glob in self._globs_of(word):
            if glob in self.rows:
                return self.rows[glob]
        return self.bases.get(tokenizer.base_of(word) or "", {}) if self.bases else {}

    def with_rows(self, rows: Mapping[str, Values]) -> "TokenLexicon":
        return replace(self, rows={**self.rows, **rows})

    def emptied(self) -> "TokenLexicon":
        return replace(self, rows={}, prefixes={}, bases={})

    def matches(self, words: Sequence[str], tokenizer: Tokenizer) -> list[Match]:
        """No token is in two matches. A phrase whose values are all zero only keeps its words from matching."""
        found = []
        taken: set[int] = set()
        openers = self._openers
        loose = bool(self.prefixes or self.bases or self._globs)
        starts = [
            at
            for at, word in enumerate(words[:-1])
            if openers is None or (word in openers and words[at + 1] in openers[word])
        ]
        phrases = [each for start in starts for each in self._at(words, start)]
        for positions, key in sorted(phrases, key=precedence):
            if taken.isdisjoint(positions):
                taken.update(positions)
                found.append(Match(key, positions, self.rows[key]))
        # Most words are in no lexicon, and asking `row` about each would take most of the time.
        for position in [at for at, word in enumerate(words) if loose or word in self.rows or not word.isascii()]:
            if position not in taken:
                found.append(Match(words[position], (position,), self.row(words[position], tokenizer)))
        found = [match for match in found if match.row]
        return _with_negation(found, words, tokenizer.negation) if found else found

    @cached_property
    def _openings(self) -> set[str]:
        """Each phrase's first token, its first two, and so on to the whole, each with a space after it."""
        phrases = (f"{key} " for key in self.rows if " " in key)
        return {phrase[: at + 1] for phrase in phrases for at, character in enumerate(phrase) if character == " "}

    @cached_property
    def _has_open_phrases(self) -> bool:
        phrases = (key for key in self.rows if " " in key)
        return any(ANY_ENDING in key or context_size(key) or any(map(is_glob, key.split(" "))) for key in phrases)

    @cached_property
    def _globs(self) -> dict[str, re.Pattern[str]]:
        """The one with the most letters first."""
        words = {word for key in self.rows if ANY_ENDING in key or "?" in key for word in key.split(" ")}
        globs = sorted(filter(is_glob, words), key=lambda glob: (-sum(map(str.isalnum, glob)), glob))
        return {glob: re.compile(fnmatch.translate(glob.replace(ANY_ENDING, "*"))) for glob in globs}

    def _globs_of(self, word: str) -> list[str]:
        if not self._globs or word in TAGS or " " in word:
            return []
        return [glob for glob, pattern in self._globs.items() if pattern.match(word)]

    @cached_property
    def _openers(self) -> dict[str, set[str]] | None:
        """The words that a phrase can start with, and what can come next. None if that is any."""
        openers: dict[str, set[str]] = {}
        for first, second, *_ in (key.split(" ") for key in self.rows if " " in key):
            openers.setdefault(first, set(PASSED_OVER)).add(second)
        return None if self._has_open_phrases else openers

    @cached_property
    def _phrase_words(self) -> set[str]:
        return {word for key in self.rows if " " in key for word in key.split(" ")}

    def may_be_in_a_phrase(self, word: str) -> bool:
        return not self._phrase_words.isdisjoint(self._forms_of(word))

    def _forms_of(self, word: str) -> list[str]:
        """The ways in which a phrase's key may spell it."""
        if not self._has_open_phrases:
            return [word]
        forms = [word, *(stem + ANY_ENDING for stem in _beginnings(word)), *self._globs_of(word)]
        return forms + [f"({form})" for form in forms]

    def _at(self, words: Sequence[str], start: int) -> Iterator[tuple[tuple[int, ...], str]]:
        """Every phrase that starts at this token: the positions that it marks, and its key in `rows`."""
        openings = [""]
        positions: tuple[int, ...] = ()
        for position in range(start, len(words)):
            word = words[position]
            forms = self._forms_of(word)
            longer = [key for opening in openings for form in forms if (key := f"{opening}{form} ") in self._openings]
            passed_over = word in PASSED_OVER and position > start
            positions += () if passed_over else (position,)
            if position > start:
                yield from ((positions[context_size(key) :], key[:-1]) for key in longer if key[:-1] in self.rows)
            openings = longer + openings if passed_over else longer
            if not openings:
                return


def is_plain(word: str, lexicons: Sequence[TokenLexicon], negation: Negation) -> bool:
    """Whether it is in no phrase or idiom wherever it stands, and uses up a negator's reach or ends it."""
    if word in PASSED_OVER or word in _QUOTES or word in negation.negators:
        return False
    is_in_an_idiom = any(word in idiom for idiom in negation.idioms)
    return not is_in_an_idiom and not any(lexicon.may_be_in_a_phrase(word) for lexicon in lexicons)


def is_glob(word: str) -> bool:
    return bool(_GLOB.fullmatch(word))


def context_size(key: str) -> int:
    return len(_CONTEXT.findall(key))


def _beginnings(word: str) -> Iterator[str]:
    return (word[:end] for end in range(len(word), 0, -1))


def precedence(phrase: tuple[tuple[int, ...], str]) -> tuple[int, ...]:
    """The most words, then the leftmost, then the most exactly spelled."""
    positions, key = phrase
    return -len(positions), positions[0], key.count(ANY_ENDING), -len(key)


def _with_negation(matches: list[Match], words: Sequence[str], negation: Negation) -> list[Match]:
    if negation.negators.isdisjoint(words):
        return matches
    # The "not" of "can't stand" is already in that entry's value, but an entry that is just "don't" still negates.
    spent = {position for match in matches for position in match.positions[:-1]}
    negated = {position for position, negator in negated_by(words, negation).items() if negator not in spent}
    return [match._replace(negated=True) if match.positions[0] in negated else match for match in matches]


def negated_by(words: Sequence[str], negation: Negation) -> dict[int, int]:
    """For each position that a negator reaches, the negator's own."""
    in_idioms = _in_idioms(words, negation)
    negators = [at for at, word in enumerate(words) if word in negation.negators and at not in in_idioms]
    return {position: negator for negator in negators for position in _reached(words, negator, negation)}


def _in_idioms(words: Sequence[str], negation: Negation) -> set[int]:
    present = set(words)
    if not (idioms := [idiom for idiom in negation.idioms if present.issuperset(idiom)]):
        return set()
    places = [at for at, word in enumerate(words) if word not in PASSED_OVER]
    runs = ((idiom, places[first : first + len(idiom)]) for idiom in idioms for first in range(len(places)))
    return {at for idiom, run in runs if tuple(words[at] for at in run) == idiom for at in run}


def _reached(words: Sequence[str], negator: int, negation: Negation) -> list[int]:
    reached: list[int] = []
    for position in range(negator + 1, len(words)):
        word = words[position]
        if len(reached) == NEGATION_REACH or word in negation.negators or word in negation.ends or word == "</hashtag>":
            break
        if word not in PASSED_OVER and word not in _QUOTES:
            if not word.lstrip("'")[:1].isalnum():  # punctuation, or a face, which no negator turns
                break
            reached.append(position)
    return reached
