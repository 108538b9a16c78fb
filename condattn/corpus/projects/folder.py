"""A project's folder. docs/stored-formats.md describes it."""

import datetime
import heapq
import secrets
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from condattn.core import paths
from condattn.core.checkpoint import check_version
from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.settings import built
from condattn.core.storage import atomic, from_plain, read_json, to_plain, visible_children, write_json
from condattn.core.wording import folded, listed
from condattn.corpus.config import RANDOM, CorpusFile
from condattn.corpus.projects.ledger import CorpusRow, Ledger
from condattn.data.codebook import Code, Codebook
from condattn.data.targets import CLASSES, LABELS, RATING, Cell
from condattn.files.text_stream import TextStream

FORMAT_VERSION = 1
RECORD = "project.json"
_LEDGER = "labels.sqlite"
_CORPUS = "corpus"
_DRAWN_AT_ONCE = 5_000


@dataclass(frozen=True)
class ProjectRecord:
    made: str
    corpus: str  # the file's name
    reading: dict[str, Any]  # the settings that read it
    seed: int  # of the order in which rows are drawn
    texts: int = 0
    task: str = CLASSES
    codebook: tuple[Code, ...] = ()
    shared: float = 0.2  # the share of the random rows that goes to two coders
    config: dict[str, Any] = field(default_factory=dict)  # what was last chosen on the page


@dataclass(frozen=True)
class Project:
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def ledger(self) -> Ledger:
        return Ledger(self.folder / _LEDGER)

    @property
    def results(self) -> Path:
        return self.folder / "results"

    @property
    def record(self) -> ProjectRecord:
        """As it is now, since another browser may have changed it."""
        try:
            stored = read_json(self.folder / RECORD)
            check_version(self.folder, stored["format_version"], FORMAT_VERSION)
            return from_plain(ProjectRecord, stored)
        except UserError:
            raise
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise UserError(f"The project {self.name} is deleted, or its {RECORD} is damaged.") from error

    @property
    def corpus(self) -> dict[str, Any]:
        """As a command's settings."""
        record = self.record
        return record.reading | {"input": str(self.folder / _CORPUS / Path(record.corpus).name)}

    def stream(self) -> TextStream:
        file = built(CorpusFile, self.corpus)
        return TextStream(file.path, file.text_column, file)

    def _write(self, record: ProjectRecord) -> None:
        write_json(self.folder / RECORD, {"format_version": FORMAT_VERSION, **to_plain(record)}, indent=1)

    def _changing(self) -> FileLock:
        self.record  # noqa: B018 (which refuses a deleted project, whose folder a lock would make again)
        return FileLock(self.folder / ".lock")

    def update(self, **changes: Any) -> None:
        with self._changing():
            self._write(replace(self.record, **changes))

    def remember(self, choices: Mapping[str, Any]) -> None:
        with self._changing():
            record = self.record
            self._write(replace(record, config={**record.config, **choices}))

    def set_codebook(self, codes: Sequence[Code], task: str) -> None:
        """Refuses a change that would orphan a label."""
        labels = [each.label for each in self.ledger.labels() if each.label is not None]
        if labels and task != self.record.task:
            raise UserError(f"There are labels already, so {mention('task')} cannot change. Start another project.")
        used = {name for label in labels for name in names_of(label, task)}
        if lost := sorted(used - {code.name for code in codes}):
            raise UserError(f"Texts are labelled {listed(lost)}, so the codebook must keep that, spelled the same.")
        if task != RATING and len(codes) == 1:
            raise UserError("A codebook needs two classes or more. One for all other texts needs no keywords.")
        self.update(codebook=() if task == RATING else tuple(codes), task=task)

    @property
    def codebook(self) -> Codebook:
        return Codebook(self.record.codebook)

    def take(self, coder: str, picked: str = RANDOM, rows: int = 1, for_good: bool = False) -> list[CorpusRow]:
        """The coder's next rows. There are fewer only if no more are left."""
        record = self.record
        while True:
            found = self.ledger.take(coder, picked, record.shared, rows, for_good)
            if len(found) == rows or picked != RANDOM:
                return found
            if len(queued := self.ledger.queued()) >= record.texts or not self._draw(queued):
                return found

    def _draw(self, queued: set[int]) -> int:
        """Queues the next rows of one random order of the corpus. Gives how many were left to draw from."""
        draw = np.random.default_rng(self.record.seed)
        left = 0

        def keyed() -> Iterator[tuple[float, float, CorpusRow]]:
            nonlocal left
            for block in self.stream():
                for at, (key, lot) in enumerate(draw.random((len(block.texts), 2)).tolist()):
                    if block.texts[at] and block.numbers[at] not in queued:
                        left += 1
                        cells = {name: column[at] for name, column in block.others.items()}
                        yield key, lot, CorpusRow(block.numbers[at], block.texts[at], cells)

        drawn = heapq.nsmallest(_DRAWN_AT_ONCE, keyed())
        self.ledger.enqueue(RANDOM, [row for _, _, row in drawn], [lot for _, lot, _ in drawn])
        return left


def names_of(label: Cell, task: str) -> Sequence[str]:
    """The classes that a label names."""
    if task == RATING:
        return ()
    return label if task == LABELS else (label,)


def coder_name(typed: str) -> str:
    """As the readers of files spell it, so that a coder is the same on the page and in a sheet."""
    return folded(typed)


def create_project(name: str, corpus: Mapping[str, Any], codes: Sequence[Code] = (), task: str = CLASSES) -> Project:
    """`corpus` is a command's settings. The project gets its own copy of the file."""
    folder = paths.projects() / paths.slug(name)
    if folder.exists():
        raise UserError(f"There is already a project called {folder.name}. Choose another name.")
    reading = {setting: value for setting, value in corpus.items() if setting != "input"}
    file = Path(corpus["input"]).expanduser()
    made = datetime.date.today().isoformat()
    with atomic(folder) as place:
        draft = Project(place)
        (place / _CORPUS).mkdir(parents=True)
        shutil.copyfile(file, place / _CORPUS / file.name)
        draft._write(ProjectRecord(made=made, corpus=file.name, reading=reading, seed=secrets.randbits(32)))
        draft.ledger.create()
        draft.set_codebook(codes, task)
        if not (texts := draft._draw(set())):
            raise UserError(f"{file.name} has no text. Check {mention('text-column')}.")
        draft.update(texts=texts)
    return Project(folder)


def all_projects() -> dict[str, Project]:
    return {folder.name: Project(folder) for folder in visible_children(paths.projects()) if folder.is_dir()}


def project_named(name: str) -> Project:
    if name not in (known := all_projects()):
        raise UserError(f"There is no project called {name!r}. There are: {listed(known, 30) or 'none yet'}.")
    return known[name]


def project_of(corpus: str) -> Project | None:
    """The one whose corpus this file is."""
    folder = Path(corpus).parent.parent
    return Project(folder) if folder.parent == paths.projects() else None
