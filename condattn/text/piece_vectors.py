"""The vectors that come with condattn. They work out a vector for any word, so none is unknown."""

import hashlib
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import tokenizers
from safetensors.numpy import load_file

from condattn.core.paths import package_file
from condattn.core.storage import file_sha256, fingerprint, read_json, sha256_by_line_ending
from condattn.resources.catalogue import DEFAULT_VECTORS, RANDOM_VECTORS, WORDLLAMA
from condattn.text.languages import ENGLISH
from condattn.text.word_vectors import WordVectors

PIECES = "pieces.json"
TABLE = "vectors.safetensors"
CONTINUING = "##"  # opens a piece that cannot start a word
_DEVIATION = 0.25  # of each dimension


class IncludedVectors(WordVectors):
    name: str

    def __reduce__(self) -> tuple[Any, ...]:
        return included_vectors, (self.name,)

    def save(self, folder: Path, words: set[str]) -> dict[str, str]:
        return {"kind": self.name, "fingerprint": self.fingerprint}

    def matrix(self, words: Sequence[str]) -> np.ndarray:
        matrix = np.empty((len(words), self.dimensions), np.float16)
        for row, word in enumerate(words):
            matrix[row] = self._remembered(word)
        return matrix

    @cached_property
    def _remembered(self) -> Callable[[str], np.ndarray]:
        """Each chunk of texts asks for the common words again."""
        return lru_cache(maxsize=2**14)(lambda word: self._vector_of(word).astype(np.float16))

    @abstractmethod
    def _vector_of(self, word: str) -> np.ndarray: ...


class RandomVectors(IncludedVectors):
    """They tell words apart, and know nothing about them. A word's signs are the bits of its hash."""

    name = RANDOM_VECTORS
    fingerprint = RANDOM_VECTORS

    @property
    def dimensions(self) -> int:
        return 256

    def suits(self, language: str, common_words: Sequence[str]) -> bool:
        return True

    def _vector_of(self, word: str) -> np.ndarray:
        digest = hashlib.sha256(word.encode(errors="surrogatepass")).digest()
        return np.where(np.unpackbits(np.frombuffer(digest, np.uint8)), _DEVIATION, -_DEVIATION)


class PieceVectors(IncludedVectors):
    """A word is the mean of its pieces."""

    def __init__(self, table: Path, key: str, pieces: Path) -> None:
        self.fingerprint = fingerprint([file_sha256(table), sha256_by_line_ending(pieces)[1]])
        self._table = load_file(table)[key]

    @property
    def dimensions(self) -> int:
        return int(self._table.shape[1])

    def suits(self, language: str, common_words: Sequence[str]) -> bool:
        return language == ENGLISH


class DefaultVectors(PieceVectors):
    """Made by tools/build_vectors.py. Most words are one piece, and all get one length."""

    name = DEFAULT_VECTORS

    def __init__(self) -> None:
        folder = package_file("condattn", f"resources/{self.name}")
        super().__init__(folder / TABLE, "vectors", folder / PIECES)
        self._rows = {piece: row for row, piece in enumerate(read_json(folder / PIECES))}

    @property
    def pieces(self) -> list[str]:
        """Whole words come first, by how common they are."""
        return list(self._rows)

    def piece_matrix(self, pieces: Sequence[str]) -> np.ndarray:
        """Their vectors, at any length. For many words of one piece this is much quicker than `matrix`."""
        return np.asarray(self._table[[self._rows[piece] for piece in pieces]], np.float32)

    def _vector_of(self, word: str) -> np.ndarray:
        total = self._table[[self._rows[piece] for piece in self._split(word.lower())]].sum(axis=0, dtype=np.float32)
        return np.asarray(total * _DEVIATION / max(np.sqrt(np.square(total).mean()), 1))

    def _split(self, word: str) -> Iterator[str]:
        """The longest piece first, as in WordPiece. A character that is in none falls back on its bytes."""
        start = 0
        while start < len(word):
            marks = (CONTINUING, "") if start else ("",)
            pieces = ((mark + word[start:end], end) for end in range(len(word), start, -1) for mark in marks)
            piece, end = next((each for each in pieces if each[0] in self._rows), ("", start + 1))
            yield from [piece] if piece else map(byte_piece, word[start].encode(errors="surrogatepass"))
            start = end


class WordLlama(PieceVectors):
    name = WORDLLAMA

    def __init__(self) -> None:
        # Importing the package would reconfigure logging, and its loader would go online.
        tokenizer = package_file("wordllama", "tokenizers/l2_supercat_tokenizer_config.json")
        table = package_file("wordllama", "weights/l2_supercat_256.safetensors")
        super().__init__(table, "embedding.weight", tokenizer)
        self._tokenizer = tokenizers.Tokenizer.from_file(str(tokenizer))

    def _vector_of(self, word: str) -> np.ndarray:
        vectors = self._table[self._tokenizer.encode(word, add_special_tokens=False).ids]
        return np.asarray(vectors.mean(axis=0, dtype=np.float32))


def byte_piece(byte: int) -> str:
    return f"<0x{byte:02X}>"


@cache
def included_vectors(name: str) -> IncludedVectors:
    if name == RANDOM_VECTORS:
        return RandomVectors()
    return WordLlama() if name == WORDLLAMA else DefaultVectors()
