"""Resources that the user has added for good. They are stored as they were read, so that their files may go."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from condattn.core import migrations, paths
from condattn.core.errors import UserError
from condattn.core.mentions import list_command
from condattn.core.storage import atomic, read_json, visible_children, write_json
from condattn.data.records import Dataset, Lexicon, Split
from condattn.data.targets import Label, stored_target
from condattn.resources.catalogue import CATALOGUE, Kind, Resource

FORMAT_VERSION = 1
_ABOUT = "resource.json"


def folder_of(name: str) -> Path:
    return paths.home() / "added" / paths.slug(name)


def all_added() -> dict[str, Resource]:
    resources = {}
    for folder in visible_children(paths.home() / "added"):
        try:
            stored = _about(folder)
            if stored["format_version"] <= FORMAT_VERSION:
                resources[stored["name"]] = Resource(
                    stored["name"], stored["kind"], f"From {stored['file']}", "you", stored["terms"] or "your own",
                    "added", shareable=stored["shareable"], added=stored["added"],
                    earlier_names=tuple(stored["earlier_names"]),
                )  # fmt: skip
        except (OSError, ValueError, KeyError, TypeError):
            continue  # a stray or damaged folder must not hide the other resources
    return resources


def _about(folder: Path) -> dict[str, Any]:
    file = folder / _ABOUT
    return migrations.added_resource(dict(read_json(file)), file.stat().st_mtime_ns)


def named(name: str) -> Resource:
    if name not in (resources := all_added()):
        raise UserError(f"{name!r} is not a resource that you added. {list_command('resources')}")
    return resources[name]


def current_name(name: str) -> str:
    """Models, experiments and jobs know a resource by the name that it had then, until another takes that."""
    resources = all_added()
    if name in resources or name in CATALOGUE:
        return name
    bearers = [each for each in resources.values() if name in each.earlier_names]
    return max(bearers, key=lambda each: each.added).name if bearers else name


def files_of(name: str) -> list[Path]:
    """Those that hold its content, which stay the same when it is renamed."""
    return sorted(file for file in folder_of(name).rglob("*") if file.is_file() and file.name != _ABOUT)


def uploads_of(name: str) -> list[str]:
    """The folders of the uploads that it was read from. The first release noted only the file's name."""
    stored = _about(folder_of(name))
    alike = (upload.name for upload in visible_children(paths.uploads()) if (upload / stored["file"]).exists())
    return list(stored.get("uploads", alike))


@contextmanager
def adding(name: str, kind: Kind, files: Sequence[Path], shareable: bool = True, terms: str = "") -> Iterator[Path]:
    """`files` are those that it is read from, the main one first."""
    _check_free(name)
    uploads = [file.parent.name for file in files if file.resolve().parent.parent == paths.uploads().resolve()]
    with atomic(folder_of(name)) as draft:
        about = {"format_version": FORMAT_VERSION, "name": name, "kind": kind, "file": files[0].name}
        about |= {"shareable": shareable, "terms": terms, "added": time.time_ns(), "uploads": uploads}
        write_json(draft / _ABOUT, about, indent=2)
        yield draft


def rename(name: str, new_name: str) -> None:
    if folder_of(new_name) != folder_of(name):
        _check_free(new_name)
    stored = _about(folder_of(name))
    stored["earlier_names"] = [each for each in (*stored["earlier_names"], name) if each != new_name]
    stored["shareable"] &= name not in CATALOGUE or CATALOGUE[name].shareable  # a licence goes with it
    folder = folder_of(name).rename(folder_of(new_name))
    try:
        write_json(folder / _ABOUT, stored | {"name": new_name}, indent=2)
    except OSError:
        folder.rename(folder_of(name))
        raise


def _check_free(name: str) -> None:
    if folder_of(name).exists():
        raise UserError(f"A resource named {name!r}, or nearly so, is already here. Choose another name, or remove it.")


def store_dataset(folder: Path, dataset: Dataset) -> None:
    stored = asdict(replace(dataset, notes=()))
    del stored["target"]
    write_json(folder / "dataset.json", stored | dataset.target.to_json())


def open_dataset(name: str) -> Dataset:
    with _opening(name) as folder:
        stored = read_json(folder / "dataset.json")
    train, validation, test = (
        Split(tuple(stored[part]["texts"]), tuple(map(_hashable, stored[part]["labels"])))
        for part in ("train", "validation", "test")
    )
    warnings = tuple(stored.get("warnings", ()))
    about = (stored["metric"], (), warnings, stored.get("rationales", {}))
    return Dataset(name, stored_target(stored), train, validation, test, *about)


def _hashable(label: Label) -> Label:
    return tuple(label) if isinstance(label, list) else label


def store_lexicon(folder: Path, lexicon: Lexicon) -> None:
    fields = ("columns", "words", "wildcards", "notes", "terms")
    write_json(folder / "lexicon.json", {field: getattr(lexicon, field) for field in fields})
    save_file({"values": lexicon.values.copy(order="C")}, folder / "values.safetensors")


def open_lexicon(name: str) -> Lexicon:
    with _opening(name) as folder:
        return lexicon_in(folder, name)


def lexicon_in(folder: Path, name: str) -> Lexicon:
    stored, values = read_json(folder / "lexicon.json"), load_file(folder / "values.safetensors")["values"]
    columns, words, notes = (tuple(stored[field]) for field in ("columns", "words", "notes"))
    return Lexicon(name, columns, words, values, stored["wildcards"], notes, terms=stored.get("terms", ""))


@contextmanager
def _opening(name: str) -> Iterator[Path]:
    try:
        yield folder_of(current_name(name))
    except (OSError, ValueError, KeyError, SafetensorError) as error:
        raise UserError(f"The stored copy of {name!r} is damaged. Remove it, and add it again.") from error
