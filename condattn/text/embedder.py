"""What a model needs of whatever turns its tokens into vectors."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from condattn.core.progress import Progress
from condattn.text.corpus import Splitting, TokenizedTexts
from condattn.text.tokens import Tokenized


class Embedder(ABC):
    """It stays outside the trained model. Unless it is fine-tuned, its vectors are worked out once for all epochs."""

    fingerprint: str
    is_contextual = False  # whether it gives a row for each token, and not for each distinct word

    @property
    @abstractmethod
    def dimensions(self) -> int: ...

    @abstractmethod
    def embed(self, texts: Sequence[Tokenized], corpus: TokenizedTexts) -> np.ndarray:
        """[rows, dimensions], in half precision. `corpus` holds the same texts."""

    @abstractmethod
    def embed_dataset(
        self, texts: Sequence[str], reading: Splitting, corpus: TokenizedTexts, bf16: bool, progress: Progress
    ) -> np.ndarray:
        """The same for many texts that are met again, so a slow embedder may keep its work on disk."""

    @abstractmethod
    def save(self, folder: Path, words: set[str]) -> dict[str, Any]:
        """Writes into a checkpoint what it needs for these words, and gives what `stored_embedder` takes."""

    @abstractmethod
    def suits(self, language: str, common_words: Sequence[str]) -> bool:
        """For texts in this language, with these as their commonest words. In doubt, it does."""

    def knows(self, word: str) -> bool:
        return True

    def versions(self) -> dict[str, str]:
        """For a run's record."""
        return {}
