"""Whether what a lexicon knows gets through."""

import random

import numpy as np
import pytest
import torch
from conftest import TINY
from sklearn.metrics import confusion_matrix

import condattn
from condattn.classify.data import prepare
from condattn.classify.explain.what_if import WhatIf
from condattn.classify.guidance import counts_of, fit_regression
from condattn.classify.inputs import read_inputs
from condattn.classify.objectives import objective_of
from condattn.classify.outputs import outputs_of
from condattn.classify.variants import VARIANTS
from condattn.data.targets import Classes
from condattn.resources import library


@pytest.fixture(scope="module")
def cue_task(tmp_path_factory):
    """Each text holds a cue of either class. A cue is a word of its own, and only the lexicon says which one counts.

    A cue's vector gives its class. The lexicon gives no class, so it can help only by saying where to look.
    """
    folder, draw = tmp_path_factory.mktemp("cues"), random.Random(0)
    syllables = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
    names = iter(dict.fromkeys("".join(draw.choices(syllables, k=4)) for _ in range(3000)))
    vectors = {word: [0, *(draw.gauss(0, 1) for _ in range(3))] for word in ("the", "film", "was", "so")}
    texts, counting = ["text,label"], []
    for row in range(800):
        cues = [next(names), next(names)]
        vectors |= {cues[0]: [-2, 0, 0, 0], cues[1]: [2, 0, 0, 0]}
        counting.append(cues[row % 2])
        words = [*cues, *draw.choices(["the", "film", "was", "so"], k=3)]
        draw.shuffle(words)
        texts.append(f"{' '.join(words)},{('negative', 'positive')[row % 2]}")
    (folder / "cues.csv").write_text("\n".join(texts))
    (folder / "counting.txt").write_text("\n".join(counting))
    (folder / "cues.vec").write_text("".join(f"{word} {' '.join(map(str, row))}\n" for word, row in vectors.items()))
    return {"data": folder / "cues.csv", "lexicons": [folder / "counting.txt"], "vectors": folder / "cues.vec"}


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.slow
def test_every_variant_learns_from_a_lexicon_that_only_says_where_to_look_and_scores_as_saved(cue_task, variant):
    smaller = {"hidden_size": 32} if "emb.conc." in variant else {}  # with the lexicon in the input, it is easy
    trained = condattn.train(**cue_task, **smaller, variant=variant, precision="fp32")
    model, accuracy = condattn.load(trained.checkpoint), trained.test["accuracy"]
    assert accuracy < 0.7 if variant == "baseline" else accuracy > 0.9
    test = library.load_dataset(model.record.config.source).test

    def confusion(predictor):
        return confusion_matrix(test.labels, [model.labels.index(each.label) for each in predictor.predict(test.texts)])

    assert confusion(model).tolist() == model.record.test.confusion
    assert confusion(WhatIf(lexicons_off=("counting",)).applied_to(model)).trace() < 0.7 * len(test)


@pytest.mark.parametrize("encoder", ["bilstm", "conv"])
@pytest.mark.slow
def test_the_other_encoders_solve_it_too(cue_task, encoder):
    trained = condattn.train(**cue_task, variant="gate", encoder=encoder, hidden_size=32, precision="fp32")
    assert trained.test["accuracy"] > 0.9


def training_rows(folder):
    config = condattn.load(folder).record.config
    prepared = prepare(read_inputs(config))
    return prepared.labelled("train", prepared.features)


def regression_of(texts, labels, classes=2):
    return fit_regression(texts, labels, objective_of(Classes.numbered(classes), labels, "macro_f1", None))


def test_the_regression_is_trusted_only_where_it_predicts_unseen_rows(tiny):
    texts, labels = training_rows(tiny("guided"))
    knowing = regression_of(texts, labels)
    assert (knowing(counts_of(texts)).argmax(axis=1) == labels).all()
    useless = [regression_of(texts, np.random.default_rng(n).permutation(labels)) for n in range(5)]
    assert max(each.weights.std(axis=1).max() for each in useless) < knowing.weights.std(axis=1).max() / 10


@pytest.mark.parametrize("labels", [[0] * 83 + [1], [0, 2] * 42])
def test_a_class_with_one_row_or_none_breaks_nothing(tiny, labels):
    texts, own = training_rows(tiny("guided"))
    logits = regression_of(texts, np.resize(labels, len(own)), 3)(counts_of(texts))
    assert np.isfinite(logits).all() and set(logits.argmax(axis=1)) <= set(labels)


def test_the_saved_direct_path_is_the_fitted_regression(tiny):
    model, (texts, labels) = condattn.load(tiny("guided")).model, training_rows(tiny("guided"))
    assert model.blend[1] > 0 and model.attention.prior_strength != 1
    model.blend.copy_(torch.tensor([0, 1]))
    expected = regression_of(texts, labels)(counts_of(texts))
    assert outputs_of(model, texts).logits.numpy() == pytest.approx(expected, abs=0.02)


@pytest.mark.filterwarnings("ignore:The lexicon")
@pytest.mark.parametrize("encoder", ["lstm", "bilstm", "conv"])
def test_with_a_lexicon_that_says_nothing_guided_is_the_baseline(files, tmp_path, encoder):
    (tmp_path / "birds.txt").write_text("heron\nwren\n")
    settings = files | TINY | {"lexicons": [tmp_path / "birds.txt"], "encoder": encoder, "precision": "fp32"}
    baseline, guided = (
        condattn.load(condattn.train(**settings, variant=variant).checkpoint).predict("a good but dull film")[0]
        for variant in ("baseline", "guided")
    )
    assert guided.probabilities == pytest.approx(baseline.probabilities, abs=2e-3)
    assert guided.attention == pytest.approx(baseline.attention, abs=2e-3)
