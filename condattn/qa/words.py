"""A reader's words. An answer is cut from the text, so nothing is normalised, as it is for a classifier."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from contextlib import suppress

import regex

from condattn.core.errors import UserError
from condattn.text.languages import STEM, base_form
from condattn.text.tokens import Token, Tokenized

LETTERS = 14  # of a word, in UTF-8 bytes
ALPHABET = 257  # 0 is padding
_PIPELINE = 2  # how a Transformer's text is repaired; stored readers depend on it
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
_WORD = regex.compile(
    rf"(?V1)\d+(?:[.,]\d+)+|(?<=\w)['’]s\b|[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]+|(?![\s\p{{C}}])\X"
)
_NUMBER = re.compile(
    r".*\d.*|(?i:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|twenty|thirty|forty|fifty|sixty"
    r"|seventy|eighty|ninety|half|(dozen|hundred|thousand|million|billion)s?)"
)
_DATE = re.compile(
    r"(1\d|20)\d\ds?|January|February|March|April|May|June|July|August|September|October|November|December"
    r"|(Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|centur(y|ies)|BCE?|AD|CE"
)
SHAPES = ("number", "date", "capital", "all capitals", "punctuation")


class Words:
    @property
    def key(self) -> list[object]:
        return ["reader's words", 1]

    def has_any(self, text: str) -> bool:
        return bool(_WORD.search(text))

    def tokens(self, text: str) -> Tokenized:
        found = (
            Token(unicodedata.normalize("NFC", match[0]), match.start(), match.end()) for match in _WORD.finditer(text)
        )
        return Tokenized(text, tuple(found), _PIPELINE)


WORDS = Words()


def tokens_under(span: tuple[int, int], tokens: Sequence[Token]) -> tuple[int, int]:
    """The first and the last that share a character with the span."""
    first = min(bisect_right(tokens, span[0], key=lambda token: token.end), len(tokens) - 1)
    return first, max(bisect_left(tokens, span[1], key=lambda token: token.start) - 1, first)


def letters_of(word: str) -> list[int]:
    """A long word keeps its beginning and its ending."""
    spelled = word.encode()
    kept = spelled if len(spelled) <= LETTERS else spelled[: LETTERS - 4] + spelled[-4:]
    return [byte + 1 for byte in kept] + [0] * (LETTERS - len(kept))


def shape_of(word: str) -> tuple[bool, ...]:
    number, date = bool(_NUMBER.fullmatch(word)), bool(_DATE.fullmatch(word))
    return number, date, word[0].isupper(), len(word) > 1 and word.isupper(), not word[-1].isalnum()


def stem_of(word: str, language: str) -> str:
    with suppress(UserError):  # a language with no stemmer
        return base_form(word.lower(), language, STEM)
    return word.lower()
