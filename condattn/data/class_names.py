"""From labels as typed to classes."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from difflib import SequenceMatcher

from condattn.core import limits
from condattn.core.numerals import number
from condattn.core.wording import counted, folded, listed, quoted

_FULL_STOP = re.compile(r"(?<=[^\W\d])\.$")
_ZERO_DECIMALS = re.compile(r"(?<=\d)[.,]0{1,2}$")

# What R, pandas and databases write for a missing value; and what people write for one, but also for a class.
_WRITTEN_FOR_MISSING = {"NA", "<NA>", "NaN", "nan", "NULL", "null", "\\N"}
_MAYBE_MISSING = {"na", "n/a", "n.a", "nan", "null", "none", "nil", "missing", "-", "--", "–", "—", "?", "."}
_SLIP_RARITY = 10  # how many times as common the right spelling is, at least
_SLIP_LIKENESS = 0.8


def class_identity(label: str) -> str:
    label = _FULL_STOP.sub("", folded(label))
    # One empty cell makes pandas write every 1 as 1.0.
    return _ZERO_DECIMALS.sub("", label) if number(label) is not None else label


def is_missing(label: str) -> bool:
    """Whether it may stand for no label."""
    return label in _WRITTEN_FOR_MISSING or class_identity(label) in _MAYBE_MISSING


def missing_values(labels: Collection[str], classes: Collection[str] = ()) -> set[str]:
    """The labels that stand for no label. `classes` are those that the labels are known to come from."""
    marks = set(filter(is_missing, labels))
    if classes:
        return {mark for mark in marks if class_identity(mark) not in map(class_identity, classes)}
    others = {label for label in labels if label not in marks}
    if len(set(map(class_identity, others))) < 2:
        return set()
    if all(number(label) is not None or folded(label) in ("true", "false") for label in others):
        return marks
    # Among abbreviations, such as EU and APAC, NA is one more.
    return (marks & _WRITTEN_FOR_MISSING) - ({"NA"} if all(map(str.isupper, others)) else set())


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


def about_slips(names: Iterable[str]) -> list[str]:
    """A sentence for each name that is given up to three times, and is spelled nearly as a far commoner one."""
    counts = Counter(names)
    common = counts.most_common(limits.CLASSES)
    rare = [name for name, count in counts.items() if count <= 3]
    found = []
    for name in rare[: limits.CLASSES]:
        for other, count in common:
            if count >= _SLIP_RARITY * counts[name] and _may_be_slip(class_identity(name), class_identity(other)):
                found.append(
                    f"The label {quoted(name)}, in {counted(counts[name], 'row')}, may be a slip for {quoted(other)}, "
                    f"in {count:,}. It counts as a label of its own until you mend it."
                )
                break
    return found


def _may_be_slip(name: str, other: str) -> bool:
    if len(name) > 100 or re.findall(r"\d+", name) != re.findall(r"\d+", other):  # "topic 12" is no slip for "topic 1"
        return False
    is_cut_short = len(name) > 2 and other.startswith(name)
    is_close = SequenceMatcher(None, name, other).ratio() >= _SLIP_LIKENESS
    return is_cut_short or is_close or sorted(name) == sorted(other)


def in_order(classes: Iterable[str]) -> tuple[str, ...]:
    """Numbers first, by value, then words by the alphabet."""
    values = {name: number(name) for name in classes}
    return tuple(sorted(values, key=lambda name: (values[name] is None, values[name] or 0, name.casefold())))
