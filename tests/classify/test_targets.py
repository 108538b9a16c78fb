"""Several labels a text, and ratings: training, scores, explanations and the tools around them."""

import csv
import io
import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from conftest import ROOT, TINY, show
from helpers.gradients import assert_complete
from helpers.targets import SETTINGS, write_coded, write_rated
from scipy import special, stats
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

import condattn
from condattn.classify.explain.conclusion import conclusion
from condattn.classify.explain.tokens import explain
from condattn.classify.explain.unseen import training_data
from condattn.classify.objectives import objective_of
from condattn.classify.record import read_record
from condattn.classify.scores import LabelScores, RatingScores, scores_of
from condattn.classify.variants import VARIANTS
from condattn.corpus import ppi
from condattn.data.targets import Labels, Rating, Scale
from condattn.files.dataset_file import DataFile
from condattn.files.own_data import read_dataset
from condattn.nn.attention import ConditionedAttention
from condattn.studies.config import EFFORTS, MODELS, Effort

BOTH = "the furious cast and the scared plot"
WRITERS = {"labels": write_coded, "rating": write_rated}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """For each task: its files, and the folder of a model of two seeds."""
    found = {}
    for task, write in WRITERS.items():
        files = write(folder := tmp_path_factory.mktemp(task))
        condattn.train(**files, **SETTINGS, variant="guided", seeds=2, out=folder / "model")
        found[task] = files, folder / "model"
    return found


def test_scores_agree_with_scikit_learn_and_scipy():
    draw = np.random.default_rng(0)
    truth, predicted = draw.random((2, 200, 5)) < [0.5, 0.2, 0.1, 0.05, 0.02]
    expected = {f"{each}_f1": metrics.f1_score(truth, predicted, average=each) for each in ("macro", "micro")}
    assert LabelScores.of(truth, predicted, 5).summary() == pytest.approx(expected)
    truth = draw.integers(1, 6, 200)
    predicted = (truth + draw.normal(size=200)).round(1)
    assert list(RatingScores.of(truth, predicted).summary().values()) == pytest.approx([
        stats.pearsonr(truth, predicted)[0],
        stats.spearmanr(truth, predicted)[0],
        metrics.mean_absolute_error(truth, predicted),
    ])  # fmt: skip
    assert RatingScores.of(truth, np.full(200, 0.1)).pearson == 0


@pytest.mark.parametrize("conditioning", ["none", "concat", "gate", "affine", "guided"])
def test_each_head_is_the_papers_attention_with_a_score_vector_of_its_own(conditioning, seeded_torch):
    several, one = ConditionedAttention(6, 2, conditioning, heads=3), ConditionedAttention(6, 2, conditioning)
    inputs = torch.randn(2, 4, 6), torch.randn(2, 4, 2), torch.tensor([[1, 1, 1, 1], [1, 1, 0, 0]])
    for head in range(3):
        own = {"score.weight": several.score.weight[[head]]} | (
            {"salience": several.salience[:, head]} if conditioning == "guided" else {}
        )
        one.load_state_dict(several.state_dict() | own)
        torch.testing.assert_close(several(*inputs).pooled[:, head], one(*inputs).pooled)
        torch.testing.assert_close(several(*inputs).weights[..., head], one(*inputs).weights)


def test_the_joint_regression_is_one_for_each_label():
    draw = np.random.default_rng(0)
    inputs = draw.normal(size=(2000, 4))
    labels = (draw.random((2000, 2)) < special.expit(inputs[:, :2] * [2, -1] - [0, 3])).astype(int)
    found = objective_of(Labels.numbered(2), labels).fit_linear(inputs, labels, tol=1e-7)
    for weights, column in zip(found.weights.T, labels.T, strict=True):
        assert weights == pytest.approx(LogisticRegression().fit(inputs, column).coef_[0], abs=0.02)


def test_a_rare_labels_threshold_from_held_out_rows_beats_a_half():
    draw, target = np.random.default_rng(0), Labels.numbered(2)
    logits = draw.normal(size=(30_500, 2)) * 1.5 - [0, 3]
    labels = (draw.random(logits.shape) < special.expit(logits)).astype(int)

    def score(balanced):
        rule = objective_of(target, labels[:500], balanced=balanced).calibrate([logits[:500]], labels[:500], [1])
        return scores_of(target, labels[500:], rule.decision.answers(target, logits[500:]).labels)["macro_f1"]

    assert score(None) > score(False) + 0.04


def test_each_label_attends_to_its_own_words(trained):
    (found,) = condattn.load(trained["labels"][1]).predict([BOTH])
    assert found.labels == ("anger", "fear") and found.rating is None
    assert [found.tokens[np.argmax(found.about(name).attention)] for name in found.labels] == ["furious", "scared"]
    for name in found.labels:
        seeds = found.about(name).members
        assert found.about(name).attention == pytest.approx(np.mean([each.attention for each in seeds], axis=0))
        assert found.values[name] == pytest.approx(np.mean([each.values[name] for each in seeds]), abs=1e-5)
    nothing, empty = condattn.load(trained["labels"][1]).predict(["the plot was a story", ""])
    assert (nothing.labels, nothing.label, empty.label) == ((), "none", None)


