"""Conditioned attention: give a text classifier's attention what lexicons know about each word.

The names below are the Python interface. To read the code, start with `nn/attention.py`, which has the paper's
equations, and `classify/fitting.py`, which trains them. docs/architecture.md lists the packages.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from condattn.classify.api import experiment, train
    from condattn.classify.estimator import LexiconClassifier, LexiconRegressor
    from condattn.corpus.api import Corpus
    from condattn.kinds import load
    from condattn.nn.attention import ConditionedAttention
    from condattn.studies.api import study

__version__ = "0.1.0"
__all__ = [
    "ConditionedAttention",
    "Corpus",
    "LexiconClassifier",
    "LexiconRegressor",
    "experiment",
    "load",
    "study",
    "train",
]

_MODULES = {
    "ConditionedAttention": "nn.attention",
    "Corpus": "corpus.api",
    "LexiconClassifier": "classify.estimator",
    "LexiconRegressor": "classify.estimator",
    "experiment": "classify.api",
    "load": "kinds",
    "study": "studies.api",
    "train": "classify.api",
}


def __getattr__(name: str) -> Any:
    # PyTorch takes seconds to import, and `condattn --help` should not.
    if name not in _MODULES:
        raise AttributeError(f"module 'condattn' has no attribute {name!r}")
    return getattr(import_module(f"condattn.{_MODULES[name]}"), name)
