"""Looking words up in a set of vectors."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save

from condattn.core.progress import Progress
from condattn.core.storage import read_json, write_json
from condattn.data.records import VectorTable
from condattn.text.corpus import Splitting, TokenizedTexts
from condattn.text.embedder import Embedder
from condattn.text.languages import language_of_words
from condattn.text.tokens import Tokenized

_MOST_FREQUENT_STORED = 50_000
# In a checkpoint.
_WORDS = "words.json"
_VECTORS = "vectors.safetensors"


class WordVectors(Embedder):
    """A word has one vector, wherever it stands."""

    @abstractmethod
    def matrix(self, words: Sequence[str]) -> np.ndarray: ...

    def embed(self, texts: Sequence[Tokenized], corpus: TokenizedTexts) -> np.ndarray:
        return self.matrix(corpus.words)

    def embed_dataset(
        self, texts: Sequence[str], reading: Splitting, corpus: TokenizedTexts, bf16: bool, progress: Progress
    ) -> np.ndarray:
        return self.matrix(corpus.words)


class TableVectors(WordVectors):
    """One vector a word. An unknown word gets zeros."""

    def __init__(self, table: VectorTable) -> None:
        self.table = table
        self.fingerprint = table.fingerprint

    @property
    def dimensions(self) -> int:
        return int(self.table.matrix.shape[1])

    @cached_property
    def _rows(self) -> dict[str, int]:
        # Tokens are lower-case. Where that spelling is absent, the most frequent other one stands in.
        rows: dict[str, int] = {}
        for row, word in enumerate(self.table.words):
            if word.lower() not in rows or word == word.lower():
                rows[word.lower()] = row
        return rows

    def _row(self, word: str) -> int | None:
        is_tag = word.startswith("<") and word.endswith(">") and word not in self._rows
        return self._rows.get(word.strip("</>") if is_tag else word)  # <happy> borrows the vector of "happy"

    def suits(self, language: str, common_words: Sequence[str]) -> bool:
        return language_of_words(self.table.words[:1000]) in (None, language)

    def knows(self, word: str) -> bool:
        return self._row(word) is not None

    def matrix(self, words: Sequence[str]) -> np.ndarray:
        matrix = np.zeros((len(words), self.dimensions), np.float16)
        for index, word in enumerate(words):
            if (row := self._row(word)) is not None:
                matrix[index] = self.table.matrix[row]
        return matrix

    def save(self, folder: Path, words: set[str]) -> dict[str, str]:
        stored = sorted(filter(self.knows, {*words, *islice(self._rows, _MOST_FREQUENT_STORED)}))
        write_json(folder / _WORDS, stored)
        (folder / _VECTORS).write_bytes(save({"vectors": self.matrix(stored)}))
        return {"kind": "carried", "fingerprint": self.fingerprint}

    @classmethod
    def stored_in(cls, folder: Path, fingerprint: str) -> "TableVectors":
        return cls(VectorTable(read_json(folder / _WORDS), load_file(folder / _VECTORS)["vectors"], fingerprint))
