"""Where a network's parameters start, and how fast each one learns."""

from collections import defaultdict
from dataclasses import replace

import torch
from torch import nn

from condattn.classify.conditioning import OwnConditioning, module_for
from condattn.classify.config import Recipe
from condattn.classify.model import Classifier, Shape
from condattn.classify.objectives.base import Objective
from condattn.classify.variants import BASELINE
from condattn.nn.adamw import ParameterGroup
from condattn.nn.declarations import declared_rates, declared_zeros
from condattn.nn.encoders import PROJECTION
from condattn.text.encoding import Encoded


@torch.no_grad()
def new_model(
    recipe: Recipe, train: Encoded, objective: Objective, conditioning: OwnConditioning, believes: bool = False
) -> Classifier:
    """From a settled recipe."""
    shape = Shape(
        variant=recipe.variant,
        encoder=PROJECTION if train.contextual else recipe.encoder,
        input_size=train.vectors.shape[1],
        feature_size=train.lexicon.shape[1],
        hidden_size=recipe.hidden_size or 0,
        classes=len(objective.target.names),
        normalise_vectors=recipe.normalise_vectors,
        input_gain=recipe.input_gain or 0,
        task=objective.target.TASK,
        believes=believes,
    )
    baseline = Classifier(replace(shape, variant=BASELINE, feature_size=0, believes=False))
    with torch.random.fork_rng([]):  # so that every variant goes on to meet the same dropout
        model = Classifier(
            shape,
            noise=recipe.noise,
            input_dropout=recipe.embedding_dropout or 0,
            dropout=recipe.dropout,
            word_dropout=recipe.word_dropout or 0,
            own_module=lambda: module_for(recipe, conditioning, shape.hidden_size, shape.feature_size),
        )
    if recipe.start_as_baseline:
        _start_as(model, baseline)
    if objective.first_bias is not None:
        model.output.bias.copy_(torch.from_numpy(objective.first_bias))
    if train.contextual:
        sample = train.sample()
        model.centre = sample.mean(dim=0)
        model.spread = sample.std(dim=0, correction=0).clamp(min=1e-3)
    return model


def _start_as(model: Classifier, baseline: Classifier) -> None:
    """The model takes the baseline's weights, gives the lexicon's inputs none, and attends evenly."""
    shared = dict(baseline.named_parameters())
    for name, parameter in model.named_parameters():
        if name in shared:
            parameter.zero_()
            parameter[..., : shared[name].shape[-1]] = shared[name]
    for parameter in declared_zeros(model):
        parameter.zero_()


def parameter_groups(model: Classifier, recipe: Recipe) -> list[ParameterGroup]:
    multiples = {"encoder": 1.0, "attention": recipe.attention_rate or 1.0, "gate": recipe.gate_rate}
    rates = declared_rates(model)
    alike: dict[tuple[float, bool], list[nn.Parameter]] = defaultdict(list)
    for parameter in model.parameters():
        alike[multiples[rates.get(parameter, "encoder")], parameter.dim() > 1].append(parameter)
    groups = []
    for (multiple, is_matrix), parameters in alike.items():
        decay = recipe.weight_decay / multiple if is_matrix else 0  # AdamW multiplies it by the rate
        groups.append(
            ParameterGroup(parameters, learning_rate=multiple * (recipe.learning_rate or 0), weight_decay=decay)
        )
    return groups
