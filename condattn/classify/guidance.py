"""What `guided` learns outside the network: a regression on lexicon counts, and how far to trust it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy import optimize, sparse, special

from condattn.classify.logistic import fit_logistic
from condattn.classify.model import Classifier
from condattn.classify.outputs import outputs_of
from condattn.text.corpus import Corpus
from condattn.text.encoding import Encoded, Labelled

_FOLDS = 5
_STRENGTH = 0.7  # scikit-learn's C
_SALIENCE = 0.7  # the prior's strength at the start
_RAREST = 1e-3
# Of the network's logits and the regression's. A network that has memorised its rows is far too sure of itself.
_USUAL_BLEND, _LEAST_BLEND = (0.3, 0.7), (0.1, 0.0)


class Guide:
    """Gives a new `guided` model its prior on attention and its direct path."""

    def __init__(self, model: Classifier, train: Labelled, validation: Labelled, class_weights: np.ndarray) -> None:
        regression = fit_regression(*train, class_weights)
        model.attention.salience.copy_(torch.from_numpy(_SALIENCE * regression.salience))
        model.direct_weights.copy_(torch.from_numpy(regression.weights))
        model.direct_bias.copy_(torch.from_numpy(regression.bias))
        self._validation, self._direct = validation, regression.logits(counts_of(validation.texts))
        self._row_weights = np.sqrt(class_weights[validation.labels])  # in full, one rare row could decide the blend

    def blended(self, model: Classifier) -> torch.Tensor:
        """Sets how much the model takes from its network and from its direct path, and gives its validation logits."""
        texts, labels = self._validation
        model.blend.copy_(torch.tensor([1, 0]))
        both = [outputs_of(model, texts, str(model.blend.device)).logits.numpy(), self._direct]
        blend = _best_multiples(both, 0, labels, self._row_weights, _USUAL_BLEND, _LEAST_BLEND)
        model.blend.copy_(torch.from_numpy(blend))
        return torch.from_numpy(blend[0] * both[0] + blend[1] * both[1]).float()


class Regression(NamedTuple):
    weights: np.ndarray  # [2C, classes]: for the counts of each feature's positive values, then of its negative ones
    bias: np.ndarray  # [classes]

    @property
    def salience(self) -> np.ndarray:
        """[C]: how far a feature's weights spread over the classes."""
        return np.asarray(self.weights.std(axis=1).reshape(2, -1).max(axis=0))

    def logits(self, counts: sparse.csr_array) -> np.ndarray:
        return np.asarray(counts @ self.weights + self.bias)


def counts_of(texts: Encoded) -> sparse.csr_array:
    return lexicon_counts(texts.corpus, texts.lexicon, texts.lexicon_ids)


def lexicon_counts(corpus: Corpus, lexicon: np.ndarray, lexicon_ids: np.ndarray) -> sparse.csr_array:
    """[texts, 2C], as `Classifier` works them out: sums over a text's tokens, over the root of its length."""
    lengths = corpus.lengths
    shares = np.repeat(np.maximum(lengths, 1) ** -0.5, lengths)
    tokens = sparse.csr_array((shares, lexicon_ids, corpus.offsets), (len(lengths), len(lexicon)))
    return tokens @ sparse.csr_array(np.hstack([lexicon, -lexicon]).clip(min=0))


def fit_regression(texts: Encoded, labels: np.ndarray, class_weights: np.ndarray) -> Regression:
    """The mean of the folds' regressions, scaled by how well each predicts the rows that it has not seen.

    A regression finds something in any lexicon on its own rows. On the others, a useless lexicon earns about zero.
    """
    # The root keeps part of the head start that `Features` gives to narrow lexicons.
    sizes = np.tile(np.sqrt(np.abs(texts.lexicon).max(axis=0).clip(min=1)), 2)
    counts, row_weights, classes = (
        counts_of(texts) @ sparse.diags_array(1 / sizes),
        class_weights[labels],
        len(class_weights),
    )
    base_rates = np.log(np.bincount(labels, row_weights, classes) / row_weights.sum() + _RAREST)
    folds = np.argsort(np.argsort(labels, kind="stable")) % _FOLDS  # each class is spread over them
    weights, bias = np.zeros((len(sizes), classes)), np.zeros(classes)
    unseen = np.zeros((len(labels), classes))
    for fold in range(_FOLDS):
        seen = folds != fold
        fitted = _logistic(counts[seen], labels[seen], row_weights[seen], base_rates)
        unseen[~seen] = fitted.logits(counts[~seen])
        weights, bias = weights + fitted.weights / _FOLDS, bias + fitted.bias / _FOLDS
    (trust,) = _best_multiples([unseen - base_rates], base_rates, labels, row_weights, expected=[0], least=[0])
    return Regression(trust * weights / sizes[:, None], base_rates + trust * (bias - base_rates))


def _best_multiples(
    logits: Sequence[np.ndarray],
    offset: np.ndarray | float,
    labels: np.ndarray,
    row_weights: np.ndarray,
    expected: Sequence[float],
    least: Sequence[float],
) -> np.ndarray:
    """Those whose sum has the least loss. `expected` pulls about as hard as a few rows, which may be all there are."""
    stacked, rows, row_weights = np.stack(logits, axis=2), np.arange(len(labels)), row_weights / row_weights.mean()

    def loss_and_gradient(multiples: np.ndarray) -> tuple[float, np.ndarray]:
        log_chances = special.log_softmax(stacked @ multiples + offset, axis=1)
        slopes = np.einsum("rc,rck->rk", np.exp(log_chances), stacked) - stacked[rows, labels]
        apart = multiples - expected
        return apart @ apart - row_weights @ log_chances[rows, labels], 2 * apart + row_weights @ slopes

    return np.asarray(optimize.minimize(loss_and_gradient, expected, jac=True, bounds=optimize.Bounds(least)).x)


def _logistic(counts: sparse.csr_array, labels: np.ndarray, row_weights: np.ndarray, base: np.ndarray) -> Regression:
    """A class that these rows lack keeps its base rate."""
    weights, bias = np.zeros((counts.shape[1], len(base))), base.copy()
    if len(set(labels)) > 1:
        present, its_weights, its_bias = fit_logistic(counts, labels, row_weights, C=_STRENGTH)
        weights[:, present], bias[present] = its_weights, its_bias + base[present].mean()
    return Regression(weights, bias)
