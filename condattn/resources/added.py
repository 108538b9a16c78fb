"""Resources that the user has added for good. They are stored as they were read, so that their files may go."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from condattn.core import paths
from condattn.core.errors import UserError
from condattn.core.storage import atomic, read_json, visible_children, write_json
from condattn.resources.catalogue import Kind, Resource
from condattn.resources.records import Dataset, Lexicon, Split

FORMAT_VERSION = 1


def folder_of(name: str) -> Path:
    return paths.home() / "added" / paths.slug(name)


def all_added() -> dict[str, Resource]:
    resources = {}
    for folder in visible_children(paths.home() / "added"):
        try:
            stored = read_json(folder / "resource.json")
            if stored["format_version"] <= FORMAT_VERSION:
                # The first release added this to the terms of a translated Empath.
                terms = stored.get("terms", "").replace("MIT; not to be passed on", "MIT") or "your own"
                resources[stored["name"]] = Resource(
                    stored["name"], stored["kind"], f"From {stored['file']}", "you", terms, "added",
                    shareable=stored["shareable"],
                )  # fmt: skip
        except (OSError, ValueError, KeyError):
            continue  # a stray or damaged folder must not hide the other resources
    return resources


@contextmanager
def adding(name: str, kind: Kind, file: Path, shareable: bool = True, terms: str = "") -> Iterator[Path]:
    if folder_of(name).exists():
        raise UserError(f"A resource named {name!r}, or nearly so, is already here. Choose another name, or remove it.")
    with atomic(folder_of(name)) as draft:
        about = {"format_version": FORMAT_VERSION, "name": name, "kind": kind, "file": file.name}
        write_json(draft / "resource.json", {**about, "shareable": shareable, "terms": terms}, indent=2)
        yield draft


def remove(name: str) -> None:
    if name not in all_added():
        raise UserError(f"{name!r} is not a resource that you added. See: condattn resources list")
    shutil.rmtree(folder_of(name))


def store_dataset(folder: Path, dataset: Dataset) -> None:
    write_json(folder / "dataset.json", asdict(replace(dataset, notes=())))


def open_dataset(name: str) -> Dataset:
    with _opening(name) as folder:
        stored = read_json(folder / "dataset.json")
    train, validation, test = (
        Split(tuple(stored[part]["texts"]), tuple(stored[part]["labels"])) for part in ("train", "validation", "test")
    )
    warnings = tuple(stored.get("warnings", ()))
    about = (stored["metric"], (), warnings, stored.get("rationales", {}))
    return Dataset(name, tuple(stored["labels"]), train, validation, test, *about)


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
        yield folder_of(name)
    except (OSError, ValueError, KeyError, SafetensorError) as error:
        raise UserError(f"The stored copy of {name!r} is damaged. Remove it, and add it again.") from error
