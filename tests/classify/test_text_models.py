"""Every method keeps the one contract."""

import re

import numpy as np
import pytest
from conftest import ROOT

import condattn
from condattn.classify.config import Config
from condattn.classify.folds import cross_fit, make_folds
from condattn.classify.linear.features import LexiconCounts, MeanVectors, TfIdf
from condattn.classify.linear.regressions import Regression, StackedRegression
from condattn.classify.network import Network
from condattn.classify.scores import scores_of
from condattn.classify.text_model import Origin, labels_from
from condattn.classify.text_set import LabelledTexts, TextSet
from condattn.core.hardware import choose_hardware
from condattn.data.records import Lexicon
from condattn.data.targets import Classes
from condattn.files.dataset_file import DataFile
from condattn.text.features import Features
from condattn.text.vector_choice import word_vectors

CONFIG = Config(dataset="starter", language="en", variant="guided", encoder="conv", hidden_size=8, epochs=2)
FEATURES = Features.of([Lexicon("own", ("score",), ("good", "bad"), np.float32([[1], [-1]]))], CONFIG.reading.tokenizer)
THINGS = ["room", "meal", "view", "staff", "bed", "pool", "bar", "desk", "bath", "lift", "hall", "door"]
METHODS = {
    "regression": lambda: Regression((TfIdf(), MeanVectors(CONFIG.vectors), LexiconCounts(FEATURES))),
    "stacked": lambda: StackedRegression(TfIdf(), LexiconCounts(FEATURES)),
    "counting": lambda: StackedRegression(None, LexiconCounts(FEATURES)),
    "network": lambda: Network(CONFIG, FEATURES, word_vectors(CONFIG.vectors), choose_hardware("cpu", "fp32")),
}


def labelled(texts):
    return LabelledTexts.of(TextSet(texts, CONFIG.reading), np.arange(len(texts)) % 2, Classes(("no", "yes")))


@pytest.mark.parametrize("method", METHODS)
def test_a_model_is_fitted_in_memory_and_predicts_the_same_once_saved(method, tmp_path):
    rows = labelled(
        [f"{start} {word} {thing}" for start in ("a", "one") for thing in THINGS for word in ("bad", "good")]
    )
    model = METHODS[method]().fit(rows)
    texts = ["such a bad day", "such a good day"]
    values = model.values(texts)
    assert labels_from(model, values).tolist() == [0, 1] and values.sum(axis=1) == pytest.approx(1)
    origin = Origin(
        name=method,
        command="",
        dataset="rows",
        data=DataFile("rows.csv"),
        fingerprint="",
        rows=len(rows.labels),
        terms="",
        metric=rows.metric,
        fold_mean=1,
        pooled=scores_of(rows.target, rows.labels, rows.labels),
        warnings=[],
    )
    model.save(tmp_path / "model", origin)
    predictions = condattn.load(tmp_path / "model").predict(texts)
    assert [each.probabilities["yes"] for each in predictions] == pytest.approx(values[:, 1], abs=1e-5)
    assert predictions[0].in_lexicon == (False, False, True, False)


def test_tf_idf_knows_only_the_terms_of_the_rows_that_it_was_fitted_on():
    texts = TextSet(["good room", "good meal", "secret room", "secret meal"], CONFIG.reading)
    part = texts.take(np.array([0, 1]))
    shared, alone = TfIdf().fit(part), TfIdf().fit(TextSet(part, CONFIG.reading))
    assert " good" in shared.terms and shared.terms == alone.terms and not any("sec" in each for each in shared.terms)
    assert shared(texts).toarray() == pytest.approx(alone(texts).toarray())


@pytest.mark.parametrize("method", ["regression", "stacked"])
def test_texts_that_share_no_term_can_be_fitted(method):
    rows = labelled(list("abcdefghijkl"))
    assert METHODS[method]().fit(rows).values(["m"]).sum() == pytest.approx(1)


def test_cross_fitting_predicts_each_row_by_a_fit_without_it():
    folds = make_folds(np.array([1, 0, 1, 0, 0, 1]), 3)
    assert folds.tolist() == [0, 0, 1, 1, 2, 2]
    found = cross_fit(sum, lambda total, held: np.full(len(held), total), folds[::-1], range(3))
    assert found.unseen.tolist() == [14, 14, 10, 10, 6, 6]  # the other rows' positions, added up
    assert cross_fit(sum, lambda _, held: held, folds, [2]).rows.tolist() == [4, 5]


def test_one_module_makes_tf_idf():
    files = [path for path in ROOT.glob("condattn/**/*.py") if re.search(r"Tfidf\w+\(", path.read_text("utf-8"))]
    assert files == [ROOT / "condattn/classify/linear/features.py"]
