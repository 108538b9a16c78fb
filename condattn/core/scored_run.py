"""What is known about one finished run of a reader or a captioner. A classifier's record has more to it."""

import platform
from dataclasses import asdict, dataclass, field
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any

import condattn
from condattn.core.checkpoint import RECORD, check_version
from condattn.core.errors import UserError
from condattn.core.hardware import Hardware
from condattn.core.model_store import ModelSummary
from condattn.core.progress import EpochReport
from condattn.core.storage import read_json

FORMAT_VERSION = 1
SCORE_NAMES = {"f1": "F1", "exact_match": "exact match", "bleu_4": "BLEU-4", "bleu_1": "BLEU-1"}


def software_versions() -> dict[str, str]:
    return {"condattn": condattn.__version__, "python": platform.python_version(), "torch": version("torch")}


@dataclass(frozen=True)
class ScoredRun:
    model: str  # in words
    recipe: dict[str, Any]  # runs with the same one differ by their seed alone
    seed: int
    command: str
    dataset: str
    fingerprint: str  # of the dataset
    terms: str  # of the dataset
    rows: dict[str, int]
    metric: str
    scores: dict[str, float]  # on the test set
    parameters: int
    curves: list[EpochReport]  # none for a model that others trained
    hardware: Hardware
    warnings: list[str]
    yardsticks: dict[str, dict[str, float]] = field(default_factory=dict)  # the scores of what takes no training
    lexicons: list[str] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=software_versions)
    date: str = field(default_factory=lambda: date.today().isoformat())

    @property
    def score_text(self) -> str:
        return ", ".join(f"{SCORE_NAMES[name]} {100 * score:.1f}" for name, score in self.scores.items())

    def to_json(self) -> dict[str, Any]:
        return {"format_version": FORMAT_VERSION, **asdict(self)}


def read_scored_run(path: Path) -> ScoredRun:
    try:
        stored = read_json(path)
        check_version(path, stored.pop("format_version"), FORMAT_VERSION)
        curves = [EpochReport(**report) for report in stored["curves"]]
        run = ScoredRun(**stored | {"curves": curves, "hardware": Hardware(**stored["hardware"])})
        if not (run.score_text and run.metric in run.scores):  # found now, not on some page
            raise ValueError(run)
        return run
    except UserError:
        raise
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise UserError(f"{path} is missing or damaged. Copy it again, or delete it and train again.") from error


def summary(folder: Path) -> ModelSummary:
    run = read_scored_run(folder / RECORD)
    text = f"{SCORE_NAMES[run.metric]} {run.scores[run.metric]:.1%}"
    return ModelSummary(run.model, run.metric, run.scores[run.metric], text, run.lexicons, run.terms)
