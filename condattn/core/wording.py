"""Values inside messages."""

from collections.abc import Iterable
from itertools import islice


def quoted(value: str) -> str:
    return repr(value if len(value) <= 40 else value[:39] + "…")


def listed(values: Iterable[str], most: int = 5) -> str:
    """Each in quotation marks."""
    first = list(map(quoted, islice(values, most + 1)))
    return ", ".join(first[:most]) + (", …" if len(first) > most else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
