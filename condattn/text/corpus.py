"""Many tokenised texts as flat arrays."""

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from condattn import paths
from condattn.storage import built_once, fingerprint, read_json, write_json
from condattn.text.tokenizer import PIPELINE_VERSION, tokenize
from condattn.text.tokens import Tokenized


@dataclass(frozen=True, eq=False)
class Corpus:
    words: list[str]  # distinct
    ids: np.ndarray  # [tokens]: positions in `words`, text after text
    offsets: np.ndarray  # [texts + 1]: where each text starts in `ids`

    @classmethod
    def of(cls, texts: Iterable[Tokenized]) -> "Corpus":
        positions: dict[str, int] = {}
        ids, offsets = array("q"), [0]
        for text in texts:
            ids.extend(positions.setdefault(token.text, len(positions)) for token in text.tokens)
            offsets.append(len(ids))
        return cls(list(positions), np.array(ids, np.int64), np.array(offsets, np.int64))

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    def counts(self) -> Counter[str]:
        return Counter(dict(zip(self.words, np.bincount(self.ids).tolist(), strict=True)))

    def texts(self) -> list[list[str]]:
        return [[self.words[id] for id in ids.tolist()] for ids in np.split(np.asarray(self.ids), self.offsets[1:-1])]


def cached_corpus(texts: Sequence[str], max_tokens: int) -> Corpus:
    """Tokenised once for all runs and processes, which then share the pages in memory."""

    def fill(folder: Path) -> None:
        corpus = Corpus.of(tokenize(text).first(max_tokens) for text in texts)
        write_json(folder / "words.json", corpus.words)
        np.save(folder / "ids.npy", corpus.ids)
        np.save(folder / "offsets.npy", corpus.offsets)

    folder = built_once(paths.cache("tokens") / fingerprint([PIPELINE_VERSION, max_tokens, texts]), fill)
    ids = np.load(folder / "ids.npy", mmap_mode="r")
    return Corpus(read_json(folder / "words.json"), ids, np.load(folder / "offsets.npy"))
