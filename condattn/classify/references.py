"""Two simple classifiers, which show whether a network earned its place."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from scipy import special

from condattn.classify.calibration import Calibration, Objective
from condattn.classify.config import Config
from condattn.classify.logistic import fit_logistic
from condattn.classify.scores import Scores
from condattn.core import paths
from condattn.core.storage import built_once, fingerprint, read_json, write_json
from condattn.resources.records import Dataset
from condattn.text.corpus import cached_corpus

_STRENGTHS = (0.3, 1.0, 3.0, 10.0)  # scikit-learn's C
_MOST_TERMS = 50_000


def reference_scores(dataset: Dataset, config: Config) -> dict[str, float]:
    def fill(folder: Path) -> None:
        majority = np.full(len(dataset.test), np.bincount(dataset.train.labels).argmax())
        regression = regression_score(dataset, config, [tf_idf_of(dataset, config)])
        write_json(
            folder / "scores.json",
            {"majority class": _test_score(dataset, majority), "TF-IDF logistic regression": regression},
        )

    key = fingerprint([dataset.fingerprint, dataset.metric, config.class_weights, config.revision, *config.reading.key])
    return dict(read_json(built_once(paths.cache("references") / key, fill) / "scores.json"))


def _test_score(dataset: Dataset, predicted: np.ndarray) -> float:
    return Scores.of(dataset.test.labels, predicted, len(dataset.labels))[dataset.metric]


def tf_idf_of(dataset: Dataset, config: Config) -> list[Any]:
    """A matrix for each split."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    train, *others = (cached_corpus(part.texts, config.reading).texts() for part in dataset.splits.values())
    terms = TfidfVectorizer(analyzer=words_and_pairs, sublinear_tf=True, max_features=_MOST_TERMS)
    return [terms.fit_transform(train), *map(terms.transform, others)]


def regression_score(dataset: Dataset, config: Config, choices: Iterable[Sequence[Any]]) -> float:
    """Each choice has inputs for each split. It is chosen, with a strength, and calibrated as a network's epoch is."""
    from threadpoolctl import threadpool_limits

    labels, held_labels = np.array(dataset.train.labels), np.array(dataset.validation.labels)
    objective = Objective.of(labels, len(dataset.labels), dataset.metric, config.class_weights)

    def fitted(inputs: Sequence[Any], strength: float) -> tuple[Calibration, np.ndarray]:
        model = fit_logistic(inputs[0], labels, objective, C=strength, max_iter=200)
        return objective.calibrate([model(inputs[1])], held_labels, [1]), model(inputs[2])

    with threadpool_limits(1):
        tried = (fitted(inputs, strength) for inputs in choices for strength in _STRENGTHS)
        best, logits = min(tried, key=lambda each: each[0].loss)
    return _test_score(dataset, best.decision(special.softmax(best.multiples * logits + best.bias, axis=1)))


def words_and_pairs(words: list[str]) -> list[str]:
    return words + [" ".join(pair) for pair in pairwise(words)]
