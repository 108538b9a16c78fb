"""Two simple classifiers, which show whether a network earned its place."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from condattn.classify.config import Config
from condattn.classify.objectives import objective_of
from condattn.classify.objectives.base import Calibration
from condattn.classify.scores import scores_of
from condattn.core import paths
from condattn.core.storage import built_once, fingerprint, read_json, write_json
from condattn.data.records import Dataset
from condattn.text.corpus import cached_corpus

_STRENGTHS = (0.3, 1.0, 3.0, 10.0)  # scikit-learn's C


def reference_scores(dataset: Dataset, config: Config) -> dict[str, float]:
    def fill(folder: Path) -> None:
        constant = objective_of(dataset.target, dataset.train.labels).constant(len(dataset.test)).labels
        regression = regression_score(dataset, config, [tf_idf_of(dataset, config)])
        scores = {dataset.target.CONSTANT: _test_score(dataset, constant), dataset.target.LINEAR: regression}
        write_json(folder / "scores.json", scores)

    key = fingerprint([dataset.fingerprint, dataset.metric, config.class_weights, config.revision, *config.reading.key])
    return dict(read_json(built_once(paths.cache("references") / key, fill) / "scores.json"))


def _test_score(dataset: Dataset, predicted: np.ndarray) -> float:
    return scores_of(dataset.target, dataset.test.labels, predicted)[dataset.metric]


def tf_idf_of(dataset: Dataset, config: Config) -> list[Any]:
    """A matrix for each split."""
    from condattn.classify.linear.features import reference_tf_idf  # here, since scikit-learn is slow to import

    train, *others = (cached_corpus(part.texts, config.reading).texts() for part in dataset.splits.values())
    terms = reference_tf_idf()
    return [terms.fit_transform(train), *map(terms.transform, others)]


def regression_score(dataset: Dataset, config: Config, choices: Iterable[Sequence[Any]]) -> float:
    """Each choice has inputs for each split. It is chosen, with a strength, and calibrated as a network's epoch is."""
    from threadpoolctl import threadpool_limits

    labels = np.array(dataset.train.labels)
    held_labels = np.array(dataset.validation.labels)
    objective = objective_of(dataset.target, labels, dataset.metric, config.class_weights)

    def fitted(inputs: Sequence[Any], strength: float) -> tuple[Calibration, np.ndarray]:
        model = objective.fit_linear(inputs[0], labels, strength, max_iter=200)
        return objective.calibrate([model(inputs[1])], held_labels, [1]), model(inputs[2])

    with threadpool_limits(1):
        tried = (fitted(inputs, strength) for inputs in choices for strength in _STRENGTHS)
        best, logits = min(tried, key=lambda each: each[0].loss)
    return _test_score(dataset, best.decision.answers(dataset.target, best.multiples * logits + best.bias).labels)
