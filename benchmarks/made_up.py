"""A made-up sentiment task, whose telling words are known. The study's tests use it too."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

_SYLLABLES = [first + second for first in "bdfgklmprstvz" for second in "aeiou"]
_FILLERS = 1500
_CUES = 400
_AGREEMENT = 0.8  # how often a cue has its text's sign


class MadeUp:
    """A text is common and rare filler words, and three cues. Cues with even numbers are positive."""

    def __init__(self, seed: int) -> None:
        self._random = random = np.random.default_rng(seed)
        words = list(dict.fromkeys("".join(random.choice(_SYLLABLES, 3)) for _ in range(2 * (_FILLERS + _CUES))))
        self.fillers = words[:_FILLERS]  # the commonest first
        self.cues = words[_FILLERS : _FILLERS + _CUES]

    def rows(self, count: int) -> list[tuple[str, str]]:
        found = []
        for row in range(count):
            signs = (row + (self._random.random(3) > _AGREEMENT)) % 2
            cues = [self.cues[2 * rank + sign] for rank, sign in zip(self._ranks(_CUES // 2, 3), signs, strict=True)]
            fillers = [self.fillers[rank] for rank in self._ranks(_FILLERS, int(self._random.integers(3, 10)))]
            found.append((" ".join(self._random.permutation(cues + fillers)), ("positive", "negative")[row % 2]))
        return found

    def grouped_rows(self, groups: int, size: int, loyalty: float) -> list[tuple[str, str, str]]:
        """With no effect: no word bears on a label. But an author has pet words, and a label that this share keep."""
        found = []
        for group in range(groups):
            pets = self._random.choice(self.fillers[:300], 6, replace=False)
            for _ in range(size):
                words = [self.fillers[rank] for rank in self._ranks(_FILLERS, int(self._random.integers(3, 10)))]
                words += self._random.choice(pets, 3, replace=False).tolist()
                sign = (group + (self._random.random() > loyalty)) % 2
                found.append((" ".join(self._random.permutation(words)), ("positive", "negative")[sign], f"by {group}"))
        return found

    def lexicon(self, share: float) -> dict[str, float]:
        """It knows this share of the cues, evenly from the common to the rare."""
        known = [rank for rank in range(_CUES) if int((rank // 2 + 1) * share) > int(rank // 2 * share)]
        return {self.cues[rank]: 1.0 - 2 * (rank % 2) for rank in known}

    def irrelevant_lexicon(self) -> dict[str, float]:
        return {word: float(self._random.choice([-1, 1])) for word in self.fillers[::4]}

    def _ranks(self, size: int, count: int) -> np.ndarray:
        weights = 1 / (np.arange(size) + 5)
        return self._random.choice(size, count, p=weights / weights.sum())


def write_files(folder: Path, rows: Sequence[tuple[str, ...]], lexicon: dict[str, float]) -> tuple[Path, Path]:
    folder.mkdir(parents=True, exist_ok=True)
    files = folder / "rows.csv", folder / "words.csv"
    header = ("text", "label", "author")[: len(rows[0])]
    files[0].write_text("".join(",".join(row) + "\n" for row in [header, *rows]))
    files[1].write_text("word,score\n" + "".join(f"{word},{score}\n" for word, score in lexicon.items()))
    return files
