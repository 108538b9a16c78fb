"""Readers for the named lexicons that have a format of their own. Each takes the folder that holds its files."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np

from condattn.data.records import Lexicon
from condattn.files.lexicon_file import read_lexicon


def _lines(path: Path, encoding: str = "utf-8") -> list[str]:
    return [line for line in path.read_text(encoding=encoding).split("\n") if line.strip()]


def _averaged(name: str, columns: Sequence[str], entries: Iterable[tuple[str, Sequence[float]]]) -> Lexicon:
    rows = defaultdict(list)
    for word, row in entries:
        rows[word].append(row)
    values = np.array([np.mean(each, axis=0) if len(each) > 1 else each[0] for each in rows.values()], np.float32)
    repeated = sum(len(each) > 1 for each in rows.values())
    notes = (f"{repeated:,} words have several entries, which are averaged.",) if repeated else ()
    return Lexicon(name, tuple(columns), tuple(rows), values, notes=notes)


def _valences(name: str, path: Path) -> Lexicon:
    rows = (line.split("\t") for line in _lines(path))
    return _averaged(name, ["valence"], ((row[0], [float(row[1])]) for row in rows))


def read_afinn(folder: Path) -> Lexicon:
    return _valences("afinn", folder / "data" / "AFINN-111.txt")


def read_vader(folder: Path) -> Lexicon:
    return _valences("vader", folder / "vader_lexicon.txt")


def read_empath(folder: Path) -> Lexicon:
    categories = [line.strip().split("\t") for line in _lines(folder / "data" / "categories.tsv")]
    words = sorted({word for _, *members in categories for word in members if word})
    rows = {word: row for row, word in enumerate(words)}
    values = np.zeros((len(words), len(categories)), np.float32)
    for column, (_, *members) in enumerate(categories):
        values[[rows[word] for word in members if word], column] = 1
    # Empath joins a phrase's words with underscores, which nobody types.
    phrases = tuple(word.replace("_", " ") for word in words)
    return Lexicon("empath", tuple(category[0] for category in categories), phrases, values)


def read_bing_liu(folder: Path) -> Lexicon:
    entries = (
        (line.strip(), [sign])
        for polarity, sign in (("positive", 1), ("negative", -1))
        for line in _lines(folder / f"{polarity}-words.txt", "latin1")
        if not line.startswith(";")
    )
    return _averaged("bing_liu", ["valence"], entries)


def read_mpqa(folder: Path) -> Lexicon:
    def entry(line: str) -> tuple[str, list[float]]:
        fields = dict(field.split("=", 1) for field in line.split() if "=" in field)
        strength = 1.0 if fields["type"] == "strongsubj" else 0.5
        positive = fields["priorpolarity"] in ("positive", "both")
        negative = fields["priorpolarity"] in ("negative", "weakneg", "both")
        return fields["word1"], [strength, positive, negative, strength * (positive - negative)]

    columns = ["strength", "positive", "negative", "signed strength"]
    return _averaged("mpqa", columns, map(entry, _lines(folder / "subjclueslen1-HLTEMNLP05.tff")))


def read_sentiws(folder: Path) -> Lexicon:
    halves = (read_lexicon(folder / f"SentiWS_v2.0_{polarity}.txt") for polarity in ("Positive", "Negative"))
    return _averaged(
        "sentiws", ["valence"], (pair for half in halves for pair in zip(half.words, half.values, strict=True))
    )


LEXICON_READERS: dict[str, Callable[[Path], Lexicon]] = {
    "afinn": read_afinn,
    "vader": read_vader,
    "empath": read_empath,
    "bing_liu": read_bing_liu,
    "mpqa": read_mpqa,
    "sentiws": read_sentiws,
}
