"""Intervals that allow for the luck of both the seeds and the test rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from condattn.classify.config import MAIN
from condattn.classify.scores import metric_of

_RESAMPLES = 2000
_WEIGHTS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Difference:
    """In points, with its 95% interval."""

    gain: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.gain:+.1f} points (95% interval {self.low:+.1f} to {self.high:+.1f})"


def bootstrap(truth: np.ndarray, predicted: dict[str, np.ndarray], metric: str, classes: int) -> dict[str, Difference]:
    """The main arm against each other. `predicted` is [seeds, rows] an arm; every arm gets the same draw of both."""
    seeds, rows = predicted[MAIN].shape
    tallies = {arm: _tally(truth * classes + labels, classes**2) for arm, labels in predicted.items()}

    def scores(arm: str, row_weights: np.ndarray, seed_weights: np.ndarray) -> np.ndarray:
        """[resamples], in percent. A weight is how often a resample holds that row, or that seed."""
        confusions = (row_weights @ tallies[arm]).reshape(-1, seeds, classes, classes)
        return np.asarray((100 * metric_of(metric, confusions) * seed_weights).mean(axis=1))

    resampled: dict[str, list[float]] = {arm: [] for arm in predicted}
    at_once = max(_WEIGHTS_AT_ONCE // max(rows, seeds * classes**2), 1)
    for row_weights, seed_weights in _resamples(rows, seeds, at_once):
        for arm in predicted:
            resampled[arm] += scores(arm, row_weights, seed_weights).tolist()
    observed = {arm: float(scores(arm, np.ones((1, rows)), np.ones((1, seeds)))[0]) for arm in predicted}

    differences = {}
    for arm in predicted:
        if arm != MAIN:
            low, high = np.percentile(np.subtract(resampled[MAIN], resampled[arm]), [2.5, 97.5]).tolist()
            differences[arm] = Difference(observed[MAIN] - observed[arm], low, high)
    return differences


def _resamples(rows: int, seeds: int, at_once: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    random = np.random.default_rng(0)
    for done in range(0, _RESAMPLES, at_once):
        count = min(at_once, _RESAMPLES - done)
        row_weights = random.multinomial(rows, np.full(rows, 1 / rows), count)
        yield row_weights, random.multinomial(seeds, np.full(seeds, 1 / seeds), count)


def _tally(cells: np.ndarray, size: int) -> sparse.csr_array:
    """[rows, seeds × size], so that weights on the rows multiply out to each seed's confusion matrix."""
    seeds, rows = cells.shape
    columns = (cells + size * np.arange(seeds)[:, None]).ravel()
    return sparse.csr_array((np.ones(cells.size), (np.tile(np.arange(rows), seeds), columns)), (rows, seeds * size))
