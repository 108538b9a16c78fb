"""The loss, and the way from logits to values that mean what they say, and from those to answers that suit the metric.

All three tasks are generalised linear models: the loss's slope is a row's expected outputs less its true ones.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy import optimize

from condattn.data.targets import Target

if TYPE_CHECKING:
    from torch import Tensor

_PULL = 3.0  # towards the expected values, about as hard as some rows would pull. Some may be all there are
LEAST_THRESHOLD = 0.1  # or what was hardly learned would be the answer at a probability of 2%
Loss = Callable[["Tensor", np.ndarray], "Tensor"]  # from logits and labels


class Answers(NamedTuple):
    values: np.ndarray
    labels: np.ndarray


class Decision(NamedTuple):
    """A target decides by the margins `weights * (values - thresholds)`."""

    weights: np.ndarray
    thresholds: np.ndarray

    def margins(self, values: np.ndarray) -> np.ndarray:
        return np.asarray(self.weights * (values - self.thresholds))

    def answers(self, target: Target, logits: np.ndarray) -> Answers:
        return Answers(values := target.values(logits), target.decide(self.margins(values)))

    @classmethod
    def plain(cls, outputs: int) -> "Decision":
        return cls(np.ones(outputs, np.float32), np.zeros(outputs, np.float32))


class Affine(NamedTuple):
    weights: np.ndarray  # [inputs, outputs]
    bias: np.ndarray  # [outputs]

    def __call__(self, inputs: Any) -> np.ndarray:
        return np.asarray(inputs @ self.weights + self.bias)


class Calibration(NamedTuple):
    """The logits to use are `bias`, plus each model's own times its multiple."""

    multiples: np.ndarray
    bias: np.ndarray
    decision: Decision
    loss: float  # this and the next are of the held-out rows
    predicted: np.ndarray


@dataclass(frozen=True)
class Objective:
    """What training aims at, given the training rows' labels."""

    target: Target
    totals: np.ndarray  # [outputs]: of the rows' true values
    rows: int
    metric: str
    balanced: bool | None = None  # whether rare classes count as common ones do. None leaves it to the metric
    least_threshold: float = 0
    fits_temperature: bool = True  # and a bias. Otherwise `calibrate` takes the multiples that are expected

    @property
    def shares(self) -> np.ndarray:
        return np.asarray(self.totals.clip(min=0.1) / self.rows)

    @property
    def prior_logits(self) -> np.ndarray:
        """What is right to say before reading anything."""
        raise NotImplementedError

    @property
    def base_logits(self) -> np.ndarray:
        """And what a model says then, which is trained with `row_weights`."""
        return self.prior_logits

    @property
    def first_bias(self) -> np.ndarray | None:
        """Of a network's output layer, if it is not to start at random."""
        return self.base_logits

    def row_weights(self, labels: np.ndarray) -> np.ndarray:
        return np.ones(len(labels))

    def truth(self, labels: np.ndarray) -> np.ndarray:
        """[rows, outputs]: what `expected` should be."""
        return self.target.matrix(labels)

    def expected(self, logits: np.ndarray) -> np.ndarray:
        return self.target.values(logits)

    def row_losses(self, logits: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """[rows]: negative log-likelihoods."""
        raise NotImplementedError

    def loss(self, device: str) -> Loss:
        """A network's, summed over a batch."""
        raise NotImplementedError

    @staticmethod
    def mean_logits(logits: "Tensor") -> "Tensor":
        """From [members, rows, outputs], those of the members' mean values."""
        raise NotImplementedError

    def fit_linear(self, inputs: Any, labels: np.ndarray, C: float = 1.0, **stopping: float) -> Affine:
        """`C` is scikit-learn's: the variance that is expected of a weight."""
        raise NotImplementedError

    def salience(self, weights: np.ndarray) -> np.ndarray:
        """From a regression's, how much each input tells: [inputs], or [inputs, labels] if each attends."""
        raise NotImplementedError

    def decision(self, values: np.ndarray) -> Decision:
        """From calibrated values for held-out rows."""
        return Decision.plain(len(self.totals))

    def constant(self, rows: int) -> Answers:
        """Of the reference that reads nothing."""
        values = np.tile(self.totals / self.rows, (rows, 1))
        return Answers(values, self.target.decide(values))

    def redundancy(self, labels: np.ndarray) -> float:
        """How many times over `row_losses` may count the same evidence."""
        return 1.0

    def main_part(self, vote: np.ndarray) -> np.ndarray:
        """Of what a lexicon's entry adds to the logits, the part by which it is judged."""
        return vote

    def disputes(self, values: np.ndarray, labels: np.ndarray) -> list[tuple[int, str, float | None]]:
        """From [models, rows, outputs]: rows that all answer otherwise, and how; with how sure, the surest first."""
        predicted, sure = values.mean(axis=0).argmax(axis=1), values.mean(axis=0).max(axis=1)
        is_other = ~self.target.in_categories(labels)[np.arange(len(labels)), predicted]
        rows = np.flatnonzero((values.argmax(axis=2) == predicted).all(axis=0) & is_other & (sure >= 0.75)).tolist()
        return [
            (row, self.target.names[predicted[row]], float(sure[row])) for row in sorted(rows, key=lambda r: -sure[r])
        ]

    def calibrate(self, logits: Sequence[np.ndarray], labels: np.ndarray, expected: Sequence[float]) -> Calibration:
        """From some models' logits for held-out rows, and the multiple that each is expected to deserve."""
        evidence = [each - self.base_logits for each in logits]  # this undoes the weights
        prior = self.prior_logits
        if self.fits_temperature:
            multiples, bias = self.fit_multiples(evidence, prior, labels, expected)
        else:
            multiples = np.array(expected)
            bias = np.zeros_like(prior)
        calibrated = np.stack(evidence, axis=2) @ multiples + prior + bias
        decision = self.decision(self.target.values(calibrated))
        loss = self.row_losses(calibrated, labels).mean()
        bias = prior + bias - multiples.sum() * self.base_logits
        return Calibration(multiples, bias, decision, float(loss), decision.answers(self.target, calibrated).labels)

    def fit_multiples(
        self,
        logits: Sequence[np.ndarray],
        offset: np.ndarray,
        labels: np.ndarray,
        expected: Sequence[float],
        row_weights: np.ndarray | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """The multiples, none below zero, and the bias that give `offset` plus the logits' sum the least loss."""
        stacked = np.stack(logits, axis=2).astype(float)
        count = len(logits)
        truth = self.truth(labels)
        weights = np.ones(len(labels)) if row_weights is None else row_weights
        start = np.r_[expected, 0 * offset]

        def loss_and_gradient(values: np.ndarray) -> tuple[float, np.ndarray]:
            total = stacked @ values[:count] + values[count:] + offset
            errors = weights[:, None] * (self.expected(total) - truth)
            apart = values - start
            slopes = np.r_[np.einsum("rc,rck->k", errors, stacked), errors.sum(axis=0)]
            return _PULL * apart @ apart + weights @ self.row_losses(total, labels), 2 * _PULL * apart + slopes

        least = np.repeat([0, -np.inf], [count, len(offset)])
        found = optimize.minimize(loss_and_gradient, start, jac=True, bounds=optimize.Bounds(least)).x
        return found[:count], found[count:]
