"""Which models a verdict compares, and that choosing them flatters nothing."""

import numpy as np
import pytest

from condattn.studies import prose
from condattn.studies.findings import Difference, JudgedModel, Verdict
from condattn.studies.verdict import FoldAnswers, choose_models, compare

ROWS = 500
FOLDS = np.arange(ROWS).reshape(5, -1)


def accuracy(rows, labels):
    return labels.mean()  # every true label is 1


def answers(right, repeats=2):
    """Of a model that is right on these rows, or on about this share of each fold."""
    if isinstance(right, float):
        right = np.random.default_rng(round(100 * right)).random(ROWS) < right
    return [
        FoldAnswers(rows.tolist(), right[rows].mean(), [], right[rows].astype(int).tolist()) for rows in FOLDS
    ] * repeats


def model(without, with_it, repeats=2):
    return {
        "without": answers(without, repeats),
        "with": answers(with_it, repeats),
        "shuffled": answers(without, repeats),
    }


def verdict(**results):
    return compare(results, choose_models(results, accuracy))


def test_a_lexicon_that_helps_only_a_weak_model_does_not_help():
    assert verdict(weak=model(0.4, 0.6)).answer == "helps"
    assert verdict(weak=model(0.4, 0.6), strong=model(0.77, 0.77)).answer == "unclear"


def test_counting_that_beats_every_model_without_the_lexicon_helps():
    found = verdict(counting=model(0.3, 0.8), text=model(0.6, 0.6))
    assert found.answer == "helps" and found.over_none.gain == pytest.approx(0.2, abs=0.05)


def test_a_model_is_never_chosen_for_its_luck_on_the_fold_that_it_is_scored_on():
    """Each is right on half of the rows, and on all of one fold: 60% in all, and so is the best of them."""
    half = np.arange(ROWS) % 2 == 0
    lucky = {str(fold): model(half, half | (np.arange(ROWS) // 100 == fold)) for fold in range(5)}
    assert verdict(**lucky).over_none.gain == 0


def test_the_verdict_uses_the_folds_that_the_chosen_models_share():
    assert verdict(linear=model(0.5, 0.6, repeats=4), network=model(0.8, 0.9)).over_none.runs == 10
    assert verdict(linear=model(0.8, 0.9, repeats=4), network=model(0.5, 0.6)).over_none.runs == 20


@pytest.mark.parametrize("answer", ["helps", "hurts", "unclear"])
def test_the_headline_names_both_models(answer):
    gap = Difference(0, 0, 0)
    headline = prose.headline(Verdict(answer, JudgedModel("a", "one", 0), JudgedModel("b", "other", 0), True, gap, gap))
    assert "“one” with " in headline and "“other” without it" in headline
