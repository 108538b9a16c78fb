"""Many tokenised texts as flat arrays."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from condattn.core import paths
from condattn.core.storage import built_once, fingerprint, read_json, write_json
from condattn.data.records import PublishedTexts
from condattn.text.tokenizer import Tokenizer
from condattn.text.tokens import Tokenized


class Splitting(Protocol):
    def tokens(self, text: str) -> Tokenized: ...

    @property
    def key(self) -> list[object]:
        """For caches."""


class Reading(NamedTuple):
    """What decides the tokens that a model gets of a text."""

    tokenizer: Tokenizer
    max_tokens: int

    def tokens(self, text: str) -> Tokenized:
        return self.tokenizer(text).first(self.max_tokens)

    @property
    def key(self) -> list[object]:
        return [self.tokenizer.name, self.tokenizer.pipeline, self.max_tokens]


@dataclass(frozen=True, eq=False)
class TokenizedTexts:
    words: list[str]  # distinct
    ids: np.ndarray  # [tokens]: positions in `words`, text after text
    offsets: np.ndarray  # [texts + 1]: where each text starts in `ids`

    @classmethod
    def of(cls, texts: Iterable[Tokenized]) -> "TokenizedTexts":
        positions: dict[str, int] = {}
        ids = array("q")
        offsets = [0]
        for text in texts:
            ids.extend([positions.setdefault(token.text, len(positions)) for token in text.tokens])
            offsets.append(len(ids))
        return cls(list(positions), np.array(ids, np.int64), np.array(offsets, np.int64))

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    def tokens_of(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The positions in `ids` of these texts' tokens, and how many each text has."""
        starts = self.offsets[rows]
        lengths = self.offsets[rows + 1] - starts
        return np.arange(lengths.sum()) + np.repeat(starts - (lengths.cumsum() - lengths), lengths), lengths

    def counts(self) -> Counter[str]:
        return Counter(dict(zip(self.words, np.bincount(self.ids).tolist(), strict=True)))

    def texts(self) -> Iterator[list[str]]:
        ids = np.asarray(self.ids)
        return ([self.words[id] for id in ids[start:end].tolist()] for start, end in pairwise(self.offsets.tolist()))


def cached_corpus(texts: Sequence[str], reading: Reading) -> TokenizedTexts:
    """Published texts are tokenised once for all processes. A user's own stay off the disk, so each does its own."""
    if not isinstance(texts, PublishedTexts):
        return _in_this_process(tuple(texts), reading)

    def fill(folder: Path) -> None:
        corpus = TokenizedTexts.of(map(reading.tokens, texts))
        write_json(folder / "words.json", corpus.words)
        np.save(folder / "ids.npy", corpus.ids)
        np.save(folder / "offsets.npy", corpus.offsets)

    folder = built_once(paths.cache("tokens") / fingerprint([*reading.key, texts]), fill)
    ids = np.load(folder / "ids.npy", mmap_mode="r")
    return TokenizedTexts(read_json(folder / "words.json"), ids, np.load(folder / "offsets.npy"))


@lru_cache(maxsize=6)  # the three parts of two datasets
def _in_this_process(texts: tuple[str, ...], reading: Reading) -> TokenizedTexts:
    return TokenizedTexts.of(map(reading.tokens, texts))
