"""Lexicons as word counters use them: each column is looked up on its own, and a contraction is one word.

`corpus score` and `corpus find` read texts through this. Models read them through `matching`, where one entry speaks
for a word in all columns.

A text is cut at its spaces into chunks. What a chunk's words are, and which entries they meet, depends on the chunk
alone, so it is worked out once for each different one. Only phrases and negation are left to do for each text.
"""

import pickle
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from condattn.core.errors import UserError
from condattn.core.wording import folded
from condattn.data.records import Lexicon
from condattn.text.entries import keys_of
from condattn.text.html_text import shown_text
from condattn.text.languages import Negation, with_contractions
from condattn.text.matching import ANY_ENDING, PASSED_OVER, SKIN_TONES, context_size, negated_by, precedence
from condattn.text.patterns import PatternIndex, is_pattern
from condattn.text.tokenizer import ANNOTATIONS, LINE_BREAK, PLACEHOLDERS, TAGS, Tokenizer
from condattn.text.tokens import Token

# An entry's values by the number of their column. A zero keeps looser entries from counting there.
Cells = dict[int, float]

_CHARACTERS_REMEMBERED = 3_000_000  # of chunks, which then take about 100 MB
_WORDS_REMEMBERED = 2**18
_LONGEST_ACRONYM = 5
_MARKS_THAT_MATTER = ("<elongated>", "</hashtag>")  # to entries such as "sooo", and to the end of a negation
_SILENT = ANNOTATIONS.difference(_MARKS_THAT_MATTER)
# Most chunks that are new are of these kinds, and need not go through the tokeniser.
_ADDRESS = re.compile(r"(?P<url>https?://[\w./?=%#-]+)|(?P<user>@\w{1,50})", re.ASCII)
_ENDS_IN_A_MARK = re.compile(r"([@#]?[A-Za-z]{3,50})([.,!?:])")


class DictionaryColumn(NamedTuple):
    lexicon: str
    name: str
    is_category: bool  # its entries are listed or not. Otherwise they have values
    is_signed: bool


class Sense(NamedTuple):
    """What a word or phrase counts for."""

    entry: str  # the word, or the phrase as the lexicon reads it
    values: tuple[tuple[int, float], ...]  # columns, each with a value other than zero


class Occurrence(NamedTuple):
    positions: tuple[int, ...]  # among the text's words
    sense: Sense
    negated: bool = False


@dataclass(slots=True)
class Word:
    """A token, with all that can be known of it alone."""

    text: str
    is_counted: bool  # marks, faces and emoji are not
    sense: Sense | None
    in_phrases: tuple[str, ...]  # how phrases spell it
    opens_phrase: bool
    negates: bool
    is_notable: bool  # whether it has a sense, opens a phrase or negates


