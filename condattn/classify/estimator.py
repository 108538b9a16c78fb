"""The model as scikit-learn estimators."""

from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets, is_multilabel
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    check_random_state,
    column_or_1d,
)

from condattn.classify.checkpoint import Checkpoint, save_checkpoint
from condattn.classify.conditioning import OwnConditioning
from condattn.classify.config import DEFAULT_LEXICONS, IN_MEMORY, Config, Recipe
from condattn.classify.fitting import Fitted, fit
from condattn.classify.in_memory import as_settings
from condattn.classify.inputs import read_knowledge
from condattn.classify.objectives.base import Answers
from condattn.classify.predictor import answers_of, in_chunks
from condattn.classify.record import RunRecord
from condattn.classify.recording import record_of
from condattn.classify.variants import GUIDED
from condattn.core import model_store
from condattn.core.errors import UserError
from condattn.core.progress import PythonWatcher
from condattn.core.storage import fingerprint
from condattn.data.codebook import NAMES, NO_CODEBOOK
from condattn.data.targets import Cell, Classes, Labels, Rating, Target


class _Estimator(BaseEstimator):
    """Conditioned attention on raw texts, for `Pipeline`, `cross_val_score` and `GridSearchCV`.

    `lexicons`, `codebook` and `conditioning` are as in `condattn.train`, and `settings` is a dict of its others.
    """

    predictor_: Fitted

    def __init__(
        self,
        lexicons: Any = DEFAULT_LEXICONS,
        *,
        variant: str = GUIDED,
        encoder: str = Recipe.encoder,
        vectors: str = Recipe.vectors,
        conditioning: OwnConditioning = None,
        hidden_size: int | None = Recipe.hidden_size,
        learning_rate: float | None = Recipe.learning_rate,
        epochs: int | None = Recipe.epochs,
        random_state: int | np.random.RandomState | None = 0,
        settings: dict[str, Any] | None = None,
        fine_tune: bool = False,
        codebook: Any = NAMES,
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
        self.codebook = codebook

    def _fit(self, texts: list[str], cells: list[Cell], target: Target, unlabelled: Any = None) -> Fitted:
        check_consistent_length(texts, cells)
        names = ("lexicons", "variant", "encoder", "vectors", "hidden_size", "learning_rate", "epochs", "fine_tune")
        own = {name: getattr(self, name) for name in names} | {"seed": _seed(self.random_state)}
        own["codebook"] = self.codebook
        if (self.settings or {}).get("preset"):  # it holds wherever an argument was left at its default
            for name, default in (("lexicons", DEFAULT_LEXICONS), ("vectors", Recipe.vectors), ("codebook", NAMES)):
                if isinstance(own[name], type(default)) and own[name] == default:
                    del own[name]
        config = Config.of(as_settings(None, own | (self.settings or {})) | {"dataset": IN_MEMORY})
        if not (target.varies or config.codebook_file):
            raise UserError(f"The labels hold one {target.NOUN} or none, and a model needs two. Give rows of another.")
        others = [] if unlabelled is None else _texts(unlabelled)
        fitted = fit(texts, cells, read_knowledge(config), config, PythonWatcher(), self.conditioning, target, others)
        # By their names, so that a pickle holds neither their paths nor a second copy of those in memory.
        lexicons = tuple(each.name for each in fitted.features.lexicons if each.name != fitted.features.codebook)
        codebook = config.codebook and Path(config.codebook).name
        return replace(fitted, recipe=replace(fitted.recipe, lexicons=lexicons, codebook=codebook))

    def _answers(self, X: Any) -> Answers:
        check_is_fitted(self)
        return answers_of(self.predictor_, list(map(self.predictor_.reading.tokenizer, _texts(X))))

    def save(self, out: str | Path | None = None) -> Path:
        """As a checkpoint, for `condattn.load` and the app. Without `out`, it goes among the user's own models."""
        check_is_fitted(self)
        fitted = self.predictor_
        record = _record(fitted)
        checkpoint = Checkpoint.of(fitted, record)
        return model_store.keep(
            lambda folder: save_checkpoint(checkpoint, folder, fitted.words),
            model_store.checked_out(Path(out) if out else None),
            record.config.run_name(IN_MEMORY).removesuffix("-seed0"),
            PythonWatcher(),
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags


class LexiconClassifier(ClassifierMixin, _Estimator):
    """`y` has a class for each text or, for several labels, a column of 0 and 1 for each label."""

    def fit(self, X: Any, y: Any = None, unlabelled: Any = None) -> Self:
        """A tenth of the rows is held out to choose the epoch, unless they are few and there is a codebook.

        With a codebook it also learns from `unlabelled` texts, and with no `y` those of `X` are such texts.
        """
        if y is None:
            if self.codebook is None or (isinstance(self.codebook, str) and self.codebook in (NAMES, NO_CODEBOOK)):
                raise UserError("This estimator requires y to be passed, but the target y is None. Or give a codebook.")
            texts = _texts(X) + ([] if unlabelled is None else _texts(unlabelled))
            task = Labels if (self.settings or {}).get("task") == Labels.TASK else Classes
            self.predictor_ = self._fit([], [], task(()), texts)
            self.classes_ = np.array(self.predictor_.labels)
            return self
        target: Target
        if is_multilabel(y):
            table = pd.DataFrame(y.toarray() if sparse.issparse(y) else y)
            target = Labels(tuple(map(str, table.columns)))
            classes = np.arange(table.shape[1])
            labels = table.to_numpy() > 0
        else:
            check_classification_targets(column := _column(y))
            classes, labels = np.unique(column, return_inverse=True)
            target = Classes(tuple(map(str, classes)))
        self.predictor_ = self._fit(_texts(X), list(map(target.cell, labels)), target, unlabelled)
        further = self.predictor_.labels[len(classes) :]  # those that only the codebook has
        if further and isinstance(target, Classes):
            classes = np.array([*classes.tolist(), *further], object)
        self.classes_ = classes if isinstance(target, Classes) else np.arange(len(self.predictor_.labels))
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        return self._answers(X).values

    def predict(self, X: Any) -> np.ndarray:
        """The labels are chosen for macro-F1. With `settings={"class_weights": False}` they are the likeliest."""
        probabilities = self.predict_proba(X)
        fitted = self.predictor_
        labels = fitted.target.decide(fitted.model.rule.margins(probabilities))
        return labels if labels.ndim > 1 else np.asarray(self.classes_[labels])


class LexiconRegressor(RegressorMixin, _Estimator):
    """`y` has a rating for each text."""

    def fit(self, X: Any, y: Any) -> Self:
        ratings = check_array(_column(y), ensure_2d=False, dtype=float).tolist()
        self.predictor_ = self._fit(_texts(X), ratings, Rating.of(ratings))
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self._answers(X).labels


def _record(fitted: Fitted) -> RunRecord:
    """With no test rows, its score is that of the held-out ones."""
    assert isinstance(fitted.recipe, Config)
    record = record_of(
        fitted,
        config=fitted.recipe,
        hardware=fitted.hardware,
        curves=fitted.curves,
        dataset=IN_MEMORY,
        fingerprint=fingerprint([fitted.labels, fitted.training_rows, fitted.words]),
        metric=fitted.target.METRIC,
        rows={"train": fitted.training_rows, "validation": fitted.held_out_rows, "test": 0},
    )
    return replace(record, test=fitted.held_out)


def _seed(random_state: Any) -> int:
    """A number is the seed itself, as in `condattn.train`."""
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))


def _column(y: Any) -> np.ndarray:
    labels = column_or_1d(y, warn=True)
    if pd.isna(np.asarray(y, object)).any():  # among strings, NumPy would make NaN the class 'nan'
        raise UserError("Some labels are NaN or None. Give a label for each text, or leave those rows out.")
    return labels


def _texts(X: Any) -> list[str]:
    column = X[:, 0] if isinstance(X, np.ndarray) and X.shape[1:] == (1,) else X
    return [text for chunk in in_chunks(column) for text in chunk]
