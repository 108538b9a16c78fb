"""The shares of a corpus as they are kept. docs/stored-formats.md describes the file."""

from dataclasses import asdict, dataclass
from pathlib import Path

from condattn.core.checkpoint import check_version
from condattn.core.errors import UserError
from condattn.core.storage import read_json, write_json

FORMAT_VERSION = 1
SHARES = "shares.json"
FEW_ROWS = 30


@dataclass(frozen=True)
class Share:
    group: str | None  # None for all rows
    label: str
    share: float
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


@dataclass(frozen=True)
class Difference:
    label: str
    first: str
    second: str
    difference: float  # positive: the first has the larger share
    low: float
    high: float
    clear: bool  # even allowing for the number of pairs


@dataclass(frozen=True)
class Findings:
    corpus: str
    by: str | None
    every: str | None
    model: str
    folds: int  # 0 for a stored model
    accuracy: float  # on the random sample
    picked: int  # labelled rows that are no random sample
    shares: list[Share]
    differences: list[Difference]
    warnings: list[str]
    notes: list[str]
    command: str
    date: str
    version: str

    @property
    def overall(self) -> list[Share]:
        """The largest class first."""
        return sorted((each for each in self.shares if each.group is None), key=lambda each: -each.share)

    def groups(self, label: str) -> list[Share]:
        """Periods in their order, and else the largest share first."""
        found = [each for each in self.shares if each.group is not None and each.label == label]
        return found if self.every else sorted(found, key=lambda each: (not each.labelled, -each.share))

    def differences_in(self, label: str) -> list[Difference]:
        """The clear ones first."""
        found = (each for each in self.differences if each.label == label)
        return sorted(found, key=lambda each: (not each.clear, -each.low))


def write_findings(folder: Path, found: Findings) -> None:
    write_json(folder / SHARES, {"format_version": FORMAT_VERSION, **asdict(found)}, indent=1)


def read_findings(folder: Path) -> Findings:
    try:
        stored = read_json(folder / SHARES)
        check_version(folder / SHARES, stored.pop("format_version"), FORMAT_VERSION)
        stored["shares"] = [Share(**each) for each in stored["shares"]]
        return Findings(**stored | {"differences": [Difference(**each) for each in stored["differences"]]})
    except UserError:
        raise
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise UserError(f"{SHARES} in {folder.name} is missing or damaged. Measure the shares again.") from error
