"""What a study has found. Scores are fractions, and a row is a position in `StudyFolder.rows`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from condattn.runs.verdict import Difference

UNCLEAR = "unclear"  # as a study stores "no clear difference"
ADD = "add"
FLIP = "flip"
REMOVE = "remove"
MISLEADING = "misleading"
MISSING = "missing"


@dataclass(frozen=True)
class JudgedModel:
    """One of the two models that the verdict compares."""

    key: str  # in `config.MODELS`
    name: str
    score: float  # as the verdict counts it, which for the best of several may be a little below its own mean


@dataclass(frozen=True)
class Verdict:
    answer: str
    with_lexicon: JudgedModel
    without: JudgedModel
    is_of_the_best: bool  # or else of one model, which was fixed beforehand
    over_none: Difference
    over_shuffled: Difference

    @property
    def keys(self) -> tuple[str, ...]:
        return self.with_lexicon.key, self.without.key


@dataclass(frozen=True)
class ModelScore:
    name: str
    lexicon: bool
    mean: float  # over the folds
    key: str  # in `config.MODELS`
    linear: bool
    folds: int
    gap: Difference | None = None  # with the lexicon: over the same model without


def pairs_of(models: Sequence[ModelScore]) -> list[tuple[ModelScore, ModelScore, Difference]]:
    """Each model without the lexicon and with it, and the gap between the two."""
    without = {model.key: model for model in models if not model.lexicon}
    return [(without[model.key], model, model.gap) for model in models if model.gap]


@dataclass(frozen=True)
class CurvePoint:
    rows: int
    without: float
    with_lexicon: float
    gap: Difference


@dataclass(frozen=True)
class ColumnEffect:
    """The class whose share rises most in texts with a column's words."""

    lexicon: str
    column: str
    texts: int
    label: str
    share_with: float
    share_without: float
    effect: float
    low: float
    high: float

    @property
    def gap(self) -> Difference:
        return Difference(self.effect, self.low, self.high)


@dataclass(frozen=True, kw_only=True)
class Suggestion:
    """A change to one entry of a lexicon."""

    word: str
    lexicon: str
    values: Mapping[str, float] | None = None  # by column, of an entry that is there
    points_to: str  # the class that the entry speaks for where it is not negated
    change: str
    new_values: Mapping[str, float]
    evidence: float  # a log likelihood ratio
    texts: int
    counts: Mapping[str, int]  # of those texts, by class
    examples: tuple[int, ...]
    q: float = 1.0
    clear: bool = False


@dataclass(frozen=True)
class ModelGain:
    name: str
    gap: Difference


@dataclass(frozen=True)
class RevisionGains:
    changes: int
    rows: int  # that measured them
    gains: tuple[ModelGain, ...]


@dataclass(frozen=True)
class Withheld:
    """How many of a list's suggestions a report without the texts leaves out."""

    suggestions: int = 0
    clear: int = 0


@dataclass(frozen=True)
class AuditFindings:
    columns: tuple[ColumnEffect, ...]
    misleading: tuple[Suggestion, ...]
    missing: tuple[Suggestion, ...]
    rows: int
    texts_matched: float
    revision: RevisionGains | None  # of every clear suggestion
    withheld: Mapping[str, Withheld] | None = None  # by list

    @property
    def lists(self) -> dict[str, tuple[Suggestion, ...]]:
        return {MISLEADING: self.misleading, MISSING: self.missing}

    def withheld_from(self, kind: str) -> Withheld:
        return self.withheld[kind] if self.withheld else Withheld()


@dataclass(frozen=True)
class DisputedRow:
    row: int
    label: str
    predicted: str
    probability: float | None  # a rating has none


@dataclass(frozen=True)
class ChangedRow:
    row: int
    outcome: str
    moved: float  # the probability that moved most, or the rating
    tokens: tuple[str, ...]
    in_lexicon: tuple[bool, ...]
    predicted: Mapping[str, str]  # by arm
    attention: Mapping[str, tuple[float, ...]] | None = None  # by arm, for a network


@dataclass(frozen=True)
class Outcome:
    rows: int
    shown: tuple[ChangedRow, ...]


@dataclass(frozen=True)
class ChangedRows:
    """How a model with the lexicon answered otherwise than one without it, in the first repeat."""

    name: str
    against: str
    fixed: Outcome
    broken: Outcome

    @property
    def outcomes(self) -> dict[str, Outcome]:
        return {"fixed": self.fixed, "broken": self.broken}


@dataclass(frozen=True)
class StudyFindings:
    verdict: Verdict
    models: tuple[ModelScore, ...]
    best: ModelScore
    checkpoint: str  # the best model's folder
    compare: tuple[str, ...]  # those of the best network, without the lexicon and with it
    curve: tuple[CurvePoint, ...]
    worth: str
    audit: AuditFindings
    disputed: tuple[DisputedRow, ...]
    changed: ChangedRows
    date: str
    version: str
