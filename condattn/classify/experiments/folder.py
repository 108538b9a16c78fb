"""An experiment on disk."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, NamedTuple

from condattn.classify.config import Config
from condattn.classify.experiments.migrations import migrated
from condattn.classify.experiments.plan import Plan
from condattn.classify.record import RunRecord
from condattn.classify.stored import current_record
from condattn.core import paths
from condattn.core.checkpoint import check_version
from condattn.core.errors import UserError, plain_message
from condattn.core.mentions import mention
from condattn.core.migrations import EARLIER_SETTINGS, portable
from condattn.core.storage import read_json, visible_children, write_json
from condattn.data.targets import Label
from condattn.resources.encoders import LSTM
from condattn.runs.folder import RunFolder

FORMAT_VERSION = 5
DATASET = "dataset "
LEXICONS = "lexicons"
OWN_MODULE = "own module"
_MAY_JOIN = (DATASET, LEXICONS, OWN_MODULE)  # what a later command may add
EMBEDDER = "vectors or encoder"


class Unfinished(NamedTuple):
    plan: Plan
    done: int
    planned: int


class Experiment(RunFolder):
    MANIFEST = "experiment.json"
    RUNS = "runs"
    OWN = "experiments"

    def remember(self, plan: Plan, runs: list[str]) -> None:
        write_json(self.folder / "plan.json", {"plan": plan, "runs": runs})

    def unfinished(self) -> Unfinished | None:
        """What the latest command meant to do, if some of that is still missing."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            stored = read_json(self.folder / "plan.json")
            if (done := sum(map(self.is_done, stored["runs"]))) < len(stored["runs"]):
                return Unfinished(Plan.from_json(stored["plan"]), done, len(stored["runs"]))
        return None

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

    def completed(self, bases: Sequence[Config], given: set[str]) -> tuple[Config, ...]:
        """The configs, with every setting that was not `given` taken from the folder."""
        given = given | ({"lexicon_format"} if "lexicons" in given or bases[0].lexicon_format else set())
        given = given | ({"unlabelled_format"} if "unlabelled" in given else set())
        left_out = {name: value for name, value in self._settings().items() if name not in given}
        return tuple(replace(base, **left_out) for base in bases)

    def _settings(self) -> dict[str, Any]:
        """Those of `Config` that the folder's runs share."""
        fixed = self._fixed()
        settings = {field.name: fixed[field.name] for field in fields(Config) if field.name in fixed}
        # The manifest knows files by their fingerprints alone, and the records know their names.
        settings.pop(LEXICONS, None)
        for record in self.records()[0] if fixed else ():
            settings |= {"encoder": record.config.encoder, "vectors": record.config.vectors}
            if record.lexicons:
                files = ("lexicons", "lexicon_format", "codebook", "unlabelled", "unlabelled_format")
                settings |= {name: getattr(record.config, name) for name in files}
        return settings

    def _fixed(self) -> dict[str, Any]:
        if not self.manifest.exists():
            return {}
        try:
            stored = read_json(self.manifest)
            version = int(stored["format_version"])
            settings = dict(stored["settings"])
        except (ValueError, KeyError, TypeError) as error:
            raise UserError(f"{self.manifest} is damaged. Restore it, or choose another {mention('out')}.") from error
        check_version(self.manifest, version, FORMAT_VERSION)
        settings.pop("text pipeline", None)  # format 1's name for `pipeline`, which was always 1
        return EARLIER_SETTINGS | {"encoder": LSTM} | settings | {EMBEDDER: portable(settings.get(EMBEDDER, ""))}

    def store(self, record: RunRecord, truth: Sequence[Label], predicted: list[Label]) -> None:
        name = record.config.run_name(record.dataset)
        write_json(self.folder / "predictions" / f"{name}.json", {"truth": truth, "predicted": predicted})
        write_json(self.file_of(name), replace(record, correct="").to_json())  # the predictions say it

    def records(self) -> tuple[list[RunRecord], list[str]]:
        """The records, and what is wrong with each file that cannot be read."""
        records = []
        problems = []
        for path in visible_children(self.folder / self.RUNS):
            try:
                records.append(migrated(current_record(path), path))
            except UserError as error:
                problems.append(plain_message(error))
        return sorted(records, key=lambda record: record.config.seed), problems

    def checkpoint_of(self, record: RunRecord) -> Path:
        return self.folder / "checkpoints" / record.config.run_name(record.dataset)


def shipped_experiments() -> list[Experiment]:
    return Experiment.all_in(paths.BUNDLE / "results")


def experiments_at(folder: Path) -> list[Experiment]:
    """The experiment in a folder, or those in its subfolders."""
    found = [Experiment(folder)] if (folder / "runs").is_dir() or Experiment(folder).manifest.exists() else []
    if not (found := found or Experiment.all_in(folder)):
        raise UserError(f"{folder} holds no experiment. Give the folder that `condattn experiment --out` made.")
    return found
