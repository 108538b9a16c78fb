"""What is known about one finished alignment."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from condattn.align.config import AlignConfig
from condattn.core.mentions import mention
from condattn.core.storage import from_plain, to_plain
from condattn.runs.record import reading

ALIGNMENT = "alignment"
FORMAT_VERSION = 1  # of the checkpoint and its record


@dataclass(frozen=True)
class AlignRecord:
    config: AlignConfig
    languages: list[str | None]  # as guessed. This and the next two are of the source, then the target
    words: list[int]
    fingerprints: list[str]
    first_pairs: int
    objectives: list[float]  # at each step over the most frequent words
    objective_by_chance: float
    stability: float
    converged: bool
    seconds: float
    threads: int
    date: str
    precision_at_1: float | None = None
    coverage: float | None = None
    test_words: int = 0

    @property
    def score_text(self) -> str:
        score = "not scored" if self.precision_at_1 is None else f"precision at 1 {self.precision_at_1:.1%}"
        return score if self.converged else f"{score}, did not converge"

    @property
    def verdict(self) -> str:
        figures = (
            f"The objective reached {self.objectives[-1]:.2f}, against {self.objective_by_chance:.2f} by chance, "
            f"and {self.stability:.0%} of the pairs follow from the others."
        )
        if self.converged:
            return f"It converged. {figures}"
        return (
            f"It failed to converge, so expect wrong translations. "
            f"{figures} Give {mention('start')} a dictionary or identical "
            "words, or use two sets of vectors that were trained in the same way."
        )

    def to_json(self) -> dict[str, Any]:
        return {"format_version": FORMAT_VERSION, "command": self.config.command, **to_plain(self)}


def read_align_record(path: Path) -> AlignRecord:
    with reading(path, FORMAT_VERSION) as stored:
        record = from_plain(AlignRecord, stored)
        if not (record.score_text and record.verdict):  # found now, not on some page
            raise ValueError(record)
        return record
