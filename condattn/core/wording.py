"""Values inside messages."""

import unicodedata
from collections.abc import Iterable, Sequence
from itertools import islice


def quoted(value: str) -> str:
    return repr(value if len(value) <= 40 else value[:39] + "…")


def listed(values: Iterable[str], most: int = 5) -> str:
    """Each in quotation marks."""
    first = list(map(quoted, islice(values, most + 1)))
    return ", ".join(first[:most]) + (", …" if len(first) > most else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def in_words(parts: Sequence[str]) -> str:
    """a, b and c."""
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def folded(name: str) -> str:
    """So that names can be compared whatever their case and spacing."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
