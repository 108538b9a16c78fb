"""One class a text: a softmax, with weights for rare classes."""

import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import special

from condattn.classify.objectives.base import Affine, Decision, Loss, Objective

if TYPE_CHECKING:
    from torch import Tensor

_ROUNDS = 20
_STEP = 0.3


class ClassObjective(Objective):
    @property
    def class_weights(self) -> np.ndarray:
        """In the loss. For macro-F1 a class with few rows gets more, or a model would be slow to learn it."""
        counts = self.totals.clip(min=1)
        weights = 1 / counts if self.balanced else 1 / counts + 1 / 300 if self._is_for_f1 else np.ones(len(counts))
        return np.asarray(weights * self.rows / (weights @ self.totals))

    @property
    def _is_for_f1(self) -> bool:
        return self.balanced is None and self.metric == "macro_f1"

    @property
    def prior_logits(self) -> np.ndarray:
        return np.log(self.shares)

    @property
    def base_logits(self) -> np.ndarray:
        return np.log(self.shares * self.class_weights)

    @property
    def first_bias(self) -> None:
        return None

    def row_weights(self, labels: np.ndarray) -> np.ndarray:
        return np.asarray(self.class_weights[labels])

    def row_losses(self, logits: np.ndarray, labels: np.ndarray) -> np.ndarray:
        return np.asarray(-special.log_softmax(logits, axis=1)[np.arange(len(labels)), labels])

    def loss(self, device: str) -> Loss:
        import torch

        loss = torch.nn.CrossEntropyLoss(torch.from_numpy(self.class_weights).float().to(device), reduction="sum")
        return lambda logits, labels: loss(logits, torch.from_numpy(labels).to(device))

    @staticmethod
    def mean_logits(logits: "Tensor") -> "Tensor":
        """They are centred, so that gradients see a logit and not a log-probability."""
        logarithms = logits.log_softmax(dim=-1).logsumexp(dim=0)
        return logarithms - logarithms.mean(dim=-1, keepdim=True)

    def fit_linear(self, inputs: Any, labels: np.ndarray, C: float = 1.0, **stopping: float) -> Affine:
        """With a weight for every class, even when there are two. A class that these rows lack keeps its base rate."""
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.linear_model import LogisticRegression

        weights = np.zeros((inputs.shape[1], len(self.totals)))
        bias = self.base_logits
        if inputs.shape[1] and len(set(labels)) > 1:
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                model = LogisticRegression(C=C, **stopping).fit(inputs, labels, self.row_weights(labels))
            halves = [-0.5, 0.5] if len(model.classes_) == 2 else 1  # of two classes, scikit-learn gives the difference
            weights[:, model.classes_] = model.coef_.T * halves
            bias[model.classes_] = model.intercept_ * halves + bias[model.classes_].mean()
        return Affine(weights, bias)

    def salience(self, weights: np.ndarray) -> np.ndarray:
        return np.asarray(weights.std(axis=1))

    def decision(self, values: np.ndarray) -> Decision:
        """For macro-F1, the rule with the best score that these probabilities let one expect.

        It reads no label, so few rows cannot mislead it as they would a search for thresholds. A class's F1 is
        2 hits / (true + predicted), so giving it one more text adds (2p - F1) / (true + predicted).
        """
        shares = self.shares
        decision = Decision.plain(len(self.totals))
        if not self._is_for_f1:
            return decision._replace(weights=shares.min() / shares) if self.balanced else decision

        def given_by(rule: Decision) -> np.ndarray:
            return self.target.matrix(self.target.decide(rule.margins(values)))

        predicted = shares
        hits = np.square(values).mean(axis=0)
        for _ in range(_ROUNDS):
            both = shares + predicted
            given = given_by(decision := Decision(both.min() / both, (hits / both).clip(min=self.least_threshold)))
            predicted = predicted + _STEP * (given.mean(axis=0) - predicted)
            hits = hits + _STEP * ((given * values).mean(axis=0) - hits)

        def expected_f1(rule: Decision) -> float:
            given = given_by(rule)
            return float(((given * values).mean(axis=0) / (shares + given.mean(axis=0))).sum())

        # Where all texts get about the same probabilities, the rounds swing from class to class and never settle.
        return max(decision, Decision.plain(len(shares)), key=expected_f1)
