"""How like a picture is to those that a model was trained on."""

from dataclasses import dataclass

import numpy as np

_MOST_KEPT = 256
_STRANGE_SHARE = 0.01


def gists(grids: np.ndarray) -> np.ndarray:
    """[pictures, width]: the mean of each one's regions."""
    return np.stack([grid.mean(axis=(0, 1), dtype=np.float32) for grid in grids])


def likeness(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """The cosines [ours, theirs] of two sets of gists."""
    one, other = (each.astype(np.float32) for each in (ours, theirs))
    one, other = (each / np.linalg.norm(each, axis=1, keepdims=True).clip(min=1e-9) for each in (one, other))
    return np.asarray(one @ other.T)


@dataclass(frozen=True, eq=False)
class Familiar:
    kept: np.ndarray  # the gists of some training pictures
    least: float  # nearly all held-out pictures are at least this like one of them

    @classmethod
    def of(cls, train: np.ndarray, validation: np.ndarray) -> "Familiar":
        kept = train[:_MOST_KEPT].astype(np.float16)  # their order is that of their hashes
        others = np.concatenate([train[_MOST_KEPT:], validation])
        return cls(kept, float(np.quantile(likeness(others, kept).max(axis=1), _STRANGE_SHARE)))

    def strange(self, grids: np.ndarray) -> list[bool]:
        return list((likeness(gists(grids), self.kept).max(axis=1) < self.least).tolist())
