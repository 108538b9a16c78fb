"""VecMap (Artetxe, Labaka and Agirre, 2018). X and Z are the two sides' normalised vectors [words, D].

A dictionary is a tensor [pairs, 2] of rows in X and in Z.
"""

import math
from collections.abc import Iterable, Iterator
from statistics import fmean
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from condattn.align.spaces import hubness, largest, nearest, normalised, similarities

FIRST_WORDS = 4_000
_LEAST_GAIN = 1e-6
_WORDS_PER_DRAW = 16


class Step(NamedTuple):
    dictionary: Tensor
    objective: float  # the mean similarity of a word to its nearest on the other side
    keep: float  # the chance that a similarity counted


def first_dictionary(x: Tensor, z: Tensor) -> Tensor:
    """With no word in common: a word and its translation should have much the same similarities to all others."""
    size = min(len(x), len(z), FIRST_WORDS)

    def profiles(vectors: Tensor) -> Tensor:
        u, s, _ = torch.linalg.svd(vectors[:size], full_matrices=False)
        return normalised(((u * s) @ u.T).sort(dim=1).values)  # the root of XXᵀ, with each row in order

    return induce(profiles(x), profiles(z)).dictionary


def rotation(x: Tensor, z: Tensor, dictionary: Tensor) -> Tensor:
    """The orthogonal W [D, D] that brings the dictionary's rows of XW nearest to those of Z."""
    u, _, vt = torch.linalg.svd(x[dictionary[:, 0]].T @ z[dictionary[:, 1]])
    return u @ vt


def induce(x: Tensor, z: Tensor, keep: float = 1, random: torch.Generator | None = None) -> Step:
    """Pairs each word of either side with its best on the other by CSLS, among a random share `keep` of them."""
    x_tops, x_blocks = _tops_and_blocks(x, z)
    z_tops, z_blocks = _tops_and_blocks(z, x)
    forwards = torch.stack([torch.arange(len(x)), _best(x_blocks, z_tops.mean(dim=1), keep, random)], dim=1)
    backwards = torch.stack([_best(z_blocks, x_tops.mean(dim=1), keep, random), torch.arange(len(z))], dim=1)
    objective = (x_tops.amax(dim=1).mean().item() + z_tops.amax(dim=1).mean().item()) / 2
    return Step(torch.cat([forwards, backwards]), objective, keep)


def _tops_and_blocks(queries: Tensor, others: Tensor) -> tuple[Tensor, Iterable[Tensor]]:
    """Each query's largest similarities, and then all of them: kept if they are few, and else computed again."""
    if len(queries) * len(others) > FIRST_WORDS**2:
        return largest(similarities(queries, others)), similarities(queries, others)
    kept = []
    tops = []
    for block in similarities(queries, others):
        kept.append(block.clone())
        tops.append(largest([block]))
    return torch.cat(tops), kept


def _best(blocks: Iterable[Tensor], crowded: Tensor, keep: float, random: torch.Generator | None) -> Tensor:
    best = []
    # A few words share one draw, since drawing for each would take longer than all the rest.
    for rows in (rows for block in blocks for rows in block.split(_WORDS_PER_DRAW)):
        dropped = torch.rand(len(crowded), generator=random) >= keep
        best.append((rows - (crowded / 2).masked_fill(dropped, math.inf)).numpy().argmax(axis=1))
    return torch.from_numpy(np.concatenate(best))


def mutual(dictionary: Tensor) -> Tensor:
    """Of an induced dictionary, the pairs that both sides chose."""
    pairs, counts = dictionary.unique(dim=0, return_counts=True)
    return pairs[counts > 1]


def self_learning(
    x: Tensor, z: Tensor, dictionary: Tensor, words: int, keep: float, patience: int, random: torch.Generator
) -> Iterator[Step]:
    """Maps by the dictionary, and induces the next from the most frequent `words`. `keep` doubles at each stall."""
    best = -math.inf
    stalled = 0
    while True:
        step = induce(x[:words] @ rotation(x, z, dictionary), z[:words], keep, random)
        yield step
        best, stalled = (step.objective, 0) if step.objective >= best + _LEAST_GAIN else (best, stalled + 1)
        # With nothing dropped, a dictionary that comes back will come back for ever.
        if keep == 1 and (stalled == patience or torch.equal(step.dictionary, dictionary)):
            return
        if stalled == patience:
            keep = min(2 * keep, 1)
            stalled = 0
        dictionary = step.dictionary


def reweighted(x: Tensor, z: Tensor, dictionary: Tensor) -> tuple[Tensor, Tensor]:
    """The last step, as a matrix [D, D] for each side. The dimensions on which the two agree most come first."""
    paired = x[dictionary[:, 0]].double(), z[dictionary[:, 1]].double()
    (whiten_x, restore_x), (whiten_z, restore_z) = map(_whitening, paired)
    u, s, vt = torch.linalg.svd((paired[0] @ whiten_x).T @ (paired[1] @ whiten_z))
    to_x, to_z = (
        whiten @ turn * s.sqrt() @ (turn.T @ restore @ turn)
        for whiten, turn, restore in ((whiten_x, u, restore_x), (whiten_z, vt.T, restore_z))
    )
    return to_x.float(), to_z.float()


def _whitening(vectors: Tensor) -> tuple[Tensor, Tensor]:
    """(XᵀX)^-½ and its inverse."""
    values, axes = torch.linalg.eigh(vectors.T @ vectors)
    roots = values.clamp(min=1e-8 * values.max().item()).sqrt()  # the vectors may not fill all their dimensions
    return axes / roots @ axes.T, axes * roots @ axes.T


def stability(x: Tensor, z: Tensor, dictionary: Tensor, random: torch.Generator) -> float:
    """The share of a dictionary's mutual pairs that are found again by a map fitted to the other pairs.

    Any run ends on pairs that support each other. Only where the spaces really match do they follow from the rest.
    """
    pairs = mutual(dictionary)
    found = 0
    halves = pairs[torch.randperm(len(pairs), generator=random)].tensor_split(2)
    for fitted, held in (halves, halves[::-1]):
        mapped = x @ rotation(x, z, fitted)
        found += int((nearest(mapped[held[:, 0]], z, hubness(z, mapped))[:, 0] == held[:, 1]).sum())
    return found / len(pairs)


def objective_by_chance(x: Tensor, z: Tensor, dictionary: Tensor, random: torch.Generator) -> float:
    """With half of the mapped X's main axes turned round: the two clouds keep their shapes, and no word its match."""
    mapped = x @ rotation(x, z, dictionary)
    axes = torch.linalg.eigh(mapped.T @ mapped).eigenvectors
    signs = (1 - 2 * (torch.randperm(len(axes), generator=random) % 2) for _ in range(4))
    # Each choice comes with its opposite, since the first axis alone makes a large difference.
    return fmean(induce(mapped @ (axes * sign) @ axes.T, z).objective for each in signs for sign in (each, -each))
