"""A model of several seeds, and one from a sample of the rows."""

import re

import numpy as np
import pytest
from conftest import TINY, flags_for, show

import condattn
from condattn.classify.config import Config
from condattn.classify.explain.tokens import explain
from condattn.classify.inputs import read_inputs
from condattn.classify.scores import ClassScores

TEXT = "the plot was not good , so very awful"


@pytest.fixture(scope="module")
def pair(files, tmp_path_factory):
    return condattn.train(**files, **TINY, seeds=2, out=tmp_path_factory.mktemp("pair") / "model").checkpoint


def test_its_members_are_the_single_seeds_and_it_says_their_mean(pair, tiny, cli):
    both, *alone = (cli("predict", model, TEXT, "--json").json for model in (pair, tiny(), tiny(seed=1)))
    assert both["members"] == [member for each in alone for member in each["members"]]
    assert both["attention"] == pytest.approx(np.mean([each["attention"] for each in alone], axis=0))
    assert both["probabilities"]["positive"] == pytest.approx(np.mean([e["probabilities"]["positive"] for e in alone]))
    assert [each.score for each in condattn.load(pair).record.members] == [
        condattn.load(tiny(seed=seed)).record.score for seed in (0, 1)
    ]


def test_it_scores_as_saved_and_repeats_by_its_command(pair):
    model = condattn.load(pair)
    test = read_inputs(model.record.config).dataset.test
    predicted = [model.labels.index(each.label) for each in model.predict(test.texts)]
    assert ClassScores.of(test.labels, predicted, 2) == model.record.test
    assert "--seeds=2" in model.record.command


def test_every_explanation_works_on_it(pair):
    model = condattn.load(pair)
    found = explain(model, TEXT, gradients=True)
    label, shorter = found.prediction.label, model.predict(TEXT.removesuffix(" awful"))[0]
    assert found.leave_one_out[-1] == pytest.approx(
        found.prediction.probabilities[label] - shorter.probabilities[label], abs=1e-6
    )
    assert sum(found.gradients.integrated.total) == pytest.approx(found.gradients.logit_change, abs=0.02)
    public = model.model(*model.inputs([TEXT])).softmax(dim=1)[0].tolist()
    assert public == pytest.approx(list(found.prediction.probabilities.values()), abs=1e-6)
    assert len(found.prediction.gate) == len(found.prediction.tokens)


def test_compare_says_how_far_its_seeds_differ(files):
    for variant in ("baseline", "guided"):
        condattn.train(**files, **TINY, seeds=2, variant=variant)
    cards = " ".join(each.proto.body for each in show("compare", task="reviews", text=TEXT).get("html"))
    assert len(re.findall("[12] of 2 seeds", cards)) == 2


def test_fine_tuning_takes_one_seed(cli):
    assert cli("train", "--dataset=starter", "--encoder=a/b", "--fine-tune", "--seeds=2").refused("--seeds")


def test_a_sample_is_the_same_for_every_seed_and_lies_within_a_larger_one():
    whole, small, large = (
        read_inputs(Config("starter", max_rows=rows, seed=rows or 0)).dataset for rows in (None, 50, 200)
    )
    assert (len(small.train), len(large.train), small.test) == (50, 200, whole.test)
    assert set(small.train.texts) < set(large.train.texts) < set(whole.train.texts)
    assert len(set(small.train.labels)) == 7
    assert read_inputs(Config("starter", max_rows=10**6)).dataset == whole


def test_a_model_from_a_sample_is_named_for_it(files, cli):
    trained = cli("train", *flags_for(files), "--max-rows=30", "--json").json
    assert trained["checkpoint"].endswith("reviews-gate-emb-conc-30") and trained["rows"]["train"] == 30
