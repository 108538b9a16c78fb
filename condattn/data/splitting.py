"""Splits that depend on the texts alone: not on a seed, the order of the rows or a library's version."""

import hashlib
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from condattn.data.records import Split
from condattn.data.targets import Label, Target


def text_identity(text: str) -> bytes:
    """Equal for texts that differ only in case and white space. Sorting by it shuffles."""
    bare = "".join(unicodedata.normalize("NFC", text).casefold().split())
    return hashlib.sha256(bare.encode(errors="surrogatepass")).digest()


def hold_out(split: Split, share: float, target: Target | None = None) -> tuple[Split, Split]:
    """The rest and the held rows, each in their old order.

    Copies of a text stay together. A class, or a stratum of `target`, with two different texts or more lands on
    both sides.
    """
    if not 0 < share < 1:
        raise ValueError(f"The share to hold out must lie between 0 and 1, not {share}.")
    copies: dict[bytes, list[int]] = defaultdict(list)
    for row, text in enumerate(split.texts):
        copies[text_identity(text)].append(row)

    strata = target.strata(np.array(split.labels)).tolist() if target else split.labels
    groups_by_class: dict[int, list[list[int]]] = defaultdict(list)
    for identity in sorted(copies):
        rows = copies[identity]
        groups_by_class[commonest_label([strata[row] for row in rows])].append(rows)

    held = {row for groups in groups_by_class.values() for row in _rows_to_hold(groups, share)}
    pairs = list(zip(split.texts, split.labels, strict=True))
    return (
        Split.of(pair for row, pair in enumerate(pairs) if row not in held),
        Split.of(pair for row, pair in enumerate(pairs) if row in held),
    )


def sample_of(split: Split, size: int) -> Split:
    """Random rows. A larger sample holds a smaller one."""
    return Split.of(sorted(zip(split.texts, split.labels, strict=True), key=lambda row: _shuffling(row[0]))[:size])


def balanced_sample_of(split: Split, size: int) -> Split:
    """Random rows, taken from each class in turn until it has no more. A larger sample holds a smaller one."""
    shuffled = sample_of(split, len(split))
    taken: Counter[Label] = Counter()
    turns = []
    for label in shuffled.labels:
        turns.append(taken[label])
        taken[label] += 1
    rows = sorted(range(len(split)), key=turns.__getitem__)[:size]
    return Split.of((shuffled.texts[row], shuffled.labels[row]) for row in rows)


def _shuffling(text: str) -> bytes:
    return text_identity(text)[::-1]  # read from the end, since `hold_out` has gone by the start


def held_groups(groups: Sequence[str], share: float) -> set[str]:
    """Given each row's group, those that hold about this share of the rows. At least one is held, and one left."""
    sizes = Counter(groups)
    held = set()
    rows = 0
    for group in sorted(sizes, key=text_identity)[:-1]:
        if rows < share * len(groups):
            held.add(group)
            rows += sizes[group]
    return held


def commonest_label(labels: list[int]) -> int:
    """The class that copies of one text count towards when their labels disagree."""
    if len(labels) == 1:
        return labels[0]
    votes = Counter(labels)
    return min(votes, key=lambda label: (-votes[label], label))


def _rows_to_hold(groups: list[list[int]], share: float) -> list[int]:
    if len(groups) < 2:
        return []
    total = sum(map(len, groups))
    wanted = min(round(share * total), total - 1)
    held: list[int] = []
    for rows in groups:
        if len(held) + len(rows) <= wanted:
            held += rows
    return held or min(groups, key=len)
