"""How often the verdict says better or worse, for simulated models with a known true gain.

python -m benchmarks.verdict
"""

import numpy as np
from scipy import special

from condattn.runs.verdict import BETTER, WORSE, Sample, judge, on_a_split

TRIALS = 1000
ROWS = 2000
ACCURACY = 0.65
# A run is right where a sum of normal terms passes a threshold. These are the deviations of a term for each model and
# row, and of one for each seed. A row's own difficulty has 1, and a term for each seed and row 0.5.
NOISE = {"seeds": (0, 0.04), "test rows": (0.5, 0), "both": (0.3, 0.02), "neither": (0, 0)}


def sample(draws: np.random.Generator, difficulty: np.ndarray, seeds: int, noise: str, accuracy: float) -> Sample:
    of_rows, of_seeds = NOISE[noise]
    terms = difficulty + draws.normal(0, of_rows, ROWS) + draws.normal(0, of_seeds, (seeds, 1))
    threshold = special.ndtri(accuracy) * np.linalg.norm([1, of_rows, of_seeds, 0.5])
    right = terms + draws.normal(0, 0.5, (seeds, ROWS)) < threshold
    by_group = right.reshape(seeds, 100, -1).mean(axis=2)  # a record's jackknife, for all seeds at once
    return Sample.of(right.mean(axis=1), (by_group.sum(axis=1, keepdims=True) - by_group) / 99)


def share_found(seeds: int, noise: str, gain: float, trials: int = TRIALS) -> float:
    draws = np.random.default_rng(0)
    found = 0
    for _ in range(trials):
        difficulty = draws.normal(size=ROWS)
        ours, theirs = (sample(draws, difficulty, seeds, noise, ACCURACY + own) for own in (gain, 0))
        found += judge(on_a_split(ours, theirs))[0].verdict in ((BETTER,) if gain else (BETTER, WORSE))
    return found / trials


def main() -> None:
    print("| The luck lies in | Seeds | No true gain | 1 point | 2 points |\n|---|--:|--:|--:|--:|")
    for noise in NOISE:
        for seeds in (5, 10):
            shares = (f"{share_found(seeds, noise, gain):.1%}" for gain in (0, 0.01, 0.02))
            print(f"| {noise} | {seeds} | {' | '.join(shares)} |", flush=True)


if __name__ == "__main__":
    main()
