"""The estimator, with predictions that are given."""

import numpy as np
import pytest
from scipy import special, stats

from condattn.corpus import ppi
from condattn.data.targets import Classes


def made_up(rows, seed=0, skill=2.0, shares=(0.6, 0.3, 0.1)):
    """Labels, and the probabilities of a model that leans to the first class."""
    draw = np.random.default_rng(seed)
    labels = draw.choice(3, rows, p=shares)
    return labels, special.softmax(skill * np.eye(3)[labels] + draw.normal(size=(rows, 3)) + [1, 0, 0], axis=1)


def estimate(labels, predicted, sample, overall=None):
    rest = ppi.Moments.of(predicted[sample:])
    return ppi.estimate(Classes.numbered(3), np.eye(3)[labels[:sample]], predicted[:sample], rest, overall)


def test_it_agrees_with_ppi_python():
    oracle = pytest.importorskip("ppi_py", reason="ppi-python, of the dev extra, is not installed")
    labels, predicted = made_up(5_000, skill=1)
    ours, arrays = estimate(labels, predicted, 600), (np.eye(3)[labels[:600]], predicted[:600], predicted[600:])
    low, high = oracle.ppi_mean_ci(*arrays, alpha=0.05)
    assert 0.1 < ours.weight < 1  # so it was tuned, and not clipped
    assert ours.share == pytest.approx(oracle.ppi_mean_pointestimate(*arrays), abs=1e-9)
    assert ours.error == pytest.approx((high - low) / 2 / stats.norm.ppf(0.975), abs=1e-9)
    assert [*ours.low, *ours.high] == pytest.approx([*low, *high], abs=0.003)  # Wilson's against the normal one


def test_wilsons_interval_is_scipys():
    theirs = stats.binomtest(3, 20).proportion_ci(method="wilson")
    assert ppi.wilson(np.array([0.15]), 20)[:, 0] == pytest.approx(theirs)


def test_a_difference_has_newcombes_interval():
    def alone(hits, rows):
        share = np.array([hits / rows])
        return ppi.Estimate(share, *ppi.wilson(share, rows), share, share, 0)

    gap, low, high, p = ppi.difference(alone(56, 70), alone(48, 80))[:, 0]
    assert (gap, low, high) == pytest.approx((0.2, 0.0524, 0.3339), abs=1e-4) and p < 0.05


def test_holm_stops_at_the_first_pair_that_is_not_clear():
    assert ppi.are_clear(np.array([0.04, 0.001, 0.03, 0.016])).tolist() == [False, True, False, True]


@pytest.mark.parametrize("sample", [15, 60, 600])
def test_intervals_hold_the_truth_where_counting_misses_it(sample):
    held = []
    for seed in range(300):
        labels, predicted = made_up(2_000, seed)
        overall = estimate(*made_up(3_000, seed + 1_000), 600)
        found, truth = estimate(labels, predicted, sample, overall), np.bincount(labels) / len(labels)
        held.append((found.low <= truth) & (truth <= found.high))
        assert found.share.sum() == pytest.approx(1)
    assert np.mean(held, axis=0).min() > 0.92
    assert np.mean(predicted.argmax(axis=1) == 1) < truth[1] - 0.03


@pytest.mark.parametrize(("share", "missed", "sample"), [(0.3, 0.03, 100), (0.03, 0.2, 300)])
def test_a_sample_without_any_of_a_sure_models_errors_still_holds_the_truth(share, missed, sample):
    found = share * (1 - missed)
    rest = ppi.Moments(
        20_000, sums=20_000 * np.array([found, 1 - found]), squares=20_000 * np.array([found, 1 - found])
    )
    truth = np.eye(2)[(np.arange(sample) >= share * sample).astype(int)]
    interval = ppi.estimate(Classes.numbered(2), truth, truth, rest)
    assert interval.low[0] < share < interval.high[0]
    assert interval.high[0] - interval.low[0] < 0.7 * np.ptp(ppi.wilson(np.array([share]), sample))


@pytest.mark.parametrize(("skill", "most"), [(3, 0.75), (0, 1.003), (-2, 1.003)])
def test_a_good_model_narrows_the_interval_and_a_bad_one_does_not_widen_it(skill, most):
    labels, predicted = made_up(5_000, skill=skill)
    found, (low, high) = estimate(labels, predicted, 600), ppi.wilson(np.bincount(labels[:600]) / 600, 600)
    assert ((found.high - found.low) / (high - low)).max() < most


def test_a_class_that_the_model_gets_backwards_is_not_made_worse():
    labels, predicted = made_up(5_000, skill=4)
    assert estimate(labels, predicted[:, [0, 2, 1]], 600).ratio.max() <= 1.001


def test_no_labels_or_one_class_give_wide_intervals():
    labels, predicted = made_up(100)
    none, alike = estimate(labels, predicted, 0), estimate(0 * labels, predicted, 5)
    assert (none.low.tolist(), none.high.tolist()) == ([0] * 3, [1] * 3)
    assert alike.share[0] == 1 and alike.low[0] < 0.6
