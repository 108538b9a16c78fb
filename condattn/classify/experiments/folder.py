"""An experiment on disk. A run is done when, and only when, its record is there."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, fields, replace
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from filelock import BaseFileLock, FileLock

from condattn.classify.config import EARLIER_SETTINGS, Config
from condattn.classify.experiments.plan import Plan
from condattn.classify.record import RunRecord
from condattn.classify.stored import current_record
from condattn.core import paths
from condattn.core.checkpoint import check_version
from condattn.core.errors import UserError, plain_message
from condattn.core.mentions import mention
from condattn.core.storage import is_held, read_json, visible_children, write_json
from condattn.resources.encoders import LSTM
from condattn.text.word_vectors import portable

FORMAT_VERSION = 4
DATASET, LEXICONS, OWN_MODULE = _MAY_JOIN = "dataset ", "lexicons", "own module"  # what a later command may add
EMBEDDER = "vectors or encoder"


class Unfinished(NamedTuple):
    plan: Plan
    done: int
    planned: int


@dataclass(frozen=True)
class Experiment:
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.resolve().name

    @property
    def manifest(self) -> Path:
        return self.folder / "experiment.json"

    def lock(self, name: str) -> BaseFileLock:
        return FileLock(self.folder / "locks" / name)

    @contextmanager
    def at_work(self) -> Iterator[None]:
        with self.lock(f"process-{uuid.uuid4().hex}"):
            yield

    def is_at_work(self) -> bool:
        return any(is_held(self.lock(path.name)) for path in (self.folder / "locks").glob("process-*"))

    def remember(self, plan: Plan, runs: list[str]) -> None:
        write_json(self.folder / "plan.json", {"plan": asdict(plan), "runs": runs})

    def unfinished(self) -> Unfinished | None:
        """What the latest command meant to do, if some of that is still missing."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            stored = read_json(self.folder / "plan.json")
            if (done := sum(map(self.has, stored["runs"]))) < len(stored["runs"]):
                return Unfinished(Plan.from_json(stored["plan"]), done, len(stored["runs"]))
        return None

    def date_of(self, record: RunRecord) -> str:
        return record.date or date.fromtimestamp(self._file("runs", record).stat().st_mtime).isoformat()

    def claim(self, settings: dict[str, Any]) -> None:
        """Refuses settings that differ from the folder's. Only a dataset, a first module or first lexicons may join."""
        with self.lock("experiment"):
            fixed = self._fixed() or settings
            files = {name: value for name, value in (settings | fixed).items() if name.startswith(_MAY_JOIN)}
            fixed = fixed | files
            if clashes := [name for name, value in settings.items() if fixed.get(name) != value]:
                details = "; ".join(f"{name} was {fixed.get(name)} and is now {settings[name]}" for name in clashes)
                raise UserError(
                    f"{self.folder} was made with other settings or files ({details}). "
                    f"Leave those flags out, or choose another {mention('out')}."
                )
            write_json(self.manifest, {"format_version": FORMAT_VERSION, "settings": settings | files}, indent=2)

    def completed(self, bases: Sequence[Config], said: set[str]) -> tuple[Config, ...]:
        """The configs, with every setting that was not `said` taken from the folder."""
        said = said | ({"lexicon_format"} if "lexicons" in said or bases[0].lexicon_format else set())
        unsaid = {name: value for name, value in self._settings().items() if name not in said}
        return tuple(replace(base, **unsaid) for base in bases)

    def _settings(self) -> dict[str, Any]:
        """Those of `Config` that the folder's runs share."""
        fixed = self._fixed()
        settings = {field.name: fixed[field.name] for field in fields(Config) if field.name in fixed}
        # The manifest knows files by their fingerprints alone, and the records know their names.
        settings.pop(LEXICONS, None)
        for record in self.records()[0] if fixed else ():
            settings |= {"encoder": record.config.encoder, "vectors": record.config.vectors}
            if record.lexicons:
                settings |= {"lexicons": record.config.lexicons, "lexicon_format": record.config.lexicon_format}
        return settings

    def _fixed(self) -> dict[str, Any]:
        if not self.manifest.exists():
            return {}
        try:
            stored = read_json(self.manifest)
            version, settings = int(stored["format_version"]), dict(stored["settings"])
        except (ValueError, KeyError, TypeError) as error:
            raise UserError(f"{self.manifest} is damaged. Restore it, or choose another {mention('out')}.") from error
        check_version(self.manifest, version, FORMAT_VERSION)
        settings.pop("text pipeline", None)  # format 1's name for `pipeline`, which was always 1
        return EARLIER_SETTINGS | {"encoder": LSTM} | settings | {EMBEDDER: portable(settings.get(EMBEDDER, ""))}

    def has(self, name: str) -> bool:
        return (self.folder / "runs" / f"{name}.json").exists()

    def store(self, record: RunRecord, truth: Sequence[int], predicted: list[int]) -> None:
        write_json(self._file("predictions", record), {"truth": truth, "predicted": predicted})
        write_json(self._file("runs", record), replace(record, correct="").to_json())  # the predictions say it

    def records(self) -> tuple[list[RunRecord], list[str]]:
        """The records, and what is wrong with each file that cannot be read."""
        records, problems = [], []
        for path in visible_children(self.folder / "runs"):
            try:
                records.append(current_record(path))
            except UserError as error:
                problems.append(plain_message(error))
        return sorted(records, key=lambda record: record.config.seed), problems

    def checkpoint_of(self, record: RunRecord) -> Path:
        return self.folder / "checkpoints" / record.config.run_name(record.dataset)

    def predictions_of(self, record: RunRecord) -> dict[str, list[int]] | None:
        try:
            return dict(read_json(self._file("predictions", record)))
        except (FileNotFoundError, ValueError):
            return None

    def _file(self, kind: str, record: RunRecord) -> Path:
        return self.folder / kind / f"{record.config.run_name(record.dataset)}.json"


def _experiments_in(folder: Path) -> list[Experiment]:
    return [each for each in map(Experiment, visible_children(folder)) if each.manifest.exists()]


def shipped_experiments() -> list[Experiment]:
    return _experiments_in(paths.BUNDLE / "results")


def own_experiments() -> list[Experiment]:
    return _experiments_in(paths.home() / "experiments")


def experiments_at(folder: Path) -> list[Experiment]:
    """The experiment in a folder, or those in its subfolders."""
    found = [Experiment(folder)] if (folder / "runs").is_dir() or Experiment(folder).manifest.exists() else []
    if not (found := found or _experiments_in(folder)):
        raise UserError(f"{folder} holds no experiment. Give the folder that `condattn experiment --out` made.")
    return found
