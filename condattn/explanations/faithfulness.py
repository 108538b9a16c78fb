"""Over many texts: does a model's attention point at the tokens that its predictions rest on?"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from scipy import stats

from condattn.errors import UserError
from condattn.explanations.tokens import drops
from condattn.inference.predictor import Predictor, as_read, predict_tokenized, tokens_for
from condattn.resources.records import Progress, no_progress
from condattn.text.features import Features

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
    random, rows, taus = np.random.default_rng(0), [], []
    for done, typed in enumerate(texts, 1):
        text = as_read(predictor, tokens_for(predictor, typed))
        if length := len(text.tokens):
            attention = np.array(predict_tokenized(predictor, [text])[0].attention)
            ranked, shuffled = _top_sets(np.argsort(-attention, kind="stable")), _top_sets(random.permutation(length))
            rests = [set(range(length)) - top for top in (*ranked, *shuffled)]
            fallen = drops(predictor, text, [*ranked, *shuffled, *rests, *({token} for token in range(length))])
            by_set, by_token = np.split(fallen, [4 * len(TOP_PERCENTS)])
            known = np.array([bool(each) for each in features.evidence(text.words)])
            rows.append([*by_set.reshape(4, -1).mean(axis=1), attention[known].sum(), known.mean()])
            if length > 1 and not math.isnan(tau := stats.kendalltau(attention, np.abs(by_token)).statistic):
                taus.append(tau)
        progress(done / len(texts))
    if not rows:
        raise UserError("These texts hold no words. Check the text column.")
    removed, removed_random, kept, kept_random, attended, share = np.mean(rows, axis=0).tolist()
    tau = fmean(taus) if taus else None
    return Faithfulness(len(rows), removed, removed_random, kept, kept_random, tau, attended, share)


def lexicons_of(predictors: Sequence[Predictor]) -> Features:
    return Features(tuple(lexicon for each in predictors for lexicon in each.checkpoint.features.lexicons))


def _top_sets(order: np.ndarray) -> list[set[int]]:
    return [set(order[: math.ceil(len(order) * percent / 100)].tolist()) for percent in TOP_PERCENTS]
