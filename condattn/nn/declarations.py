"""How a module tells training what its parameters need. It may have either of two attributes:

    starts_at_zero = ("gate.weight",)
    learning_rates = {"gate": "gate"}

Each names parameters of the module, or submodules, which stand for all of theirs. The name "" is the module itself.
"""

from collections.abc import Sequence

from torch import nn

from condattn.core.errors import unknown

RATES = ("encoder", "attention", "gate")


def declared_zeros(model: nn.Module) -> list[nn.Parameter]:
    return [
        parameter
        for module in model.modules()
        for name in _as_names(getattr(module, "starts_at_zero", ()))
        for parameter in _parameters_named(module, name)
    ]


def declared_rates(model: nn.Module) -> dict[nn.Parameter, str]:
    """Where two declarations meet, the inner module's holds, and within a module the longer name's."""
    rates = {}
    for module in model.modules():
        for name, rate in sorted(getattr(module, "learning_rates", {}).items()):
            if rate not in RATES:
                raise unknown("learning rate", rate, RATES)
            rates.update(dict.fromkeys(_parameters_named(module, name), rate))
    return rates


def _as_names(declared: str | Sequence[str]) -> Sequence[str]:
    return (declared,) if isinstance(declared, str) else declared


def _parameters_named(module: nn.Module, name: str) -> list[nn.Parameter]:
    parameters = dict(module.named_parameters())
    submodules = dict(module.named_modules())
    if name in parameters:
        return [parameters[name]]
    if name in submodules:
        return list(submodules[name].parameters())
    raise unknown(f"parameter of {type(module).__name__}", name, parameters)
