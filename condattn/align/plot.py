"""The two sides on one plane."""

from typing import NamedTuple

import torch
from torch import Tensor

from condattn.align.alignment import Alignment
from condattn.align.spaces import nearest

PLOTTED_WORDS = 4_000  # of each side, the most frequent


class PlottedPair(NamedTuple):
    words: tuple[str, str]
    before: tuple[list[float], list[float]]
    after: tuple[list[float], list[float]]


def flattened(x: Tensor, z: Tensor) -> tuple[Tensor, Tensor]:
    """The frequent words of both, along the two axes on which together they spread most."""
    x, z = x[:PLOTTED_WORDS], z[:PLOTTED_WORDS]
    both = torch.cat([x, z])
    axes = torch.linalg.eigh(torch.cov(both.T)).eigenvectors[:, [-1, -2]]
    return (x - both.mean(dim=0)) @ axes, (z - both.mean(dim=0)) @ axes


def plotted_pairs(alignment: Alignment, count: int, word: str) -> list[PlottedPair]:
    """Source words at even steps of frequency, and this one, each with its nearest among the plotted target words."""
    source, target = alignment.source, alignment.target
    source_after, target_after = flattened(source.vectors, target.vectors)
    shown = len(target.before)
    rows = torch.linspace(0, len(source.before) - 1, min(count, len(source.before))).long()
    if source.rows.get(word, PLOTTED_WORDS) < len(source.before):
        rows = torch.cat([rows, torch.tensor([source.rows[word]])]).unique()
    others = nearest(source.vectors[rows], target.vectors[:shown], target.hubness[:shown])[:, 0]
    return [
        PlottedPair(
            words=(source.words[row], target.words[other]),
            before=(source.before[row].tolist(), target.before[other].tolist()),
            after=(source_after[row].tolist(), target_after[other].tolist()),
        )
        for row, other in zip(rows.tolist(), others.tolist(), strict=True)
    ]
