"""What any reader makes of a question, and how that is scored."""

import unicodedata
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import regex

from condattn.core import limits
from condattn.core.errors import UserError
from condattn.files.question_file import bare_words
from condattn.qa.words import WORDS
from condattn.text.tokens import Token

LONGEST_ANSWER = 30  # tokens
_QUESTIONS_AT_ONCE = 512
_WIDTH_FORMS = regex.compile(r"[\uff00-\uffef]+")  # full-width Latin letters, digits and marks; half-width kana
_UNSPACED = regex.compile(r"([\p{Han}\p{Hiragana}\p{Katakana}ー])")
_WIDE_PUNCTUATION = regex.compile(r"(?V1)[\p{P}&&\p{East_Asian_Width=Wide}]")
_PUNCTUATION = regex.compile(r"\p{P}")


class Answer(NamedTuple):
    text: str  # always passage[start:end]
    start: int
    end: int
    probability: float


@dataclass(frozen=True)
class Answered:
    passage: str
    tokens: Sequence[Token]  # the passage's
    start: np.ndarray  # [tokens]: the probability that the answer starts there
    end: np.ndarray
    question_tokens: Sequence[Token] = ()
    similarity: np.ndarray | None = None  # [tokens, question_tokens]; a ready reader has none

    @property
    def answer(self) -> Answer:
        return self.best(1)[0]

    def best(self, count: int) -> list[Answer]:
        """The likeliest spans, of which no two overlap."""
        ends = np.lib.stride_tricks.sliding_window_view(np.pad(self.end, (0, LONGEST_ANSWER - 1)), LONGEST_ANSWER)
        firsts, extras = np.indices(ends.shape)
        joint = np.where(firsts + extras < len(ends), self.start[:, None] * ends, -1)  # [tokens, LONGEST_ANSWER]
        found: list[Answer] = []
        while len(found) < count and joint.max() >= 0:
            first, extra = divmod(int(joint.argmax()), LONGEST_ANSWER)
            start = self.tokens[first].start
            end = self.tokens[first + extra].end
            found.append(Answer(self.passage[start:end], start, end, float(joint[first, extra])))
            joint[(firsts <= first + extra) & (firsts + extras >= first)] = -1
        return found


class Reader(ABC):
    def answer(self, passage: str, question: str) -> Answer:
        return self.read(passage, question).answer

    def read(self, passage: str, question: str) -> Answered:
        return next(self.read_all([(passage, question)]))

    def read_all(self, pairs: Sequence[tuple[str, str]]) -> Iterator[Answered]:
        """For each pair of a passage and a question."""
        for passage, question in pairs:
            _check(passage, "passage", limits.TEXT_CHARACTERS)
            _check(question, "question", limits.QUESTION_CHARACTERS)
        for start in range(0, len(pairs), _QUESTIONS_AT_ONCE):
            yield from self._read(pairs[start : start + _QUESTIONS_AT_ONCE])

    @abstractmethod
    def _read(self, pairs: Sequence[tuple[str, str]]) -> list[Answered]: ...


def _check(text: str, name: str, most: int) -> None:
    if len(text) > most:
        raise UserError(f"The {name} has {len(text):,} characters, and the limit is {most:,}. Shorten it.")
    if not WORDS.has_any(text):
        raise UserError(f"The {name} is empty. Write one.")


def stitched(parts: Sequence[tuple[int, np.ndarray]]) -> np.ndarray:
    """From windows, each with its first token's position. A token counts where it lies furthest from an edge."""
    length = max(first + len(values) for first, values in parts)
    _, first_values = parts[0]
    whole = np.zeros((length, *first_values.shape[1:]), np.float32)
    room = np.full(length, -1)  # how far each token lay from an edge, in the window that it was taken from
    for first, values in parts:
        places = np.arange(len(values))
        own = np.minimum(places, places[::-1])
        better = places[own > room[first + places]]
        whole[first + better] = values[better]
        room[first + better] = own[better]
    return whole


def probabilities(logits: np.ndarray) -> np.ndarray:
    raised = np.exp(logits.astype(np.float64) - logits.max())
    return np.asarray(raised / raised.sum())


def squad_scores(given: Sequence[str], right: Sequence[Sequence[str]]) -> dict[str, float]:
    """SQuAD's two measures, each against the right answer that suits it best."""
    pairs = [(_units(one), list(map(_units, others))) for one, others in zip(given, right, strict=True)]
    return {
        "f1": sum(max(_f1(one, other) for other in others) for one, others in pairs) / len(pairs),
        "exact_match": sum(one in others for one, others in pairs) / len(pairs),
    }


def _units(answer: str) -> list[str]:
    """SQuAD's words, but Chinese and Japanese by character. Elsewhere curly quotes and dashes count, as in SQuAD."""
    answer = _WIDTH_FORMS.sub(lambda match: unicodedata.normalize("NFKC", match[0]), answer)
    punctuation = _PUNCTUATION if _UNSPACED.search(answer) else _WIDE_PUNCTUATION
    return [unit for word in bare_words(punctuation.sub("", answer)) for unit in _UNSPACED.split(word) if unit]


def _f1(one: list[str], other: list[str]) -> float:
    shared = (Counter(one) & Counter(other)).total()
    return 2 * shared / (len(one) + len(other)) if shared else 0.0
