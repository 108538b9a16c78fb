"""A text and its tokens."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple


class Token(NamedTuple):
    text: str
    start: int
    end: int  # equal to `start` for an inserted tag


@dataclass(frozen=True)
class Tokenized:
    text: str
    tokens: tuple[Token, ...]
    pipeline: int  # the version of the rules that made them

    @property
    def words(self) -> tuple[str, ...]:
        return tuple([token.text for token in self.tokens])

    def first(self, count: int) -> "Tokenized":
        if len(self.tokens) <= count:
            return self
        return replace(self, text=self.text[: self.tokens[count - 1].end], tokens=self.tokens[:count])

    def skipping(self, positions: Collection[int]) -> "Tokenized":
        """Drops tokens and leaves the text, which is quicker, and enough for word vectors."""
        tokens = list(self.tokens)
        for position in sorted(positions, reverse=True):
            del tokens[position : position + 1]
        return replace(self, tokens=tuple(tokens))

    def without(self, positions: Collection[int]) -> "Tokenized":
        """Drops tokens and their characters too, since a Transformer encoder reads the text."""
        parts = []
        tokens: list[Token] = []
        cursor = 0  # in the text
        removed = 0  # characters
        done = 0  # tokens
        for position in sorted(each for each in positions if each < len(self.tokens)):
            tokens += _shifted(self.tokens[done:position], removed)
            token = self.tokens[position]
            done = position + 1
            start = token.start
            if cursor < start < token.end and self.text[start - 1] == " " and not self.text[token.end :][:1].isalnum():
                start -= 1  # leave no double space behind
            parts.append(self.text[cursor:start])
            cursor = token.end
            removed += token.end - start
        tokens += _shifted(self.tokens[done:], removed)
        return replace(self, text="".join(parts) + self.text[cursor:], tokens=tuple(tokens))


def _shifted(tokens: Sequence[Token], back: int) -> Sequence[Token]:
    return [Token(word, start - back, end - back) for word, start, end in tokens] if back else tokens