class Dictionary:
    def __init__(
        self, tokenizer: Tokenizer, columns: list[DictionaryColumn], entries: dict[str, Cells], bases: dict[str, Cells]
    ) -> None:
        """Keys are as in `matching`, but one in capitals meets only capitals. `bases` are by stem or lemma."""
        self.tokenizer = tokenizer
        self.columns = columns
        self._entries = entries
        self._bases = bases
        self._negation: Negation = with_contractions(tokenizer.negation)
        phrases = [key.split(" ") for key in entries if " " in key]
        self._openings = {" ".join(words[:size]) for words in phrases for size in range(1, len(words) + 1)}
        self._phrase_words = {word for words in phrases for word in words}
        spellings = (word[1:-1] if context_size(f"{word} ") else word for word in self._phrase_words)
        single_words = (key for key in entries if " " not in key)
        self._patterns = PatternIndex(filter(is_pattern, chain(single_words, spellings)))
        self._chunks = _Remembered(self._read_chunk)
        self._word = lru_cache(_WORDS_REMEMBERED)(self._read_word)

    @classmethod
    def of(
        cls, lexicons: Sequence[Lexicon], tokenizer: Tokenizer, only: Collection[str] = (), cased: bool | None = None
    ) -> "Dictionary":
        """With `only` these columns, if any are named. `cased` says for all lexicons what `keeps_capitals` would."""
        tokenizer = replace(tokenizer, whole_contractions=True)
        columns: list[DictionaryColumn] = []
        entries: dict[str, Cells] = defaultdict(dict)
        bases: dict[str, Cells] = defaultdict(dict)
        for lexicon in lexicons:
            if any(column.lexicon == lexicon.name for column in columns):
                raise UserError(f"Two lexicons are both called {lexicon.name!r}. Rename one of the files.")
            numbers = {}
            for at, name in enumerate(lexicon.columns):
                if not only or folded(name) in map(folded, only):
                    numbers[at] = len(columns)
                    columns.append(_column(lexicon, at))
            own = _entries_of(lexicon, numbers, tokenizer, keeps_capitals(lexicon) if cased is None else cased)
            if numbers and not any(any(cells.values()) for cells in own.values()):
                raise UserError(
                    f"The lexicon {lexicon.name!r} has no word or phrase with a value other than 0. Add some."
                )
            for key, cells in own.items():
                entries[key] |= cells
            for base, cells in _bases_of(own, tokenizer).items():
                bases[base] |= cells
        return cls(tokenizer, columns, dict(entries), dict(bases))

    def __reduce__(self) -> tuple[Any, ...]:
        """Each block of texts brings its task to a worker, which must not forget the chunks that it has read."""
        return _restored, (self._packed,)

    @cached_property
    def _packed(self) -> bytes:
        return pickle.dumps((self.tokenizer, self.columns, self._entries, self._bases))

    def words(self, readable_text: str) -> list[Word]:
        return list(chain.from_iterable(map(self._chunks.__getitem__, readable_text.split(" "))))

    def spans(self, readable_text: str, wanted: set[int]) -> dict[int, tuple[int, int]]:
        """Where the words at the wanted positions start and end."""
        spans = {}
        position = 0
        offset = 0
        for chunk in readable_text.split(" "):
            own = range(position, position + len(self._chunks[chunk]))
            if not wanted.isdisjoint(own):
                for at, token in zip(own, self._tokens(chunk), strict=True):
                    spans[at] = (offset + token.start, offset + token.end)
            position = own.stop
            offset += len(chunk) + 1
        return spans

    def occurrences(self, words: list[Word]) -> list[Occurrence]:
        """No word is in two of them for the same column."""
        found = []
        phrases: list[tuple[tuple[int, ...], str]] = []
        has_negator = False
        for position, word in enumerate(words):
            if word.is_notable:
                if word.sense:
                    found.append(Occurrence((position,), word.sense))
                if word.opens_phrase:
                    phrases += self._phrases_at(words, position)
                has_negator |= word.negates
        if phrases:
            found = self._with_phrases(found, phrases)
        if found and has_negator:
            found = _with_negation(found, negated_by([word.text for word in words], self._negation))
        return found

    def _tokens(self, chunk: str) -> list[Token]:
        if chunk == "\n":
            return [Token(LINE_BREAK, 0, 1)]
        return [token for token in self.tokenizer(chunk).tokens if token.text not in _SILENT]

    def _read_chunk(self, chunk: str) -> tuple[Word, ...]:
        if address := _ADDRESS.fullmatch(chunk):
            return (self._word(f"<{address.lastgroup}>", False),)
        if ending := _ENDS_IN_A_MARK.fullmatch(chunk):
            return self._chunks[ending[1]] + self._chunks[ending[2]]
        return tuple([self._word(text, chunk[start:end].isupper()) for text, start, end in self._tokens(chunk)])

    def _read_word(self, text: str, in_capitals: bool) -> Word:
        spellings = self._spellings(text, in_capitals)
        cells: Cells = {}
        entry = text
        if self._bases:
            cells |= self._bases.get(self.tokenizer.base_of(text) or "", {})
        for spelling in reversed(spellings):
            if spelling in self._entries:
                cells |= self._entries[spelling]
                entry = text.upper() if spelling.isupper() else entry
        in_phrases = tuple(form for each in spellings for form in (each, f"({each})") if form in self._phrase_words)
        sense = _sense(entry, cells.items()) if cells else None
        opens_phrase = not self._openings.isdisjoint(in_phrases)
        negates = text in self._negation.negators
        return Word(
            text,
            is_counted=text[:1].isalnum() or text in PLACEHOLDERS,
            sense=sense,
            in_phrases=in_phrases,
            opens_phrase=opens_phrase,
            negates=negates,
            is_notable=bool(sense or opens_phrase or negates),
        )

    def _spellings(self, text: str, in_capitals: bool) -> list[str]:
        """The ways in which an entry may spell this token, the most exact first."""
        if text in TAGS:
            return [text]
        cases = [text.upper(), text] if in_capitals else [text]
        toneless = [] if text.isascii() else [text.translate(SKIN_TONES)]
        patterns = [pattern for case in cases for pattern in self._patterns.fitting(case)]
        return list(dict.fromkeys([*cases, *toneless, *patterns]))

    def _phrases_at(self, words: list[Word], start: int) -> Iterator[tuple[tuple[int, ...], str]]:
        """Every phrase that starts at this word: the positions that it marks, and its key."""
        openings = [spelling for spelling in words[start].in_phrases if spelling in self._openings]
        positions: tuple[int, ...] = (start,)
        for position in range(start + 1, len(words)):
            word = words[position]
            keys = [f"{opening} {spelling}" for opening in openings for spelling in word.in_phrases]
            longer = [key for key in keys if key in self._openings]
            if word.text in PASSED_OVER:
                openings = openings + longer
            elif longer:
                openings = longer
                positions += (position,)
            else:
                return
            yield from ((positions[context_size(key) :], key) for key in longer if key in self._entries)

    def _with_phrases(self, singles: list[Occurrence], phrases: list[tuple[tuple[int, ...], str]]) -> list[Occurrence]:
        """In each column the longest phrases take their words first, and single words get what is left."""
        claims = [
            (positions, key.replace(ANY_ENDING, "*"), self._entries[key])
            for positions, key in sorted(phrases, key=precedence)
        ]
        claims += [(each.positions, each.sense.entry, dict(each.sense.values)) for each in singles]
        found = []
        taken: set[tuple[int, int]] = set()  # positions, each with a column
        for positions, entry, cells in claims:
            free = [column for column in cells if not any((position, column) in taken for position in positions)]
            taken.update((position, column) for position in positions for column in free)
            if positions and (sense := _sense(entry, ((column, cells[column]) for column in free))):
                found.append(Occurrence(positions, sense))
        return found


