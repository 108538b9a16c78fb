"""What some of the audit's changes gain on rows that did not suggest them."""

from collections.abc import Sequence

from condattn.classify.config import MAIN
from condattn.classify.data import features_of
from condattn.classify.experiments.bootstrap import bootstrap
from condattn.classify.study.audit import audit_split
from condattn.classify.study.config import COUNTING, MODELS, TF_IDF, WITH
from condattn.classify.study.evaluator import Evaluator
from condattn.classify.study.findings import Gap, ModelGain, RevisionGains, Suggestion
from condattn.classify.study.revision import revised


def revision_gains(evaluator: Evaluator, changes: Sequence[Suggestion]) -> RevisionGains:
    """For counting and for TF-IDF, as fractions, with 95% intervals from resampling the held-out rows."""
    training, held = audit_split(evaluator)
    lexicons = [revised(lexicon, changes, evaluator.base.reading.tokenizer) for lexicon in evaluator.study.lexicons]
    counts = {"before": evaluator.counts(WITH), MAIN: evaluator.counts_with(features_of(lexicons, evaluator.base))}
    # The bootstrap takes rows to be independent, which those of one group are not.
    rows, gains = evaluator.rows, []
    widening = (len(held) / float(rows.evidence_weights(held).sum())) ** 0.5
    for model in (COUNTING, TF_IDF):
        first = evaluator.first_stage(model, training, held)
        predicted = {
            arm: evaluator.second_stage(first, each, training, held).labels[None] for arm, each in counts.items()
        }
        found = bootstrap(rows.labels[held], predicted, rows.metric, len(rows.classes))["before"]
        low, high = (found.gain + widening * (end - found.gain) for end in (found.low, found.high))
        gains.append(ModelGain(MODELS[model].name, Gap(found.gain / 100, low / 100, high / 100)))
    return RevisionGains(len(changes), len(held), tuple(gains))
