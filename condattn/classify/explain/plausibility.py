"""How far a ranking of a text's tokens agrees with what people marked as the reason for its label."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from condattn.data.records import Spans


class Agreement(NamedTuple):
    average_precision: float
    token_f1: float  # of as many top tokens as are marked


def marked_tokens(tokens: Sequence[tuple[int, int]], marks: Spans) -> np.ndarray:
    """Those of which at least half is marked, since a mouse often catches a neighbour's last letter."""
    covered = np.array([sum(max(min(end, b) - max(start, a), 0) for a, b in marks) for start, end in tokens])
    return np.asarray((covered > 0) & (2 * covered >= np.diff(np.reshape(tokens, (-1, 2)))[:, 0]))


def agreement(tokens: Sequence[tuple[int, int]], marks: Spans, order: np.ndarray) -> Agreement | None:
    """`order` has the weightiest token first. Inserted tags, which nobody could mark, are passed over.

    With all tokens marked, or none, every order is as good as another, and there is nothing to score.
    """
    hits = marked_tokens(tokens, marks)[[at for at in order if tokens[at][1] > tokens[at][0]]]
    if hits.all() or not hits.any():
        return None
    precisions = hits.cumsum() / np.arange(1, len(hits) + 1)
    return Agreement(float(precisions[hits].mean()), float(precisions[hits.sum() - 1]))
