"""Splitting hashtags and shortening elongated words, from wordsegment's counts in place of ekphrasis' download."""

import re
from functools import cache, lru_cache
from math import log10
from typing import Any

from wordsegment import Segmenter

# Segmenting is slow for long tags, and the search for a short spelling doubles with each doubled letter.
_LONGEST_SEGMENTED = 48
_MOST_DOUBLED_LETTERS = 5
_READ_AGAIN = 5  # wordsegment splits the last words once more, without what comes before them


@lru_cache(maxsize=2**16)
def segment(letters: str) -> tuple[str, ...]:
    # wordsegment drops whatever is not ASCII.
    if not (letters.isascii() and letters.isalpha()) or len(letters) > _LONGEST_SEGMENTED:
        return (letters,)
    words = _likeliest_words(letters.lower())
    if len(words) <= _READ_AGAIN:
        return words
    return words[:-_READ_AGAIN] + _likeliest_words("".join(words[-_READ_AGAIN:]))


def _likeliest_words(letters: str) -> tuple[str, ...]:
    """wordsegment's search, but the rest is searched anew only after a word that forms a known pair."""
    segmenter = _segmenter()
    size = len(letters)
    # For each start and each first word: the score of what follows that word, and all the words.
    choices: dict[int, dict[str, tuple[float, tuple[str, ...]]]] = {}
    best_alone: dict[int, tuple[float, tuple[str, ...]]] = {size: (0.0, ())}

    def best(start: int, previous: str | None) -> tuple[float, tuple[str, ...]]:
        return max(
            (log10(segmenter.score(first, previous)) + score, words) for first, (score, words) in choices[start].items()
        )

    for start in reversed(range(size)):
        choices[start] = {}
        for end in range(start + 1, min(start + Segmenter.LIMIT, size) + 1):
            word = letters[start:end]
            score, rest = best_alone[end]
            if word in segmenter.unigrams and any(
                f"{word} {then}" in segmenter.bigrams for then in choices.get(end, ())
            ):
                score, rest = best(end, word)
            choices[start][word] = (score, (word, *rest))
        best_alone[start] = best(start, None)
    return best_alone[0][1]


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
    segmenter.unigrams = _word_counts()
    segmenter.bigrams = Segmenter.parse(Segmenter.BIGRAMS_FILENAME)
    segmenter.total = Segmenter.TOTAL
    segmenter.limit = Segmenter.LIMIT
    return segmenter


@cache
def _corrector() -> Any:
    from ekphrasis.classes.spellcorrect import SpellCorrector

    corrector = SpellCorrector.__new__(SpellCorrector)  # its constructor only downloads counts
    corrector.WORDS = _word_counts()
    return corrector
