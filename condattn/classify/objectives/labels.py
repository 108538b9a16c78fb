"""Several labels a text: a sigmoid and a threshold for each."""

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import optimize, special

from condattn.classify.objectives.base import LEAST_THRESHOLD, Affine, Answers, Decision, Loss, Objective

if TYPE_CHECKING:
    from torch import Tensor


class LabelObjective(Objective):
    @property
    def prior_logits(self) -> np.ndarray:
        return np.asarray(special.logit(self.shares.clip(max=1 - 0.1 / self.rows)))

    def row_losses(self, logits: np.ndarray, labels: np.ndarray) -> np.ndarray:
        return np.asarray((np.logaddexp(0, logits) - labels * logits).sum(axis=1))

    def loss(self, device: str) -> Loss:
        from torch.nn.functional import binary_cross_entropy_with_logits as loss

        return lambda logits, labels: loss(logits, logits.new_tensor(labels), reduction="sum")

    @staticmethod
    def mean_logits(logits: "Tensor") -> "Tensor":
        from torch.nn.functional import logsigmoid

        return logsigmoid(logits).logsumexp(dim=0) - logsigmoid(-logits).logsumexp(dim=0)

    def fit_linear(self, inputs: Any, labels: np.ndarray, C: float = 1.0, **stopping: float) -> Affine:
        """A logistic regression for each label, in one search: scikit-learn's would take one call a label."""
        prior = self.prior_logits
        shape = (inputs.shape[1] + 1, len(self.totals))
        # Rare labels' losses are much flatter. In these units all are about as steep, and the search is short.
        units = (1 / C + len(labels) * self.shares * (1 - self.shares) / 10) ** -0.5

        def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
            both = flat.reshape(shape) * units
            logits = Affine(both[1:], prior + both[0])(inputs)
            errors = special.expit(logits) - labels
            slopes = np.vstack([errors.sum(axis=0), inputs.T @ errors]) + both / C
            return self.row_losses(logits, labels).sum() + np.square(both).sum() / (2 * C), (slopes * units).ravel()

        options = {"maxiter": stopping.get("max_iter", 100), "ftol": stopping.get("tol", 1e-4) / 100, "maxcor": 5}
        found = optimize.minimize(
            loss_and_gradient, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options=options
        )
        both = found.x.reshape(shape) * units
        return Affine(both[1:], prior + both[0])

    def salience(self, weights: np.ndarray) -> np.ndarray:
        return np.abs(weights) / 2  # as between two classes

    def decision(self, values: np.ndarray) -> Decision:
        """A label's best threshold is half of its best F1 (Lipton et al. 2014), here the one that is to be expected."""
        thresholds = self.shares if self.balanced else np.full(len(self.totals), 0.5)
        if self.balanced is None and self.metric == "macro_f1":
            hits = -np.sort(-values, axis=0).cumsum(axis=0)
            best = (2 * hits / (hits[-1] + np.arange(1, len(values) + 1)[:, None])).max(axis=0)
            thresholds = (best / 2).clip(min=LEAST_THRESHOLD)
        return Decision(np.ones(len(thresholds)), thresholds)

    def constant(self, rows: int) -> Answers:
        values = super().constant(rows).values
        return Answers(values, self.target.decide(np.eye(len(self.totals))[values.argmax(axis=1)]))

    def main_part(self, vote: np.ndarray) -> np.ndarray:
        """Its own label's. A misplaced entry teaches its column the label that it really has, and so would hide."""
        return np.where(np.arange(len(vote)) == vote.argmax(), vote, 0)

    def redundancy(self, labels: np.ndarray) -> float:
        """Of two labels that shut each other out, the second tells nothing more."""
        varying = labels[:, labels.std(axis=0) > 0]
        return float(np.linalg.eigvalsh(np.corrcoef(varying.T))[-1]) if varying.shape[1] > 1 else 1.0
