"""From a name or a file to a dataset, a lexicon, a codebook or vectors, wherever it is kept."""

import os
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import cast

from condattn.core import paths
from condattn.core.errors import UserError, unknown
from condattn.core.mentions import mention
from condattn.core.progress import Progress, no_progress
from condattn.data.codebook import NAMES, NO_CODEBOOK, Codebook
from condattn.data.records import Dataset, Lexicon, PublishedTexts, Split, VectorTable
from condattn.files.codebook_file import read_codebook
from condattn.files.dataset_file import DataFile
from condattn.files.in_memory import InMemory, not_kept, was_in_memory
from condattn.files.lexicon_file import read_lexicon
from condattn.files.lexicon_layout import LexiconFormat
from condattn.files.licences import corrected, is_restricted
from condattn.files.own_data import read_dataset
from condattn.files.spacy_model import is_spacy_model, read_spacy_model
from condattn.files.vector_file import read_vectors
from condattn.files.vector_store import open_vectors, store_vectors
from condattn.resources import added, downloads
from condattn.resources.catalogue import CATALOGUE, DEFAULT_VECTORS, RANDOM_VECTORS, Kind, Resource
from condattn.resources.datasets import DATASET_READERS, read_sst_phrases
from condattn.resources.lexicons import LEXICON_READERS

_PACKAGES = {
    "starter": ("condattn", "resources/starter"),
    DEFAULT_VECTORS: ("condattn", f"resources/{DEFAULT_VECTORS}"),
    RANDOM_VECTORS: ("condattn", ""),
    "vader": ("vaderSentiment", ""),
}
# A copy from the makers may also lie among the downloads, under the makers' file name.
_MAKERS_FILES = {
    "emolex": "NRC-Emotion-Lexicon-Wordlevel-v0.92.txt",
    "semeval15": "SemEval2015-English-Twitter-Lexicon.txt",
    "loughran_mcdonald": "LM.csv",
}


def resources(kind: Kind | None = None) -> list[Resource]:
    """An added one keeps its name, even if the catalogue has since taken that."""
    own = {name: resource for name, resource in added.all_added().items() if not _is_awaited(name, resource.kind)}
    return [resource for resource in (CATALOGUE | own).values() if kind in (None, resource.kind)]


def _is_awaited(name: str, kind: str | None) -> bool:
    """Whether it is one of the catalogue's that users fetch and add themselves."""
    return name in CATALOGUE and CATALOGUE[name].source == "manual" and kind in (None, CATALOGUE[name].kind)


def location(resource: Resource) -> Path | None:
    """Where a resource is on this machine, if it is here."""
    name = resource.name
    if resource.source == "included":
        return paths.package_file(*_PACKAGES.get(name, (name, "")))
    if resource.source == "download":
        return downloads.folder_of(name) if downloads.is_downloaded(name) else None
    places = [added.folder_of(name)]
    if name in _MAKERS_FILES:
        places.append(paths.downloads() / name / _MAKERS_FILES[name])
    return next((place for place in places if place.exists()), None)


def names_here(kind: Kind) -> list[str]:
    return [resource.name for resource in resources(kind) if location(resource)]


def identities(kind: Kind) -> dict[str, str]:
    """By name. One stays the same through renaming, and changes when a name is removed and added again."""
    own = added.all_added()
    return {each.name: own.get(each.name, each).identity for each in resources(kind)}


def identities_here(kind: Kind) -> dict[str, str]:
    known = identities(kind)
    return {name: known[name] for name in names_here(kind)}


def find(kind: Kind, value: str) -> Resource | None:
    """By its name, or by an earlier one unless a file is called so."""
    known = {resource.name: resource for resource in resources(kind)}
    return known.get(value) or (None if os.path.lexists(value) else known.get(added.current_name(value)))


def is_named(kind: Kind, value: str) -> bool:
    return find(kind, value) is not None


def is_public(kind: Kind, value: str) -> bool:
    """Whether anybody can have it: it comes with condattn, or condattn has downloaded it.

    The name alone is not enough, since a stored model may mean a resource of its owner's that was once called so.
    """
    resource = find(kind, value) if value in CATALOGUE else None
    return resource is not None and resource.source in ("included", "download") and location(resource) is not None


def _locate(kind: Kind, value: str) -> Path:
    if resource := find(kind, value):
        return _checked_place(resource)
    if was_in_memory(value):
        raise not_kept(value)
    path = Path(value).expanduser()
    if kind != "dataset" and (path.is_file() or (kind == "vectors" and is_spacy_model(path))):
        return path
    names = [resource.name for resource in resources(kind)]
    raise unknown(
        kind, value, [*names, "or a file" + (f", with {mention('data')}" if kind == "dataset" else " that exists")]
    )


def _is_added(place: Path, value: str) -> bool:
    return place == added.folder_of(added.current_name(value))


def downloaded(name: str) -> Path:
    """One of the catalogue's, even if the user has a resource of the same name."""
    return _checked_place(CATALOGUE[name])


def _checked_place(resource: Resource) -> Path:
    if (place := location(resource)) is None:
        raise UserError(f"{resource.name!r} is not on this machine yet. {resource.how_to_get}")
    return downloads.checked_folder(resource.name) if resource.source == "download" else place


def load_dataset(source: str | DataFile) -> Dataset:
    if isinstance(source, DataFile):
        return read_dataset(source)
    folder = _locate("dataset", source)
    return added.open_dataset(source) if _is_added(folder, source) else _published(source, folder)


