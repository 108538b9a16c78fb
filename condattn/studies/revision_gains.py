"""What some of the audit's changes gain on rows that did not suggest them."""

from collections.abc import Sequence

import numpy as np

from condattn.classify.data import features_of
from condattn.core.limits import LEAST_RUNS_FOR_A_VERDICT
from condattn.runs.verdict import Sample, jackknife, judge, on_a_split
from condattn.studies.audit import audit_split
from condattn.studies.config import COUNTING, MODELS, TF_IDF, WITH
from condattn.studies.evaluator import Evaluator
from condattn.studies.findings import ModelGain, RevisionGains, Suggestion
from condattn.studies.revision import revised


def revision_gains(evaluator: Evaluator, changes: Sequence[Suggestion]) -> RevisionGains:
    """For counting and for TF-IDF, as fractions."""
    training, held = audit_split(evaluator)
    lexicons = [revised(lexicon, changes, evaluator.base.reading.tokenizer) for lexicon in evaluator.study.lexicons]
    counts = evaluator.counts_with(features_of(lexicons, evaluator.base)), evaluator.counts(WITH)
    rows, gains = evaluator.rows, []
    names, groups = np.unique(rows.groups[held], return_inverse=True)

    def sample(predicted: np.ndarray) -> Sample:
        def score_of(kept: np.ndarray) -> float:  # of whole groups, since their rows are alike
            is_kept = np.isin(groups, kept)
            return rows.score(held[is_kept], predicted[is_kept])

        return Sample.of([rows.score(held, predicted)], [jackknife(score_of, len(names))])

    for model in (COUNTING, TF_IDF):
        first = evaluator.first_stage(model, training, held)
        found = on_a_split(*(sample(evaluator.second_stage(first, each, training, held).labels) for each in counts))
        # A linear model has no seed, so one run is as good as many.
        gains.append(ModelGain(MODELS[model].name, *judge(found._replace(runs=LEAST_RUNS_FOR_A_VERDICT))))
    return RevisionGains(len(changes), len(held), tuple(gains))
