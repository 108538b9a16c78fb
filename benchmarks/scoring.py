"""How fast `corpus score` is, from the command's start to its end.

    python -m benchmarks.scoring tweets [--rows 1000000] [--jobs 2]    with vader, beside vaderSentiment
    python -m benchmarks.scoring patterns [--rows 5000]                with 500 and 5,000 entries such as *ness

They need `airline` and `sent17` in CONDATTN_DATA.
"""

import argparse
import csv
import multiprocessing
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import psutil
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

CONDATTN = [sys.executable, "-m", "condattn", "corpus", "score"]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} s of CPU, at most {self.megabytes:.0f} MB in all"


def cost_of(command: Sequence[str]) -> Cost:
    started = time.perf_counter()
    memory = 0
    cpu_seconds: dict[int, float] = {}
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            memory = max(memory, sum(each.memory_info().rss for each in family))
            cpu_seconds |= {each.pid: each.cpu_times().user + each.cpu_times().system for each in family}
        time.sleep(0.1)
    assert process.returncode == 0, command
    return Cost(time.perf_counter() - started, sum(cpu_seconds.values()), memory / 1e6)


def write_tweets(file: Path, rows: int) -> list[str]:
    """Real tweets, over and over. Gives the different ones."""
    from benchmarks.corpus import airline  # here, so that vaderSentiment's processes do not pay for these
    from condattn.resources import library

    sent17 = library.load_dataset("sent17")
    texts = [*airline().text, *(text for split in sent17.splits.values() for text in split.texts)][:rows]
    with file.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([("id", "text"), *enumerate(islice(cycle(texts), rows))])
    return sorted(set(texts))


def tweets(folder: Path, rows: int, jobs: int) -> None:
    """Words recur more than in a million different tweets. That helps condattn, and not vaderSentiment."""
    file = folder / "tweets.csv"
    different = write_tweets(file, rows)
    print(f"{rows:,} tweets ({len(different):,} different, {file.stat().st_size / 1e6:.0f} MB) with {jobs} workers")
    ours = cost_of([*CONDATTN, f"--input={file}", "--lexicon=vader", f"--out={folder}/ours.csv", f"--jobs={jobs}"])
    print(f"condattn: {ours}")
    theirs = cost_of([sys.executable, "-m", "benchmarks.scoring", "peer", f"--input={file}", f"--jobs={jobs}"])
    print(f"vaderSentiment: {theirs}")
    print(f"{theirs.seconds / ours.seconds:.2f} times as fast, or {theirs.cpu_seconds / ours.cpu_seconds:.2f} by CPU")


@cache
def analyser() -> SentimentIntensityAnalyzer:
    return SentimentIntensityAnalyzer()


def with_compound(row: list[str]) -> list[object]:
    return [*row, analyser().polarity_scores(row[1])["compound"]]


def peer(file: Path, jobs: int) -> None:
    """The same work with vaderSentiment: from a CSV file to another, on as many cores."""
    with (
        file.open(encoding="utf-8", newline="") as source,
        file.with_name("theirs.csv").open("w", encoding="utf-8", newline="") as out,
        multiprocessing.Pool(jobs) as pool,
    ):
        csv.writer(out).writerows(pool.imap(with_compound, csv.reader(source), chunksize=2_000))


def patterns(folder: Path, rows: int) -> None:
    """The entries are cut from the texts' own words, so that each has hits."""
    file = folder / "tweets.csv"
    words = sorted({word for text in write_tweets(file, rows) for word in re.findall("[a-z]{6,}", text.lower())})
    endings = {f"*{word[-size:]}" for word in words for size in (4, 5)}
    both_ends = {f"{word[:2]}*{word[-4:]}" for word in words}
    entries = sorted(endings | both_ends)
    random.Random(0).shuffle(entries)
    costs = []
    for size in (500, 5_000):
        lexicon = folder / f"patterns-{size}.txt"
        lexicon.write_text("\n".join(entries[:size]), encoding="utf-8")
        costs.append(cost_of([*CONDATTN, f"--input={file}", f"--lexicon={lexicon}", f"--out={folder}/{size}.csv"]))
        print(f"{rows:,} tweets, {len(entries[:size]):,} entries: {costs[-1]}")
    few, many = costs
    print(f"{many.seconds / few.seconds:.2f} times as long, or {many.cpu_seconds / few.cpu_seconds:.2f} by CPU")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["tweets", "patterns", "peer"])
    parser.add_argument("--rows", type=int)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--input", type=Path, help="For peer, which tweets starts.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        if given.what == "tweets":
            tweets(Path(temporary), given.rows or 1_000_000, given.jobs)
        elif given.what == "patterns":
            patterns(Path(temporary), given.rows or 5_000)
        else:
            peer(given.input, given.jobs)
