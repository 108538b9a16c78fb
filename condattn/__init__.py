"""Conditioned attention: give a text classifier's attention what lexicons know about each word."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from condattn.inference.shelf import load
    from condattn.model.attention import ConditionedAttention
    from condattn.runs.run import train

__version__ = "0.1.0"
__all__ = ["ConditionedAttention", "load", "train"]

_MODULES = {"ConditionedAttention": "model.attention", "load": "inference.shelf", "train": "runs.run"}


def __getattr__(name: str) -> Any:
    # PyTorch takes seconds to import, and `condattn --help` should not.
    if name not in _MODULES:
        raise AttributeError(f"module 'condattn' has no attribute {name!r}")
    return getattr(import_module(f"condattn.{_MODULES[name]}"), name)