@lru_cache(maxsize=1)
def _published(name: str, folder: Path) -> Dataset:
    """Its files have just been held to their hashes, so what was read before is still right."""
    dataset = DATASET_READERS[name](folder)
    return replace(
        dataset,
        train=Split(PublishedTexts(dataset.train.texts), dataset.train.labels),
        validation=Split(PublishedTexts(dataset.validation.texts), dataset.validation.labels),
        test=Split(PublishedTexts(dataset.test.texts), dataset.test.labels),
    )


def check_task(dataset: str, task: str) -> None:
    if (own := load_dataset(dataset).target.TASK) != task:
        raise UserError(f"The task of {dataset!r} is {own}, and only a file's can be set. Leave out {mention('task')}.")


def with_phrases(sst5: Dataset) -> Dataset:
    phrases = read_sst_phrases(_locate("dataset", "sst5"))
    sentences = sst5.train
    return replace(
        sst5, train=Split(PublishedTexts(sentences.texts + phrases.texts), sentences.labels + phrases.labels)
    )


def load_lexicon(value: str, options: LexiconFormat | None = None) -> Lexicon:
    """`options` apply to a file, and not to a lexicon that is known by name."""
    named = find("lexicon", value)
    place = value if isinstance(value, InMemory) else _locate("lexicon", value)
    if isinstance(place, InMemory) or not named:
        lexicon = replace(read_lexicon(place, options), file_name=Path(value).name)
    elif place.is_file():
        lexicon = replace(read_lexicon(place), name=value)
    elif _is_added(place, value):
        lexicon = added.open_lexicon(value)
    else:
        lexicon = LEXICON_READERS[value](place)
    return corrected(replace(lexicon, shareable=not is_restricted(lexicon) and (not named or named.shareable)))


def load_lexicons(values: Iterable[str], options: LexiconFormat | None = None) -> tuple[Lexicon, ...]:
    return tuple(load_lexicon(value, options) for value in values)


def load_codebook(value: str | None, options: LexiconFormat | None = None) -> Codebook | None:
    """The one in a file, or the lexicon or included codebook of that name. `names` and `none` have nothing to read."""
    if not value or value in (NAMES, NO_CODEBOOK):
        return None
    if is_named("lexicon", value):
        return Codebook.of_lexicon(load_lexicon(value))
    if included := included_codebook(value):
        return read_codebook(included)
    return read_codebook(value, options)


def included_codebook(name: str) -> Path | None:
    folder = paths.package_file("condattn", "resources/codebooks")
    return next((file for file in folder.glob("*.csv") if file.stem == name), None)


def load_vectors(value: str, progress: Progress = no_progress) -> VectorTable:
    place = _locate("vectors", value)
    return open_vectors(place / "vectors") if is_named("vectors", value) else vectors_at(place, progress)


def vectors_at(path: Path, progress: Progress = no_progress) -> VectorTable:
    return (read_spacy_model if is_spacy_model(path) else read_vectors)(path, progress)


def get(name: str, progress: Progress = no_progress) -> Path:
    if name not in CATALOGUE:
        raise unknown("resource", name, CATALOGUE)
    resource = CATALOGUE[name]
    if resource.source == "download":
        return downloads.download(name, progress)
    if place := location(resource):
        return place
    raise UserError(f"condattn cannot download {name!r}. {resource.how_to_get}")


def add(
    name: str, file: DataFile, options: LexiconFormat, kind: Kind | None = None, progress: Progress = no_progress
) -> tuple[Kind, tuple[str, ...]]:
    """Keeps what a file holds under a name: a dataset read by `file`, or a lexicon by `options`. Also gives notes."""
    name, kind = _checked_name(name, kind)
    if not (path := Path(file.path).expanduser()).exists():
        raise UserError(f"{path} does not exist. Check the path.")
    kind = kind or _guess_kind(file, options)
    files = [path, *(Path(each) for each in (file.labels_path, file.test_path, file.test_labels_path) if each)]
    if kind == "lexicon":
        lexicon = read_lexicon(path, options)
        with added.adding(name, kind, files, not is_restricted(lexicon), lexicon.terms) as folder:
            added.store_lexicon(folder, lexicon)
        return kind, lexicon.notes
    with added.adding(name, kind, files) as folder:
        if kind == "dataset":
            added.store_dataset(folder, dataset := read_dataset(file))
            return kind, dataset.notes + dataset.warnings
        table = (read_spacy_model if name == "spacy-lg" else vectors_at)(path, progress)
        store_vectors(folder / "vectors", zip(table.words, table.matrix, strict=True))
        return kind, table.notes


def rename(name: str, new_name: str) -> str:
    """Gives the new name as it is kept."""
    new_name, _ = _checked_name(new_name, cast(Kind, added.named(name).kind))
    added.rename(name, new_name)
    return new_name


def _checked_name(name: str, kind: Kind | None) -> tuple[str, Kind | None]:
    slug = paths.slug(name)
    if not name.strip():
        raise UserError("The name is empty. Give the resource a name.")
    if slug not in CATALOGUE:
        return name.strip(), kind
    if not _is_awaited(slug, kind):
        raise UserError(f"The name {name!r} belongs to a built-in {CATALOGUE[slug].kind}. Choose another.")
    return slug, cast(Kind, CATALOGUE[slug].kind)


def _guess_kind(file: DataFile, options: LexiconFormat) -> Kind:
    path = Path(file.path).expanduser()
    if path.suffix.lower() in (".vec", ".bin", ".gz", ".zip") or is_spacy_model(path):
        return "vectors"
    if options.layout or options.columns or options.word_column:
        return "lexicon"
    if file.labels_path or file.test_path:
        return "dataset"
    try:
        texts = read_dataset(file).train.texts
    except UserError:
        return "dataset" if file.text_column or file.label_column else "lexicon"
    return "dataset" if sum(" " in text for text in texts) > len(texts) / 2 else "lexicon"
