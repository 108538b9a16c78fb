"""Splitting hashtags and shortening elongated words, from wordsegment's counts in place of ekphrasis' download."""

import re
from functools import cache, lru_cache
from typing import Any

from wordsegment import Segmenter

# Segmenting costs about a millisecond a letter, and the search for a short spelling doubles with each doubled letter.
_LONGEST_SEGMENTED = 48
_MOST_DOUBLED_LETTERS = 5


@lru_cache(maxsize=2**16)
def segment(letters: str) -> tuple[str, ...]:
    # wordsegment drops whatever is not ASCII.
    if not (letters.isascii() and letters.isalpha()) or len(letters) > _LONGEST_SEGMENTED:
        return (letters,)
    return tuple(_segmenter().segment(letters))


def shorten(elongated: str) -> str:
    doubled = re.sub(r"(.)\1{2,}", r"\1\1", elongated)
    if len(doubled) > _LONGEST_SEGMENTED or len(re.findall(r"(.)\1", doubled)) > _MOST_DOUBLED_LETTERS:
        return doubled
    corrector = _corrector()
    # Sorted, because ekphrasis would break a tie by the order of a set, which differs between processes.
    known = sorted(corrector.known(corrector.elong_normalized_candidates(doubled)))
    return max(known, key=corrector.WORDS.get, default=doubled)


@cache
def _word_counts() -> dict[str, float]:
    return dict(Segmenter.parse(Segmenter.UNIGRAMS_FILENAME))


@cache
def _segmenter() -> Segmenter:
    segmenter = Segmenter()  # its `load` would read the words' counts again, and a list that segmenting never uses
    segmenter.unigrams, segmenter.bigrams = _word_counts(), Segmenter.parse(Segmenter.BIGRAMS_FILENAME)
    segmenter.total, segmenter.limit = Segmenter.TOTAL, Segmenter.LIMIT
    return segmenter


@cache
def _corrector() -> Any:
    from ekphrasis.classes.spellcorrect import SpellCorrector

    corrector = SpellCorrector.__new__(SpellCorrector)  # its constructor only downloads counts
    corrector.WORDS = _word_counts()
    return corrector
