"""Over many texts: does each measure point at the tokens that predictions rest on, and at those that people mark?"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import scipy  # which loads its slow `stats` only when that is used

from condattn.classify.explain.measures import ATTENTION, LEAVE_ONE_OUT, MEASURES, Measured
from condattn.classify.explain.plausibility import agreement
from condattn.classify.explain.tokens import drops
from condattn.classify.predictor import Predictor
from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.progress import Progress, no_progress
from condattn.data.records import Spans
from condattn.files.rationales import spans_of
from condattn.text.features import Features

TOP_PERCENTS = (1, 5, 10, 20, 50)  # as in DeYoung et al. (2020)
RANDOM = "Random order"
IN_LEXICON = "Lexicon words first"


class RankingScores(NamedTuple):
    """One way to rank tokens. A figure is None where no text gives one."""

    comprehensiveness: float
    sufficiency: float
    kendall_tau: float | None  # with leave-one-out, by size
    average_precision: float | None = None
    token_f1: float | None = None


@dataclass(frozen=True)
class Faithfulness:
    texts: int
    marked_texts: int  # of which people marked some words, and not all
    measures: dict[str, RankingScores]  # and the two baseline rankings
    attention_on_lexicon_words: float
    share_of_lexicon_words: float

    def to_json(self) -> dict[str, Any]:
        """Attention's figures also stand at the top."""
        attention, random = self.measures[ATTENTION], self.measures[RANDOM]
        return vars(self) | {
            "measures": {name: each._asdict() for name, each in self.measures.items()},
            "comprehensiveness": attention.comprehensiveness,
            "comprehensiveness_random": random.comprehensiveness,
            "sufficiency": attention.sufficiency,
            "sufficiency_random": random.sufficiency,
            "kendall_tau": attention.kendall_tau,
        }


def sample_of(texts: Sequence[str], size: int) -> list[str]:
    """The same for every model and every visit."""
    return [texts[row] for row in sorted(np.random.default_rng(0).permutation(len(texts))[:size])]


def faithfulness(
    predictor: Predictor,
    texts: Sequence[str],
    features: Features,
    progress: Progress = no_progress,
    rationales: Mapping[str, str] | None = None,
) -> Faithfulness:
    """`features` decides what a lexicon word is, so that a baseline can be held to another model's lexicons."""
    random = np.random.default_rng(0)
    found = []
    for done, typed in enumerate(texts, 1):
        if (text := predictor.reading.tokens(typed)).tokens:
            marks = spans_of(rationales[typed], typed) if rationales and typed in rationales else ()
            found.append(_of_one_text(Measured(predictor, text), features, marks, random))
        progress(done / len(texts))
    if not found:
        raise UserError(f"These texts hold no words. Check {mention('text-column')}.")

    return Faithfulness(
        texts=len(found),
        marked_texts=sum(each.marked_texts for each in found),
        measures={name: _mean_scores([each.measures[name] for each in found]) for name in found[0].measures},
        attention_on_lexicon_words=fmean(each.attention_on_lexicon_words for each in found),
        share_of_lexicon_words=fmean(each.share_of_lexicon_words for each in found),
    )


def _mean_scores(scores: Sequence[RankingScores]) -> RankingScores:
    return RankingScores(
        comprehensiveness=fmean(each.comprehensiveness for each in scores),
        sufficiency=fmean(each.sufficiency for each in scores),
        kendall_tau=_mean_of_known(each.kendall_tau for each in scores),
        average_precision=_mean_of_known(each.average_precision for each in scores),
        token_f1=_mean_of_known(each.token_f1 for each in scores),
    )


def _mean_of_known(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _of_one_text(measured: Measured, features: Features, marks: Spans, random: np.random.Generator) -> Faithfulness:
    text = measured.text
    size = len(measured.text.tokens)
    in_lexicon = np.array([bool(each) for each in features.evidence(text.words)])
    at_random = random.permutation(size)
    weights = {name: np.array(measured.weights(name)) for name in MEASURES}
    weights |= {RANDOM: -np.argsort(at_random) + size, IN_LEXICON: in_lexicon.astype(float)}
    # Ties are broken at random.
    orders = {name: at_random[np.argsort(-each[at_random], kind="stable")] for name, each in weights.items()}

    tops = {name: _top_sets(order) for name, order in orders.items()}
    everything = frozenset(range(size))
    # One call for all the distinct sets, since the model is quicker on a batch.
    removals = list(dict.fromkeys(each for sets in tops.values() for top in sets for each in (top, everything - top)))
    fallen = dict(zip(removals, drops(measured.predictor, text, removals).tolist(), strict=True))
    scores = {}
    for name, order in orders.items():
        tau = math.nan
        if size > 1:
            tau = scipy.stats.kendalltau(abs(weights[name]), abs(weights[LEAVE_ONE_OUT])).statistic
        average_precision, token_f1 = agreement(measured.prediction.spans, marks, order) or (None, None)
        scores[name] = RankingScores(
            comprehensiveness=fmean(fallen[top] for top in tops[name]),
            sufficiency=fmean(fallen[everything - top] for top in tops[name]),
            kendall_tau=None if math.isnan(tau) else float(tau),
            average_precision=average_precision,
            token_f1=token_f1,
        )
    is_marked = scores[RANDOM].token_f1 is not None
    return Faithfulness(
        texts=1,
        marked_texts=int(is_marked),
        measures=scores,
        attention_on_lexicon_words=float(weights[ATTENTION][in_lexicon].sum()),
        share_of_lexicon_words=float(in_lexicon.mean()),
    )


def lexicons_of(predictors: Sequence[Predictor]) -> Features:
    return replace(
        predictors[0].features, lexicons=tuple(lexicon for each in predictors for lexicon in each.features.lexicons)
    )


def _top_sets(order: np.ndarray) -> list[frozenset[int]]:
    return [frozenset(order[: math.ceil(len(order) * percent / 100)].tolist()) for percent in TOP_PERCENTS]
