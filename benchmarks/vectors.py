"""Time and peak memory to convert and reopen a large vector file: python -m benchmarks.vectors [--words N]."""

import argparse
import os
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from condattn.files.vector_file import read_vectors


def write_vectors(path: Path, words: int, dimensions: int) -> None:
    # Formatting numbers costs more than reading them, so a thousand rows are used over and over.
    matrix = np.random.default_rng(0).normal(0, 0.3, (1_000, dimensions))
    rows = [" ".join(f"{value:.4f}" for value in row).encode() for row in matrix]
    with path.open("wb") as stream:
        stream.write(b"%d %d\n" % (words, dimensions))
        stream.writelines(b"word%d %s\n" % (word, rows[word % len(rows)]) for word in range(words))


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, default=2_000_000)
    parser.add_argument("--dimensions", type=int, default=300)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CONDATTN_HOME"] = folder
        path = Path(folder) / "large.vec"
        write_vectors(path, options.words, options.dimensions)
        print(f"{options.words:,} words x {options.dimensions}, {path.stat().st_size / 2**20:,.0f} MB of text")
        for step in ("convert", "reopen"):
            wall = time.perf_counter()
            processor = time.process_time()
            assert read_vectors(path).matrix.shape == (options.words, options.dimensions)
            print(
                f"{step}: {time.perf_counter() - wall:.1f} s, {time.process_time() - processor:.1f} s of CPU, "
                f"peak memory {peak_megabytes():,.0f} MB"
            )


if __name__ == "__main__":
    main()
