from functools import partial

import numpy as np
import pandas as pd
import pytest
import torch
from conftest import TINY, flags_for, show
from torch import nn

import condattn
from condattn.classify.config import Config, Recipe
from condattn.classify.experiments.folder import Experiment
from condattn.classify.experiments.plan import Plan
from condattn.classify.fitting import fit
from condattn.classify.inputs import read_inputs, read_knowledge
from condattn.classify.scores import ClassScores

TEXTS = ["a lovely story", "the cast was dull"]


class Additive(nn.Module):
    def __init__(self, hidden_size, feature_size, extra=0):
        super().__init__()
        self.linear = nn.Linear(feature_size, hidden_size + extra)

    def forward(self, states, features):
        return (states + self.linear(features)).tanh()


class Unusual(Additive):
    """Holds what the built-in layers never do: indices, a view, statistics, and a tensor that is not saved."""

    def __init__(self, hidden_size, feature_size):
        super().__init__(hidden_size, feature_size)
        self.mix, self.norm = nn.Parameter(torch.randn(hidden_size, hidden_size).T), nn.BatchNorm1d(hidden_size)
        self.register_buffer("order", torch.randperm(hidden_size))
        self.gain = torch.full([hidden_size], 2.0)

    def forward(self, states, features):
        return self.norm(super().forward(states, features)[..., self.order] @ self.mix) * self.gain


class TooWide(Additive):
    def forward(self, states, features):
        return torch.cat([states, features], dim=-1)


class Gate(nn.Module):
    """Equation 4 of the paper."""

    starts_at_zero = ("linear.weight",)
    learning_rates = {"linear": "gate"}  # noqa: RUF012

    def __init__(self, hidden_size, feature_size):
        super().__init__()
        self.linear = nn.Linear(feature_size, hidden_size)

    def forward(self, states, features):
        return self.linear(features).sigmoid() * states


class Chained(Additive):
    """Autocast would hand the second layer bf16, which it cannot mix with its own weights."""

    def __init__(self, hidden_size, feature_size):
        super().__init__(hidden_size, feature_size)
        self.mix = nn.Bilinear(hidden_size, hidden_size, hidden_size)

    def forward(self, states, features):
        return self.mix(states, self.linear(features))


def fitted_on(files, conditioning, **settings):
    rows = pd.read_csv(files["data"])
    recipe = Recipe(lexicons=files["lexicons"], vectors=files["vectors"], **TINY, **settings)
    return fit(list(rows.text), list(rows.label), read_knowledge(recipe), recipe, conditioning=conditioning)


def predictions_of(fitted):
    return [(each.probabilities, list(each.attention)) for each in fitted.predict(TEXTS)]


@pytest.mark.parametrize("settings", [{"variant": "gate"}, {"variant": "gate+emb.conc.", "start_as_baseline": False}])
def test_the_papers_gate_as_a_users_module_gives_the_built_in_gates_predictions(files, settings):
    built_in = predictions_of(fitted_on(files, None, precision="fp32", **settings))
    assert predictions_of(fitted_on(files, Gate, precision="fp32", **settings)) == built_in
    undeclared = type("Gate", (Gate,), {"starts_at_zero": (), "learning_rates": {}})
    assert predictions_of(fitted_on(files, undeclared, precision="fp32", **settings)) != built_in


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_any_layer_trains_in_either_precision(files, precision):
    fitted = fitted_on(files, Chained, precision=precision)
    assert fitted.hardware.precision == precision
    assert fitted.curves[-1].train_loss < fitted.curves[0].train_loss


@pytest.fixture
def trained(files):
    return condattn.train(**files, **TINY, conditioning=Additive)


@pytest.mark.parametrize(
    ("conditioning", "settings", "variant"),
    [
        (Additive, {}, "own+emb.conc."),
        (partial(Additive, extra=0), {"variant": "own", "seeds": 2}, "own"),
        (Unusual, {"variant": "gate"}, "own"),
    ],
)
def test_a_trained_model_opens_with_its_class(files, conditioning, settings, variant):
    trained = condattn.train(**files, **TINY, **settings, conditioning=conditioning)
    loaded, own = (
        condattn.load(trained.checkpoint, conditioning=conditioning),
        getattr(conditioning, "func", conditioning),
    )
    assert (loaded.record.config.variant, loaded.record.config.conditioning) == (variant, own.__name__)
    assert sum(type(module) is own for module in loaded.model.modules()) == settings.get("seeds", 1)
    test = read_inputs(loaded.record.config).dataset.test
    predicted = [loaded.labels.index(each.label) for each in loaded.predict(test.texts)]
    assert ClassScores.of(test.labels, predicted, 2) == loaded.record.test


