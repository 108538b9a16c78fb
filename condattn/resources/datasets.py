"""Readers for the named datasets. Each takes the folder that holds its files."""

import csv
import html
import pickle
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from condattn.core.storage import read_json
from condattn.data.records import Dataset, Split
from condattn.data.splitting import hold_out
from condattn.data.targets import Classes, Labels, Rating
from condattn.files.dataset_file import DataFile
from condattn.files.own_data import read_dataset

EMOTIONS = ("anger", "disgust", "fear", "joy", "neutral", "sadness", "surprise")
_SENTIMENTS = ("negative", "neutral", "positive")
_VALIDATION_SHARE = 0.1
_LONGEST_PHRASE = 8  # words; longer ones mostly repeat their sentence


def tab_rows(path: Path) -> list[list[str]]:
    # No quoting: a tweet may open a quotation and never close it.
    return [line.split("\t") for line in path.read_text(encoding="utf-8").split("\n") if line]


def read_starter(folder: Path) -> Dataset:
    rows = tab_rows(folder / "starter.tsv")
    splits = [
        Split.of((text, EMOTIONS.index(label)) for split, label, text in rows if split == name)
        for name in ("train", "validation", "test")
    ]
    return Dataset("starter", Classes(EMOTIONS), splits[0], splits[1], splits[2])


def _goemotions(folder: Path) -> list[list[tuple[str, tuple[str, ...]]]]:
    """For each split, its texts with their emotions."""
    names = (folder / "emotions.txt").read_text(encoding="utf-8").split()
    named = cache(lambda ids: tuple(names[int(id)] for id in ids.split(",")))

    def rows(part: str) -> list[tuple[str, tuple[str, ...]]]:
        with (folder / f"{part}.tsv").open(encoding="utf-8", newline="") as file:
            return [(text, named(ids)) for text, ids, _ in csv.reader(file, "excel-tab")]

    return list(map(rows, ("train", "dev", "test")))


def read_goemotions(folder: Path) -> Dataset:
    groups = {**read_json(folder / "ekman_mapping.json"), "neutral": ["neutral"]}
    group_of = {emotion: EMOTIONS.index(group) for group, members in groups.items() for emotion in members}
    grouped = cache(lambda names: list({group_of[name] for name in names}))
    train, dev, test = (
        Split.of((text, own[0]) for text, names in rows if len(own := grouped(names)) == 1)
        for rows in _goemotions(folder)
    )
    return Dataset("goemotions", Classes(EMOTIONS), train, dev, test)


def read_goemotions_28(folder: Path) -> Dataset:
    parts = _goemotions(folder)
    label = cache((target := Labels.of([names for _, names in parts[0]])).label)  # so that equal rows share memory
    train, dev, test = (Split.of((text, label(names)) for text, names in rows) for rows in parts)
    return Dataset("goemotions-28", target, train, dev, test)


def read_emobank(folder: Path) -> Dataset:
    with (folder / "emobank.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    train, dev, test = (
        Split.of((row["text"], float(row["V"])) for row in rows if row["split"] == part)
        for part in ("train", "dev", "test")
    )
    valence = Rating(("valence",), Rating.of(train.labels).scale._replace(low=1, high=5))
    return Dataset("emobank", valence, train, dev, test, valence.METRIC)


def read_sst5(folder: Path) -> Dataset:
    def split(name: str) -> Split:
        trees = [tree for (tree,) in tab_rows(folder / f"{name}.txt")]
        return Split.of((undo_penn(re.findall(r"\(\d ([^()]+)\)", tree)), int(tree[1])) for tree in trees)

    labels = ("very negative", "negative", "neutral", "positive", "very positive")
    return Dataset("sst5", Classes(labels), split("train"), split("dev"), split("test"), metric="accuracy")


def read_sst_phrases(folder: Path) -> Split:
    """The distinct short phrases inside the training sentences, each with a label of its own."""
    phrases: dict[str, int] = {}
    for (tree,) in tab_rows(folder / "train.txt"):
        words: list[str] = []
        opened: list[tuple[int, int]] = []  # each open bracket's label and first word
        for label, word in re.findall(r"\((\d) ([^()]*)|\)", tree):
            if label:
                opened.append((int(label), len(words)))
                words += [word] if word else []
                continue
            label, start = opened.pop()
            if opened and len(words) - start <= _LONGEST_PHRASE:
                phrases.setdefault(undo_penn(words[start:]), label)
    return Split.of(phrases.items())


def undo_penn(tokens: list[str]) -> str:
    text = " ".join(tokens).replace("-LRB-", "(").replace("-RRB-", ")").replace("\\/", "/").replace("\\*", "*")
    text = re.sub(r" (n't|'(?:s|re|ve|ll|d|m)|[.,;:!?%)]+|''?)(?= |$)", r"\1", text, flags=re.IGNORECASE)
    text = re.sub(r"(``?|[($#]) ", r"\1", text)
    text = re.sub(r"\b(gon|wan) na\b", r"\1na", text)
    return text.replace("``", '"').replace("''", '"').replace("`", "'")


