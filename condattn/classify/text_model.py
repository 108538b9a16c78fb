"""The contract of a text model. A study and a corpus know models by this alone.

A `Method` is fitted on `LabelledTexts` in memory, and gives a `TextModel`, which predicts and saves itself. The methods
are `network.Network`, and the regressions in `linear.regressions`. `folds.cross_fit` cross-fits any of them.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from condattn.classify.objectives.base import Decision
from condattn.classify.prediction import Prediction
from condattn.classify.scores import Scores
from condattn.classify.text_set import LabelledTexts
from condattn.data.targets import Target
from condattn.files.dataset_file import DataFile


@dataclass(frozen=True, kw_only=True)
class Origin:
    """What a saved model says about how it came about. It has learned from every row, so its scores are from folds."""

    name: str
    command: str
    dataset: str
    data: DataFile  # the rows, so that Examples knows which texts the model has met
    fingerprint: str  # of those
    rows: int
    terms: str  # on which the data may be used
    metric: str
    fold_mean: float
    pooled: Scores  # of all folds' predictions together
    warnings: list[str]


class TextModel(Protocol):
    @property
    def target(self) -> Target: ...

    @property
    def decision(self) -> Decision:
        """The rule from values to answers, which suits the metric."""

    def values(self, texts: Iterable[str]) -> np.ndarray:
        """[texts, the target's names]: probabilities, or the rating. A `TextSet` saves work that is already done."""

    def predict(self, texts: Iterable[str]) -> list[Prediction]:
        """With each text's tokens and attention."""

    def save(self, folder: Path, origin: Origin) -> None:
        """As a checkpoint, which `condattn.load` opens."""


class Method(Protocol):
    def fit(self, rows: LabelledTexts) -> TextModel:
        """Whatever has to be chosen, such as a penalty or an epoch, is chosen within these rows."""


def labels_from(model: TextModel, values: np.ndarray) -> np.ndarray:
    return model.target.decide(model.decision.margins(values))
