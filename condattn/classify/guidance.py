"""What `guided` learns outside the network: a regression on lexicon counts, and how far to trust it."""

import numpy as np
import torch
from scipy import sparse

from condattn.classify.config import by_rows
from condattn.classify.folds import cross_fit, make_folds
from condattn.classify.model import Classifier
from condattn.classify.objectives.base import Affine, Objective
from condattn.text.encoding import Encoded, Labelled
from condattn.text.lexicon_counts import lexicon_counts

_FOLDS = 5
_STRENGTH = 0.7  # scikit-learn's C
_SALIENCE = 0.35, 0.1  # the prior's strength at the start, with few rows and with many


def guide(model: Classifier, train: Labelled, objective: Objective) -> Affine:
    """Gives a new `guided` model its prior on attention and its direct path, which is still switched off."""
    regression = fit_regression(*train, objective)
    salience = by_rows(len(train.labels), *_SALIENCE) * salience_of(regression, objective)
    model.attention.salience.copy_(torch.from_numpy(salience))
    model.direct_weights.copy_(torch.from_numpy(regression.weights))
    model.direct_bias.copy_(torch.from_numpy(regression.bias))
    return regression


def expected_direct_share(rows: int) -> float:
    """Before any validation row has spoken. The more rows a network has, the less counting adds to it."""
    return 100 / (100 + rows)


def salience_of(regression: Affine, objective: Objective) -> np.ndarray:
    """[C], or [C, labels]: the larger of what a feature tells when it is positive and when it is negative."""
    return np.asarray(np.maximum(*np.split(objective.salience(regression.weights), 2)))


def counts_of(texts: Encoded) -> sparse.csr_array:
    return lexicon_counts(texts.corpus, texts.lexicon, texts.lexicon_ids)


def column_sizes(texts: Encoded) -> np.ndarray:
    """What counts are divided by. The root keeps part of the head start that `Features` gives to narrow lexicons."""
    return np.tile(np.sqrt(np.abs(texts.lexicon).max(axis=0).clip(min=1)), 2)


def fit_regression(texts: Encoded, labels: np.ndarray, objective: Objective) -> Affine:
    """The mean of the folds' regressions, scaled by how well each predicts the rows that it has not seen.

    A regression finds something in any lexicon on its own rows. On the others, a useless lexicon earns about zero.
    """
    sizes = column_sizes(texts)
    base = objective.base_logits
    counts = counts_of(texts) @ sparse.diags_array(1 / sizes)
    found = cross_fit(
        fit=lambda seen: objective.fit_linear(counts[seen], labels[seen], _STRENGTH),
        predict=lambda regression, held: regression(counts[held]),
        folds=make_folds(objective.target.strata(labels), _FOLDS),
        which=range(_FOLDS),
    )
    (trust,), _ = objective.fit_multiples([found.unseen - base], base, labels, [0], objective.row_weights(labels))
    weights = np.mean([regression.weights for regression in found.models], axis=0)
    bias = np.mean([regression.bias for regression in found.models], axis=0)
    return Affine(trust * weights / sizes[:, None], base + trust * (bias - base))
