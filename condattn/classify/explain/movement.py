"""Where two models' attention differs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, zip_longest
from statistics import fmean

from condattn.classify.prediction import Member, Prediction


@dataclass(frozen=True)
class WordShift:
    word: str
    count: int
    mean_change: float


def changes(first: Sequence[float], second: Sequence[float]) -> list[float]:
    # One model may have cut a long text sooner than the other.
    return [after - before for before, after in zip_longest(first, second, fillvalue=0.0)]


def within_spread(first: Sequence[float], second: Sequence[float]) -> bool:
    """Whether the ranges of two models' members meet. With five of each, chance parts them once in 126 times."""
    return min(first) <= max(second) and min(second) <= max(first)


def changes_within_spread(first: Prediction, second: Prediction) -> list[bool]:
    """Parallel to `changes`. Empty unless both have members."""
    if not (first.members and second.members):
        return []
    by_token = (zip(*(member.attention for member in each.members), strict=True) for each in (first, second))
    return [within_spread(*pair) for pair in zip_longest(*by_token, fillvalue=(0.0,))]


def moved(first: Prediction | Member, second: Prediction | Member) -> float:
    """The share of attention that would have to move to turn one into the other: their total variation distance."""
    return sum(map(abs, changes(first.attention, second.attention))) / 2


def moved_between_seeds(prediction: Prediction) -> float:
    """The mean over the pairs of an ensemble's members."""
    return fmean(moved(*pair) for pair in combinations(prediction.members, 2))


def mean_moved(firsts: Sequence[Prediction], seconds: Sequence[Prediction]) -> float:
    return fmean(moved(first, second.about(first.focus)) for first, second in zip(firsts, seconds, strict=True))


def word_shifts(firsts: Sequence[Prediction], seconds: Sequence[Prediction], least: int) -> list[WordShift]:
    """The words that occur `least` times or more, from the greatest gain to the greatest loss."""
    by_word = defaultdict(list)
    for first, second in zip(firsts, seconds, strict=True):
        for word, change in zip(first.tokens, changes(first.attention, second.attention), strict=False):
            by_word[word].append(change)
    shifts = (WordShift(word, len(each), sum(each) / len(each)) for word, each in by_word.items() if len(each) >= least)
    return sorted(shifts, key=lambda shift: -shift.mean_change)
