"""The model that is fitted to the labelled rows, once for each fold, so that none is predicted by a fit that saw it.

The sizes of vectors and lexicons were chosen on sent17, phrasebank, goemotions and tweet_spans.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from condattn.classify.linear.model import fit_idf, tf_idf
from condattn.classify.objectives import objective_of
from condattn.classify.objectives.base import Affine, Decision
from condattn.corpus.labelled import identity
from condattn.data.targets import Target

FOLDS = 10
# How much each kind of input may weigh, where TF-IDF's words and its characters each have 1.
SIZES = {"vectors": 1.2, "lexicons": 0.7, "model": 1.0}


class Inputs(NamedTuple):
    counts: sparse.csr_array  # [texts, terms]
    dense: dict[str, np.ndarray]  # by the names in `SIZES`

    def rows(self, rows: np.ndarray) -> "Inputs":
        return Inputs(self.counts[rows], {name: part[rows] for name, part in self.dense.items()})


@dataclass(frozen=True)
class Folds:
    target: Target
    decision: Decision
    terms: np.ndarray  # the columns of the counts that it reads
    idf: np.ndarray
    of_terms: Affine  # every fold's logits, side by side
    of_dense: np.ndarray

    def values(self, inputs: Inputs) -> np.ndarray:
        """[texts, folds, classes]"""
        logits = self.of_terms(_tf_idf(inputs.counts[:, self.terms], self.idf))
        logits += np.hstack(list(inputs.dense.values())) @ self.of_dense
        return np.asarray(self.target.values(logits.reshape(len(logits), FOLDS, -1)))

    def decide(self, values: np.ndarray) -> np.ndarray:
        return self.target.decide(self.decision.margins(values))


def folds_of(texts: Sequence[str]) -> np.ndarray:
    """Random, whatever the order of the rows. Copies of a text share one."""
    return np.unique([identity(text).hex() for text in texts], return_inverse=True)[1] % FOLDS


def cross_fit(
    inputs: Inputs, terms: list[str], labels: np.ndarray, target: Target, folds: np.ndarray
) -> tuple[Folds, np.ndarray]:
    """Also gives each row's values from the fit that did not see it."""
    idf = fit_idf(inputs.counts, terms) if terms else np.zeros((2, 0))
    used = np.flatnonzero(idf.any(axis=0))
    dense = np.hstack(list(inputs.dense.values()))
    centre = dense.mean(axis=0)
    scales = np.concatenate([
        np.full(part.shape[1], SIZES[name] / (np.sqrt(part.var(axis=0).sum()) or 1))
        for name, part in inputs.dense.items()
    ])  # fmt: skip
    table = sparse.hstack([_tf_idf(inputs.counts[:, used], idf[:, used]), (dense - centre) * scales], format="csr")
    fits = []
    for fold in range(FOLDS):
        seen = np.flatnonzero(folds != fold)
        objective = objective_of(target, labels[seen], balanced=False)
        fits.append(objective.fit_linear(table[seen], labels[seen], tol=1e-3))
    weights, bias = (np.hstack(parts) for parts in zip(*fits, strict=True))
    of_dense = weights[len(used) :] * scales[:, None]
    of_terms, likeliest = Affine(weights[: len(used)], bias - centre @ of_dense), objective.decision(np.zeros(0))
    fitted = Folds(target, likeliest, used, idf[:, used], of_terms, of_dense)
    return fitted, fitted.values(inputs)[np.arange(len(labels)), folds]


def _tf_idf(counts: sparse.csr_array, idf: np.ndarray) -> sparse.csr_array:
    return tf_idf(counts, idf) if counts.shape[1] else counts
