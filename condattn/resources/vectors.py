"""Looking words up in a set of vectors."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import islice

import numpy as np
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from condattn.paths import package_file
from condattn.resources.records import VectorTable
from condattn.storage import file_sha256, fingerprint, sha256_by_line_ending

_MOST_FREQUENT_CARRIED = 50_000
# The first release stored this for wordllama on Windows, whose wheel has CRLF in its tokenizer file.
_WORDLLAMA_ON_WINDOWS = {"f5ceef8a54e74d9d": "1c339932f991afb9"}


def portable(stored: str) -> str:
    """A stored fingerprint of vectors, as every platform now gives it."""
    return _WORDLLAMA_ON_WINDOWS.get(stored, stored)


class PieceVectors:
    """wordllama: a word is the mean of its pieces, so none is unknown."""

    def __init__(self) -> None:
        # Importing the package would reconfigure logging, and its loader would go online.
        weights = package_file("wordllama", "weights/l2_supercat_256.safetensors")
        tokenizer = package_file("wordllama", "tokenizers/l2_supercat_tokenizer_config.json")
        self.fingerprint = fingerprint([file_sha256(weights), sha256_by_line_ending(tokenizer)[1]])
        self._pieces = load_file(weights)["embedding.weight"]
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self.dimensions: int = self._pieces.shape[1]

    def knows(self, word: str) -> bool:
        return True

    def matrix(self, words: Sequence[str]) -> np.ndarray:
        matrix = np.empty((len(words), self.dimensions), np.float16)
        for row, word in enumerate(words):
            pieces = self._tokenizer.encode(word, add_special_tokens=False).ids
            matrix[row] = self._pieces[pieces].mean(axis=0, dtype=np.float32)
        return matrix


@cache
def wordllama() -> PieceVectors:
    return PieceVectors()


class TableVectors:
    """One vector a word. An unknown word gets zeros."""

    def __init__(self, table: VectorTable) -> None:
        self.table = table
        self.fingerprint = table.fingerprint
        self.dimensions: int = table.matrix.shape[1]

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

    def knows(self, word: str) -> bool:
        return self._row(word) is not None

    def matrix(self, words: Sequence[str]) -> np.ndarray:
        matrix = np.zeros((len(words), self.dimensions), np.float16)
        for index, word in enumerate(words):
            if (row := self._row(word)) is not None:
                matrix[index] = self.table.matrix[row]
        return matrix

    def carried(self, needed: Iterable[str]) -> VectorTable:
        """The part that a checkpoint takes along."""
        words = sorted(filter(self.knows, {*needed, *islice(self._rows, _MOST_FREQUENT_CARRIED)}))
        return VectorTable(words, self.matrix(words), self.fingerprint)


WordVectors = PieceVectors | TableVectors
