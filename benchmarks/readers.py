"""The figures of docs/questions.md.

python -m benchmarks.readers             `conv` against `lstm`, in training and in answering, on one thread
python -m benchmarks.readers unrelated   how often a test question is flagged, with its own passage and with another
"""

import random
import statistics
import sys
import time
from dataclasses import replace

from condattn.core.hardware import reproducible, take_over_process
from condattn.core.progress import Watcher
from condattn.qa.config import ENCODERS, READER, QAConfig
from condattn.qa.data import load_questions
from condattn.qa.relevance import seems_unrelated
from condattn.qa.run import fit
from condattn.runs.scoreboard import runs_of

QUESTIONS = 640
ROUNDS = 2
ANSWERS = 30
WORDS = 200


def print_speeds() -> None:
    take_over_process("cpu", "fp32")
    data = load_questions(QAConfig(), Watcher())
    train = data.splits["train"]
    validation = data.splits["validation"]
    part = replace(data, splits={"train": random.Random(0).sample(train, QUESTIONS), "validation": validation[:1]})
    long = [each for each in train if len(each.passage.split()) >= WORDS][::40][:ANSWERS]
    seconds: dict[str, list[float]] = {encoder: [] for encoder in ENCODERS}
    waits: dict[str, list[float]] = {encoder: [] for encoder in ENCODERS}
    for encoder in [*ENCODERS] * ROUNDS:
        with reproducible(0):
            reader, curves = fit(QAConfig(encoder=encoder, epochs=1), part, "cpu", Watcher())
            seconds[encoder].append(curves[0].seconds)
            for each in long:
                started = time.perf_counter()
                reader.answer(" ".join(each.passage.split()[:WORDS]), each.text)
                waits[encoder].append(1000 * (time.perf_counter() - started))
    print(f"| Encoder | Questions trained on a second | An answer to {WORDS} words: median | slowest | Test F1 |")
    print("|---|--:|--:|--:|--:|")
    for encoder in ENCODERS:
        run = next(run for run in runs_of(READER) if run.recipe == QAConfig(encoder=encoder).recipe)
        pace = QUESTIONS / min(seconds[encoder])
        wait = statistics.median(waits[encoder])
        slowest = max(waits[encoder])
        f1 = 100 * run.scores["f1"]
        print(f"| `{encoder}` | {pace:.0f} | {wait:.0f} ms | {slowest:.0f} ms | {f1:.1f} |")


def print_flagged() -> None:
    test = load_questions(QAConfig(), Watcher()).splits["test"]
    others = random.Random(0).sample(test, len(test))
    strays = [
        (other.passage, each.text) for each, other in zip(test, others, strict=True) if other.passage != each.passage
    ]
    for name, pairs in (("its own passage", [(each.passage, each.text) for each in test]), ("another", strays)):
        print(f"With {name}: {statistics.fmean(seems_unrelated(*pair) for pair in pairs):.1%} of {len(pairs):,}")


if __name__ == "__main__":
    if sys.argv[1:] == ["unrelated"]:
        print_flagged()
    else:
        print_speeds()
