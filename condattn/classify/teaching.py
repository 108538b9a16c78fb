"""How a codebook's `Belief` reaches a network: as labels for unlabelled texts, and as `guided`'s direct path."""

from dataclasses import dataclass

import numpy as np
import torch

from condattn.classify.belief import belief_inputs, corrected, emphasis_of, prior_of
from condattn.classify.config import by_rows
from condattn.classify.guidance import salience_of
from condattn.classify.model import Classifier
from condattn.classify.objectives.base import Affine, Decision, Objective
from condattn.classify.objectives.classes import ClassObjective
from condattn.text.corpus import TokenizedTexts
from condattn.text.encoding import Encoded, Labelled
from condattn.text.features import Features
from condattn.text.tuning import Tunable

_TAUGHT_UP_TO = 1000  # rows in all. A network with more labelled ones learns better from those alone
_MOST_LABELLED = 20_000
_ROWS_A_CHUNK = 500
_SALIENCE = 0.35, 0.1  # the prior's strength at the start, with few rows and with many


@dataclass(frozen=True)
class Belief:
    regression: Affine  # from `belief_inputs` to calibrated logits
    emphasis: np.ndarray

    def logits(self, texts: Encoded) -> np.ndarray:
        return self.regression(_inputs(texts, np.arange(len(texts.corpus.lengths)), self.emphasis))


def fit_belief(train: Labelled, unlabelled: Encoded | None, features: Features, objective: Objective) -> Belief:
    emphasis = emphasis_of(features)
    count = len(train.labels)
    rows = np.arange(0, count, 1 + count // _MOST_LABELLED)  # spread over a file that may be sorted
    labelled = _inputs(train.texts, rows, emphasis)
    inputs = labelled
    if unlabelled:
        inputs = np.vstack([labelled, _inputs(unlabelled, np.arange(len(unlabelled.corpus.lengths)), emphasis)])
    prior = prior_of(inputs, features, objective)
    standardised = (labelled - prior.mean) * prior.scales
    trust, correction = corrected(prior.scores(labelled), standardised, train.labels[rows], objective)
    weights = trust * prior.scores.weights + prior.scales[:, None] * correction.weights
    return Belief(Affine(weights, correction.bias - prior.mean @ weights), emphasis)


def _inputs(texts: Encoded, rows: np.ndarray, emphasis: np.ndarray) -> np.ndarray:
    parts = []
    for chunk in np.array_split(rows, 1 + len(rows) // _ROWS_A_CHUNK):
        tokens, lengths = texts.corpus.tokens_of(chunk)
        if isinstance(texts, Tunable):  # an encoder that is learning has no vectors that would stay as they are
            ids = np.zeros(len(tokens), int)
            vectors = np.zeros((1, texts.vectors.shape[1]))
        else:
            used, ids = np.unique(tokens if texts.contextual else texts.corpus.ids[tokens], return_inverse=True)
            vectors = texts.vectors[used]
        part = TokenizedTexts([], ids, np.concatenate([[0], lengths.cumsum()]))
        parts.append(belief_inputs(part, vectors, texts.lexicon, texts.lexicon_ids[tokens], emphasis))
    return np.vstack(parts)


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
