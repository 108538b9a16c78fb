"""Which of many wildcard patterns a word fits, in a time that does not grow with their number."""

import re
from collections import Counter
from collections.abc import Iterable
from fnmatch import fnmatchcase

from condattn.text.matching import ANY_ENDING, is_glob

_EDGE = " "  # marks where a word starts and ends, since no word holds it
_WILDCARDS = re.compile(f"[{ANY_ENDING}?]+")


def is_pattern(word: str) -> bool:
    return word.endswith(ANY_ENDING) or is_glob(word)


class PatternIndex:
    """Each pattern is filed under the rarest of its runs of letters, and a word looks up the runs that it holds."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._runs = {pattern: _WILDCARDS.split(_EDGE + pattern + _EDGE) for pattern in patterns}
        sharing = Counter(run for runs in self._runs.values() for run in runs)
        self._filed: dict[str, list[str]] = {}
        for pattern, runs in self._runs.items():
            rarest = min((run for run in runs if run != _EDGE), key=lambda run: (sharing[run], -len(run)))
            self._filed.setdefault(rarest, []).append(pattern)
        self._sizes = set(map(len, self._filed))

    def fitting(self, word: str) -> list[str]:
        """The longest `happ*` comes first, and then the other pattern with the most letters."""
        if not self._filed:
            return []
        edged = _EDGE + word + _EDGE
        runs = {edged[at : at + size] for size in self._sizes for at in range(len(edged) - size + 1)}
        candidates = [pattern for run in self._filed.keys() & runs for pattern in self._filed[run]]
        return sorted((pattern for pattern in candidates if self._fits(pattern, edged)), key=_precedence)

    def _fits(self, pattern: str, edged: str) -> bool:
        if not all(run in edged for run in self._runs[pattern]):
            return False
        # Compiling a pattern is slow, and one with a single run needs no more than the test above.
        if sum(run != _EDGE for run in self._runs[pattern]) == 1:
            return True
        return fnmatchcase(edged[1:-1], pattern.replace(ANY_ENDING, "*"))


def _precedence(pattern: str) -> tuple[bool, int, str]:
    return is_glob(pattern), -sum(map(str.isalnum, pattern)), pattern
