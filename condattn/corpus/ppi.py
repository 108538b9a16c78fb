"""Prediction-powered inference for shares and mean ratings, with power tuning (Angelopoulos et al. 2023).

share = mean(labels) + weight * (mean(predictions, unlabelled rows) - mean(predictions, labelled rows))

The estimate and its standard error are the paper's. Its normal interval is too short for a group with twenty labelled
rows, so ours is Wilson's, for the number of labels that would be as precise alone. That
number allows for errors of the model that the sample happens not to hold.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from condattn.data.targets import Rating, Target
from condattn.runs.verdict import ALPHA

_Z = float(special.ndtri(1 - ALPHA / 2))
_ROWS_TO_TELL = 10  # of a class, and of the others, before a group's own variance is believed as much as the corpus's


@dataclass
class Moments:
    """All that is kept of the unlabelled rows' predictions."""

    rows: int
    sums: np.ndarray  # [classes]
    squares: np.ndarray

    @classmethod
    def of(cls, predictions: np.ndarray) -> "Moments":
        predictions = predictions.astype(np.float64)
        return cls(len(predictions), predictions.sum(axis=0), np.square(predictions).sum(axis=0))

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(self.rows + other.rows, self.sums + other.sums, self.squares + other.squares)

    def __sub__(self, other: "Moments") -> "Moments":
        return Moments(self.rows - other.rows, self.sums - other.sums, self.squares - other.squares)

    @property
    def mean(self) -> np.ndarray:
        return self.sums / max(self.rows, 1)

    @property
    def variance(self) -> np.ndarray:
        return np.asarray(self.squares / max(self.rows, 1) - self.mean**2).clip(min=0)


class Estimate(NamedTuple):
    """The arrays are by class."""

    share: np.ndarray
    low: np.ndarray
    high: np.ndarray
    error: np.ndarray
    ratio: np.ndarray  # its variance over that of the labels alone
    weight: float


def estimate(
    target: Target, truth: np.ndarray, predicted: np.ndarray, rest: Moments, overall: Estimate | None = None
) -> Estimate:
    """`truth` and `predicted` [n, classes] are a random sample's. A group also gives the corpus's estimate."""
    n, classes = predicted.shape
    least, most = target.bounds
    if not n:
        ones = np.ones(classes)
        return Estimate(share=rest.mean, low=least * ones, high=most * ones, error=ones, ratio=ones, weight=0.0)
    evidence = target.evidence(truth)
    weight = _weight(truth, predicted, rest, evidence >= _ROWS_TO_TELL) if rest.rows else 0.0
    share = target.possible_means(truth.mean(axis=0) + weight * (rest.mean - predicted.mean(axis=0)))
    variance = (truth - weight * predicted).var(axis=0) / n + weight**2 * rest.variance / max(rest.rows, 1)
    ratio = _ratio(target, truth, variance)
    if overall:  # a few rows may fit the predictions by luck, and are not taken to show more than the corpus does
        ratio = np.maximum(ratio, (evidence * ratio + _ROWS_TO_TELL * overall.ratio) / (evidence + _ROWS_TO_TELL))
    ratio = ratio.clip(min=n / (n + rest.rows))  # no model is worth more than labelling every row
    if isinstance(target, Rating):
        # Student's. A few ratings may be alike by luck, so their variance is steadied by that of all.
        freedom = evidence + _ROWS_TO_TELL
        steadied = (n * truth.var(axis=0) + _ROWS_TO_TELL * target.scale.deviation**2) / freedom
        reach = special.stdtrit(freedom, 1 - ALPHA / 2) * np.sqrt(steadied * ratio / n)
        low = (share - reach).clip(min=least)
        high = (share + reach).clip(max=most)
    else:
        low, high = wilson(share, n / ratio, special.stdtrit(max(n - 1, 1), 1 - ALPHA / 2))
    return Estimate(share=share, low=low, high=high, error=np.sqrt(variance), ratio=ratio, weight=weight)


def _ratio(target: Target, truth: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """The estimate's variance over that of the labels alone, with errors added that the sample may have missed.

    A sample without any error cannot rule out a model that would make z² of them in as many rows: that is the end of
    Wilson's interval. So z² are added then, and fewer as more are seen. They are added to the labels' own variance as
    well, so that a useless model stays at 1.
    """
    # A wrong class is off by 1, which is two standard deviations of an even split. A wrong rating is taken to be too.
    error_size = 2 * target.scale.deviation if isinstance(target, Rating) else 1.0
    seen = variance * (len(truth) / error_size) ** 2
    alone = truth.var(axis=0) * len(truth) / error_size**2
    unseen = _Z**4 / (_Z**2 + seen)
    return np.where(np.ptp(truth, axis=0) > 0, (seen + unseen) / (alone + unseen), 1.0)


def _weight(truth: np.ndarray, predicted: np.ndarray, rest: Moments, is_telling: np.ndarray) -> float:
    """One for all classes, so that their shares add up to one."""
    both = Moments.of(predicted) + rest
    covariance = ((truth - truth.mean(axis=0)) * (predicted - predicted.mean(axis=0))).mean(axis=0)
    spread = (1 + len(truth) / rest.rows) * both.variance * both.rows / (both.rows - 1) + 1e-12
    # Past twice its own best weight, a class would do worse than by its labels alone.
    most = (2 * covariance / spread)[is_telling].min(initial=1.0)
    return max(min(float(covariance.sum() / spread.sum()), float(most)), 0.0)


def wilson(share: np.ndarray, rows: np.ndarray | int, z: float = _Z) -> np.ndarray:
    """[2, classes]: the low and the high ends."""
    pull = z**2 / rows
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return np.asarray((share + pull / 2 + np.stack([-reach, reach])) / (1 + pull)).clip(0, 1)


def difference(first: Estimate, second: Estimate) -> np.ndarray:
    """[4, classes]: the first's share less the second's, the ends of Newcombe's interval, and the p-value."""
    gap = first.share - second.share
    down = np.hypot(first.share - first.low, second.high - second.share)
    up = np.hypot(first.high - first.share, second.share - second.low)
    z = _Z * np.abs(gap) / np.where(gap > 0, down, up).clip(min=1e-12)
    return np.stack([gap, gap - down, gap + up, 2 * special.ndtr(-z)])


def are_clear(p_values: np.ndarray) -> np.ndarray:
    """By Holm's correction."""
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.asarray(adjusted < ALPHA)[np.argsort(order)]
