"""Two simple classifiers, which show whether a network earned its place."""

import warnings
from itertools import pairwise
from pathlib import Path

import numpy as np

from condattn.classify.class_weights import weights_of_classes
from condattn.classify.config import Config
from condattn.classify.scores import Scores
from condattn.core import paths
from condattn.core.storage import built_once, fingerprint, read_json, write_json
from condattn.resources.records import Dataset
from condattn.text.corpus import cached_corpus

_STRENGTHS = (1.0, 10.0)  # scikit-learn's C, chosen on validation data
_MOST_TERMS = 50_000


def reference_scores(dataset: Dataset, config: Config) -> dict[str, float]:
    def fill(folder: Path) -> None:
        majority = np.full(len(dataset.test), np.bincount(dataset.train.labels).argmax())
        predictions = {"majority class": majority, "TF-IDF logistic regression": _regression(dataset, config)}
        scores = {name: _score(dataset, "test", predicted) for name, predicted in predictions.items()}
        write_json(folder / "scores.json", scores)

    key = fingerprint([dataset.fingerprint, dataset.metric, config.class_weights, *config.reading.key])
    return dict(read_json(built_once(paths.cache("references") / key, fill) / "scores.json"))


def _score(dataset: Dataset, split: str, predicted: np.ndarray) -> float:
    return Scores.of(dataset.splits[split].labels, predicted, len(dataset.labels))[dataset.metric]


def _regression(dataset: Dataset, config: Config) -> np.ndarray:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from threadpoolctl import threadpool_limits

    train, validation, test = (cached_corpus(part.texts, config.reading).texts() for part in dataset.splits.values())
    terms = TfidfVectorizer(analyzer=words_and_pairs, sublinear_tf=True, max_features=_MOST_TERMS)
    inputs, held_out = terms.fit_transform(train), terms.transform(validation)
    weights = row_weights(dataset, config)
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        models = [
            LogisticRegression(C=strength, max_iter=200).fit(inputs, dataset.train.labels, weights)
            for strength in _STRENGTHS
        ]
    best = max(models, key=lambda model: _score(dataset, "validation", model.predict(held_out)))
    return np.asarray(best.predict(terms.transform(test)))


def row_weights(dataset: Dataset, config: Config) -> np.ndarray:
    """For the training rows: those that the networks get."""
    labels = np.array(dataset.train.labels)
    return weights_of_classes(labels, len(dataset.labels), dataset.metric, config.class_weights)[labels]


def words_and_pairs(words: list[str]) -> list[str]:
    return words + [" ".join(pair) for pair in pairwise(words)]
