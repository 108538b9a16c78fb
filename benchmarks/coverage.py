"""How often the 95% intervals of shares hold the truth, and how much narrower they are than from the labels alone.

    python -m benchmarks.coverage sure | stored | fitted [DRAWS]

`sure` is simulated. The others need `airline` in CONDATTN_DATA, and no setting was chosen on it.
"""

import sys
from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.corpus import LABELLED, Tweets
from condattn.corpus import ppi
from condattn.data.targets import Classes

SIMULATED_ROWS = 20_000
# The true share, the part of it that the model misses, and the number of labels.
SURE_MODELS = [(0.3, 0.03, 100), (0.03, 0.2, 300)]
DRAWS_A_MODEL = 50


def figures(truth: np.ndarray, predicted: np.ndarray, in_sample: np.ndarray, found: ppi.Estimate) -> dict[str, object]:
    """For each class, of one draw."""
    shares = truth.mean(axis=0)
    low, high = ppi.wilson(truth[in_sample].mean(axis=0), int(in_sample.sum()))
    counted = np.bincount(predicted.argmax(axis=1), minlength=len(shares)) / len(truth)
    return {
        "holds": (found.low <= shares) & (shares <= found.high),
        "width": found.high - found.low,
        "width, labels alone": high - low,
        "error": abs(found.share - shares),
        "error, counted": abs(counted - shares),
    }


def estimate(
    truth: np.ndarray, predicted: np.ndarray, in_sample: np.ndarray, overall: ppi.Estimate | None = None
) -> ppi.Estimate:
    rest = ppi.Moments.of(predicted[~in_sample])
    return ppi.estimate(Classes.numbered(truth.shape[1]), truth[in_sample], predicted[in_sample], rest, overall)


def sample(rows: int, size: int, draw: int) -> np.ndarray:
    in_sample = np.zeros(rows, bool)
    in_sample[np.random.default_rng(draw).choice(rows, size, replace=False)] = True
    return in_sample


def sure(draws: int = 1_000) -> Iterator[pd.DataFrame]:
    """A model that says 0 or 1, and whose only fault is to miss some of a class."""
    rows = np.arange(SIMULATED_ROWS)
    for share, missed, labelled in SURE_MODELS:
        truth = np.eye(2)[(rows >= share * len(rows)).astype(int)]
        predicted = np.eye(2)[(rows >= share * (1 - missed) * len(rows)).astype(int)]
        setting = f"share {share:.0%}, {missed:.0%} missed, {labelled} labels"
        for draw in range(draws):
            in_sample = sample(len(rows), labelled, draw)
            found = figures(truth, predicted, in_sample, estimate(truth, predicted, in_sample))
            yield pd.DataFrame({"group": setting, "label": ["the class", "the rest"], **found})


def by_airline(
    tweets: Tweets, rows: np.ndarray, predicted: np.ndarray, in_sample: np.ndarray
) -> Iterator[pd.DataFrame]:
    """`rows` are the tweets that make the corpus. The other two arrays are for those alone."""
    truth = np.eye(len(tweets.classes))[tweets.labels[rows]]
    overall = estimate(truth, predicted, in_sample)
    yield pd.DataFrame({"group": "all", "label": tweets.classes, **figures(truth, predicted, in_sample, overall)})
    codes, airlines = pd.factorize(tweets.table.airline, sort=True)
    for code, airline in enumerate(airlines):
        own = codes[rows] == code
        found = estimate(truth[own], predicted[own], in_sample[own], overall)
        columns = figures(truth[own], predicted[own], in_sample[own], found)
        yield pd.DataFrame({"group": airline, "label": tweets.classes, **columns})


def stored(draws: int = 1_000) -> Iterator[pd.DataFrame]:
    """As with `--model`. A model learns from tweets that are then left out of the corpus, so it serves many draws."""
    tweets = Tweets()
    for first in range(0, draws, DRAWS_A_MODEL):
        is_learned = sample(len(tweets.labels), LABELLED, draws + first)
        rows = np.flatnonzero(~is_learned)
        predicted = tweets.predicted(np.flatnonzero(is_learned))[rows]
        for draw in range(first, min(first + DRAWS_A_MODEL, draws)):
            yield from by_airline(tweets, rows, predicted, sample(len(rows), LABELLED, draw))


def fitted(draws: int = 200) -> Iterator[pd.DataFrame]:
    """As without `--model`: the model is fitted in folds to each draw's own labels, which takes over a second."""
    tweets = Tweets()
    rows = np.arange(len(tweets.labels))
    for draw in range(draws):
        in_sample = sample(len(rows), LABELLED, draw)
        yield from by_airline(tweets, rows, tweets.predicted(rows[in_sample]), in_sample)


if __name__ == "__main__":
    benchmark = {"sure": sure, "stored": stored, "fitted": fitted}[sys.argv[1]]
    table = pd.concat(benchmark(*map(int, sys.argv[2:])))
    for keys in (["group", "label"], ["group"]):
        means = table.groupby(keys, sort=False).mean(numeric_only=True)
        print((100 * means.assign(narrower=1 - means["width"] / means["width, labels alone"])).round(1).to_string())
