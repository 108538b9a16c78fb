"""From logits to probabilities that mean what they say, and from those to the label that suits the metric."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

_PULL = 3.0  # towards the expected values, about as hard as some rows would pull. Some may be all there are
_ROUNDS, _STEP = 20, 0.3


class Decision(NamedTuple):
    """The label is the class with the largest `weights * (probabilities - thresholds)`."""

    weights: np.ndarray
    thresholds: np.ndarray

    def __call__(self, probabilities: np.ndarray) -> np.ndarray:
        return np.asarray((self.weights * (probabilities - self.thresholds)).argmax(axis=-1))

    @classmethod
    def likeliest(cls, classes: int) -> "Decision":
        return cls(np.ones(classes, np.float32), np.zeros(classes, np.float32))


class Calibration(NamedTuple):
    """The logits to use are `bias`, plus each model's own times its multiple."""

    multiples: np.ndarray
    bias: np.ndarray
    decision: Decision
    loss: float  # this and the next are of the held-out rows
    predicted: np.ndarray


class Objective(NamedTuple):
    """What training aims at, given the training rows' labels."""

    counts: np.ndarray  # [classes]
    metric: str
    balanced: bool | None = None  # whether all classes count alike. None leaves it to the metric
    least_threshold: float = 0

    @classmethod
    def of(cls, labels: Sequence[int] | np.ndarray, classes: int, metric: str, balanced: bool | None) -> "Objective":
        return cls(np.bincount(labels, minlength=classes), metric, balanced)

    @property
    def shares(self) -> np.ndarray:
        return np.asarray(self.counts.clip(min=0.1) / self.counts.sum())

    @property
    def class_weights(self) -> np.ndarray:
        """In the loss. For macro-F1 a class with few rows gets more, or a model would be slow to learn it."""
        counts = self.counts.clip(min=1)
        weights = 1 / counts if self.balanced else 1 / counts + 1 / 300 if self._is_for_f1 else np.ones(len(counts))
        return np.asarray(weights * self.counts.sum() / (weights @ self.counts))

    @property
    def base_logits(self) -> np.ndarray:
        """What a model that is trained with those weights says before it has read anything."""
        return np.log(self.shares * self.class_weights)

    @property
    def _is_for_f1(self) -> bool:
        return self.balanced is None and self.metric == "macro_f1"

    def calibrate(self, logits: Sequence[np.ndarray], labels: np.ndarray, expected: Sequence[float]) -> Calibration:
        """From some models' logits for held-out rows, and the multiple that each is expected to deserve."""
        evidence, base = [each - self.base_logits for each in logits], np.log(self.shares)  # this undoes the weights
        multiples, bias = fit_multiples(evidence, base, labels, expected)
        log_probabilities = special.log_softmax(np.stack(evidence, axis=2) @ multiples + base + bias, axis=1)
        probabilities, loss = np.exp(log_probabilities), -log_probabilities[np.arange(len(labels)), labels].mean()
        decision, bias = self.decision(probabilities), base + bias - multiples.sum() * self.base_logits
        return Calibration(multiples, bias, decision, float(loss), decision(probabilities))

    def decision(self, probabilities: np.ndarray) -> Decision:
        """For macro-F1, the rule with the best score that these probabilities let one expect.

        It reads no label, so few rows cannot mislead it as they would a search for thresholds. A class's F1 is
        2 hits / (true + predicted), so giving it one more text adds (2p - F1) / (true + predicted).
        """
        shares, decision = self.shares, Decision.likeliest(len(self.counts))
        if not self._is_for_f1:
            return decision._replace(weights=shares.min() / shares) if self.balanced else decision
        predicted, hits = shares, np.square(probabilities).mean(axis=0)
        for _ in range(_ROUNDS):
            both = shares + predicted
            decision = Decision(both.min() / both, (hits / both).clip(min=self.least_threshold))
            given = np.eye(len(shares))[decision(probabilities)]
            predicted = predicted + _STEP * (given.mean(axis=0) - predicted)
            hits = hits + _STEP * ((given * probabilities).mean(axis=0) - hits)

        def expected_f1(rule: Decision) -> float:
            given = np.eye(len(shares))[rule(probabilities)]
            return float(((given * probabilities).mean(axis=0) / (shares + given.mean(axis=0))).sum())

        # Where all texts get about the same probabilities, the rounds swing from class to class and never settle.
        return max(decision, Decision.likeliest(len(shares)), key=expected_f1)


def fit_multiples(
    logits: Sequence[np.ndarray],
    offset: np.ndarray,
    labels: np.ndarray,
    expected: Sequence[float],
    row_weights: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The multiples, none below zero, and the bias that give `offset` plus the logits' sum the least loss."""
    stacked, count, classes = np.stack(logits, axis=2).astype(float), len(logits), len(offset)
    truth, weights = np.eye(classes)[labels], np.ones(len(labels)) if row_weights is None else row_weights
    start = np.r_[expected, np.zeros(classes)]

    def loss_and_gradient(values: np.ndarray) -> tuple[float, np.ndarray]:
        log_probabilities = special.log_softmax(stacked @ values[:count] + values[count:] + offset, axis=1)
        errors, apart = weights[:, None] * (np.exp(log_probabilities) - truth), values - start
        slopes = np.r_[np.einsum("rc,rck->k", errors, stacked), errors.sum(axis=0)]
        return _PULL * apart @ apart - weights @ (log_probabilities * truth).sum(axis=1), 2 * _PULL * apart + slopes

    least = np.repeat([0, -np.inf], [count, classes])
    found = optimize.minimize(loss_and_gradient, start, jac=True, bounds=optimize.Bounds(least)).x
    return found[:count], found[count:]
