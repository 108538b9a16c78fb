"""Time and peak memory of whole commands on large inputs, with cold caches. Linux and macOS.

python -m benchmarks.scaling
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path

from condattn.resources import library

_KILOBYTES = 1024 if sys.platform == "darwin" else 1  # macOS counts ru_maxrss in bytes


def write_sst5(path: Path, copies: int) -> Path:
    dataset = library.load_dataset("sst5")
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [("text", "label", "split")]
            + [
                (text, dataset.labels[label], name)
                for name, split in dataset.splits.items()
                for text, label in list(zip(split.texts, split.labels, strict=True)) * copies
            ]
        )
    return path


def measure(title: str, arguments: list[str], home: Path) -> None:
    command = [sys.executable, "-m", "condattn", *arguments]
    environment = {**os.environ, "CONDATTN_HOME": str(home)}
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, f"{command} failed"
    seconds = usage.ru_utime + usage.ru_stime
    megabytes = usage.ru_maxrss / _KILOBYTES / 1024
    print(f"{title:28}{time.perf_counter() - started:6.0f} s{seconds:6.0f} s of CPU {megabytes:6.0f} MB", flush=True)


def main(folder: Path) -> None:
    texts = islice(cycle(library.load_dataset("goemotions").train.texts), 100_000)
    (folder / "texts.txt").write_text("".join(" ".join(text.split()) + "\n" for text in texts), encoding="utf-8")
    commands = {
        "an epoch of 10 × sst5": ["train", "--epochs=1", f"--data={write_sst5(folder / 'ten.csv', 10)}"],
        "an epoch of sst5": ["train", "--epochs=1", f"--data={write_sst5(folder / 'one.csv', 1)}"],
        "an epoch of sent17": ["train", "--epochs=1", "--dataset=sent17"],
    }
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(measure, commands, commands.values(), (folder / str(n) for n in range(len(commands)))))
    predict = ["predict", "goemotions-gate-emb-conc", f"--input={folder / 'texts.txt'}"]
    measure("predicting 100,000 rows", predict, folder / "alone")  # which uses every core


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
