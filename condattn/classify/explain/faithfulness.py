"""Over many texts: does a model's attention point at the tokens that its predictions rest on?"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import fmean

import numpy as np
from scipy import stats

from condattn.classify.explain.tokens import drops
from condattn.classify.predictor import Predictor, predict_tokenized
from condattn.core.errors import UserError
from condattn.core.progress import Progress, no_progress
from condattn.text.features import Features
from condattn.text.tokens import Tokenized

TOP_PERCENTS = (1, 5, 10, 20, 50)  # as in DeYoung et al. (2020)


@dataclass(frozen=True)
class Faithfulness:
    texts: int
    comprehensiveness: float
    comprehensiveness_random: float
    sufficiency: float
    sufficiency_random: float
    kendall_tau: float | None  # None if no text has two tokens that differ
    attention_on_lexicon_words: float
    share_of_lexicon_words: float


def sample_of(texts: Sequence[str], size: int) -> list[str]:
    """The same for every model and every visit."""
    return [texts[row] for row in sorted(np.random.default_rng(0).permutation(len(texts))[:size])]


def faithfulness(
    predictor: Predictor, texts: Sequence[str], features: Features, progress: Progress = no_progress
) -> Faithfulness:
    """`features` decides what a lexicon word is, so that a baseline can be held to another model's lexicons."""
    random, measured = np.random.default_rng(0), []
    for done, typed in enumerate(texts, 1):
        text = predictor.reading.tokens(typed)
        if text.tokens:
            measured.append(_of_one_text(predictor, text, features, random))
        progress(done / len(texts))
    if not measured:
        raise UserError("These texts hold no words. Check --text-column.")
    taus = [each.kendall_tau for each in measured if each.kendall_tau is not None]
    return Faithfulness(
        texts=len(measured),
        comprehensiveness=fmean(each.comprehensiveness for each in measured),
        comprehensiveness_random=fmean(each.comprehensiveness_random for each in measured),
        sufficiency=fmean(each.sufficiency for each in measured),
        sufficiency_random=fmean(each.sufficiency_random for each in measured),
        kendall_tau=fmean(taus) if taus else None,
        attention_on_lexicon_words=fmean(each.attention_on_lexicon_words for each in measured),
        share_of_lexicon_words=fmean(each.share_of_lexicon_words for each in measured),
    )


def _of_one_text(
    predictor: Predictor, text: Tokenized, features: Features, random: np.random.Generator
) -> Faithfulness:
    attention = np.array(predict_tokenized(predictor, [text])[0].attention)
    everything = set(range(len(attention)))
    most_attended = _top_sets(np.argsort(-attention, kind="stable"))
    at_random = _top_sets(random.permutation(len(attention)))
    removals = {
        "most attended": most_attended,
        "at random": at_random,
        "all but the most attended": [everything - kept for kept in most_attended],
        "all but some at random": [everything - kept for kept in at_random],
        "one by one": [{token} for token in sorted(everything)],
    }
    # One call for them all, since the model is quicker on a batch.
    in_order = iter(drops(predictor, text, [removed for sets in removals.values() for removed in sets]).tolist())
    fallen = {name: list(islice(in_order, len(sets))) for name, sets in removals.items()}

    tau = stats.kendalltau(attention, np.abs(fallen["one by one"])).statistic if len(attention) > 1 else math.nan
    in_lexicon = np.array([bool(each) for each in features.evidence(text.words)])
    return Faithfulness(
        texts=1,
        comprehensiveness=fmean(fallen["most attended"]),
        comprehensiveness_random=fmean(fallen["at random"]),
        sufficiency=fmean(fallen["all but the most attended"]),
        sufficiency_random=fmean(fallen["all but some at random"]),
        kendall_tau=None if math.isnan(tau) else float(tau),
        attention_on_lexicon_words=float(attention[in_lexicon].sum()),
        share_of_lexicon_words=float(in_lexicon.mean()),
    )


def lexicons_of(predictors: Sequence[Predictor]) -> Features:
    return Features(tuple(lexicon for each in predictors for lexicon in each.features.lexicons))


def _top_sets(order: np.ndarray) -> list[set[int]]:
    return [set(order[: math.ceil(len(order) * percent / 100)].tolist()) for percent in TOP_PERCENTS]
