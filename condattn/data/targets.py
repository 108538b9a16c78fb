"""What is predicted of a text: one class, several labels, or a rating.

A model has an output for each of a target's `names`. Arrays of labels hold a class's position [rows], a 0 or 1 for each
label [rows, names], or the rating [rows]. `values` [rows, names] are probabilities, or the predicted rating.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from statistics import fmean, pstdev
from typing import Any, ClassVar, Self

import numpy as np
import scipy  # which loads its slow `special` only when that is used

from condattn.core.wording import quoted
from condattn.data.class_names import class_identity, in_order

CLASSES, LABELS, RATING = "classes", "labels", "rating"
NO_LABELS = "none"
TASKS_HELP = "One class a text, several labels, or a number. Default: a guess."
Cell = Any  # a label as people write it: a class's name, a tuple of labels' names, or a number
Label = Any  # and as a `Split` holds it
_RATING_STRATA, _ROWS_A_STRATUM = 5, 20


@dataclass(frozen=True)
class Target:
    """What the three have in common. Each is told to people by its `categories`, which a text is in or is not."""

    names: tuple[str, ...]
    scale: tuple[float, ...] = ()  # of a rating: its least, largest, mean and standard deviation

    TASK: ClassVar[str]
    METRIC: ClassVar[str] = "macro_f1"
    KEY: ClassVar[str]  # of an answer, in JSON and in tables
    NOUN: ClassVar[str]  # for one of the categories
    CONSTANT: ClassVar[str]  # the name of the reference that reads nothing
    LINEAR: ClassVar[str] = "TF-IDF logistic regression"  # and of the one that is linear
    ATTENDS_BY_LABEL: ClassVar[bool] = False
    IS_EXCLUSIVE: ClassVar[bool] = False  # whether a text's values add up to one
    IN_SHARES: ClassVar[bool] = True  # whether values are probabilities, and their means shares

    @classmethod
    def of(cls, cells: Sequence[Cell], column: str = "") -> Self:
        raise NotImplementedError

    @classmethod
    def numbered(cls, outputs: int) -> Self:
        return cls(tuple(map(str, range(outputs))))

    def to_json(self, key: str = "labels") -> dict[str, Any]:
        return {key: list(self.names), "task": self.TASK, "scale": list(self.scale)}

    def label(self, cell: Cell) -> Label:
        raise NotImplementedError

    def cell(self, label: Label) -> Cell:
        raise NotImplementedError

    def written(self, cell: Cell) -> str:
        return str(cell)

    def summary(self, cell: Cell, probabilities: dict[str, float]) -> str:
        return self.written(cell)

    @property
    def columns(self) -> list[str]:
        """Of a table of predictions."""
        return [self.KEY, *(f"p({name})" for name in self.names if self.IN_SHARES)]

    def row(self, cell: Cell, values: Sequence[float]) -> list[object]:
        """Under `columns`. It is empty for a text with no answer."""
        rounded = [round(float(value), 4) for value in values]
        if cell is None:
            return [None] * len(self.columns)
        return [self.written(cell), *rounded] if self.IN_SHARES else [*rounded]

    def fits(self, other: "Target") -> bool:
        """Whether their models answer the same question."""
        return (self.TASK, set(self.names)) == (other.TASK, set(other.names))

    def strangers(self, other: "Target") -> list[str]:
        """The other's names that this one lacks, however they are spelled."""
        return [name for name in other.names if class_identity(name) not in self._positions]

    @property
    def varies(self) -> bool:
        return len(self.names) > 1

    @property
    def size(self) -> str:
        return f"{len(self.names):,} {self.TASK}"

    @property
    def only(self) -> str:
        """The one answer that there is, unless it varies."""
        return quoted(self.names[0])

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {spelling: at for spell in (class_identity, str) for at, spelling in enumerate(map(spell, self.names))}

    def _position(self, name: str) -> int:
        return self._positions[name if name in self._positions else class_identity(name)]

    def matrix(self, labels: np.ndarray) -> np.ndarray:
        """[rows, names]: the values that would be exactly right."""
        return np.asarray(labels, float).reshape(len(labels), len(self.names))

    def values(self, logits: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def decide(self, margins: np.ndarray) -> np.ndarray:
        """Labels, from values less their thresholds."""
        raise NotImplementedError

    def closeness(self, values: np.ndarray) -> np.ndarray | None:
        """[rows]: how near each text is to another answer. None where there is no such line to be near."""
        return None

    def is_right(self, predicted: np.ndarray, truth: np.ndarray) -> np.ndarray:
        return np.asarray((predicted == truth).reshape(len(truth), -1).all(axis=1))

    @property
    def about_right(self) -> str:
        """What `is_right` means, unless that is plain."""
        return ""

    def strata(self, labels: np.ndarray) -> np.ndarray:
        """[rows]: the kinds of row that a split keeps in proportion."""
        return labels

    @property
    def categories(self) -> tuple[str, ...]:
        return self.names

    @property
    def about_categories(self) -> str:
        """Unless that is plain."""
        return ""

    @property
    def directions(self) -> np.ndarray:
        """[names, categories]: how each output speaks for each category."""
        return np.eye(len(self.names), dtype=np.float32)

    def in_categories(self, labels: np.ndarray) -> np.ndarray:
        """[rows, categories]"""
        return self.matrix(labels) > 0

    def categories_of(self, cell: Cell) -> tuple[str, ...]:
        return tuple(compress(self.categories, self.in_categories(np.array([self.label(cell)]))[0]))

    def counts(self, labels: Iterable[Label]) -> dict[str, int]:
        return dict(zip(self.categories, self.in_categories(np.array(list(labels))).sum(axis=0).tolist(), strict=True))

    def support(self, values: np.ndarray) -> np.ndarray:
        """[rows, categories]: how strongly a model speaks for each, as a share."""
        return values

    def focus(self, values: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """[rows]: the category that explanations are about, which is the answer's strongest."""
        return np.asarray((self.support(values) + self.in_categories(labels)).argmax(axis=1))


class Classes(Target):
    TASK, KEY, NOUN, CONSTANT, IS_EXCLUSIVE = CLASSES, "label", "class", "majority class", True

    @classmethod
    def of(cls, cells: Sequence[Cell], column: str = "") -> Self:
        return cls(in_order(set(cells)))

    def label(self, cell: Cell) -> Label:
        return self._position(cell)

    def cell(self, label: Label) -> Cell:
        return self.names[label]

    def summary(self, cell: Cell, probabilities: dict[str, float]) -> str:
        return f"{cell}, {probabilities[cell]:.0%}"

    def matrix(self, labels: np.ndarray) -> np.ndarray:
        return np.asarray(np.eye(len(self.names))[labels.astype(int)])

    def values(self, logits: np.ndarray) -> np.ndarray:
        return np.asarray(scipy.special.softmax(logits, axis=-1))

    def decide(self, margins: np.ndarray) -> np.ndarray:
        return np.asarray(margins.argmax(axis=-1))

    def closeness(self, values: np.ndarray) -> np.ndarray:
        return np.asarray(np.diff(np.sort(values, axis=1)[:, -2:], axis=1)[:, 0])


class Labels(Target):
    TASK, KEY, NOUN, CONSTANT, ATTENDS_BY_LABEL = LABELS, "labels", "label", "commonest label", True

    @classmethod
    def of(cls, cells: Sequence[Cell], column: str = "") -> Self:
        return cls(in_order({name for cell in cells for name in cell}))

    def label(self, cell: Cell) -> Label:
        given = set(map(self._position, cell))
        return tuple([int(at in given) for at in range(len(self.names))])

    def cell(self, label: Label) -> Cell:
        return tuple([name for name, is_given in zip(self.names, label, strict=True) if is_given])

    def written(self, cell: Cell) -> str:
        return ", ".join(cell) or NO_LABELS

    def summary(self, cell: Cell, probabilities: dict[str, float]) -> str:
        ranked = sorted(cell, key=lambda name: -probabilities[name])
        return ", ".join(f"{name} {probabilities[name]:.0%}" for name in ranked) or "no label"

    def values(self, logits: np.ndarray) -> np.ndarray:
        return np.asarray(scipy.special.expit(logits))

    def decide(self, margins: np.ndarray) -> np.ndarray:
        return (margins > 0).astype(int)

    def closeness(self, values: np.ndarray) -> np.ndarray:
        return np.asarray(np.abs(values - 0.5).min(axis=1))

    @property
    def about_right(self) -> str:
        return "A text counts as right if it gets all of its labels, and no other."

    @property
    def about_categories(self) -> str:
        return "A text may have several labels, or none."

    def strata(self, labels: np.ndarray) -> np.ndarray:
        """Each row's rarest label, so that a rare one reaches every part."""
        rarity = np.where(labels, labels.sum(axis=0), np.inf)
        return np.where(labels.any(axis=1), rarity.argmin(axis=1), len(self.names))


class Rating(Target):
    TASK, METRIC, KEY, NOUN, CONSTANT, IN_SHARES = RATING, "pearson", "rating", "rating", "mean rating", False
    LINEAR = "TF-IDF ridge regression"

    @classmethod
    def of(cls, cells: Sequence[Cell], column: str = "") -> Self:
        return cls((column or RATING,), (min(cells), max(cells), fmean(cells), pstdev(cells)))

    def label(self, cell: Cell) -> Label:
        return float(cell)

    def cell(self, label: Label) -> Cell:
        return float(label)

    def written(self, cell: Cell) -> str:
        low, high, *_ = self.scale
        return f"{cell:z,.{max(2 - int(np.floor(np.log10(high - low or 1))), 0)}f}"  # to a hundredth of the scale

    def fits(self, other: Target) -> bool:
        return super().fits(other) and self.scale[0] <= other.scale[2] <= self.scale[1]

    def strangers(self, other: Target) -> list[str]:
        return []

    @property
    def varies(self) -> bool:
        return self.scale[0] < self.scale[1]

    @property
    def size(self) -> str:
        return f"from {self.scale[0]:g} to {self.scale[1]:g}"

    @property
    def only(self) -> str:
        return f"{self.scale[0]:g}"

    def standardised(self, labels: np.ndarray) -> np.ndarray:
        """As models learn them, so that no setting depends on the unit."""
        return (self.matrix(labels) - self.scale[2]) / self.scale[3]

    def values(self, logits: np.ndarray) -> np.ndarray:
        low, high, mean, deviation = self.scale
        return (mean + deviation * logits.astype(float)).clip(low, high)

    def decide(self, margins: np.ndarray) -> np.ndarray:
        return margins[..., 0]

    def is_right(self, predicted: np.ndarray, truth: np.ndarray) -> np.ndarray:
        return np.asarray(np.abs(predicted - truth) <= self.scale[3] / 2)

    @property
    def about_right(self) -> str:
        return f"A rating counts as right within {self.written(self.scale[3] / 2)}, which is half a standard deviation."

    def strata(self, labels: np.ndarray) -> np.ndarray:
        count, seen = min(max(len(labels) // _ROWS_A_STRATUM, 2), _RATING_STRATA), Counter(labels.tolist())
        below = dict(zip(sorted(seen), np.cumsum([0, *map(seen.get, sorted(seen))]).tolist(), strict=False))
        return np.array([count * (2 * below[each] + seen[each]) // (2 * len(labels)) for each in labels.tolist()])

    @property
    def categories(self) -> tuple[str, ...]:
        return ("rated low", "rated high")

    @property
    def about_categories(self) -> str:
        low, high, mean, _ = self.scale
        return f"Ratings run from {low:g} to {high:g}, and “rated high” is above their mean, {mean:.5g}."

    @property
    def directions(self) -> np.ndarray:
        return np.array([[-1, 1]], np.float32)

    def in_categories(self, labels: np.ndarray) -> np.ndarray:
        return np.stack([labels <= self.scale[2], labels > self.scale[2]], axis=1)

    def support(self, values: np.ndarray) -> np.ndarray:
        low, high, mean, _ = self.scale
        return np.asarray((values - mean) / (high - low) @ self.directions)


TARGETS: dict[str, type[Target]] = {each.TASK: each for each in (Classes, Labels, Rating)}


def stored_target(stored: Mapping[str, Any], key: str = "labels") -> Target:
    """What has no task is from when there were only classes."""
    return TARGETS[stored.get("task", CLASSES)](tuple(stored[key]), tuple(map(float, stored.get("scale", ()))))
