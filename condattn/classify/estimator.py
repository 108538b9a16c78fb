"""The classifier as a scikit-learn estimator."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted
from torch import nn

from condattn.classify.config import DEFAULT_LEXICONS, Config, Recipe
from condattn.classify.fitting import fit
from condattn.classify.in_memory import as_files
from condattn.classify.predictor import in_chunks, probabilities_of
from condattn.classify.variants import GUIDED
from condattn.core.errors import UserError
from condattn.core.progress import PythonWatcher


class LexiconClassifier(ClassifierMixin, BaseEstimator):
    """Conditioned attention on raw texts, for `Pipeline`, `cross_val_score` and `GridSearchCV`.

    `lexicons` are as in `condattn.train`, and `settings` is a dict of its other settings. `conditioning` is your own
    way to condition: called with the sizes of a state and of a lexicon row, it gives a module from states [..., H] and
    rows [..., C] to what attention scores [..., H]. The variant then only says whether the rows also join the input.
    """

    def __init__(
        self,
        lexicons: Any = DEFAULT_LEXICONS,
        *,
        variant: str = GUIDED,
        encoder: str = Recipe.encoder,
        vectors: str = Recipe.vectors,
        conditioning: Callable[[int, int], nn.Module] | None = None,
        hidden_size: int | None = Recipe.hidden_size,
        learning_rate: float | None = Recipe.learning_rate,
        epochs: int | None = Recipe.epochs,
        random_state: int | None = 0,
        settings: dict[str, Any] | None = None,
        fine_tune: bool = False,
    ) -> None:
        self.lexicons = lexicons
        self.variant = variant
        self.encoder = encoder
        self.vectors = vectors
        self.conditioning = conditioning
        self.hidden_size = hidden_size
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.random_state = random_state
        self.settings = settings
        self.fine_tune = fine_tune

    def fit(self, X: Any, y: Any) -> "LexiconClassifier":
        """A tenth of the rows is held out to choose the epoch."""
        if pd.isna(y := np.asarray(y)).any() or y.ndim != 1:
            raise UserError("Give one label for each text, with none missing.")
        self.classes_, labels = np.unique(y, return_inverse=True)
        names = ("lexicons", "variant", "encoder", "vectors", "hidden_size", "learning_rate", "epochs", "fine_tune")
        own = {name: getattr(self, name) for name in names}
        with tempfile.TemporaryDirectory() as folder:
            values = as_files(None, own | {"seed": self.random_state} | (self.settings or {}), Path(folder))
            recipe = Config.of(values | {"dataset": "in memory"})
            self.predictor_ = fit(_texts(X), labels.tolist(), recipe, PythonWatcher(), self.conditioning)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return probabilities_of(self.predictor_, list(map(self.predictor_.reading.tokenizer, _texts(X))))

    def predict(self, X: Any) -> np.ndarray:
        """The labels are chosen for macro-F1. With `settings={"class_weights": False}` they are the likeliest."""
        probabilities = self.predict_proba(X)
        return np.asarray(self.classes_[self.predictor_.model.decide(probabilities)])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def _texts(X: Any) -> list[str]:
    column = X[:, 0] if isinstance(X, np.ndarray) and X.shape[1:] == (1,) else X
    return [text for chunk in in_chunks(column) for text in chunk]
