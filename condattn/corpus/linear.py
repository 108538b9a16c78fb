"""The model that is fitted to the labelled rows, once for each fold, so that none is predicted by a fit that saw it."""

import sys
from collections.abc import Iterable, Sequence

import numpy as np

from condattn.classify.folds import CrossFit, cross_fit, make_folds
from condattn.classify.linear.features import CodebookScores, Feature
from condattn.classify.linear.regressions import Regression
from condattn.classify.text_model import TextModel
from condattn.classify.text_set import LabelledTexts, TextSet
from condattn.corpus.labelled import identity
from condattn.text.corpus import Reading
from condattn.text.tokenizer import Tokenizer

FOLDS = 10


def whole_texts(texts: Iterable[str], tokenizer: Tokenizer) -> TextSet:
    """A linear model can read a text to its end."""
    return TextSet(texts, Reading(tokenizer, sys.maxsize))


def fit_folds(
    features: Sequence[Feature], rows: LabelledTexts, codebook: CodebookScores | None = None
) -> CrossFit[TextModel]:
    # Features learn nothing from labels. So all folds can share them, and a corpus is read once and not ten times.
    method = Regression(tuple(feature.fit(rows.texts) for feature in features), codebook)

    def fit(seen: np.ndarray) -> TextModel:
        return method.fit(rows.take(seen))

    def predict(model: TextModel, held: np.ndarray) -> np.ndarray:
        return model.values(rows.texts.take(held))

    # Folds go by a hash of the text, so they depend on neither the labels nor their order, and copies share one.
    hashes = np.array([identity(text).hex() for text in rows.texts])
    folds = make_folds(np.zeros(len(hashes), int), FOLDS, groups=hashes)
    return cross_fit(fit, predict, folds, range(FOLDS))


def mean_values(models: Sequence[TextModel], texts: TextSet) -> np.ndarray:
    return np.asarray(np.mean([model.values(texts) for model in models], axis=0))