def readable(text: str) -> str:
    """As a person would see it, with each line break as a chunk of its own."""
    return " \n ".join(shown_text(text).splitlines())


def keeps_capitals(lexicon: Lexicon) -> bool:
    """Whether its capitals mean capitals, as in US. Some lexicons are written in them throughout."""
    lettered = [entry for entry in lexicon.words if entry.lower() != entry.upper()]
    long = [entry for entry in lettered if len(entry) > _LONGEST_ACRONYM]
    return not all(map(str.isupper, lettered)) and 2 * sum(map(str.isupper, long)) <= len(long)


def is_in_capitals(entry: str) -> bool:
    """One letter is not enough, since "I" is often typed as "i"."""
    return entry.isupper() and sum(map(str.isupper, entry)) > 1


class _Remembered(dict[str, tuple[Word, ...]]):
    """Twice as quick as `lru_cache`, and bounded by the chunks' size, since some scripts write no spaces."""

    def __init__(self, read: Callable[[str], tuple[Word, ...]]) -> None:
        self._read = read
        self._characters = 0

    def __missing__(self, chunk: str) -> tuple[Word, ...]:
        if self._characters > _CHARACTERS_REMEMBERED:
            self.clear()
            self._characters = 0
        self._characters += len(chunk)
        self[chunk] = words = self._read(chunk)
        return words


@lru_cache(maxsize=1)
def _restored(packed: bytes) -> Dictionary:
    tokenizer, columns, entries, bases = pickle.loads(packed)
    return Dictionary(tokenizer, columns, entries, bases)


def _column(lexicon: Lexicon, at: int) -> DictionaryColumn:
    values = lexicon.values[:, at]
    is_category = bool(np.isin(values, (0, 1)).all())
    return DictionaryColumn(lexicon.name, lexicon.columns[at], is_category, is_signed=bool((values < 0).any()))


def _entries_of(lexicon: Lexicon, numbers: dict[int, int], tokenizer: Tokenizer, cased: bool) -> dict[str, Cells]:
    """`numbers` gives each wanted column's number in the dictionary, by its place in the lexicon."""
    spelled: dict[str, list[Cells]] = defaultdict(list)
    derived: dict[str, list[Cells]] = defaultdict(list)
    for entry, row in zip(lexicon.words, lexicon.values, strict=True):
        filled = row.nonzero()[0].tolist()
        # An entry with no value at all is an exception to looser ones, in every column.
        cells = {numbers[at]: float(f"{float(row[at]):.6g}") for at in filled or numbers if at in numbers}
        for key in filter(None, keys_of(entry, lexicon.wildcards, tokenizer)) if cells else ():
            as_written = entry.lower() in (key, key.replace(ANY_ENDING, "*"))
            if cased and is_in_capitals(entry):
                key = " ".join(word if word in TAGS else word.upper() for word in key.split(" "))
            (spelled if as_written else derived)[key].append(cells)
    # "wait" speaks for itself; "#wait" counts only in the columns that lack it.
    return {key: _mean(derived.get(key, [])) | _mean(spelled.get(key, [])) for key in derived | spelled}


def _bases_of(entries: dict[str, Cells], tokenizer: Tokenizer) -> dict[str, Cells]:
    by_base = defaultdict(list)
    for key, cells in entries.items():
        if any(cells.values()) and not key.isupper() and (base := tokenizer.base_of(key)):
            by_base[base].append(cells)
    return {base: _mean(entries) for base, entries in by_base.items()}


def _mean(entries: list[Cells]) -> Cells:
    """For each column, over the entries that have a value in it."""
    if len(entries) == 1:
        return entries[0]
    columns = dict.fromkeys(column for cells in entries for column in cells)
    return {column: fmean([cells[column] for cells in entries if cells.get(column)] or [0]) for column in columns}


def _sense(entry: str, cells: Iterable[tuple[int, float]]) -> Sense | None:
    values = tuple(sorted((column, value) for column, value in cells if value))
    return Sense(entry, values) if values else None


def _with_negation(found: list[Occurrence], negators: dict[int, int]) -> list[Occurrence]:
    """The "not" of a phrase such as "not bad" is already in its value, so in its columns it negates nothing more."""
    spent: dict[int, set[int]] = defaultdict(set)
    for each in found:
        for position in each.positions[:-1]:
            spent[position].update(column for column, _ in each.sense.values)
    marked = []
    for each in found:
        if (negator := negators.get(each.positions[0])) is None:
            marked.append(each)
            continue
        for negated in (True, False):
            cells = ((column, value) for column, value in each.sense.values if (column in spent[negator]) != negated)
            if sense := _sense(each.sense.entry, cells):
                marked.append(Occurrence(each.positions, sense, negated))
    return marked
