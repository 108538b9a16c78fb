"""What is predicted of a text: one class, several labels, or a rating.

A model has an output for each of a target's `names`. Arrays of labels hold a class's position [rows], a 0 or 1 for each
label [rows, names], or the rating [rows]. `values` [rows, names] are probabilities, or the predicted rating.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from statistics import fmean, pstdev
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import scipy  # which loads its slow `special` only when that is used

from condattn.core.storage import from_plain
from condattn.core.wording import quoted
from condattn.data.class_names import class_identity, in_order

CLASSES = "classes"
LABELS = "labels"
RATING = "rating"
NO_LABELS = "none"
TASKS_HELP = "One class a text, several labels, or a number. Default: a guess."
Cell = Any  # a label as people write it: a class's name, a tuple of labels' names, or a number
Label = Any  # and as a `Split` holds it
_RATING_STRATA = 5
_ROWS_A_STRATUM = 20


class Scale(NamedTuple):
    """Of a rating."""

    low: float
    high: float
    mean: float
    deviation: float


@dataclass(frozen=True)
class Target:
    """What the three tasks can be asked. Each is told to people by its `categories`, which a text is in or is not.

    The answers here are those for probabilities, which `Classes` and `Labels` share.
    """

    names: tuple[str, ...]

    TASK: ClassVar[str]
    METRIC: ClassVar[str] = "macro_f1"
    KEY: ClassVar[str]  # of an answer, in JSON and in tables
    NOUN: ClassVar[str]  # for one of the categories
    CONSTANT: ClassVar[str]  # the name of the reference that reads nothing
    LINEAR: ClassVar[str] = "TF-IDF logistic regression"  # and of the one that is linear
    SCORES_TITLE: ClassVar[str] = "Scores"  # over a view of how well a model does
    ATTENDS_BY_LABEL: ClassVar[bool] = False  # whether the network has an attention for each name

    @classmethod
    def of(cls, cells: Sequence[Cell], column: str = "") -> Self:
        raise NotImplementedError

    @classmethod
    def numbered(cls, outputs: int) -> Self:
        return cls(tuple(map(str, range(outputs))))

    def to_json(self, key: str = "labels") -> dict[str, Any]:
        """The keys that stand for it among a stored record's own. `stored_target` reads them."""
        return {key: list(self.names), "task": self.TASK, "scale": []}

    @classmethod
    def _from_stored(cls, names: tuple[str, ...], scale: Sequence[float]) -> Self:
        return cls(names)

    def label(self, cell: Cell) -> Label:
        raise NotImplementedError

    def cell(self, label: Label) -> Cell:
        raise NotImplementedError

    def written(self, cell: Cell) -> str:
        return str(cell)

    def summary(self, cell: Cell, probabilities: dict[str, float]) -> str:
        return self.written(cell)

    def probabilities(self, values: dict[str, float]) -> dict[str, float]:
        return values

    def why_not_the_likeliest(self, cell: Cell, probabilities: dict[str, float]) -> str:
        """Empty unless the answer needs explaining."""
        return ""

    def answer_json(self, cell: Cell, values: dict[str, float]) -> dict[str, Any]:
        return {self.KEY: cell, "probabilities": values}

    @property
    def columns(self) -> list[str]:
        """Of a table of predictions."""
        return [self.KEY, *(f"p({name})" for name in self.names)]

    def row(self, cell: Cell, values: Sequence[float]) -> list[object]:
        """Under `columns`. It is empty for a text with no answer."""
        if cell is None:
            return [None] * len(self.columns)
        return [self.written(cell), *(round(float(value), 4) for value in values)]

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
    def facts(self) -> dict[str, float]:
        """What a description of a dataset says besides the counts."""
        return {}

    @property
    def only(self) -> str:
        """The one answer that there is, unless it varies."""
        return quoted(self.names[0])

    @cached_property
    def _positions(self) -> dict[str, int]:
        """By each name's identity, and by the name as it is spelled, which comes first."""
        by_identity = {class_identity(name): at for at, name in enumerate(self.names)}
        return by_identity | {name: at for at, name in enumerate(self.names)}

    def _position(self, name: str) -> int:
        return self._positions[name if name in self._positions else class_identity(name)]

    def matrix(self, labels: np.ndarray) -> np.ndarray:
        """[rows, names]: the values that would be exactly right."""
        return np.asarray(labels, float).reshape(len(labels), len(self.names))

    def values(self, logits: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def as_inputs(self, values: np.ndarray) -> np.ndarray:
        """One model's values, on the scale on which a linear model can learn from them."""
        return np.asarray(np.log(values.clip(min=1e-3)))

    @property
    def bounds(self) -> tuple[float, float]:
        """The least and the largest that a value can be."""
        return 0, 1

    def possible_means(self, means: np.ndarray) -> np.ndarray:
        """[names]: estimates of the values' means, moved to where true means can lie."""
        return means.clip(*self.bounds)

    def evidence(self, truth: np.ndarray) -> np.ndarray:
        """[names]: how many rows of a `matrix` say something about each column's variance."""
        given = truth.sum(axis=0)
        return np.asarray(np.minimum(given, len(truth) - given))

    def decide(self, margins: np.ndarray) -> np.ndarray:
        """Labels, from values less their thresholds."""
        raise NotImplementedError

    def closeness(self, margins: np.ndarray) -> np.ndarray | None:
        """[rows]: how near each text is to another answer, from what `decide` takes. None if there is no such line."""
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
    """Each text is in exactly one."""

    TASK = CLASSES
    KEY = "label"
    NOUN = "class"
    CONSTANT = "majority class"
    SCORES_TITLE = "Classes"

    @classmethod
    def of(cls, cells: Sequence[Cell], column: str = "") -> Self:
        return cls(in_order(set(cells)))

    def label(self, cell: Cell) -> Label:
        return self._position(cell)

    def cell(self, label: Label) -> Cell:
        return self.names[label]

    def summary(self, cell: Cell, probabilities: dict[str, float]) -> str:
        return f"{cell}, {probabilities[cell]:.0%}"

    def why_not_the_likeliest(self, cell: Cell, probabilities: dict[str, float]) -> str:
        likeliest = max(probabilities, key=probabilities.__getitem__, default=None)
        if likeliest is None or likeliest == cell:
            return ""
        chance = probabilities[likeliest]
        return f"{likeliest} is likelier, at {chance:.0%}, but the model would then miss {cell} too often"

    def possible_means(self, means: np.ndarray) -> np.ndarray:
        shares = super().possible_means(means)
        return np.asarray(shares / shares.sum())

    def matrix(self, labels: np.ndarray) -> np.ndarray:
        return np.asarray(np.eye(len(self.names))[labels.astype(int)])

    def values(self, logits: np.ndarray) -> np.ndarray:
        return np.asarray(scipy.special.softmax(logits, axis=-1))

    def decide(self, margins: np.ndarray) -> np.ndarray:
        return np.asarray(margins.argmax(axis=-1))

    def closeness(self, margins: np.ndarray) -> np.ndarray:
        return np.asarray(np.diff(np.sort(margins, axis=1)[:, -2:], axis=1)[:, 0])


class Labels(Target):
    """A text has any number of them."""

    TASK = LABELS
    KEY = "labels"
    NOUN = "label"
    CONSTANT = "commonest label"
    ATTENDS_BY_LABEL = True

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

    def closeness(self, margins: np.ndarray) -> np.ndarray:
        return np.asarray(np.abs(margins).min(axis=1))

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


@dataclass(frozen=True)
class Rating(Target):
    """A number on a scale. Its one name is that of its column."""

    scale: Scale

    TASK = RATING
    METRIC = "pearson"
    KEY = "rating"
    NOUN = "rating"
    CONSTANT = "mean rating"
    LINEAR = "TF-IDF ridge regression"

    @classmethod
    def of(cls, cells: Sequence[Cell], column: str = "") -> Self:
        return cls((column or RATING,), Scale(min(cells), max(cells), fmean(cells), pstdev(cells)))

    def to_json(self, key: str = "labels") -> dict[str, Any]:
        return super().to_json(key) | {"scale": list(self.scale)}

    @classmethod
    def _from_stored(cls, names: tuple[str, ...], scale: Sequence[float]) -> Self:
        return cls(names, from_plain(Scale, scale))

    def label(self, cell: Cell) -> Label:
        return float(cell)

    def cell(self, label: Label) -> Cell:
        return float(label)

    def written(self, cell: Cell) -> str:
        """To a hundredth of the scale."""
        width = self.scale.high - self.scale.low or 1
        decimals = max(2 - int(np.floor(np.log10(width))), 0)
        return f"{cell:z,.{decimals}f}"

    def probabilities(self, values: dict[str, float]) -> dict[str, float]:
        return {}

    def answer_json(self, cell: Cell, values: dict[str, float]) -> dict[str, Any]:
        return {self.KEY: cell}

    @property
    def columns(self) -> list[str]:
        return [self.KEY]

    def row(self, cell: Cell, values: Sequence[float]) -> list[object]:
        return [None if cell is None else round(float(values[0]), 4)]

    def fits(self, other: Target) -> bool:
        if not isinstance(other, Rating):
            return False
        return super().fits(other) and self.scale.low <= other.scale.mean <= self.scale.high

    def strangers(self, other: Target) -> list[str]:
        return []

    @property
    def varies(self) -> bool:
        return self.scale.low < self.scale.high

    @property
    def size(self) -> str:
        return f"from {self.scale.low:g} to {self.scale.high:g}"

    @property
    def facts(self) -> dict[str, float]:
        return {"least": self.scale.low, "most": self.scale.high}

    @property
    def only(self) -> str:
        return f"{self.scale.low:g}"

    def standardised(self, labels: np.ndarray) -> np.ndarray:
        """As models learn them, so that no setting depends on the unit."""
        return (self.matrix(labels) - self.scale.mean) / self.scale.deviation

    def values(self, logits: np.ndarray) -> np.ndarray:
        return (self.scale.mean + self.scale.deviation * logits.astype(float)).clip(*self.bounds)

    def as_inputs(self, values: np.ndarray) -> np.ndarray:
        return values

    @property
    def bounds(self) -> tuple[float, float]:
        return self.scale.low, self.scale.high

    def evidence(self, truth: np.ndarray) -> np.ndarray:
        return np.array([len(truth) - 1])

    def decide(self, margins: np.ndarray) -> np.ndarray:
        return margins[..., 0]

    def is_right(self, predicted: np.ndarray, truth: np.ndarray) -> np.ndarray:
        return np.asarray(np.abs(predicted - truth) <= self.scale.deviation / 2)

    @property
    def about_right(self) -> str:
        reach = self.written(self.scale.deviation / 2)
        return f"A rating counts as right within {reach}, which is half a standard deviation."

    def strata(self, labels: np.ndarray) -> np.ndarray:
        """Bands of about as many rows each. Equal ratings share the band of their middle rank."""
        bands = min(max(len(labels) // _ROWS_A_STRATUM, 2), _RATING_STRATA)
        ranked = np.sort(labels)
        twice_the_rank = ranked.searchsorted(labels, "left") + ranked.searchsorted(labels, "right")
        return np.asarray(bands * twice_the_rank // (2 * len(labels)))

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
        return np.stack([labels <= self.scale.mean, labels > self.scale.mean], axis=1)

    def support(self, values: np.ndarray) -> np.ndarray:
        low, high, mean, _ = self.scale
        return np.asarray((values - mean) / (high - low) @ self.directions)


TARGETS: dict[str, type[Target]] = {each.TASK: each for each in (Classes, Labels, Rating)}


def stored_target(stored: Mapping[str, Any], key: str = "labels") -> Target:
    """What has no task is from when there were only classes."""
    kind = TARGETS[stored.get("task", CLASSES)]
    return kind._from_stored(tuple(stored[key]), stored.get("scale", ()))
