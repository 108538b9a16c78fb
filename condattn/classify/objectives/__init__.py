"""How a model is fitted to each kind of target.

Start with `base`, which says what an objective is asked for. The other modules answer for one task each.
"""

from collections.abc import Sequence

import numpy as np

from condattn.classify.objectives.base import Objective
from condattn.classify.objectives.classes import ClassObjective
from condattn.classify.objectives.labels import LabelObjective
from condattn.classify.objectives.rating import RatingObjective
from condattn.data.targets import CLASSES, LABELS, RATING, Label, Target

OBJECTIVES: dict[str, type[Objective]] = {CLASSES: ClassObjective, LABELS: LabelObjective, RATING: RatingObjective}


def objective_of(
    target: Target, labels: Sequence[Label] | np.ndarray, metric: str | None = None, balanced: bool | None = None
) -> Objective:
    """From the training rows' labels."""
    totals = target.matrix(np.asarray(labels)).sum(axis=0)
    return OBJECTIVES[target.TASK](target, totals, len(labels), metric or target.METRIC, balanced)
