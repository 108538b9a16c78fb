"""Probabilities that mean what they say, and labels that suit the metric."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy import special

import condattn
from condattn.classify.checkpoint import save_checkpoint
from condattn.classify.config import Recipe
from condattn.classify.explain.tokens import explain
from condattn.classify.linear.regressions import second_stage
from condattn.classify.objectives import objective_of
from condattn.classify.objectives.base import Decision
from condattn.classify.scores import ClassScores
from condattn.classify.text_set import LabelledTexts, TextSet
from condattn.data.targets import Classes

SHARES = np.array([0.75, 0.2, 0.05])


def rows(count, seed=0):
    """Noisy evidence of each row's class, the labels, and the true log-probabilities."""
    random = np.random.default_rng(seed)
    labels = random.choice(3, count, p=SHARES)
    evidence = 1.2 * np.eye(3)[labels] + random.normal(size=(count, 3))
    return evidence, labels, special.log_softmax(1.2 * evidence + np.log(SHARES), axis=1)


def test_a_class_is_weighted_for_macro_f1_while_it_has_few_rows():
    few, many = (
        objective_of(Classes.numbered(2), [0, 0, 0, 1] * times, "macro_f1", None).class_weights for times in (1, 3000)
    )
    assert (few[1] / few[0], many[1] / many[0]) == pytest.approx((301 / 101, 33 / 31))
    assert objective_of(Classes.numbered(2), [0, 0, 0, 1], "accuracy", None).class_weights.tolist() == [1, 1]
    assert objective_of(Classes.numbered(2), [0, 0, 0, 1], "accuracy", True).class_weights == pytest.approx([2 / 3, 2])


def test_a_weighted_and_overconfident_model_gets_its_true_probabilities_back():
    _, labels, truth = rows(20_000)
    objective = objective_of(Classes.numbered(3), labels, "macro_f1", True)
    logits = 2.5 * (truth + np.log(objective.class_weights))
    found = objective.calibrate([logits], labels, [1])
    assert found.multiples == pytest.approx([0.4], abs=0.02)
    assert special.softmax(found.multiples * logits + found.bias, axis=1) == pytest.approx(np.exp(truth), abs=0.04)


def test_a_second_model_that_knows_nothing_gets_no_say():
    _, labels, truth = rows(2000)
    objective, noise = (
        objective_of(Classes.numbered(3), labels, "accuracy", None),
        np.random.default_rng(1).normal(size=truth.shape),
    )
    assert objective.calibrate([truth, noise], labels, [0.5, 0.5]).multiples == pytest.approx([1, 0], abs=0.07)


def test_the_rule_for_macro_f1_beats_both_the_likeliest_class_and_equal_weights():
    (_, labels, truth), (_, test_labels, test) = rows(300), rows(50_000, seed=1)

    def score(balanced):
        decision = (
            objective_of(Classes.numbered(3), labels, "macro_f1", balanced).calibrate([truth], labels, [1]).decision
        )
        return ClassScores.of(test_labels, decision.margins(np.exp(test)).argmax(axis=1), 3)["macro_f1"]

    assert score(None) > max(score(False), score(True)) + 0.02
    assert score(False) == ClassScores.of(test_labels, test.argmax(axis=1), 3)["macro_f1"]


def test_for_accuracy_the_label_is_the_likeliest_class():
    _, labels, truth = rows(300)
    decision = objective_of(Classes.numbered(3), labels, "accuracy", None).calibrate([truth], labels, [1]).decision
    assert (decision.margins(np.exp(truth)).argmax(axis=1) == truth.argmax(axis=1)).all()


def test_a_linear_models_mean_probabilities_are_the_classes_shares():
    evidence, labels, _ = rows(600)
    training = LabelledTexts.of(TextSet([""] * 600, Recipe(language="en").reading), labels, Classes.numbered(3))
    logits, decision = second_stage(evidence, np.zeros((600, 0)), training)
    answers = decision.answers(training.target, logits(rows(20_000, seed=1)[0]))
    assert answers.values.mean(axis=0) == pytest.approx(np.bincount(labels) / 600, abs=0.025)
    assert (answers.labels != answers.values.argmax(axis=1)).any()


@pytest.fixture
def contrary(tiny, home):
    """A stored model that says "negative" to everything."""
    model = replace(condattn.load(tiny()))
    model.model.decision.copy_(torch.tensor(np.stack(Decision(np.ones(2), np.array([0, 1.0])))))
    (home / "checkpoints").mkdir(parents=True)
    save_checkpoint(model, home / "checkpoints/contrary", ["great"])
    return "contrary"


def test_a_label_that_is_not_the_likeliest_class_is_said_to_be(contrary, cli, tmp_path):
    assert (
        cli("predict", contrary, "great", "--json").json.items()
        >= {"label": "negative", "likeliest": "positive"}.items()
    )
    assert "positive is likelier" in cli("predict", contrary, "great").out
    assert "likelier" not in cli("predict", contrary, "awful").out
    (tmp_path / "in.txt").write_text("great\nawful\n")
    assert "For 1 text, the label is not the likeliest" in cli("predict", contrary, "--input", tmp_path / "in.txt").err


def test_explanations_are_of_the_label(contrary):
    found = explain(condattn.load(contrary), "the great film", gradients=True)
    assert found.leave_one_out[1] < 0 and found.gradients.integrated.total[1] < 0


def test_a_model_that_knows_nothing_never_gives_every_text_a_rare_class():
    counts = np.array([9, 1, 1, 50, 25, 5, 9])
    for seed in range(10):
        probabilities = np.random.default_rng(seed).dirichlet(10_000 * counts, 100)
        predicted = (
            objective_of(Classes.numbered(7), np.repeat(range(7), counts))
            .decision(probabilities)
            .margins(probabilities)
            .argmax(axis=1)
        )
        assert (predicted == 3).any()
