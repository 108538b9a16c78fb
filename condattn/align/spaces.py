"""One language's words and vectors, and finding their neighbours in another's."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import regex
import torch
from torch import Tensor
from torch.nn.functional import normalize

from condattn.data.records import VectorTable

NEIGHBOURS = 10  # of CSLS
_SIMILARITIES_AT_ONCE = 2**21
_LEAST_ROWS_AT_ONCE = 256
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}\p{N}_'’-]*")


@dataclass(frozen=True, eq=False)
class Space:
    words: list[str]  # in lower case, the most frequent first
    vectors: Tensor  # [words, dimensions], of unit length

    @cached_property
    def rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    @classmethod
    def of(cls, table: VectorTable, most: int) -> "Space":
        """Of a word's spellings the most frequent stays, and so of words that share a vector, as in spaCy's models."""
        rows: dict[str, int] = {}
        seen: set[bytes] = set()
        matrix = np.asarray(table.matrix)
        for row, word in enumerate(table.words):
            vector = matrix[row].tobytes()
            if vector not in seen and _WORD.fullmatch(word) and matrix[row].any():
                rows.setdefault(folded_word(word), row)
            seen.add(vector)
            if len(rows) == most:
                break
        return cls(list(rows), normalised(torch.from_numpy(matrix[list(rows.values())]).float()))


def folded_word(word: str) -> str:
    return unicodedata.normalize("NFC", word.strip().lower())


def normalised(vectors: Tensor) -> Tensor:
    """Unit length, centred, and unit length again."""
    unit = normalize(vectors)
    return normalize(unit - unit.mean(dim=0))


def similarities(queries: Tensor, others: Tensor) -> Iterator[Tensor]:
    """[some queries, others] at a time, since all at once may not fit in memory. Each block overwrites the last.

    Work on a block in place. If each took new memory, the small results kept between them would stop glibc from
    using it again, and the process would grow as if it held them all.
    """
    parts = queries.split(max(_SIMILARITIES_AT_ONCE // len(others), _LEAST_ROWS_AT_ONCE))
    block = queries.new_empty(len(parts[0]), len(others))
    for some in parts:
        yield torch.mm(some, others.T, out=block[: len(some)])


def largest(blocks: Iterable[Tensor]) -> Tensor:
    """[queries, NEIGHBOURS], in no order. It reorders each block. NumPy is several times faster here than `topk`."""
    tops = []
    for block in blocks:
        block.numpy().partition(-NEIGHBOURS)
        tops.append(block[:, -NEIGHBOURS:].clone())
    return torch.cat(tops)


def hubness(queries: Tensor, others: Tensor) -> Tensor:
    """[queries]: the mean similarity to the nearest others. CSLS takes it off, so that hubs do not always win."""
    return largest(similarities(queries, others)).mean(dim=1)


def nearest(queries: Tensor, others: Tensor, hubness_of_others: Tensor, count: int = 1) -> Tensor:
    """[queries, count]: rows of `others`, the best by CSLS first."""
    half = hubness_of_others / 2  # the query's own hubness changes no order
    return torch.cat([block.sub_(half).topk(count).indices for block in similarities(queries, others)])
