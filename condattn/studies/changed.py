"""The rows that the verdict's two models answer differently, in the first repeat."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from condattn.studies.config import FOLDS, WITH, WITHOUT
from condattn.studies.evaluator import Evaluator
from condattn.studies.findings import ChangedRow, ChangedRows, Outcome, Verdict
from condattn.studies.verdict import FoldAnswers, Results, pooled

_EXAMPLES = 3  # of rows fixed, and as many of rows broken
_EXAMPLE_TOKENS = range(4, 36)


def changed_rows(evaluator: Evaluator, results: Results, verdict: Verdict) -> ChangedRows:
    rows = evaluator.rows
    folds = {
        WITHOUT: results[verdict.without.key][WITHOUT][:FOLDS],
        WITH: results[verdict.with_lexicon.key][WITH][:FOLDS],
    }
    positions, _ = pooled(folds[WITH])
    labels = {arm: pooled(each)[1] for arm, each in folds.items()}
    values = {arm: np.concatenate([fold.values for fold in each]) for arm, each in folds.items()}
    attention = {arm: _attention(each) for arm, each in folds.items()}
    is_right = {arm: rows.target.is_right(each, rows.labels[positions]) for arm, each in labels.items()}
    moved = np.abs(values[WITH] - values[WITHOUT]).max(axis=1)

    def examples(outcome: str, is_so: np.ndarray) -> Iterator[ChangedRow]:
        """Those where a probability or the rating moved most come first."""
        for at in sorted(np.flatnonzero(is_so), key=lambda at: -moved[at]):
            words = evaluator.base.reading.tokens(rows.texts[positions[at]]).words
            in_lexicon = tuple(map(bool, evaluator.features.evidence(words)))
            # Without a match, the lexicon's words did not make the change.
            if any(in_lexicon) and len(words) in _EXAMPLE_TOKENS:
                yield ChangedRow(
                    row=int(positions[at]),
                    outcome=outcome,
                    moved=float(moved[at]),
                    tokens=words,
                    in_lexicon=in_lexicon,
                    predicted={arm: rows.written(each[at]) for arm, each in labels.items()},
                    attention={arm: tuple(attention[arm][at]) for arm in folds} if all(attention.values()) else None,
                )

    def outcome_of(outcome: str, is_so: np.ndarray) -> Outcome:
        return Outcome(int(is_so.sum()), tuple(islice(examples(outcome, is_so), _EXAMPLES)))

    return ChangedRows(
        name=verdict.with_lexicon.name,
        against=verdict.without.name,
        fixed=outcome_of("fixed", is_right[WITH] & ~is_right[WITHOUT]),
        broken=outcome_of("broken", is_right[WITHOUT] & ~is_right[WITH]),
    )


def _attention(folds: Sequence[FoldAnswers]) -> list[Any]:
    """Each row's, or nothing for a linear model."""
    return [weights for fold in folds for weights in fold.attention or ()]
