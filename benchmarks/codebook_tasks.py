"""The tasks, rows and stored results that all methods in `benchmarks.codebook` share."""

import csv
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

from condattn.data.records import Split
from condattn.data.splitting import hold_out, sample_of, text_identity
from condattn.resources import library

RESULTS = Path(__file__).with_name("codebook.csv")
CODEBOOKS = Path(__file__).with_name("codebooks")
COLUMNS = ["task", "method", "labels", "draw", "score", "sample_score", "fit_seconds", "seconds_a_text"]
TASKS = ("goemotions", "psychexp", "sent17", "phrasebank", "airline-sentiment", "airline-reason")
TEST_ROWS = 1000
SAMPLE_ROWS = 100  # the first of the test rows, which are all that the slowest method reads
UNLABELLED_ROWS = 2000
_AIRLINE_COLUMNS = {"airline-sentiment": "airline_sentiment", "airline-reason": "negativereason"}

Classify = Callable[[Sequence[str]], Sequence[str]]


@dataclass(frozen=True)
class Problem:
    """What a method is given."""

    classes: tuple[str, ...]
    codebook: Path
    texts: list[str]
    labels: list[str]
    unlabelled: list[str]
    seed: int


@dataclass(frozen=True)
class BenchmarkTask:
    name: str
    classes: tuple[str, ...]
    pool: Split
    test: Split

    def problem(self, labels: int, draw: int) -> Problem:
        """Random rows of the pool, so a rare class may have none. A larger draw holds a smaller one."""
        rows = np.random.default_rng(draw).permutation(len(self.pool)).tolist()
        own = CODEBOOKS / f"{self.name}.csv"
        return Problem(
            classes=self.classes,
            codebook=own if own.exists() else CODEBOOKS / "sentiment.csv",
            texts=[self.pool.texts[row] for row in rows[:labels]],
            labels=[self.classes[self.pool.labels[row]] for row in rows[:labels]],
            unlabelled=[self.pool.texts[row] for row in rows[labels:UNLABELLED_ROWS]],
            seed=draw,
        )


@cache
def task_named(name: str) -> BenchmarkTask:
    if name in _AIRLINE_COLUMNS:
        tweets = pd.read_csv(Path(os.environ["CONDATTN_DATA"]) / "airline" / "tweets.csv")
        tweets = tweets.dropna(subset=_AIRLINE_COLUMNS[name])
        labels, names = pd.factorize(tweets[_AIRLINE_COLUMNS[name]], sort=True)
        classes = tuple(names)
        pool, test = hold_out(Split(tuple(tweets["text"]), tuple(labels.tolist())), 0.2)
    else:
        dataset = library.load_dataset(name)
        classes = dataset.labels
        pool = Split(dataset.train.texts + dataset.validation.texts, dataset.train.labels + dataset.validation.labels)
        test = dataset.test
    tested = set(map(text_identity, test.texts))
    pool = Split.of(row for row in zip(pool.texts, pool.labels, strict=True) if text_identity(row[0]) not in tested)
    return BenchmarkTask(name, classes, pool, sample_of(test, TEST_ROWS))


def results() -> pd.DataFrame:
    if not RESULTS.exists():
        pd.DataFrame(columns=COLUMNS).to_csv(RESULTS, index=False)
    return pd.read_csv(RESULTS)


def measure(
    name: str, method: str, fit: Callable[[Problem], Classify], labels: int, draw: int, rows: int = TEST_ROWS
) -> None:
    """Stores one result, unless it is there. Times are CPU seconds."""
    key = (name, method, labels, draw)
    if key in set(results()[COLUMNS[:4]].itertuples(index=False, name=None)):
        return
    task = task_named(name)
    problem = task.problem(labels, draw)
    texts = task.test.texts[:rows]
    truth = [task.classes[label] for label in task.test.labels[:rows]]

    started = time.process_time()
    classify = fit(problem)
    fitted = time.process_time()
    predicted = list(classify(texts))
    seconds_a_text = (time.process_time() - fitted) / len(texts)

    score = macro_f1(truth, predicted) if rows == TEST_ROWS else ""
    sample_score = macro_f1(truth[:SAMPLE_ROWS], predicted[:SAMPLE_ROWS])
    with RESULTS.open("a", newline="") as file:
        row = [*key, score, sample_score, round(fitted - started, 2), f"{seconds_a_text:.3g}"]
        csv.writer(file, lineterminator="\n").writerow(row)


def macro_f1(truth: Sequence[str], predicted: Sequence[str]) -> float:
    """In percent, over the classes that these rows have."""
    return round(100 * float(f1_score(truth, predicted, labels=sorted(set(truth)), average="macro")), 2)
