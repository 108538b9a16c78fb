"""What an alignment is asked to do."""

from dataclasses import MISSING, dataclass
from pathlib import Path

from condattn.core import escaping, settings
from condattn.core.settings import setting
from condattn.files.grid import TableFormat

IDENTICAL = "identical"
UNSUPERVISED = "unsupervised"
STARTS = (IDENTICAL, UNSUPERVISED)
LEAST_WORDS = 50


@dataclass(frozen=True)
class AlignConfig(TableFormat):
    """What it inherits is about the dictionaries' files."""

    source: str = setting(MISSING, "")
    target: str = setting(MISSING, "")
    start: str = setting(
        IDENTICAL, "The first pairs: words spelled alike, none, or a dictionary.", "identical|unsupervised|FILE"
    )
    test_dictionary: str | None = setting(None, "Pairs of a source and a target word to score on.", "FILE")
    words: int = setting(
        100_000, "Keep this many of each language's commonest words.", "N", least=LEAST_WORDS, most=500_000
    )
    dimensions: int | None = setting(
        None, "Keep only this many dimensions: those on which the languages agree most.", "N", least=2
    )
    patience: int = setting(50, "The search has stalled after this many steps without a gain.", "N", least=1)
    seed: int = setting(0, "Fixes the random choices.", least=0, most=2**32 - 1)

    def __post_init__(self) -> None:
        settings.check(self)
        if self.start.lower() in STARTS:
            object.__setattr__(self, "start", self.start.lower())

    @property
    def names(self) -> tuple[str, str]:
        return Path(self.source).name, Path(self.target).name

    @property
    def start_in_words(self) -> str:
        return {IDENTICAL: "identical words", UNSUPERVISED: "no dictionary"}.get(self.start, "a seed dictionary")

    @property
    def command(self) -> str:
        flags = settings.flags_of(self)[2:]  # the first two are the source and the target, which are arguments
        return escaping.shell(["condattn", "align", self.source, self.target, *flags])
