"""Two languages' words in one space."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import normalize

from condattn.align.spaces import Space, folded_word, hubness, nearest


class Neighbour(NamedTuple):
    word: str
    similarity: float  # the cosine. The order is by CSLS, so it need not fall


@dataclass(frozen=True, eq=False)
class Side(Space):
    hubness: Tensor  # [words], among the other side's
    before: Tensor  # [some of the first words, 2]: where they lay before the mapping, seen along the two main axes


@dataclass(frozen=True, repr=False)
class Alignment:
    source: Side
    target: Side

    def translate(self, words: Sequence[str], count: int = 5) -> list[list[str]]:
        """For each word, the target's words that lie nearest, the best first. An unknown word gets none."""
        return [[each.word for each in found] for found in neighbours_of(self, words, count)]

    def reversed(self) -> "Alignment":
        return Alignment(self.target, self.source)

    def __repr__(self) -> str:
        return f"<Alignment of {len(self.source.words):,} and {len(self.target.words):,} words>"


def neighbours_of(alignment: Alignment, words: Sequence[str], count: int) -> list[list[Neighbour]]:
    source, target = alignment.source, alignment.target
    if isinstance(words, str):
        words = [words]
    words = [folded_word(word) for word in words]
    known = [word for word in words if word in source.rows]
    queries = source.vectors[[source.rows[word] for word in known]]
    best = nearest(queries, target.vectors, target.hubness, min(count, len(target.words)))
    found = {}
    for word, query, rows in zip(known, queries, best.tolist(), strict=True):
        cosines = (target.vectors[rows] @ query).tolist()
        found[word] = [Neighbour(target.words[row], cosine) for row, cosine in zip(rows, cosines, strict=True)]
    return [found.get(word, []) for word in words]


def as_bytes(vectors: Tensor) -> Tensor:
    """A byte a number. Only directions matter, so each row takes the whole range."""
    return (127 * normalize(vectors, p=torch.inf)).round().to(torch.int8)


def aligned(spaces: Sequence[Space], maps: Sequence[Tensor], before: Sequence[Tensor]) -> Alignment:
    """With the vectors rounded as they are saved."""
    x, z = (normalize(as_bytes(space.vectors @ each).float()) for space, each in zip(spaces, maps, strict=True))
    return Alignment(
        source=Side(spaces[0].words, x, hubness(x, z), before[0]),
        target=Side(spaces[1].words, z, hubness(z, x), before[1]),
    )
