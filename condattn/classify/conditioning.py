"""A conditioning module of the user's own. Only its name is stored, so the caller gives its class each time."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

import torch
from torch import nn

from condattn.classify.config import Recipe
from condattn.classify.variants import OWN_VARIANTS, own_variant
from condattn.core.errors import UserError
from condattn.nn.declarations import declared_rates, declared_zeros

OwnConditioning = Callable[[int, int], nn.Module] | None  # from the sizes of a state and of a lexicon row
AnyRecipe = TypeVar("AnyRecipe", bound=Recipe)
_TOKENS = 3  # in a trial call


def name_of(conditioning: object) -> str:
    if isinstance(conditioning, str):
        raise UserError(
            f"conditioning is the string {conditioning!r}, and takes the class of a module of your own. "
            "For a built-in way to condition, set variant, as in variant='gate'."
        )
    if isinstance(conditioning, nn.Module):
        raise UserError(
            "conditioning is an instance, and each model needs a new module of its own sizes. "
            f"Give the class: conditioning={type(conditioning).__name__}."
        )
    if not callable(conditioning):
        raise UserError(f"conditioning is {conditioning!r}. Give the class of an nn.Module.")
    maker = conditioning.func if isinstance(conditioning, partial) else conditioning
    return str(getattr(maker, "__name__", type(maker).__name__))


def with_conditioning(recipe: AnyRecipe, conditioning: OwnConditioning) -> AnyRecipe:
    """Under a variant of its own, so that no record or table calls the module a gate."""
    if conditioning is None:
        return recipe
    name = name_of(conditioning)
    if not recipe.uses_lexicons:
        raise UserError("The baseline reads no lexicon, so it has nothing to condition on. Choose another variant.")
    return replace(recipe, variant=own_variant(recipe.variant), conditioning=name)


def module_for(recipe: Recipe, conditioning: OwnConditioning, hidden_size: int, feature_size: int) -> nn.Module | None:
    """A new module, tried once, if the recipe's variant takes one."""
    if recipe.variant not in OWN_VARIANTS:
        return None
    if conditioning is None:
        raise UserError(
            f"The variant {recipe.variant!r} conditions with a module of your own, and condattn stores no code. "
            f"In Python, give its class to load, train or experiment: conditioning={recipe.conditioning or 'MyModule'}."
        )
    if (name := name_of(conditioning)) != recipe.conditioning:
        raise UserError(f"This model was trained with {recipe.conditioning}, and not with {name}. Give that class.")
    try:
        module = conditioning(hidden_size, feature_size)
    except TypeError as error:
        raise UserError(f"{name} must be made as {name}(hidden_size, feature_size), which failed: {error}") from error
    if not isinstance(module, nn.Module):
        raise UserError(f"{name}(hidden_size, feature_size) gave a {type(module).__name__}. It must give an nn.Module.")
    _try_out(module, name, torch.ones(_TOKENS, hidden_size), torch.ones(_TOKENS, feature_size))
    declared_zeros(module)  # these two refuse a name that the module lacks
    declared_rates(module)
    return module


@torch.no_grad()
def _try_out(module: nn.Module, name: str, states: torch.Tensor, features: torch.Tensor) -> None:
    call = f"Called with states {list(states.shape)} and features {list(features.shape)}, {name}"
    try:
        result = module.eval()(states, features)  # in this mode, it keeps no statistics of the trial
    except (RuntimeError, TypeError, ValueError, IndexError) as error:
        raise UserError(f"{call} failed: {error}") from error
    if not isinstance(result, torch.Tensor) or result.shape != states.shape:
        found = list(result.shape) if isinstance(result, torch.Tensor) else f"a {type(result).__name__}"
        raise UserError(f"{call} gave {found}. It must give a tensor of the states' shape, of width hidden_size.")
    module.train()
