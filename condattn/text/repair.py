"""Undoing what web pages, typesetters and wrong encodings leave in a text, and keeping where each character was."""

import html
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

_BREAK = r"(?i:(?:<|&lt;)/?(?:br|p) ?/?(?:>|&gt;))"
_INVISIBLE = str.maketrans("", "", "\u00ad\u2060\ufeff")  # soft hyphens and word joiners
# Word by word, since aligning a whole text with its repair takes quadratic time. A broken "à" ends in a space.
_PIECE = re.compile(rf"(?P<gap>{_BREAK})|(?:(?!{_BREAK})[^ \t\r\n]){{1,200}} ?")
_DEBRIS_OF_PIPELINE_2 = re.compile(
    rf"(?P<gap>{_BREAK})|&(?:amp;){{0,3}}(?:#\d{{1,7}}|#[xX][\da-fA-F]{{1,6}}|[a-zA-Z][a-zA-Z\d]{{1,30}});"
    r"|[\u00ad\u2060\ufeff]"
)
Change = tuple[int, int, str]  # what stands in place of a typed span


class Repaired(NamedTuple):
    text: str
    origins: Sequence[int]  # where each character starts in the typed text, and then where that text ends

    def typed_span(self, start: int, end: int) -> tuple[int, int]:
        return self.origins[start], self.origins[end]


def repair(text: str, pipeline: int) -> Repaired:
    if pipeline == 1 or (text.isascii() and "&" not in text and "<" not in text):
        return Repaired(text, range(len(text) + 1))
    parts: list[str] = []
    origins: list[int] = []
    done = 0
    for start, end, meant in (_changes_of_pipeline_2 if pipeline == 2 else _changes)(text):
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


def _changes_of_pipeline_2(text: str) -> Iterator[Change]:
    for found in _DEBRIS_OF_PIPELINE_2.finditer(text):
        escaped_once = re.sub("^&(?:amp;)+(?=.)", "&", found[0])
        meant = " " if found["gap"] else html.unescape(escaped_once).translate(_INVISIBLE)
        if len(meant) <= 1:  # else no entity after all, as in "R&D;"
            yield *found.span(), meant
