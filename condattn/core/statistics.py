"""Is a gap between two sets of runs more than seed noise?"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy  # which loads its slow `stats` only when that is used

from condattn.core.limits import LEAST_RUNS_FOR_A_VERDICT

ALPHA = 0.05
BETTER, WORSE, UNCLEAR, TOO_FEW = "better", "worse", "no clear difference", "too few runs"


class Summary(NamedTuple):
    mean: float
    sd: float | None  # of the sample; None for one run
    n: int


@dataclass(frozen=True)
class Gap:
    gain: float
    low: float  # the 95% interval, which is not widened for the number of comparisons
    high: float
    p_adjusted: float
    verdict: str


def gaps(baseline: Summary, others: Sequence[Summary]) -> list[Gap | None]:
    """Welch's test of each against the baseline, Holm-corrected together. None where one run gives no deviation."""
    tests = {index: _welch(baseline, other) for index, other in enumerate(others) if min(baseline.n, other.n) > 1}
    result: list[Gap | None] = [None] * len(others)
    for (index, test), p in zip(tests.items(), holm([test.p for test in tests.values()]), strict=True):
        gain = others[index].mean - baseline.mean
        if min(baseline.n, others[index].n) < LEAST_RUNS_FOR_A_VERDICT:
            verdict = TOO_FEW
        else:
            verdict = UNCLEAR if p >= ALPHA else BETTER if gain > 0 else WORSE
        result[index] = Gap(gain, test.low, test.high, p, verdict)
    return result


class _Test(NamedTuple):
    low: float
    high: float
    p: float


def _welch(baseline: Summary, other: Summary) -> _Test:
    if max(baseline.sd or 0, other.sd or 0) < 1e-9:  # SciPy gives NaN
        gain = other.mean - baseline.mean
        return _Test(gain, gain, float(abs(gain) < 1e-9))
    with warnings.catch_warnings(action="ignore"):  # that one side's scores are all equal
        test = scipy.stats.ttest_ind(_scores_like(other), _scores_like(baseline), equal_var=False)
    low, high = test.confidence_interval(1 - ALPHA)
    return _Test(float(low), float(high), float(test.pvalue))


def _scores_like(summary: Summary) -> np.ndarray:
    """With its mean and deviation. The paper gives only those, and SciPy's test from summaries has no interval."""
    return np.asarray(summary.mean + (summary.sd or 0) * scipy.stats.zscore(np.arange(summary.n), ddof=1))


def holm(p_values: Sequence[float]) -> list[float]:
    adjusted, largest = [0.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[index] = largest = max(largest, min((len(p_values) - rank) * p_values[index], 1.0))
    return adjusted
