"""What a lexicon is worth in labelled rows."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from condattn.studies.config import MODELS, TF_IDF
from condattn.studies.findings import CurvePoint


def worth(curve: Sequence[CurvePoint]) -> str:
    """One sentence from the learning curve, which never reaches past the largest size that was tried."""
    if len(curve) < 2:
        return "There are too few rows for a learning curve, so the lexicon's worth in rows is unknown."
    sizes = [point.rows for point in curve]
    last = curve[-1]
    point = min(curve[:-1], key=lambda point: abs(math.log(point.rows / 200)))  # fixed, and not the most flattering
    size = point.rows
    room = last.rows - size
    without = np.maximum.accumulate([each.without for each in curve])  # more rows are taken never to hurt

    def extra_rows(gain: float) -> float:
        """How many more rows the model without the lexicon needs to gain as much."""
        target = without[sizes.index(size)] + gain
        if target > without[-1]:
            return math.inf
        return max(math.exp(np.interp(target, without, np.log(sizes))) - size, 0)

    def in_words(rows: float) -> str:
        return f"over {_roughly(room, math.floor):,}" if rows == math.inf else f"{min(_roughly(rows), room):,}"

    opening = f"For the model “{MODELS[TF_IDF].name}” with {size:,} training rows, this lexicon is"
    best, low, high = map(extra_rows, (point.gap.gain, point.gap.low, point.gap.high))
    if point.gap.low <= 0:
        opening += " not clearly worth any more labelled rows"
        if point.gap.high > 0 and high < math.inf:
            opening += f" (at most {in_words(high)})"
    else:
        amount = f"about {in_words(best)}" if best < math.inf else in_words(best)
        opening += f" worth {amount} more labelled rows"
        if low < math.inf:
            opening += f" (from {in_words(low)} to {in_words(high)})"
    if last.gap.low > 0:
        return f"{opening}; at {sizes[-1]:,}, the most that was tried, it adds {100 * last.gap.gain:.1f} points."
    fades = next(each for at, each in enumerate(curve) if all(later.gap.low <= 0 for later in curve[at:]))
    if point.gap.low <= 0:
        return f"{opening}, and at {sizes[-1]:,}, the most that was tried, its gain cannot be told from noise."
    return f"{opening}; by {fades.rows:,} its gain can no longer be told from noise."


def _roughly(rows: float, rounding: Callable[[float], int] = round) -> int:
    step = 10 if rows < 300 else 50 if rows < 1000 else 100
    return rounding(rows / step) * step
