"""Is a gap between two sets of runs more than seed noise?"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from scipy import stats

from condattn.experiments.plan import LEAST_RUNS_FOR_A_VERDICT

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
    for (index, (margin, _)), p in zip(tests.items(), holm([p for _, p in tests.values()]), strict=True):
        gain = others[index].mean - baseline.mean
        if min(baseline.n, others[index].n) < LEAST_RUNS_FOR_A_VERDICT:
            verdict = TOO_FEW
        else:
            verdict = UNCLEAR if p >= ALPHA else BETTER if gain > 0 else WORSE
        result[index] = Gap(gain, gain - margin, gain + margin, p, verdict)
    return result


def _welch(first: Summary, second: Summary) -> tuple[float, float]:
    """Half the interval's width, and p. SciPy's test from summaries gives no interval."""
    variances = [(each.sd or 0) ** 2 / each.n for each in (first, second)]
    error, gain = math.sqrt(sum(variances)), abs(second.mean - first.mean)
    if error < 1e-9:
        return 0.0, float(gain < 1e-9)
    freedom = error**4 / (variances[0] ** 2 / (first.n - 1) + variances[1] ** 2 / (second.n - 1))
    return float(stats.t.ppf(1 - ALPHA / 2, freedom) * error), float(2 * stats.t.sf(gain / error, freedom))


def holm(p_values: Sequence[float]) -> list[float]:
    adjusted, largest = [0.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[index] = largest = max(largest, min((len(p_values) - rank) * p_values[index], 1.0))
    return adjusted
