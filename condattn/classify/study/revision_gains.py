"""What some of the audit's changes gain on rows that did not suggest them."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from condattn.classify.config import MAIN
from condattn.classify.data import features_of
from condattn.classify.experiments.bootstrap import bootstrap
from condattn.classify.study.audit import audit_split
from condattn.classify.study.bench import Bench
from condattn.classify.study.config import COUNTING, RUNGS, TF_IDF, WITH
from condattn.classify.study.revision import Change, revised


def revision_gains(bench: Bench, changes: Sequence[Change]) -> dict[str, Any]:
    """For counting and for TF-IDF, as fractions, with 95% intervals from resampling the held-out rows."""
    training, held = audit_split(bench)
    lexicons = [revised(lexicon, changes, bench.base.reading.tokenizer) for lexicon in bench.study.lexicons]
    counts = {"before": bench.counts(WITH), MAIN: bench.counts_with(features_of(lexicons, bench.base))}
    gains = []
    for rung in (COUNTING, TF_IDF):
        first = bench.first_stage(rung, training, held)
        said = {arm: bench.second_stage(first, each, training, held).labels[None] for arm, each in counts.items()}
        found = bootstrap(bench.rows.labels[held], said, bench.rows.metric, len(bench.rows.classes))["before"]
        gains.append({"name": RUNGS[rung].name} | {name: points / 100 for name, points in asdict(found).items()})
    return {"changes": len(changes), "rows": len(held), "gains": gains}
