"""Resources that the user has added for good. They are stored as they were read, so that their files may go."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from condattn.core import migrations, paths
from condattn.core.errors import UserError
from condattn.core.mentions import list_command
from condattn.core.storage import atomic, from_plain, read_json, visible_children, write_json
from condattn.data.records import Dataset, Lexicon, Split
from condattn.data.targets import stored_target
from condattn.resources.catalogue import CATALOGUE, Kind, Resource

FORMAT_VERSION = 1
_ABOUT = "resource.json"


@dataclass(frozen=True)
class _About:
    """resource.json"""

    format_version: int
    name: str
    kind: Kind
    file: str  # the name of the one that it was read from
    shareable: bool
    terms: str
    added: int  # when, in nanoseconds
    uploads: tuple[str, ...] | None = None  # the folders of those that it was read from. The first release noted none
    earlier_names: tuple[str, ...] = ()


@dataclass(frozen=True)
class _StoredLexicon:
    """lexicon.json: all of a lexicon but its name and its values."""

    columns: tuple[str, ...]
    words: tuple[str, ...]
    wildcards: bool
    notes: tuple[str, ...]
    terms: str = ""


def folder_of(name: str) -> Path:
    return paths.home() / "added" / paths.slug(name)


def all_added() -> dict[str, Resource]:
    resources = {}
    for folder in visible_children(paths.home() / "added"):
        try:
            about = _about(folder)
        except (OSError, ValueError, KeyError, TypeError):
            continue  # a stray or damaged folder must not hide the other resources
        if about.format_version <= FORMAT_VERSION:
            resources[about.name] = Resource(
                name=about.name,
                kind=about.kind,
                about=f"From {about.file}",
                makers="you",
                terms=about.terms or "your own",
                source="added",
                shareable=about.shareable,
                added=about.added,
                earlier_names=about.earlier_names,
            )
    return resources


def _about(folder: Path) -> _About:
    file = folder / _ABOUT
    return from_plain(_About, migrations.added_resource(dict(read_json(file)), file.stat().st_mtime_ns))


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
    """The folders of the uploads that it was read from, or else of all with a file of that name."""
    about = _about(folder_of(name))
    if about.uploads is not None:
        return list(about.uploads)
    return [upload.name for upload in visible_children(paths.uploads()) if (upload / about.file).exists()]


@contextmanager
def adding(name: str, kind: Kind, files: Sequence[Path], shareable: bool = True, terms: str = "") -> Iterator[Path]:
    """`files` are those that it is read from, the main one first."""
    _check_free(name)
    about = _About(
        format_version=FORMAT_VERSION,
        name=name,
        kind=kind,
        file=files[0].name,
        shareable=shareable,
        terms=terms,
        added=time.time_ns(),
        uploads=tuple(file.parent.name for file in files if file.resolve().parent.parent == paths.uploads().resolve()),
    )
    with atomic(folder_of(name)) as draft:
        write_json(draft / _ABOUT, about, indent=2)
        yield draft


def rename(name: str, new_name: str) -> None:
    if folder_of(new_name) != folder_of(name):
        _check_free(new_name)
    about = _about(folder_of(name))
    renamed = replace(
        about,
        name=new_name,
        shareable=about.shareable and (name not in CATALOGUE or CATALOGUE[name].shareable),  # a licence goes with it
        uploads=tuple(uploads_of(name)),
        earlier_names=tuple(each for each in (*about.earlier_names, name) if each != new_name),
    )
    folder = folder_of(name).rename(folder_of(new_name))
    try:
        write_json(folder / _ABOUT, renamed, indent=2)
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
        return Dataset(
            name=name,
            target=stored_target(stored),
            train=_split_of(stored["train"]),
            validation=_split_of(stored["validation"]),
            test=_split_of(stored["test"]),
            metric=stored["metric"],
            warnings=tuple(stored.get("warnings", ())),
            rationales=stored.get("rationales", {}),
        )


def _split_of(stored: dict[str, Any]) -> Split:
    """Several labels a text are a tuple, so that they can be hashed."""
    labels = (tuple(label) if isinstance(label, list) else label for label in stored["labels"])
    return Split(tuple(stored["texts"]), tuple(labels))


def store_lexicon(folder: Path, lexicon: Lexicon) -> None:
    stored = _StoredLexicon(lexicon.columns, lexicon.words, lexicon.wildcards, lexicon.notes, lexicon.terms)
    write_json(folder / "lexicon.json", stored)
    save_file({"values": lexicon.values.copy(order="C")}, folder / "values.safetensors")


def open_lexicon(name: str) -> Lexicon:
    with _opening(name) as folder:
        return lexicon_in(folder, name)


def lexicon_in(folder: Path, name: str) -> Lexicon:
    stored = from_plain(_StoredLexicon, read_json(folder / "lexicon.json"))
    return Lexicon(
        name=name,
        columns=stored.columns,
        words=stored.words,
        values=load_file(folder / "values.safetensors")["values"],
        wildcards=stored.wildcards,
        notes=stored.notes,
        terms=stored.terms,
    )


@contextmanager
def _opening(name: str) -> Iterator[Path]:
    try:
        yield folder_of(current_name(name))
    except (OSError, ValueError, KeyError, SafetensorError) as error:
        raise UserError(f"The stored copy of {name!r} is damaged. Remove it, and add it again.") from error
