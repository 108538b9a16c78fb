"""What is known about one finished run. Every score that condattn shows comes from one of these."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from condattn.classify.config import Config
from condattn.classify.scores import SCORES, Scores
from condattn.core.errors import UserError
from condattn.core.migrations import portable
from condattn.core.storage import fingerprint, from_plain, to_plain
from condattn.data.targets import Target, stored_target
from condattn.runs.record import Record, named_score, reading
from condattn.runs.verdict import Sample

FORMAT_VERSION = 5  # of checkpoints and their records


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


@dataclass(frozen=True, kw_only=True)
class RunRecord(Record):
    config: Config
    target: Target
    fingerprints: dict[str, str]
    best_epoch: int
    test: Scores | None  # None for a model from a codebook, with no labelled rows to spare
    references: dict[str, float]  # simple classifiers' test scores in `metric`, by name
    seconds: float
    lexicon_words: LexiconWords | None = None  # from format 2
    cross_validated: bool = False  # a study's model: it learned from every row, and `test` is from its folds
    fold_mean: float | None = None  # the study's score for it, which differs a little from that of the pooled `test`
    members: list[MemberRecord] = field(default_factory=list)  # from format 4; `curves` are then the first's
    correct: str = ""  # from format 4: a bit for each test row, set if its label was right, in hexadecimal

    @property
    def labels(self) -> list[str]:
        return list(self.target.names)

    @cached_property
    def identity(self) -> str:
        """The same after a model is renamed or copied, and another for each time that one is trained."""
        return fingerprint([self.dataset, self.seconds, [list(vars(report).values()) for report in self.curves]])[:8]

    @property
    def scores(self) -> Scores:
        if self.test is None:
            raise UserError(f"The model of {self.dataset} has no score yet. Label some texts, and train it again.")
        return self.test

    def score_in(self, metric: str) -> float:
        return self.scores[metric] if self.fold_mean is None else self.fold_mean

    def references_in(self, metric: str) -> dict[str, float]:
        return self.references

    @property
    def sample(self) -> Sample:
        """An ensemble's own score, with the spread of its members."""
        seeds = Sample.of([member.score for member in self.members] or [self.score], [self.jackknife])
        return seeds._replace(mean=self.score)

    @property
    def score_text(self) -> str:
        if self.test is None:
            return "no score yet"
        score = named_score(self.metric, self.score)
        if self.cross_validated:
            return f"cross-validated {score}"
        return score if self.rows["test"] else f"validation {score}"

    @property
    def validation_score(self) -> float | None:
        return self.curves[self.best_epoch - 1].validation_score

    def fixes_and_breaks(self, other: "RunRecord") -> tuple[int, int] | None:
        """How many test rows this run alone has right, and how many the other. None unless they had the same rows."""
        if not (self.correct and other.correct) or self.fingerprints["dataset"] != other.fingerprints["dataset"]:
            return None
        ours, theirs = int(self.correct, 16), int(other.correct, 16)
        return (ours & ~theirs).bit_count(), (theirs & ~ours).bit_count()

    def to_json(self) -> dict[str, Any]:
        stored = to_plain(self)
        del stored["target"]
        if self.test:  # the summary is for people and other programs, and is not read back
            stored["test"] |= self.test.summary(self.labels) | {self.metric: self.score}
        return {"format_version": FORMAT_VERSION, **stored, **self.target.to_json()}


def read_record(path: Path) -> RunRecord:
    with reading(path, FORMAT_VERSION) as stored:
        target = stored_target(stored)
        stored["target"] = {"names": target.names}
        stored["config"] = Config.from_json(stored["config"])
        stored["fingerprints"] = {name: portable(value) for name, value in stored["fingerprints"].items()}
        # The classes of the target and of the scores go by the task, which their declared types cannot say.
        test = None if stored["test"] is None else from_plain(SCORES[target.TASK], stored["test"])
        record = replace(from_plain(RunRecord, stored), target=target, test=test)
        record.fixes_and_breaks(record)  # this and the next are found to fail now, and not on some page
        if not (record.score_text and abs(record.validation_score or 0) <= 1):
            raise ValueError(record.score)
        return record
