"""Undoing what web pages and typesetters leave in a text, without losing where each character was typed."""

import html
import re
from collections.abc import Sequence
from typing import NamedTuple

_DEBRIS = re.compile(
    r"(?P<gap>(?i:(?:<|&lt;)/?(?:br|p) ?/?(?:>|&gt;)))"
    r"|(?P<entity>&(?:amp;){0,3}(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z][a-zA-Z\d]{1,30});)"
    r"|[\u00ad\u2060\ufeff]"
)
_INVISIBLE = str.maketrans("", "", "\u00ad\u2060\ufeff")  # soft hyphens and word joiners


class Repaired(NamedTuple):
    text: str
    origins: Sequence[int]  # where each character starts in the typed text, and then where that text ends

    def typed_span(self, start: int, end: int) -> tuple[int, int]:
        return self.origins[start], self.origins[end]


def repair(text: str, pipeline: int) -> Repaired:
    if pipeline == 1 or not _DEBRIS.search(text):
        return Repaired(text, range(len(text) + 1))
    parts: list[str] = []
    origins: list[int] = []
    done = 0
    for found in _DEBRIS.finditer(text):
        meant = " " if found["gap"] else _unescaped(found.group()).translate(_INVISIBLE)
        if len(meant) > 1:  # no entity after all, as in "R&D;"
            continue
        parts += [text[done : found.start()], meant]
        origins += range(done, found.start() + len(meant))
        done = found.end()
    return Repaired("".join(parts) + text[done:], [*origins, *range(done, len(text) + 1)])


def _unescaped(entity: str) -> str:
    once = re.sub("^&(?:amp;)+(?=.)", "&", entity)  # exports often escape twice
    return html.unescape(once)
