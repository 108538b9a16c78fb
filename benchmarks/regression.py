"""How often the 95% intervals of `corpus regress` hold the coefficients that all the labels would give.

    python -m benchmarks.regression [DRAWS]

It needs `airline` in CONDATTN_DATA, and no setting was chosen on it. The texts' features are worked out once, and the
model is fitted in folds to each draw's own labels, as the command does.
"""

import sys
from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from benchmarks.corpus import LABELLED, Tweets
from benchmarks.coverage import sample
from condattn.corpus import ppi_regression
from condattn.corpus.ppi_regression import Observed


def terms_of(table: pd.DataFrame) -> pd.DataFrame:
    """The airline, against the commonest, and the hour of the day."""
    airlines = pd.get_dummies(table.airline, dtype=float).drop(columns=table.airline.mode()[0])
    hour = table.tweet_created.str[11:13].astype(float)
    return airlines.assign(hour=(hour - hour.mean()) / hour.std(), intercept=1.0)


def draws_of(draws: int = 200) -> Iterator[pd.DataFrame]:
    tweets = Tweets()
    terms = terms_of(tweets.table)
    inputs = terms.to_numpy()
    truth = np.eye(len(tweets.classes))[tweets.labels]
    on_all_labels = LogisticRegression(C=np.inf, fit_intercept=False, solver="newton-cholesky", tol=1e-10)
    wanted = [on_all_labels.fit(inputs, outcome).coef_[0] for outcome in truth.T]
    for draw in range(draws):
        is_labelled = sample(len(inputs), LABELLED, draw)
        predicted = tweets.predicted(np.flatnonzero(is_labelled))
        for at, name in enumerate(tweets.classes):
            labelled = Observed(inputs[is_labelled], truth[is_labelled, at])
            rest = Observed(inputs[~is_labelled], predicted[~is_labelled, at])
            nothing = Observed(inputs[:0], truth[:0, at])
            try:
                found = ppi_regression.estimate(labelled, predicted[is_labelled, at], rest, is_logistic=True)
                alone = ppi_regression.estimate(labelled, predicted[is_labelled, at], nothing, is_logistic=True)
            except np.linalg.LinAlgError:  # the command asks for more labels, and that counts as a miss
                yield pd.DataFrame({"outcome": name, "term": terms.columns, "holds": False, "refused": True})
                continue
            reach = found.reach * np.sqrt(np.diag(found.covariance))
            answers = Observed(inputs, (predicted.argmax(axis=1) == at).astype(float))
            yield pd.DataFrame({
                "outcome": name,
                "term": terms.columns,
                "holds": abs(found.estimates - wanted[at]) <= reach,
                "refused": False,
                "narrower": 1 - reach / (alone.reach * np.sqrt(np.diag(alone.covariance))),
                "error": abs(found.estimates - wanted[at]),
                "error, uncorrected": abs(_uncorrected(answers) - wanted[at]),
            })  # fmt: skip


def _uncorrected(answers: Observed) -> np.ndarray:
    try:
        return ppi_regression.plain_estimate(answers, is_logistic=True)
    except np.linalg.LinAlgError:
        return np.full(answers.inputs.shape[1], np.nan)


if __name__ == "__main__":
    table = pd.concat(draws_of(*map(int, sys.argv[1:])))
    for keys in (["outcome", "term"], ["outcome"]):
        print(table.groupby(keys, sort=False).mean(numeric_only=True).round(3).to_string())