def test_a_rating_is_on_its_own_scale_and_explained_in_its_direction(trained):
    model = condattn.load(trained["rating"][1])
    low, high = model.predict(["the awful plot", "the superb plot"])
    assert low.rating < 30 and high.rating > 70 and not low.probabilities
    assert (low.focus, high.focus) == ("rated low", "rated high")
    for text in (low.text, high.text):
        found = explain(model, text, gradients=True)
        assert np.argmax(found.leave_one_out) == np.argmax(found.gradients.integrated.total) == 1


@pytest.mark.parametrize("task", WRITERS)
def test_the_record_is_that_of_the_model_as_saved(task, trained):
    files, folder = trained[task]
    model, test = condattn.load(folder), read_dataset(DataFile(str(files["data"]))).test
    predicted = [model.target.label(each.answer) for each in model.predict(test.texts)]
    assert scores_of(model.target, test.labels, predicted).summary() == pytest.approx(model.record.test.summary())
    assert model.record.score > 0.85 > model.record.references[model.target.CONSTANT]
    assert_complete(model, BOTH)


@pytest.mark.parametrize("task", WRITERS)
def test_every_variant_and_encoder_trains(task, trained, tmp_path):
    for number, variant in enumerate(VARIANTS):
        settings = TINY | {"variant": variant, "encoder": ("lstm", "bilstm", "conv")[number % 3]}
        found = condattn.train(**trained[task][0], **settings, out=tmp_path / str(number))
        assert found.task == task and found.test[found.metric] > 0.3


def test_the_command_line(trained, cli, tmp_path):
    (_, coded), (_, rated) = trained.values()
    found = cli("predict", coded, BOTH, "--json").json
    assert found["labels"] == list(found["attention_by_label"]) == ["anger", "fear"] and "label" not in found
    found = cli("predict", rated, "superb", "--json").json
    assert found["rating"] == pytest.approx(np.mean([each["rating"] for each in found["members"]]), abs=1)
    (tmp_path / "in.txt").write_text(f"{BOTH}\n\nthe plot\n")
    tables = [
        list(csv.DictReader(io.StringIO(cli("predict", each, "--input", tmp_path / "in.txt").out)))
        for each in (coded, rated)
    ]
    assert [row["labels"] for row in tables[0]] == ["anger, fear", "", "none"]
    assert list(tables[1][0]) == ["text", "rating", "tokens_cut"] and not tables[1][1]["rating"]
    found = cli("explain", coded, BOTH, "--label=fear", "--json").json
    assert found["tokens"][np.argmax(found["leave_one_out"])] == "scared"
    assert cli("explain", coded, BOTH, "--label=bliss").refused("bliss", "anger")
    assert cli("compare", coded, rated, "--text=x", f"--out={tmp_path}/x.svg").refused("one task")
    assert cli("train", "--dataset=starter", "--task=rating").refused("classes", "--task")
    for model in (coded, rated):
        found = cli("examples", model, model, "--faithfulness=5", "--json").json
        record = condattn.load(model).record
        assert found["models"][0][record.metric] == pytest.approx(record.score) and not found["counts"]["fixed"]


@pytest.mark.parametrize("task", WRITERS)
def test_an_experiment_and_an_added_dataset(task, trained, cli):
    files = trained[task][0]
    assert cli("resources", "add", "mine", files["data"]).status == 0
    assert cli("resources", "inspect", "--dataset=mine", "--json").json["task"] == task
    settings = {"lexicons": files["lexicons"], "vectors": files["vectors"], "jobs": 1, **TINY}
    cells = condattn.experiment("mine", variants=["baseline", "gate"], seeds=2, **settings).to_json()
    assert {cell["metric"] for cell in cells} == {"pearson" if task == "rating" else "macro_f1"}


def test_the_estimators(trained, tmp_path):
    for task, estimator in (("labels", condattn.LexiconClassifier), ("rating", condattn.LexiconRegressor)):
        files = trained[task][0]
        table = pd.read_csv(files["data"], keep_default_na=False)
        y = table.rating if task == "rating" else table.codes.str.get_dummies(";")
        model = estimator(files["lexicons"], vectors=str(files["vectors"]), **SETTINGS).fit(table.text, y)
        assert model.predict(table.text).shape == y.shape and model.score(table.text, y) > 0.7
        (found,) = condattn.load(model.save(tmp_path / task)).predict([BOTH])
        assert found.answer == (("anger", "fear") if task == "labels" else pytest.approx(model.predict([BOTH])[0]))


