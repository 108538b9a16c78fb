"""Is one model better than another, once the luck of both the seeds and the test rows is allowed for?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy  # which loads its slow `special` only when that is used

from condattn.core.limits import LEAST_RUNS_FOR_A_VERDICT

ALPHA = 0.05
BETTER = "better"
WORSE = "worse"
UNCLEAR = "no clear difference"
TOO_FEW = "too few runs"
HELPS = "helps"
HURTS = "hurts"
_GROUPS = 100


@dataclass(frozen=True)
class Difference:
    """A gain and its 95% interval, which leaves out zero exactly when `p_adjusted` is below 0.05."""

    gain: float
    low: float
    high: float
    p_adjusted: float | None = None
    runs: int = LEAST_RUNS_FOR_A_VERDICT  # of the model that has fewer
    weighs_rows: bool = True  # or else the seeds alone, which is Welch's test

    @property
    def is_clear(self) -> bool:
        return self.verdict in (BETTER, WORSE)

    @property
    def verdict(self) -> str:
        if self.runs < LEAST_RUNS_FOR_A_VERDICT:
            return TOO_FEW
        if self.low > 0:
            return BETTER
        return WORSE if self.high < 0 else UNCLEAR


class Sample(NamedTuple):
    """One model's scores on one test set."""

    mean: float
    sd: float | None  # over the seeds; None for one
    n: int
    jackknives: Sequence[Sequence[float]] = ()  # a run's is as `jackknife` gives it

    @classmethod
    def of(cls, scores: Sequence[float], jackknives: Sequence[Sequence[float]] = ()) -> "Sample":
        sd = float(np.std(scores, ddof=1)) if len(scores) > 1 else None
        return cls(float(np.mean(scores)), sd, len(scores), jackknives if all(map(len, jackknives)) else ())


class GainEstimate(NamedTuple):
    gain: float
    variances: list[tuple[float, int]]  # the parts of the gain's variance, each with its degrees of freedom
    runs: int
    weighs_rows: bool


def jackknife(score_of: Callable[[np.ndarray], float], rows: int) -> list[float]:
    """The score without each hundredth of the test rows. It holds no label, so it may be passed on."""
    if rows < 2:
        return []
    groups = np.random.RandomState(0).permutation(rows) % _GROUPS  # whose draws no release of NumPy may change
    return [round(score_of(np.flatnonzero(groups != group)), 6) for group in range(min(rows, _GROUPS))]


def on_a_split(ours: Sample, theirs: Sample) -> GainEstimate:
    """Obuchowski and Rockette's (1995) model: what the seeds vary by, and what all of them owe to the same rows."""
    variances = [((each.sd or 0) ** 2 / each.n, max(each.n - 1, 1)) for each in (ours, theirs)]
    if weighs_rows := bool(len(ours.jackknives) and len(theirs.jackknives)):
        first, second = np.array(ours.jackknives), np.array(theirs.jackknives)  # [runs, groups]
        shared = (first.mean(axis=0) - second.mean(axis=0)).var()
        for runs in (first, second):  # where seeds disagree on a row, their variance has counted it already
            shared -= (runs - runs.mean(axis=0)).var(axis=1).mean() / max(len(runs) - 1, 1)
        variances.append(((first.shape[1] - 1) * max(float(shared), 0), first.shape[1] - 1))
    return GainEstimate(ours.mean - theirs.mean, variances, min(ours.n, theirs.n), weighs_rows)


def over_folds(ours: Sequence[float], theirs: Sequence[float], folds: int) -> GainEstimate:
    """Folds share training rows too, so what they have in common is Nadeau and Bengio's (2003) estimate."""
    gains = np.subtract(ours, theirs)
    variance = float(gains.var(ddof=1)) * (1 / len(gains) + 1 / (folds - 1))
    return GainEstimate(float(gains.mean()), [(variance, len(gains) - 1)], runs=len(gains), weighs_rows=True)


def judge(*estimates: GainEstimate) -> list[Difference]:
    """A t-test of each. Several share one chance of error, by Holm's correction, which widens their intervals too."""
    tests = [_t_test(estimate) for estimate in estimates]
    smallest_p_first = sorted(range(len(tests)), key=lambda index: tests[index].p)
    found = {}
    adjusted = 0.0
    among = len(tests)
    for rank, index in enumerate(smallest_p_first):
        test = tests[index]
        estimate = estimates[index]
        left = len(tests) - rank
        if adjusted < ALPHA:  # Holm stops at the first that is not clear
            among = left
        adjusted = max(adjusted, min(left * test.p, 1.0))
        margin = test.error * float(scipy.special.stdtrit(test.freedom, 1 - ALPHA / 2 / among))
        found[index] = Difference(
            gain=estimate.gain,
            low=estimate.gain - margin,
            high=estimate.gain + margin,
            p_adjusted=adjusted,
            runs=estimate.runs,
            weighs_rows=estimate.weighs_rows,
        )
    return [found[index] for index in range(len(tests))]


class _TTest(NamedTuple):
    error: float  # the standard error
    freedom: float  # Satterthwaite's degrees of it
    p: float


def _t_test(estimate: GainEstimate) -> _TTest:
    error = max(sum(part for part, _ in estimate.variances), 1e-24) ** 0.5  # so that a rounding error is no gain
    spread = sum(part**2 / freedom for part, freedom in estimate.variances)
    freedom = error**4 / spread if spread else 1e6
    p = 2 * float(scipy.special.stdtr(freedom, -abs(estimate.gain) / error))
    return _TTest(error, freedom, p)


def lexicon_verdict(over_none: Difference, over_shuffled: Difference) -> str:
    """To help, a lexicon must beat both no lexicon and a shuffled copy of itself."""
    if over_none.verdict == over_shuffled.verdict == BETTER:
        return HELPS
    return HURTS if over_none.verdict == WORSE else UNCLEAR
