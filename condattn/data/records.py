"""What every reader returns."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from condattn.core.storage import fingerprint
from condattn.data.targets import Label, Target

Spans = tuple[tuple[int, int], ...]  # where stretches of a text start and end


class PublishedTexts(tuple[str, ...]):
    """Those of a catalogue's dataset. Only their tokens and states are cached, since both give the texts away."""


@dataclass(frozen=True)
class Split:
    texts: tuple[str, ...]
    labels: tuple[Label, ...]

    @classmethod
    def of(cls, rows: Iterable[tuple[str, Label]]) -> "Split":
        pairs = list(rows)
        return cls(tuple(text for text, _ in pairs), tuple(label for _, label in pairs))

    def __len__(self) -> int:
        return len(self.texts)


@dataclass(frozen=True)
class Dataset:
    name: str
    target: Target
    train: Split
    validation: Split
    test: Split
    metric: str = "macro_f1"
    notes: tuple[str, ...] = field(default=(), compare=False)  # what the reader guessed
    warnings: tuple[str, ...] = field(default=(), compare=False)  # what loses rows, or would flatter a score
    rationales: Mapping[str, str] = field(default_factory=dict, compare=False)  # by text: what people marked in it

    @property
    def labels(self) -> tuple[str, ...]:
        return self.target.names

    @property
    def splits(self) -> dict[str, Split]:
        return {"train": self.train, "validation": self.validation, "test": self.test}

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint([self.labels, [(split.texts, split.labels) for split in self.splits.values()]])

    @cached_property
    def test_fingerprint(self) -> str:
        """The same however many of the training rows are taken."""
        return fingerprint([self.labels, self.test.texts, self.test.labels])


@dataclass(frozen=True, eq=False)
class Lexicon:
    name: str
    columns: tuple[str, ...]
    words: tuple[str, ...]  # distinct entries as written: not yet normalised, and phrases included
    values: np.ndarray  # [words, columns], float32
    wildcards: bool = False  # whether * stands for any letters, and ? inside a word for one
    notes: tuple[str, ...] = ()  # what the reader merged or skipped, in sentences
    shareable: bool = True  # False if its file showed it to be licensed
    terms: str = ""  # if its file states them
    file_name: str = ""  # if it was given as a file, and not by a name


@dataclass(frozen=True, eq=False)
class VectorTable:
    words: list[str]  # distinct, in the file's order, which by custom is the most frequent first
    matrix: np.ndarray  # [words, dimensions], float16, memory-mapped
    fingerprint: str
    notes: tuple[str, ...] = ()
