"""The shares of a corpus as they are kept. docs/stored-formats.md describes the file."""

import math
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar

from condattn.core.checkpoint import check_version
from condattn.core.storage import from_plain, to_plain
from condattn.data.codebook import Code
from condattn.data.targets import CLASSES, RATING

FORMAT_VERSION = 2
SHARES = "shares.json"
FEW_ROWS = 30
INTERCEPT = "intercept"
RESAMPLES = 2_000  # for the interval of Krippendorff's alpha


@dataclass(frozen=True)
class Share:
    group: str | None  # None for all rows
    label: str
    share: float | None  # None for a group with no labelled row, since nothing corrects the model there
    low: float
    high: float
    counted: float  # the share of the rows that the model gives this label
    rows: int
    labelled: int  # of the random sample
    labels_alone: float | None
    worth: float  # how many labelled rows would be as precise alone
    value: str | None  # the parts of `group`
    period: str | None
    note: str  # why the interval is wide

    NOUN: ClassVar[str] = "share"
    PLAIN: ClassVar[str] = "plain count"
    UNIT: ClassVar[str] = "%"
    GAP_UNIT: ClassVar[str] = " points"

    def number(self, value: float) -> str:
        return f"{100 * value:z.1f}"


class MeanRating(Share):
    NOUN = "mean"
    PLAIN = "plain mean"
    UNIT = ""
    GAP_UNIT = ""

    def number(self, value: float) -> str:
        return f"{value:z,.2f}"


def share_type(task: str) -> type[Share]:
    return MeanRating if task == RATING else Share


@dataclass(frozen=True)
class GroupDifference:
    label: str
    first: str
    second: str
    difference: float  # positive: the first has the larger share
    low: float
    high: float
    clear: bool  # even allowing for the number of pairs


@dataclass(frozen=True)
class ClassAgreement:
    label: str
    alpha: float | None  # of this class against the rest. None if no coder gave it, or all always did
    rows: int  # to which some coder gave it
    agreed: int  # to which all did


@dataclass(frozen=True)
class CoderAgreement:
    task: str
    alpha: float
    low: float
    high: float
    kappa: float | None  # for two coders and one class a text
    rows: int  # that several coders labelled
    coders: int
    disagreements: int  # rows
    decided: int  # of those
    classes: list[ClassAgreement]


@dataclass(frozen=True)
class Coefficient:
    term: str
    estimate: float
    low: float
    high: float
    uncorrected: float | None  # from the model's answers, with its mistakes left in
    reference: str | None  # the value that a category's is compared with


@dataclass(frozen=True)
class RegressionFindings:
    outcome: str
    is_logistic: bool
    on: list[str]
    rows: int
    labelled: int
    coefficients: list[Coefficient]  # the intercept first
    command: str


@dataclass(frozen=True)
class ModelParts:
    """What a report cites."""

    lexicons: list[str] = field(default_factory=list)
    vectors: str = ""
    is_conditioned: bool = False  # whether it is a network with conditioned attention


@dataclass(frozen=True)
class ShareFindings:
    corpus: str
    by: str | None
    every: str | None
    model: str
    folds: int  # 0 for a stored model
    accuracy: float  # on the random sample
    picked: int  # labelled rows that are no random sample
    shares: list[Share]
    differences: list[GroupDifference]
    compared: str  # which pairs those are, unless all
    warnings: list[str]
    notes: list[str]
    command: str
    date: str
    version: str
    task: str = CLASSES
    about_right: str = ""  # what `accuracy` counts, unless that is plain
    coded_by_several: int = 0  # labelled rows
    disputed: int = 0  # those of them whose coders disagree
    score: float | None = None  # on the random sample: macro-F1, or Pearson's r for a rating
    parts: ModelParts = field(default_factory=ModelParts)
    codebook: list[Code] = field(default_factory=list)
    sampling: str = ""  # how the labelled rows were drawn, if that is known
    agreement: CoderAgreement | None = None
    regression: RegressionFindings | None = None

    @property
    def overall(self) -> list[Share]:
        """The largest class first."""
        return sorted((each for each in self.shares if each.group is None), key=_largest_first)

    def groups(self, label: str) -> list[Share]:
        """Periods in their order, and else the largest share first."""
        found = [each for each in self.shares if each.group is not None and each.label == label]
        return found if self.every else sorted(found, key=_largest_first)

    def differences_in(self, label: str) -> list[GroupDifference]:
        """The clear ones first."""
        found = (each for each in self.differences if each.label == label)
        return sorted(found, key=lambda each: (not each.clear, -each.low))


def _largest_first(share: Share) -> float:
    return math.inf if share.share is None else -share.share


def stored_findings(found: ShareFindings) -> dict[str, Any]:
    return {"format_version": FORMAT_VERSION, **to_plain(found)}


def read_findings(stored: dict[str, Any]) -> ShareFindings:
    check_version(Path(SHARES), stored["format_version"], FORMAT_VERSION)
    found = from_plain(ShareFindings, stored)
    shares = [from_plain(share_type(found.task), each) for each in stored["shares"]]
    if stored["format_version"] == 1:  # which kept the model's uncorrected figure for a group with no labelled row
        shares = [each if each.labelled else replace(each, share=None) for each in shares]
    return replace(found, shares=shares)
