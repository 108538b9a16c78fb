"""How a codebook's `Belief` reaches a network: as labels for unlabelled texts, and as `guided`'s direct path."""

from dataclasses import replace

import numpy as np
import torch

from condattn.classify.belief import Belief
from condattn.classify.config import by_rows
from condattn.classify.guidance import salience_of
from condattn.classify.model import Classifier
from condattn.classify.objectives.base import Affine, Decision, Objective
from condattn.classify.objectives.classes import ClassObjective
from condattn.text.encoding import Encoded, Labelled

_TAUGHT_UP_TO = 1000  # rows in all. A network with more labelled ones learns better from those alone
_ASSUMED_ROWS = 3  # of each class, beside those that are labelled
_SALIENCE = 0.35, 0.1  # the prior's strength at the start, with few rows and with many


def with_every_class(objective: Objective) -> Objective:
    """A codebook says that each of its classes occurs, even one that no labelled row has."""
    outputs = len(objective.totals)
    rows = objective.rows + _ASSUMED_ROWS * max(outputs, 2)
    return replace(objective, totals=objective.totals + _ASSUMED_ROWS, rows=rows)


def decision_without_rows(objective: Objective, values: np.ndarray) -> Decision:
    """Where none is held out. Values for the training texts are too sure to go by, so classes count as in the loss."""
    if not isinstance(objective, ClassObjective):
        return objective.decision(values)
    weights = objective.class_weights
    return Decision(weights / weights.max(), np.zeros(len(weights)))


def taught_rows(labelled: int, unlabelled: int) -> int:
    return min(max(_TAUGHT_UP_TO - labelled, 0), unlabelled)


def with_taught_rows(train: Labelled, unlabelled: Encoded, belief: Belief, objective: Objective) -> Labelled:
    """The labelled rows, and then the first unlabelled ones with the belief's answers."""
    count = taught_rows(len(train.labels), len(unlabelled.corpus.lengths))
    if not count:
        return train
    texts = unlabelled.take(np.arange(count))
    logits = belief.logits(texts)
    decision = decision_without_rows(objective, objective.target.values(logits))
    answers = decision.answers(objective.target, logits).labels
    labels = np.concatenate([train.labels, answers]) if len(train.labels) else answers
    return Labelled(train.texts.followed_by(texts), labels)


def believe(model: Classifier, belief: Belief, objective: Objective, labelled: int) -> np.ndarray:
    """Sets a new `guided` model's prior on attention, and its direct path: the belief's logits plus what is given."""
    of_counts, of_vector = np.split(belief.regression.weights, [2 * model.shape.feature_size])
    offset = objective.base_logits - objective.prior_logits  # calibration takes it off again, as from a network's
    bias = belief.regression.bias + offset
    salience = by_rows(labelled, *_SALIENCE) * salience_of(Affine(of_counts, bias), objective)
    model.attention.salience.copy_(torch.from_numpy(salience))
    model.direct_weights.copy_(torch.from_numpy(of_counts))
    model.direct_vector_weights.copy_(torch.from_numpy(of_vector))
    model.direct_bias.copy_(torch.from_numpy(bias))
    model.emphasis.copy_(torch.from_numpy(belief.emphasis))
    return np.asarray(offset)


def expected_belief_share(labelled: int) -> float:
    """Before any validation row has spoken. The more rows a network has, the more it adds."""
    return 0.9 * 2000 / (2000 + labelled)
