"""A folder of runs. A run is done when, and only when, its file is there."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

from filelock import BaseFileLock, FileLock

from condattn.core import paths
from condattn.core.errors import UserError
from condattn.core.storage import is_held, visible_children
from condattn.jobs.dependants import delete_for_good
from condattn.jobs.job import Job, all_jobs, starting


@dataclass(frozen=True)
class RunFolder:
    folder: Path
    MANIFEST: ClassVar[str]  # the file that holds what its runs share
    RUNS: ClassVar[str]  # the subfolder with their files
    OWN: ClassVar[str]  # where the app keeps such folders, under the user's home

    @classmethod
    def all_in(cls, parent: Path) -> list[Self]:
        return [each for each in map(cls, visible_children(parent)) if each.manifest.exists()]

    @classmethod
    def own(cls) -> list[Self]:
        """The newest first."""
        return sorted(cls.all_in(paths.home() / cls.OWN), key=lambda each: -each.manifest.stat().st_mtime)

    @property
    def name(self) -> str:
        return self.folder.resolve().name

    @property
    def manifest(self) -> Path:
        return self.folder / self.MANIFEST

    def file_of(self, run: object) -> Path:
        return self.folder / self.RUNS / f"{run}.json"

    def is_done(self, run: object) -> bool:
        return self.file_of(run).exists()

    def lock(self, name: object) -> BaseFileLock:
        return FileLock(self.folder / "locks" / str(name))

    @contextmanager
    def at_work(self) -> Iterator[None]:
        with self.lock(f"process-{uuid.uuid4().hex}"):
            yield

    def jobs(self) -> list[Job]:
        """The newest first."""
        is_own = self.folder.parent == paths.home() / self.OWN
        return [job for job in all_jobs() if is_own and job.works_on == self.folder]

    def is_running(self) -> bool:
        """As a job, or as a command."""
        processes = (self.lock(path.name) for path in (self.folder / "locks").glob("process-*"))
        return any(map(is_held, processes)) or any(job.state() == "running" for job in self.jobs())

    def remove(self) -> None:
        with starting():
            if self.is_running():
                raise UserError(f"{self.name} is still running. Cancel it first.")
            if self.folder.exists():
                delete_for_good(self.folder)
            for job in self.jobs():
                job.forget()