def test_an_estimator_saves_it(files):
    rows = pd.read_csv(files["data"])
    fitted = condattn.LexiconClassifier(files["lexicons"], conditioning=Unusual, **TINY).fit(rows.text, rows.label)
    loaded = condattn.load(fitted.save(), conditioning=Unusual)
    assert loaded.model.attention.conditioning.norm.running_mean.any()
    probabilities = [list(each.probabilities.values()) for each in loaded.predict(TEXTS)]
    assert fitted.predict_proba(TEXTS) == pytest.approx(np.array(probabilities), abs=1e-5)


def test_a_model_opens_with_no_other_class(trained, tiny):
    changed = type("Additive", (Unusual,), {})
    for given, message in [
        (None, "conditioning=Additive"),
        (Unusual, "trained with Additive"),
        (changed, "do not fit"),
    ]:
        with pytest.raises(ValueError, match=message):
            condattn.load(trained.checkpoint, conditioning=given)
    with pytest.raises(ValueError, match="Leave out conditioning"):
        condattn.load(tiny(), conditioning=Additive)


def test_the_command_line_and_the_app_say_what_they_lack(trained, files, cli):
    assert cli("predict", trained.checkpoint, "dull").refused("In Python", "conditioning=Additive")
    assert cli("train", *flags_for(files), "--variant=own").refused("In Python")
    assert "own+emb.conc." in cli("models", "list").out
    show("compare")


@pytest.mark.parametrize("way", ["train", "experiment", "estimator"])
@pytest.mark.parametrize(
    ("conditioning", "message"),
    [
        ("gate", "the string 'gate'.*set variant"),
        (Additive(8, 1), "an instance.*conditioning=Additive"),
        (0, "Give the class"),
        (TooWide, r"TooWide gave \[3, \d+\].*width"),
        (partial(Additive, extra=1), r"states \[3, 8\].*Additive failed"),
        (nn.Tanh, r"made as Tanh\(hidden_size, feature_size\)"),
        (type("Gate", (Gate,), {"starts_at_zero": "gate.weight"}), "parameter of Gate.*linear.weight"),
        (type("Gate", (Gate,), {"learning_rates": {"linear": 10}}), "learning rate.*attention"),
        (max, "must give an nn.Module"),
    ],
)
def test_a_mistake_is_named_before_training(files, tmp_path, way, conditioning, message):
    with pytest.raises(ValueError, match=message):
        if way == "estimator":
            rows = pd.read_csv(files["data"])
            condattn.LexiconClassifier(files["lexicons"], conditioning=conditioning, **TINY).fit(rows.text, rows.label)
        else:
            getattr(condattn, way)(**files, **TINY, conditioning=conditioning, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_the_baseline_takes_none(files):
    with pytest.raises(ValueError, match="nothing to condition on"):
        condattn.train(**files, variant="baseline", conditioning=Additive)


@pytest.mark.parametrize(
    ("variants", "control", "expected"),
    [
        (["baseline"], False, ["baseline", "own+emb.conc."]),
        (["affine", "guided"], False, ["affine", "guided", "own", "own+emb.conc."]),
        (["guided", "own"], True, ["baseline", "guided", "own", "own"]),
        ([], True, ["baseline", "own+emb.conc.", "own+emb.conc."]),
    ],
)
def test_which_variants_an_experiment_runs(variants, control, expected):
    plan = Plan((Config(dataset="starter", conditioning="Additive"),), tuple(variants), control=control)
    assert [variant for variant, _ in plan.cells([])] == expected


def test_it_joins_an_experiment_beside_the_built_in_variants(files, home, cli):
    out = home / "experiments" / "mine"
    experiment = partial(condattn.experiment, **files, **TINY, variants=["baseline", "gate"], seeds=1, jobs=1, out=out)
    experiment()
    assert list(experiment(conditioning=Additive).to_frame().variant) == ["baseline", "gate", "own"]
    names = {record.config.variant: record.config.conditioning for record in Experiment(out).records()[0]}
    assert names == {"baseline": None, "gate": None, "own": "Additive"}
    assert condattn.load(out / "checkpoints" / "reviews-own-seed0", conditioning=Additive).predict(TEXTS)
    assert [cell["variant"] for cell in cli("results", out, "--json").json] == ["baseline", "gate", "own"]
    show("results", experiments=["mine"])

    with pytest.raises(ValueError, match="was Additive and is now Unusual"):
        experiment(conditioning=Unusual)
    with pytest.raises(ValueError, match="give its class"):
        experiment(variants="own", seeds=2)


@pytest.mark.slow
def test_workers_train_a_class_that_cannot_be_imported(files):
    class FromANotebook(nn.Bilinear):
        def __init__(self, hidden_size, feature_size):
            super().__init__(hidden_size, feature_size, hidden_size)

    results = condattn.experiment(**files, **TINY, conditioning=FromANotebook, control=True, seeds=5, jobs=2)
    assert list(results.to_frame().variant) == ["baseline", "own+emb.conc.", "own+emb.conc."] and results.verdicts