@pytest.mark.slow
@pytest.mark.parametrize(("task", "wrong", "lacking"), [("labels", "merry", "livid"), ("rating", "dull", "superb")])
def test_a_study_finds_the_wrong_entry_and_the_missing_word(task, wrong, lacking, tmp_path, monkeypatch):
    monkeypatch.setitem(EFFORTS, "quick", Effort(("counting", "tf-idf", "network"), 1, 1, 1))
    monkeypatch.setitem(MODELS, "network", replace(MODELS["network"], network={"variant": "guided", **TINY}))
    files = WRITERS[task](tmp_path, flawed=True)
    study = condattn.study(**files, sentence_encoder="none", jobs=1, out=tmp_path / "study")
    assert study.misleading.word[0] == wrong and lacking in set(study.missing.word[study.missing.clear])
    (found,) = condattn.load(study.checkpoint).predict([BOTH])
    assert task == found.target.TASK and found.target.about_right in study.report.read_text(encoding="utf-8")


@pytest.mark.parametrize("task", WRITERS)
def test_a_corpus_gets_intervals_that_hold_the_truth(task, trained, cli, tmp_path):
    table = pd.read_csv(WRITERS[task](tmp_path, rows=1200, seed=1)["data"], keep_default_na=False)
    truth = {"rating": table.rating.mean()} if task == "rating" else table.codes.str.get_dummies(";").mean()
    corpus = condattn.Corpus(table.assign(half=table.index % 2), text_column="text", jobs=1)
    for number, model in enumerate(({}, {"model": trained[task][1]})):
        found = corpus.shares(table[:150], by="half", out=tmp_path / str(number), **model)
        for row in found[found.group.isna()].itertuples():
            assert row.low < truth[row.label] < row.high and row.worth > 2 * 150
    assert ("The mean “rating”" in (tmp_path / "0/report.html").read_text(encoding="utf-8")) == (task == "rating")
    assert task in corpus.score(model=trained[task][1]).columns
    picked = cli(
        "corpus",
        "next",
        f"--input={tmp_path}/texts.csv",
        f"--model={trained[task][1]}",
        "--rows=3",
        f"--out={tmp_path}/next.csv",
    )
    assert picked.refused("ratings", "--pick") if task == "rating" else picked.status == 0


def test_intervals_of_a_mean_rating_hold_it_in_small_groups_too():
    draw, held, found = np.random.default_rng(0), [], None
    for rows in [200, 20, 5] * 200:
        ratings = draw.gamma(2, 1, rows + 1000)
        predicted = (0.7 * ratings + draw.normal(size=len(ratings)))[:, None]
        target = Rating(("r",), Scale(0, 20, 2, 2**0.5))
        rest = ppi.Moments.of(predicted[rows:])
        found = ppi.estimate(target, ratings[:rows, None], predicted[:rows], rest, found if rows < 200 else None)
        held.append(found.low[0] < 2 < found.high[0])
    assert np.reshape(held, (-1, 3)).mean(axis=0).min() > 0.92


@pytest.mark.slow
@pytest.mark.parametrize("task", WRITERS)
def test_every_tab_of_compare_and_examples(task, trained, home):
    for name in ("one", "other"):
        shutil.copytree(trained[task][1], home / "checkpoints" / name)
    for state in ({"measure": "Integrated gradients"}, {"tab": "Why"}, {"tab": "What if", "hidden": ["furious"]}):
        app = show("compare", task="texts", models=["one", "other"], text=f"{BOTH} was awful", **state)
        card = next(each.proto.body for each in app.get("html") if 'class="card"' in each.proto.body)
        card = card.split('class="card"')[1]
        assert not app.error and (card.count("furious</span>"), 'class="rating"' in card) == (
            (1, True) if task == "rating" else (2, False)
        )
    for tab in ("Texts", "Scores", "Words"):
        assert not show("examples", task="texts", examples_tab=tab).error


def test_ratings_that_differ_no_more_than_their_seeds_are_not_said_to_change(trained):
    low, near, high = condattn.load(trained["rating"][1]).predict(["awful", "awful", "superb"])
    near = replace(near, answer=near.answer + 1)
    assert "stays near" in conclusion("ab", [low, near], True) and "changes" in conclusion("ab", [low, high], True)


def test_a_stored_model_of_such_cells_as_classes_still_finds_its_rows(trained, tmp_path):
    with pytest.warns(UserWarning, match="no label"):
        folder = condattn.train(**trained["labels"][0], **TINY, task="classes", out=tmp_path / "old").checkpoint
    stored = json.loads((folder / "run.json").read_text())
    del stored["config"]["data"]["task"], stored["task"], stored["scale"]
    (tmp_path / "run.json").write_text(json.dumps(stored))
    assert "anger;fear" in training_data(read_record(tmp_path / "run.json")).labels


@pytest.mark.parametrize("task", WRITERS)
def test_a_stored_model_of_each_task_predicts_as_it_did(task):
    folder = ROOT / "tests/fixtures/format-4" / task
    expected = json.loads((folder.parent / f"{task}.json").read_text())
    (found,) = condattn.load(folder).predict([BOTH])
    assert found.values == pytest.approx(expected["values"], abs=1e-4)
    assert found.attention == pytest.approx(expected["attention"], abs=1e-4)
