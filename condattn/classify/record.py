"""What is known about one finished run. Every score that condattn shows comes from one of these."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from condattn.classify.config import Config
from condattn.classify.scores import METRIC_NAMES, Scores
from condattn.core.checkpoint import check_version
from condattn.core.errors import UserError
from condattn.core.hardware import Hardware
from condattn.core.migrations import portable
from condattn.core.progress import EpochReport
from condattn.core.storage import fingerprint, read_json
from condattn.runs.verdict import Sample

FORMAT_VERSION = 4


@dataclass(frozen=True)
class LexiconWords:
    """The test tokens that these lexicons match. Both shares are means over the texts."""

    lexicons: list[str]
    attention: float
    tokens: float  # what even attention would give them


@dataclass(frozen=True)
class MemberRecord:
    """One seed of an ensemble, alone on the test set."""

    score: float
    attention_on_lexicon_words: float | None


@dataclass(frozen=True)
class RunRecord:
    config: Config
    command: str
    dataset: str
    labels: list[str]
    metric: str
    rows: dict[str, int]
    lexicons: list[str]  # the names of those that the model reads
    fingerprints: dict[str, str]
    versions: dict[str, str]
    hardware: Hardware
    parameters: int
    curves: list[EpochReport]
    best_epoch: int
    test: Scores
    references: dict[str, float]  # simple classifiers' test scores in `metric`, by name
    seconds: float
    lexicon_words: LexiconWords | None = None  # these are from format 2
    warnings: list[str] = field(default_factory=list)
    date: str = ""
    cross_validated: bool = False  # a study's model: it learned from every row, and `test` is from its folds
    fold_mean: float | None = None  # the study's score for it, which differs a little from that of the pooled `test`
    members: list[MemberRecord] = field(default_factory=list)  # from format 4; `curves` are then the first's
    correct: str = ""  # from format 4: a bit for each test row, set if its label was right, in hexadecimal
    jackknife: list[float] = field(default_factory=list)  # from format 4; see `runs.verdict`

    @cached_property
    def identity(self) -> str:
        """The same after a model is renamed or copied, and another for each time that one is trained."""
        return fingerprint([self.dataset, self.seconds, [list(vars(report).values()) for report in self.curves]])[:8]

    @property
    def score(self) -> float:
        return self.test[self.metric] if self.fold_mean is None else self.fold_mean

    @property
    def sample(self) -> Sample:
        """An ensemble's own score, with the spread of its members."""
        seeds = Sample.of([member.score for member in self.members] or [self.score], [self.jackknife])
        return seeds._replace(mean=self.score)

    @property
    def score_text(self) -> str:
        kind = "cross-validated " if self.cross_validated else "" if self.rows["test"] else "validation "
        return f"{kind}{METRIC_NAMES[self.metric]} {self.score:.1%}"

    @property
    def validation_score(self) -> float:
        return self.curves[self.best_epoch - 1].validation_score

    def fixes_and_breaks(self, other: "RunRecord") -> tuple[int, int] | None:
        """How many test rows this run alone has right, and how many the other. None unless they had the same rows."""
        if not (self.correct and other.correct) or self.fingerprints["dataset"] != other.fingerprints["dataset"]:
            return None
        ours, theirs = int(self.correct, 16), int(other.correct, 16)
        return (ours & ~theirs).bit_count(), (theirs & ~ours).bit_count()

    def to_json(self) -> dict[str, Any]:
        test = {**self.test.summary(self.labels), self.metric: self.score, "confusion": self.test.confusion}
        return {"format_version": FORMAT_VERSION, **asdict(self), "test": test}


def read_record(path: Path) -> RunRecord:
    try:
        stored = read_json(path)
        check_version(path, stored.pop("format_version"), FORMAT_VERSION)
        stored["config"] = Config.from_json(stored["config"])
        stored["fingerprints"] = {name: portable(value) for name, value in stored["fingerprints"].items()}
        stored["hardware"] = Hardware(**stored["hardware"])
        stored["curves"] = [EpochReport(**report) for report in stored["curves"]]
        stored["test"] = Scores(stored["test"]["confusion"])
        if words := stored.get("lexicon_words"):
            stored["lexicon_words"] = LexiconWords(**words)
        stored["members"] = [MemberRecord(**member) for member in stored.get("members", [])]
        record = RunRecord(**stored)
        record.fixes_and_breaks(record)  # this and the next are found to fail now, and not on some page
        if not (record.score_text and 0 <= record.validation_score <= 1):
            raise ValueError(record.score)
        return record
    except UserError:
        raise
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise UserError(f"{path} is missing or damaged. Copy it again, or delete it and train again.") from error
