"""Novelty detection: whether a picture is far from those that a model was trained on."""

from dataclasses import dataclass

import numpy as np

_MOST_KEPT = 256
_FALSE_ALARM_RATE = 0.01


def mean_pooled(grids: np.ndarray) -> np.ndarray:
    """[pictures, width]: the mean of each one's regions."""
    return np.stack([grid.mean(axis=(0, 1), dtype=np.float32) for grid in grids])


def cosines(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """[ours, theirs]"""
    return np.asarray(_unit_length(ours) @ _unit_length(theirs).T)


def _unit_length(vectors: np.ndarray) -> np.ndarray:
    vectors = vectors.astype(np.float32)
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9))


@dataclass(frozen=True, eq=False)
class NoveltyDetector:
    vectors: np.ndarray  # of some training pictures, mean-pooled
    threshold: float  # nearly all held-out pictures have at least this cosine with one of them

    @classmethod
    def of(cls, train: np.ndarray, validation: np.ndarray) -> "NoveltyDetector":
        kept = train[:_MOST_KEPT].astype(np.float16)  # their order is that of their hashes
        others = np.concatenate([train[_MOST_KEPT:], validation])
        return cls(kept, float(np.quantile(cosines(others, kept).max(axis=1), _FALSE_ALARM_RATE)))

    def is_novel(self, grids: np.ndarray) -> list[bool]:
        return list((cosines(mean_pooled(grids), self.vectors).max(axis=1) < self.threshold).tolist())