def read_sent17(folder: Path) -> Dataset:
    def rows(part: str) -> list[tuple[str, tuple[str, int]]]:
        files = sorted(path for path in (folder / part).iterdir() if path.suffix in (".tsv", ".txt"))
        return [
            (row[0], (unescape_tweet(row[2]), _SENTIMENTS.index(row[1]))) for file in files for row in tab_rows(file)
        ]

    # Some ids recur in the training files, with other labels: the last one wins.
    train, validation = hold_out(Split.of(dict(rows("train")).values()), _VALIDATION_SHARE)
    return Dataset("sent17", Classes(_SENTIMENTS), train, validation, Split.of(row for _, row in rows("test")))


def unescape_tweet(text: str) -> str:
    text = text.strip()
    if re.fullmatch(r'"(?:[^"]|"")*"', text):
        text = text[1:-1].replace('""', '"')
    text = re.sub(r"\\u([0-9a-fA-F]{4})", lambda escape: chr(int(escape[1], 16)), text).replace('\\"', '"')
    return html.unescape(html.unescape(text))  # some were escaped twice


def read_irony18(folder: Path) -> Dataset:
    labelled = tab_rows(folder / "SemEval2018-T3-train-taskB_emoji.txt")[1:]
    train, validation = hold_out(
        Split.of((html.unescape(text), int(label)) for _, label, text in labelled), _VALIDATION_SHARE
    )
    # The gold file's text still has the #irony, #sarcasm and #not that give its labels away.
    gold = {row[0]: int(row[1]) for row in tab_rows(folder / "SemEval2018-T3_gold_test_taskB_emoji.txt")[1:]}
    test = Split.of(
        (html.unescape(text), gold[id])
        for id, text in tab_rows(folder / "SemEval2018-T3_input_test_taskB_emoji.txt")[1:]
    )
    kinds = Classes(("not ironic", "ironic by clash", "situational", "other"))
    return Dataset("irony18", kinds, train, validation, test)


def read_phrasebank(folder: Path) -> Dataset:
    file = DataFile(str(folder / "Sentences_50Agree.txt"), encoding="latin1", separator="@", header_row=0)
    return replace(read_dataset(file), name="phrasebank", notes=(), warnings=())


def read_tweets_de(folder: Path) -> Dataset:
    def split(name: str) -> Split:
        texts, labels = (tab_rows(folder / f"{name}_{part}.txt") for part in ("text", "labels"))
        return Split.of((" ".join(text).strip(), int(label)) for text, (label,) in zip(texts, labels, strict=True))

    return Dataset("tweets_de", Classes(_SENTIMENTS), split("train"), split("val"), split("test"))


def read_tweet_spans(folder: Path) -> Dataset:
    file = DataFile(str(folder / "train.csv"), "text", "sentiment", "", rationale_column="selected_text")
    return replace(read_dataset(file), name="tweet_spans", notes=(), warnings=())


class _ArraysOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) in (("numpy", "ndarray"), ("numpy", "dtype")):
            return getattr(np, name)
        if module == "numpy.core.multiarray" and name in ("_reconstruct", "scalar"):
            return super().find_class("numpy._core.multiarray", name)
        raise pickle.UnpicklingError(f"{module}.{name} has no place in a dataset")


def _read_deepmoji(name: str, labels: tuple[str, ...], encoding: str, folder: Path) -> Dataset:
    with (folder / "raw.pickle").open("rb") as file:
        raw = _ArraysOnly(file, encoding=encoding).load()
    classes = [int(np.argmax(info["label"]) if np.ndim(info["label"]) else info["label"]) for info in raw["info"]]
    train, validation, test = (
        Split.of((html.unescape(raw["texts"][row]), classes[row]) for row in raw[f"{part}_ind"])
        for part in ("train", "val", "test")
    )
    return Dataset(name, Classes(labels), train, validation, test)


_SARCASM = ("not sarcastic", "sarcastic")
_EXPERIENCES = ("joy", "fear", "anger", "sadness", "disgust", "shame", "guilt")
DATASET_READERS: dict[str, Callable[[Path], Dataset]] = {
    "starter": read_starter,
    "goemotions": read_goemotions,
    "goemotions-28": read_goemotions_28,
    "emobank": read_emobank,
    "sst5": read_sst5,
    "sent17": read_sent17,
    "irony18": read_irony18,
    "phrasebank": read_phrasebank,
    "tweets_de": read_tweets_de,
    "tweet_spans": read_tweet_spans,
    "psychexp": partial(_read_deepmoji, "psychexp", _EXPERIENCES, "latin1"),
    "scv1": partial(_read_deepmoji, "scv1", _SARCASM, "utf-8"),
    "scv2": partial(_read_deepmoji, "scv2", _SARCASM, "utf-8"),
}
