"""What is known about one finished run. Every score that condattn shows comes from one of these."""

import platform
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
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
from condattn.core.storage import from_plain, read_json, to_plain
from condattn.resources.catalogue import terms_of

FORMAT_VERSION = 1  # of a `ScoredRun`
_REFERENCES_KEY = "yardsticks"  # what that format calls them
METRIC_NAMES = {
    "accuracy": "accuracy",
    "macro_f1": "macro-F1",
    "micro_f1": "micro-F1",
    "pearson": "Pearson's r",
    "spearman": "Spearman's ρ",
    "mae": "mean absolute error",
    "f1": "F1",
    "exact_match": "exact match",
    "bleu_4": "BLEU-4",
    "bleu_1": "BLEU-1",
}


def is_share(metric: str) -> bool:
    return metric not in ("pearson", "spearman", "mae")


def written_score(metric: str, score: float) -> str:
    return f"{score:.1%}" if is_share(metric) else f"{score:z.3f}"


def named_score(metric: str, score: float) -> str:
    return f"{METRIC_NAMES[metric]} {written_score(metric, score)}"


def named_scores(scores: Mapping[str, float]) -> str:
    return ", ".join(named_score(metric, score) for metric, score in scores.items() if metric in METRIC_NAMES)


def in_points(metric: str) -> str:
    """The title of scores that are shown out of 100."""
    return METRIC_NAMES[metric] + (" (%)" if is_share(metric) else " × 100")


def software_versions() -> dict[str, str]:
    return {"condattn": condattn.__version__, "python": platform.python_version(), "torch": version("torch")}


@dataclass(frozen=True, kw_only=True)
class Record:
    """What a run of any kind has."""

    command: str
    dataset: str
    metric: str
    rows: dict[str, int]
    parameters: int
    curves: list[EpochReport]  # none for a model that others trained
    hardware: Hardware
    versions: dict[str, str] = field(default_factory=software_versions)
    lexicons: list[str] = field(default_factory=list)  # the names of those that the model reads
    warnings: list[str] = field(default_factory=list)
    date: str = ""
    jackknife: list[float] = field(default_factory=list)  # of `metric`; see `verdict.jackknife`

    def score_in(self, metric: str) -> float:
        raise NotImplementedError

    def references_in(self, metric: str) -> dict[str, float]:
        """The test scores of simple methods, by name."""
        raise NotImplementedError

    @property
    def score(self) -> float:
        return self.score_in(self.metric)


@contextmanager
def reading(path: Path, known_version: int) -> Iterator[dict[str, Any]]:
    """Gives a record's JSON, to be converted in the block. Whatever then fails to fit is reported as damage."""
    try:
        stored = read_json(path)
        check_version(path, stored.pop("format_version"), known_version)
        yield stored
    except UserError:
        raise
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise UserError(f"{path} is missing or damaged. Copy it again, or delete it and train again.") from error


@dataclass(frozen=True, kw_only=True)
class ScoredRun(Record):
    """For a kind that needs no more than its scores and how they came about."""

    model: str  # in words
    recipe: dict[str, Any]  # runs with the same one differ by their seed alone
    seed: int
    fingerprint: str  # this and the next are the dataset's
    terms: str
    scores: dict[str, float]  # on the test set
    references: dict[str, dict[str, float]] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        config: Any,
        data: Any,
        is_own_data: bool,
        weights: Iterable[Any],
        scores: dict[str, float],
        curves: list[EpochReport],
        hardware: Hardware,
    ) -> "ScoredRun":
        """The first of the scores is the one that counts."""
        return cls(
            model=config.model_name,
            recipe=config.recipe,
            seed=config.seed,
            command=config.command,
            dataset=data.name,
            fingerprint=data.fingerprint,
            terms=terms_of(None if is_own_data else data.name),
            rows={name: len(split) for name, split in data.splits.items()},
            parameters=sum(each.numel() for each in weights),
            warnings=data.warnings,
            date=date.today().isoformat(),
            metric=next(iter(scores)),
            scores=scores,
            curves=curves,
            hardware=hardware,
        )

    def score_in(self, metric: str) -> float:
        return self.scores[metric]

    def references_in(self, metric: str) -> dict[str, float]:
        return {name: scores[metric] for name, scores in self.references.items()}

    @property
    def score_text(self) -> str:
        return ", ".join(f"{METRIC_NAMES[name]} {100 * score:.1f}" for name, score in self.scores.items())

    def to_json(self) -> dict[str, Any]:
        stored = to_plain(self)
        references = stored.pop("references")
        return {"format_version": FORMAT_VERSION, _REFERENCES_KEY: references, **stored}


def read_scored_run(path: Path) -> ScoredRun:
    with reading(path, FORMAT_VERSION) as stored:
        run = from_plain(ScoredRun, stored | {"references": stored.get(_REFERENCES_KEY, {})})
        if not (run.score_text and run.metric in run.scores):  # found now, not on some page
            raise ValueError(run)
        return run


def summary(folder: Path) -> ModelSummary:
    run = read_scored_run(folder / RECORD)
    text = named_score(run.metric, run.score)
    return ModelSummary(run.model, run.metric, run.score, text, run.lexicons, run.terms)
