"""A rating: the squared error, in standard deviations."""

from typing import TYPE_CHECKING, Any

import numpy as np

from condattn.classify.objectives.base import Affine, Loss, Objective
from condattn.data.targets import Rating

if TYPE_CHECKING:
    from torch import Tensor

_FAR_OFF = 2.5  # of a model's usual errors


class RatingObjective(Objective):
    target: Rating

    @property
    def prior_logits(self) -> np.ndarray:
        return np.asarray(self.truth(self.totals / self.rows)[0])

    def truth(self, labels: np.ndarray) -> np.ndarray:
        return self.target.standardised(labels)

    def expected(self, logits: np.ndarray) -> np.ndarray:
        return logits

    def row_losses(self, logits: np.ndarray, labels: np.ndarray) -> np.ndarray:
        return np.asarray(np.square(logits - self.truth(labels))[:, 0] / 2)

    def loss(self, device: str) -> Loss:
        return lambda logits, labels: (logits - logits.new_tensor(self.truth(labels))).square().sum() / 2

    @staticmethod
    def mean_logits(logits: "Tensor") -> "Tensor":
        return logits.mean(dim=0)

    def fit_linear(self, inputs: Any, labels: np.ndarray, C: float = 1.0, **stopping: float) -> Affine:
        from sklearn.linear_model import Ridge

        if not (inputs.shape[1] and len(labels)):
            return Affine(np.zeros((inputs.shape[1], 1)), self.prior_logits)
        ridge = Ridge(1 / C).fit(inputs, self.truth(labels)[:, 0])
        return Affine(ridge.coef_[:, None], np.array([ridge.intercept_]))

    def salience(self, weights: np.ndarray) -> np.ndarray:
        return np.asarray(np.abs(weights[:, 0]))

    def disputes(self, values: np.ndarray, labels: np.ndarray) -> list[tuple[int, str, float | None]]:
        """Models fall short of every extreme rating, so they must also be on the other side of the mean."""
        errors = values[..., 0] - labels
        predicted = values[..., 0].mean(axis=0)
        mean = self.target.scale.mean
        is_far = np.abs(errors) > _FAR_OFF * errors.std(axis=1, keepdims=True)
        rows = np.flatnonzero((is_far & ((values[..., 0] > mean) != (labels > mean))).all(axis=0)).tolist()
        rows.sort(key=lambda row: -abs(predicted[row] - labels[row]))
        return [(row, self.target.written(predicted[row]), None) for row in rows]
