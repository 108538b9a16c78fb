"""A study on disk. It has its own copy of the rows and lexicons."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from condattn.core import paths
from condattn.core.checkpoint import check_version
from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.migrations import EARLIER_SETTINGS
from condattn.core.storage import atomic, fingerprint, from_plain, read_json, to_plain, visible_children, write_json
from condattn.data.records import Lexicon
from condattn.data.targets import stored_target
from condattn.files.licences import corrected
from condattn.resources import library
from condattn.resources.added import lexicon_in, store_lexicon
from condattn.runs.folder import RunFolder
from condattn.studies.config import BEST, EFFORTS, ENCODER, FOLDS, ModelSpec, StudyConfig
from condattn.studies.findings import StudyFindings
from condattn.studies.migrations import current_findings
from condattn.studies.rows import Rows

FORMAT_VERSION = 3
CURVE = "curve"


class Task(NamedTuple):
    """One model on one fold."""

    model: str  # or CURVE
    repeat: int
    fold: int
    control: bool = False  # a network with the shuffled lexicon

    def __str__(self) -> str:
        name = f"{self.model}-{self.repeat}-{self.fold}"
        return f"{name}-shuffled" if self.control else name


@dataclass(frozen=True, kw_only=True)
class StudySettings:
    """What `study.json` holds, beside its format version and its target."""

    config: StudyConfig
    dataset: str
    metric: str
    notes: list[str]
    warnings: list[str]
    lexicons: list[tuple[str, bool]]  # each one's name, and whether it may be passed on
    fixed: dict[str, Any]  # what must stay the same when the study is resumed
    public_lexicons: list[str] = field(default_factory=list)  # from format 3


class StudyFolder(RunFolder):
    MANIFEST = "study.json"
    RUNS = f"pieces/{FORMAT_VERSION}"  # an earlier format's tasks lack what today's verdict needs, and are made again
    OWN = "studies"

    @property
    def report(self) -> Path:
        return self.folder / "report.html"

    @property
    def rows_file(self) -> Path:
        return self.folder / "rows.jsonl"

    @cached_property
    def settings(self) -> StudySettings:
        if (stored := self.read("study")) is None:
            raise UserError(f"{self.folder} holds no study. Give the folder that `condattn study --out` made.")
        with self._reading("study"):
            check_version(self.folder, stored["format_version"], FORMAT_VERSION)
            return from_plain(StudySettings, stored | {"config": StudyConfig.from_json(stored["config"])})

    @property
    def config(self) -> StudyConfig:
        return self.settings.config

    @cached_property
    def rows(self) -> Rows:
        stored = [json.loads(line) for line in self.rows_file.read_bytes().splitlines()]
        target = stored_target(self.read("study"), "classes")
        return Rows(
            name=self.settings.dataset,
            metric=self.settings.metric,
            target=target,
            texts=[row["text"] for row in stored],
            labels=np.array([target.label(row["label"]) for row in stored]),
            groups=np.array([row["group"] for row in stored]),
            numbers=[row["row"] for row in stored],
        )

    @cached_property
    def lexicons(self) -> list[Lexicon]:
        return [
            corrected(replace(lexicon_in(self.folder / "lexicons" / str(position), name), shareable=shareable))
            for position, (name, shareable) in enumerate(self.settings.lexicons)
        ]

    @property
    def private_lexicons(self) -> set[str]:
        """The names of the user's own, and of those that may not be passed on."""
        return {name for name, _ in self.settings.lexicons} - set(self.settings.public_lexicons)

    def findings(self) -> StudyFindings:
        stored = self.read("findings")
        with self._reading("findings"):
            check_version(self.folder, stored.get("format_version", 1), FORMAT_VERSION)
            return from_plain(StudyFindings, current_findings(stored))

    @contextmanager
    def _reading(self, name: str) -> Iterator[None]:
        try:
            yield
        except UserError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise self._damaged(name) from error

    def write_findings(self, found: StudyFindings) -> None:
        self.write("findings", {"format_version": FORMAT_VERSION, **to_plain(found)})

    def begin(
        self, config: StudyConfig, rows: Rows, lexicons: list[Lexicon], notes: list[str], warnings: list[str]
    ) -> None:
        """A folder that already holds this study is left to go on. One that holds another is refused."""
        stored = [
            {"text": text, "label": rows.target.cell(label), "group": int(group), "row": number}
            for text, label, group, number in zip(rows.texts, rows.labels, rows.groups, rows.numbers, strict=True)
        ]
        fixed = {name: getattr(config, name) for name in ("effort", "judge", "sentence_encoder", "fine_tune")}
        fixed |= {"seed": config.base.seed, "vectors": config.base.vectors, "rows": fingerprint(stored)}
        fixed |= {"language": config.base.language, "match": config.base.match}
        fixed["lexicons"] = fingerprint([(each.columns, each.words, each.values.tolist()) for each in lexicons])
        if earlier := self.read("study"):
            was = EARLIER_SETTINGS | earlier["fixed"]
            if changed := [name for name, value in fixed.items() if was.get(name) != value]:
                raise UserError(
                    f"{self.folder} holds a study with other {' and '.join(changed)}. Choose another {mention('out')}."
                )
        elif strays := [path for path in visible_children(self.folder) if path.name not in ("rows.jsonl", "lexicons")]:
            raise UserError(
                f"{self.folder} already holds {strays[0].name}, and nothing is overwritten. "
                f"Choose another {mention('out')}."
            )
        else:
            with atomic(self.rows_file) as draft:
                draft.write_bytes("".join(json.dumps(row) + "\n" for row in stored).encode())
            for position, lexicon in enumerate(lexicons):
                store_lexicon(self.folder / "lexicons" / str(position), lexicon)
        published = {each.name for each in library.resources("lexicon") if each.source in ("included", "download")}
        settings = StudySettings(
            config=config,
            dataset=rows.name,
            metric=rows.metric,
            notes=notes,
            warnings=warnings,
            lexicons=[(lexicon.name, lexicon.shareable) for lexicon in lexicons],
            fixed=fixed,
            public_lexicons=[
                lexicon.name
                for given, lexicon in zip(config.base.lexicons, lexicons, strict=False)  # the last may be a codebook
                if given in published and lexicon.shareable
            ],
        )
        self.write("study", {"format_version": FORMAT_VERSION, **to_plain(settings), **rows.target.to_json("classes")})

    def read(self, name: object) -> Any:
        try:
            return read_json(self._file(name))
        except FileNotFoundError:
            return None
        except ValueError as error:
            raise self._damaged(name) from error

    def _damaged(self, name: object) -> UserError:
        return UserError(f"{self._file(name)} is damaged. Delete it, and run the study again.")

    def write(self, name: object, value: Any) -> None:
        write_json(self._file(name), value)

    def has(self, name: object) -> bool:
        return self._file(name).exists()

    def _file(self, name: object) -> Path:
        return self.file_of(name) if isinstance(name, Task) else self.folder / f"{name}.json"

    def models(self) -> list[ModelSpec]:
        """Those on a sentence encoder drop out once it is known that there is none."""
        has_encoder = "problem" not in (self.read("encoder") or {})
        return [model for model in self.config.models if has_encoder or not model.needs_encoder]

    def finalists(self) -> set[str]:
        """The models that the verdict is known to be about. A network among them gets more folds, and a control."""
        return set(self.read("finalists") or ()) if self.config.judge == BEST else {self.config.judge}

    def tasks(self) -> list[Task]:
        """A judged model's come first, since that is what a person waits for."""
        finalists = self.finalists()
        tasks = []
        for model in self.models():
            folds = list(product(range(self.config.repeats_of(model, model.key in finalists)), range(FOLDS)))
            tasks += [Task(model.key, repeat, fold) for repeat, fold in folds]
            if model.network and model.key in finalists:
                tasks += [Task(model.key, repeat, fold, control=True) for repeat, fold in folds]
        curve_repeats = EFFORTS[self.config.effort].curve_repeats
        tasks += [Task(CURVE, repeat, fold) for repeat, fold in product(range(curve_repeats), range(FOLDS))]
        # The encoder's first task also encodes every text, which the other workers should not have to wait for.
        first = Task(ENCODER, 0, 0)
        return sorted(tasks, key=lambda task: (task != first, task.model != self.config.judge, task.model == ENCODER))


def shipped_study() -> StudyFolder:
    return StudyFolder(paths.BUNDLE / "results" / "starter-study")
