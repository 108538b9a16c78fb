"""Undoing what web pages, typesetters and wrong encodings leave in a text, and keeping where each character was."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from condattn.core.migrations import html_repairs, text_rules

_BREAK = r"(?i:(?:<|&lt;)/?(?:br|p) ?/?(?:>|&gt;))"
_INVISIBLE = str.maketrans("", "", "\u00ad\u2060\ufeff")  # soft hyphens and word joiners
# Word by word, since aligning a whole text with its repair takes quadratic time. A broken "à" ends in a space.
_PIECE = re.compile(rf"(?P<gap>{_BREAK})|(?:(?!{_BREAK})[^ \t\r\n]){{1,200}} ?")
Change = tuple[int, int, str]  # what stands in place of a typed span


class Repaired(NamedTuple):
    text: str
    origins: Sequence[int]  # where each character starts in the typed text, and then where that text ends

    def typed_span(self, start: int, end: int) -> tuple[int, int]:
        return self.origins[start], self.origins[end]


def repair(text: str, pipeline: int) -> Repaired:
    rules = text_rules(pipeline)
    if not rules.repair or (text.isascii() and "&" not in text and "<" not in text):
        return Repaired(text, range(len(text) + 1))
    parts: list[str] = []
    origins: list[int] = []
    done = 0
    for start, end, meant in (_changes if rules.ftfy else html_repairs)(text):
        parts += [text[done:start], meant]
        origins += [*range(done, start), *(start + at * (end - start) // len(meant) for at in range(len(meant)))]
        done = end
    return Repaired("".join(parts) + text[done:], [*origins, *range(done, len(text) + 1)])


def _changes(text: str) -> Iterator[Change]:
    for found in _PIECE.finditer(text):
        if found["gap"]:
            yield *found.span(), "\n"
        elif "&" in found[0] or not found[0].isascii():
            yield from ((found.start() + start, found.start() + end, meant) for start, end, meant in _fixes(found[0]))


@lru_cache(maxsize=2**14)
def _fixes(typed: str) -> list[Change]:
    import ftfy

    # Control characters stay, to part the words on either side.
    meant = ftfy.fix_text(typed, unescape_html=True, remove_control_chars=False).translate(_INVISIBLE)
    steps = SequenceMatcher(None, typed, meant, autojunk=False).get_opcodes() if meant != typed else []
    return [(start, end, meant[first:last]) for step, start, end, first, last in steps if step != "equal"]
