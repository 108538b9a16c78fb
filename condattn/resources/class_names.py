"""From labels as typed to classes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from condattn.core.wording import listed, quoted
from condattn.resources.files.grid import folded
from condattn.resources.files.numerals import number

_FULL_STOP = re.compile(r"(?<=[^\W\d])\.$")
_ZERO_DECIMALS = re.compile(r"(?<=\d)[.,]0{1,2}$")


def class_identity(label: str) -> str:
    label = _FULL_STOP.sub("", folded(label))
    # One empty cell makes pandas write every 1 as 1.0.
    return _ZERO_DECIMALS.sub("", label) if number(label) is not None else label


def merge_spellings(labels: Iterable[str]) -> tuple[dict[str, str], list[str]]:
    """The class of each label, named by its commonest spelling, and a note for each merger."""
    counts = Counter(labels)
    spellings = defaultdict(list)
    for label in sorted(counts, key=lambda label: (-counts[label], len(label), label.swapcase())):
        spellings[class_identity(label)].append(label)
    classes = {label: " ".join(group[0].split()) for group in spellings.values() for label in group}
    notes = [
        f"Merged the spellings {listed(group)} into {quoted(classes[group[0]])}."
        for group in spellings.values()
        if len(group) > 1
    ]
    return classes, notes


def in_order(classes: Iterable[str]) -> tuple[str, ...]:
    """Numbers first, by value, then words by the alphabet."""
    values = {name: number(name) for name in classes}
    return tuple(sorted(values, key=lambda name: (values[name] is None, values[name] or 0, name.casefold())))
