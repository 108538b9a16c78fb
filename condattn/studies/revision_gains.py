"""What some of the audit's changes gain on rows that did not suggest them."""

from collections.abc import Sequence

import numpy as np

from condattn.classify.data import features_of
from condattn.classify.linear.features import LexiconCounts
from condattn.classify.linear.regressions import StackedRegression
from condattn.core.limits import LEAST_RUNS_FOR_A_VERDICT
from condattn.runs.verdict import Sample, jackknife, judge, on_a_split
from condattn.studies.audit import MEASURING_FOLD, audit_split
from condattn.studies.config import COUNTING, MODELS, TF_IDF, WITH
from condattn.studies.evaluator import Evaluator
from condattn.studies.findings import ModelGain, RevisionGains, Suggestion
from condattn.studies.revision import revised
from condattn.studies.verdict import FoldAnswers


def revision_gains(evaluator: Evaluator, changes: Sequence[Suggestion]) -> RevisionGains:
    """For counting and for TF-IDF, as fractions."""
    rows = evaluator.rows
    _, held = audit_split(evaluator)
    names, groups = np.unique(rows.groups[held], return_inverse=True)

    def sample(answers: FoldAnswers) -> Sample:
        predicted = np.array(answers.labels)

        def score_of(kept: np.ndarray) -> float:  # of whole groups, since their rows are alike
            is_kept = np.isin(groups, kept)
            return rows.score(held[is_kept], predicted[is_kept])

        return Sample.of([answers.score], [jackknife(score_of, len(names))])

    lexicons = [revised(lexicon, changes, evaluator.base.reading.tokenizer) for lexicon in evaluator.study.lexicons]
    counting = LexiconCounts(features_of(lexicons, evaluator.base))
    gains = []
    for model in (COUNTING, TF_IDF):
        methods = {
            "before": evaluator.method(model, WITH),
            "after": StackedRegression(evaluator.text_feature(model), counting),
        }
        answers = evaluator.answers(methods, repeat=0, fold=MEASURING_FOLD)
        found = on_a_split(sample(answers["after"]), sample(answers["before"]))
        # A linear model has no seed, so one run is as good as many.
        (gap,) = judge(found._replace(runs=LEAST_RUNS_FOR_A_VERDICT))
        gains.append(ModelGain(MODELS[model].name, gap))
    return RevisionGains(len(changes), len(held), tuple(gains))
