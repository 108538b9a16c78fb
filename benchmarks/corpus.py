"""What picked rows and grown lists are worth.

    python -m benchmarks.corpus next | grow

They need `airline` in CONDATTN_DATA. No setting was chosen on it.
"""

import sys
from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

from condattn.classify.linear.features import LexiconCounts, MeanVectors, TfIdf
from condattn.classify.text_set import LabelledTexts
from condattn.core import paths
from condattn.corpus import ppi
from condattn.corpus.concordance import word_list
from condattn.corpus.config import GrowConfig
from condattn.corpus.growing import LEAST_LEAN, ranked
from condattn.corpus.linear import fit_folds, mean_values, whole_texts
from condattn.corpus.models import FOR_ENGLISH
from condattn.corpus.selection import POOL, varied
from condattn.data.targets import Classes
from condattn.resources import library
from condattn.resources.catalogue import DEFAULT_VECTORS
from condattn.text.features import Features
from condattn.text.tokenizer import Tokenizer

LABELLED = 600


def airline() -> pd.DataFrame:
    return pd.read_csv(paths.downloads() / "airline" / "tweets.csv")


class Tweets:
    """With the model's inputs worked out once. A fit uses only the terms that its labelled rows have."""

    def __init__(self) -> None:
        self.table = airline()
        self.labels, self.classes = pd.factorize(self.table.airline_sentiment, sort=True)
        features = Features.of(map(library.load_lexicon, FOR_ENGLISH), Tokenizer())
        self.vectors = MeanVectors(DEFAULT_VECTORS)
        self.features = TfIdf(), self.vectors, LexiconCounts(features)
        self.rows = LabelledTexts.of(whole_texts(self.table.text, Tokenizer()), self.labels, Classes.numbered(3))

    def predicted(self, labelled: np.ndarray) -> np.ndarray:
        found = fit_folds(self.features, self.rows.take(labelled))
        probabilities = mean_values(found.models, self.rows.texts.take(np.arange(len(self.labels))))
        probabilities[labelled] = found.unseen
        return probabilities


def next_rows(draws: str = "20") -> None:
    """From 300 random rows, 300 more. Scores are on 4,000 tweets that could not be picked."""
    tweets = Tweets()
    found = []
    for draw in range(int(draws)):
        test, first, rest = np.split(np.random.default_rng(draw).permutation(len(tweets.labels)), [4_000, 4_300])
        distinct = rest[~tweets.table.text[rest].duplicated().to_numpy()]
        pool = distinct[np.argsort(Classes.numbered(3).closeness(tweets.predicted(first)[distinct]))[: POOL * 300]]
        picks = {"random": rest[:300], "uncertain": pool[varied(tweets.vectors(tweets.rows.texts)[pool], 300, 0)]}
        figures = {}
        for name, picked in picks.items():
            predicted = tweets.predicted(both := np.concatenate([first, picked]))
            sample = both if name == "random" else first
            others = ppi.Moments.of(np.delete(predicted, sample, axis=0))
            estimate = ppi.estimate(Classes.numbered(3), np.eye(3)[tweets.labels[sample]], predicted[sample], others)
            truth = tweets.labels[test]
            labels = predicted[test].argmax(axis=1)
            figures[name] = pd.Series({
                "macro-F1": f1_score(truth, labels, average="macro"),
                "accuracy": np.mean(truth == labels),
                "width of the shares' intervals": np.mean(estimate.high - estimate.low),
            })  # fmt: skip
        found.append(pd.concat(figures | {"gain": figures["uncertain"] - figures["random"]}))
    print((100 * pd.DataFrame(found).agg(["mean", "sem"]).T).round(2).to_string())


def grow(draws: str = "100") -> None:
    """Five random words of one sign from Hu and Liu's lexicon, which then judges the top 20."""
    tokenizer = Tokenizer()
    full = library.load_lexicon("bing_liu")
    counts = Counter(word for text in airline().text for word in tokenizer(text).words if word.isalpha())
    signs = dict(zip(full.words, np.sign(full.values[:, 0]).tolist(), strict=True))
    found = []
    for draw in range(int(draws)):
        sign = 1 - 2 * (draw % 2)
        common = [word for word, count in counts.items() if count >= 5 and signs.get(word) == sign]
        seeds = word_list(np.random.default_rng(draw).choice(common, 5, replace=False).tolist())
        for guard, lean in (("guarded", LEAST_LEAN), ("unguarded", np.inf)):
            top = [
                signs.get(each.word, 0) * sign for each in ranked(counts, seeds, tokenizer, GrowConfig(top=20), lean)
            ]
            found.append(
                {"guard": guard, "sign": sign, "same": top.count(1), "opposite": top.count(-1), "absent": top.count(0)}
            )
    table = pd.DataFrame(found)
    print(
        table.groupby(["guard", "sign"]).mean().round(2),
        table.drop(columns="sign").groupby("guard").mean().round(2),
        sep="\n",
    )


if __name__ == "__main__":
    benchmarks: dict[str, Callable[..., None]] = {"next": next_rows, "grow": grow}
    benchmarks[sys.argv[1]](*sys.argv[2:])
