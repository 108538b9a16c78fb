"""Texts in memory, which remember what has been worked out from them, so that folds and models can share it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from condattn.classify.folds import make_folds
from condattn.classify.objectives import objective_of
from condattn.classify.objectives.base import Objective
from condattn.data.targets import Target
from condattn.text.corpus import Reading, TokenizedTexts

T = TypeVar("T")


class Memo:
    """Keeps one result for each owner, such as a feature, for as long as that owner lives."""

    def __init__(self) -> None:
        self._results: WeakKeyDictionary[object, Any] = WeakKeyDictionary()

    def once(self, owner: object, compute: Callable[[], T]) -> T:
        if owner not in self._results:
            self._results[owner] = compute()
        result: T = self._results[owner]
        return result


class TextSet:
    """Texts and the way to tokenise them. `take` gives a part, which draws on what is known of the whole."""

    def __init__(self, texts: Iterable[str], reading: Reading) -> None:
        self.strings = list(texts)
        self.reading = reading
        self.memo = Memo()
        self.rows = np.arange(len(self.strings))  # their positions in the whole
        self._whole: TextSet | None = None

    @classmethod
    def of(cls, texts: Iterable[str], reading: Reading) -> "TextSet":
        """The same object, if it already is a set with this reading."""
        return texts if isinstance(texts, TextSet) and texts.reading == reading else cls(texts, reading)

    def __len__(self) -> int:
        return len(self.strings)

    def __iter__(self) -> Iterator[str]:
        return iter(self.strings)

    @property
    def whole(self) -> "TextSet":
        return self if self._whole is None else self._whole

    @cached_property
    def corpus(self) -> TokenizedTexts:
        return TokenizedTexts.of(map(self.reading.tokens, self.strings))

    def take(self, rows: np.ndarray) -> "TextSet":
        part = TextSet((self.strings[row] for row in rows), self.reading)
        part.rows = self.rows[rows]
        part._whole = self.whole
        return part

    def table(self, owner: object, compute: Callable[["TextSet"], Any]) -> Any:
        """These texts' rows of a table that is computed once for the whole. A row depends on its own text alone."""
        table = self.whole.memo.once(owner, lambda: compute(self.whole))
        return table if self._whole is None else table[self.rows]


@dataclass(frozen=True, eq=False)
class LabelledTexts:
    """What a text model is fitted on."""

    texts: TextSet
    labels: np.ndarray
    target: Target
    metric: str
    groups: np.ndarray  # rows of one group are never parted
    memo: Memo = field(default_factory=Memo)

    @classmethod
    def of(cls, texts: TextSet, labels: Sequence[Any] | np.ndarray, target: Target) -> "LabelledTexts":
        """With the target's own metric, and each row as a group of its own."""
        return cls(texts, np.asarray(labels), target, target.METRIC, np.arange(len(texts)))

    def take(self, rows: np.ndarray) -> "LabelledTexts":
        return LabelledTexts(self.texts.take(rows), self.labels[rows], self.target, self.metric, self.groups[rows])

    @cached_property
    def objective(self) -> Objective:
        return objective_of(self.target, self.labels, self.metric)

    def folds(self, count: int, seed: int | Sequence[int] = 0) -> np.ndarray:
        return make_folds(self.target.strata(self.labels), count, self.groups, np.random.default_rng(seed))
