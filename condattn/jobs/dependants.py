"""What was made from a resource or an upload, and deleting so that no upload is left behind."""

import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from condattn.core import model_store, paths
from condattn.core.checkpoint import RECORD
from condattn.core.errors import UserError
from condattn.core.storage import read_json, stored_by_content, visible_children
from condattn.core.wording import counted, listed
from condattn.jobs.inputs import NAMED_BY, settings_in
from condattn.jobs.job import Job, all_jobs
from condattn.resources import added, reviews

_RUNNING = "running job"
_LAST_UPLOADED = ".uploaded"  # an empty file beside an upload, whose time counts
_SECONDS_UNUSED = 7 * 24 * 3600


class Dependant(NamedTuple):
    what: str
    name: str
    folder: Path
    settings: set[tuple[str, str]]  # each setting that is a text, with its value

    def holds(self, upload: Path) -> bool:
        """By the name of the upload's folder, a hash, which stays the same when the home folder is moved."""
        return any(upload.name in value for _, value in self.settings)


def dependants_of(resource: str) -> list[Dependant]:
    """Of a resource that the user added, under any name that it has had."""
    own = added.named(resource)
    names = [name for name in (own.name, *own.earlier_names) if added.current_name(name) == own.name]
    sought = {(setting, name) for setting in NAMED_BY[own.kind] for name in names}
    return [each for each in _everything() if each.settings & sought]


def consequences_of_removing(resource: str) -> list[str]:
    """Raises while a job needs it."""
    lines = []
    if dependants := dependants_of(resource):
        if running := [each.name for each in dependants if each.what == _RUNNING]:
            raise UserError(f"{resource} is in use by the job {listed(running)}. Wait for it to end, or cancel it.")
        names = ", ".join(f"the {each.what} {each.name}" for each in dependants)
        lost = "Their test rows go with it, and they" if added.named(resource).kind == "dataset" else "They"
        lines = [f"Made with it: {names}.", f"Trained models keep working. {lost} cannot be trained again or resumed."]
    return lines + consequences_of_deleting(added.folder_of(resource))


def consequences_of_deleting(folder: Path) -> list[str]:
    """Of a model, an experiment or a study."""
    lines = []
    if models := [model.name for model in visible_children(folder / "checkpoints")]:
        lines.append(f"With it go {counted(len(models), 'model')}: {', '.join(models)}.")
    lines += [
        f"The {each.what} {each.name} keeps this model's scores, and can no longer open it in Compare."
        for each in _everything()
        if each.folder in folder.resolve().parents
    ]
    for upload, others in _uploads_of(folder).items():
        files = ", ".join(file.name for file in visible_children(upload))
        names = ", ".join(f"the {each.what} {each.name}" for each in others)
        lines.append(f"The upload {files} stays, for {names}." if others else f"The upload {files} is deleted too.")
    return lines


def remove_resource(name: str) -> None:
    consequences_of_removing(name)
    own = added.named(name)
    delete_for_good(added.folder_of(name))
    reviews.forget(own.identity)


def delete_model(folder: Path) -> None:
    delete_for_good(model_store.own(folder))


def delete_for_good(folder: Path) -> None:
    """With each upload that nothing else was made from, and what the cache holds of that."""
    unused = [upload for upload, others in _uploads_of(folder).items() if not others]
    shutil.rmtree(folder)
    for upload in unused:
        _delete_upload(upload)


def keep_upload(name: str, content: bytes) -> Path:
    """A page's file, on disk so that a job can read it."""
    file = stored_by_content(paths.uploads(), name, content)
    file.with_name(_LAST_UPLOADED).touch()
    return file


def delete_unused_uploads() -> None:
    """Those from which nothing was made within a week. A job that may yet be resumed keeps its own."""
    marks = paths.uploads().glob(f"*/{_LAST_UPLOADED}")
    if old := [mark.parent for mark in marks if time.time() - mark.stat().st_mtime > _SECONDS_UNUSED]:
        users = _everything() + [_as_dependant(job) for job in all_jobs() if job.state() != "done"]
        for upload in old:
            if not any(each.holds(upload) for each in users):
                _delete_upload(upload)


def _delete_upload(upload: Path) -> None:
    shutil.rmtree(upload)
    _evict(paths.cache("vectors").glob(f"{upload.name}*/"))


def _evict(folders: Iterator[Path]) -> None:
    for folder in list(folders):
        with suppress(OSError):  # renamed first, since Windows would delete half of one that is open
            shutil.rmtree(folder.rename(folder.with_name(f".{uuid.uuid4().hex}")))


def _uploads_of(folder: Path) -> dict[Path, list[Dependant]]:
    """Each with its other dependants."""
    everything = _everything()
    folder = folder.resolve()
    going = [each for each in everything if each.folder == folder]
    return {
        upload: [each for each in everything if each.folder != folder and each.holds(upload)]
        for upload in visible_children(paths.uploads())
        if any(each.holds(upload) for each in going)
    }


def _everything() -> list[Dependant]:
    def stored(what: str, name: str, folder: Path, *patterns: str) -> Dependant:
        settings = set[tuple[str, str]]()
        for file in (file for pattern in patterns for file in folder.glob(pattern)):
            with suppress(OSError, ValueError, AttributeError):
                settings.update(settings_in(read_json(file)))
        return Dependant(what, name, folder.resolve(), settings)

    home = paths.home()
    models = [model for model in model_store.model_folders() if model.origin == "yours"]
    found = [stored("model", model.name, model.folder, RECORD) for model in models]
    for each in visible_children(home / "experiments"):
        found.append(stored("experiment", each.name, each, "plan.json", "runs/*.json"))
    found += [stored("study", each.name, each, "study.json") for each in visible_children(home / "studies")]
    found += [stored("result", each.name, each, "result.json") for each in visible_children(home / "measurements")]
    for each in visible_children(paths.projects()):
        found.append(stored("project", each.name, each, "project.json", "results/*/result.json"))
    for own in added.all_added().values():
        uploads = {("uploads", upload) for upload in added.uploads_of(own.name)}
        found.append(Dependant(own.kind, own.name, added.folder_of(own.name).resolve(), uploads))
    return found + [_as_dependant(job) for job in all_jobs() if job.state() == "running"]


def _as_dependant(job: Job) -> Dependant:
    settings = {each for order in job.orders() for each in settings_in(order)}
    return Dependant(_RUNNING, job.title, job.folder, settings)
