"""From a name or a file to a dataset, a lexicon or vectors, wherever it is kept."""

from dataclasses import replace
from pathlib import Path
from weakref import WeakValueDictionary

from condattn import paths
from condattn.errors import UserError, unknown
from condattn.resources import added, downloads
from condattn.resources.catalogue import CATALOGUE, Kind, Resource
from condattn.resources.datasets import DATASET_READERS, read_sst_phrases
from condattn.resources.files.dataset_file import DataFile, read_dataset
from condattn.resources.files.lexicon_file import read_lexicon
from condattn.resources.files.vector_file import open_vectors, read_vectors, store_vectors
from condattn.resources.lexicons import LEXICON_READERS
from condattn.resources.records import Dataset, Lexicon, Progress, Split, no_progress
from condattn.resources.spacy_model import spacy_rows
from condattn.resources.vectors import TableVectors, WordVectors, wordllama

_PACKAGES = {"starter": ("condattn", "resources/starter"), "vader": ("vaderSentiment", "")}
# A copy from the makers may also lie among the downloads, under the makers' file name.
_MAKERS_FILES = {
    "emolex": "NRC-Emotion-Lexicon-Wordlevel-v0.92.txt",
    "semeval15": "SemEval2015-English-Twitter-Lexicon.txt",
}
# A large table's index takes a hundred megabytes, so an experiment's datasets share one.
_vectors_in_use: WeakValueDictionary[str, TableVectors] = WeakValueDictionary()


def resources(kind: Kind | None = None) -> list[Resource]:
    own = [resource for name, resource in added.all_added().items() if name not in CATALOGUE]
    return [resource for resource in (*CATALOGUE.values(), *own) if kind in (None, resource.kind)]


def location(resource: Resource) -> Path | None:
    """Where a resource is on this machine, if it is here."""
    name = resource.name
    if resource.source == "included":
        return paths.package_file(*_PACKAGES.get(name, (name, "")))
    if resource.source == "download":
        return paths.downloads() / name if downloads.is_downloaded(name) else None
    places = [added.folder_of(name)]
    if name in _MAKERS_FILES:
        places.append(paths.downloads() / name / _MAKERS_FILES[name])
    return next((place for place in places if place.exists()), None)


def names_here(kind: Kind) -> list[str]:
    return [resource.name for resource in resources(kind) if location(resource)]


def is_named(kind: Kind, value: str) -> bool:
    return any(resource.name == value for resource in resources(kind))


def _locate(kind: Kind, value: str) -> Path:
    known = {resource.name: resource for resource in resources(kind)}
    if value not in known:
        if kind != "dataset" and Path(value).expanduser().is_file():
            return Path(value).expanduser()
        raise unknown(kind, value, [*known, "or a file" + (", with --data" if kind == "dataset" else " that exists")])
    place = location(known[value])
    if place is None:
        raise UserError(f"{value!r} is not on this machine yet. {known[value].how_to_get}")
    return downloads.checked_folder(value) if known[value].source == "download" else place


def load_dataset(source: str | DataFile) -> Dataset:
    if isinstance(source, DataFile):
        return read_dataset(source)
    folder = _locate("dataset", source)
    return DATASET_READERS[source](folder) if source in DATASET_READERS else added.open_dataset(source)


def with_phrases(sst5: Dataset) -> Dataset:
    phrases, sentences = read_sst_phrases(_locate("dataset", "sst5")), sst5.train
    return replace(sst5, train=Split(sentences.texts + phrases.texts, sentences.labels + phrases.labels))


def load_lexicon(value: str) -> Lexicon:
    place = _locate("lexicon", value)
    if place.is_file():
        return replace(read_lexicon(place), name=value) if value in _MAKERS_FILES else read_lexicon(place)
    return LEXICON_READERS[value](place) if value in LEXICON_READERS else added.open_lexicon(value)


def is_shareable(lexicon: str) -> bool:
    named = {resource.name: resource.shareable for resource in resources("lexicon")}
    file = Path(lexicon)
    return named.get(lexicon, file.suffix.lower() != ".dic" and file.name not in _MAKERS_FILES.values())


def load_vectors(value: str, progress: Progress = no_progress) -> WordVectors:
    if value == "wordllama":
        return wordllama()
    place = _locate("vectors", value)
    table = read_vectors(place, progress) if place.is_file() else open_vectors(place / "vectors")
    return _vectors_in_use.setdefault(table.fingerprint, TableVectors(table))


def get(name: str, progress: Progress = no_progress) -> Path:
    if name not in CATALOGUE:
        raise unknown("resource", name, CATALOGUE)
    resource = CATALOGUE[name]
    if resource.source == "download":
        return downloads.download(name, progress)
    if place := location(resource):
        return place
    raise UserError(f"condattn cannot download {name!r}. {resource.how_to_get}")


def add(name: str, file: DataFile, kind: Kind | None = None, progress: Progress = no_progress) -> Kind:
    """Reads a file and keeps what it holds under a name. Only a dataset uses `file`'s column settings."""
    path = Path(file.path).expanduser()
    known = CATALOGUE.get(paths.slug(name))
    if not name.strip():
        raise UserError("The name is empty. Give the resource a name.")
    if known and (known.source != "manual" or kind not in (None, known.kind)):
        raise UserError(f"The name {name!r} belongs to a built-in {known.kind}. Choose another.")
    if not path.exists():
        raise UserError(f"{path} does not exist. Check the path.")
    name, kind = (known.name, known.kind) if known else (name.strip(), kind or _guess_kind(file))
    with added.adding(name, kind, path, is_shareable(str(path))) as folder:
        if kind == "dataset":
            added.store_dataset(folder, read_dataset(file))
        elif kind == "lexicon":
            added.store_lexicon(folder, read_lexicon(path, file.encoding))
        else:
            table = None if name == "spacy-lg" else read_vectors(path, progress)
            (folder / "vectors").mkdir()
            rows = zip(table.words, table.matrix, strict=True) if table else spacy_rows(path, progress)
            store_vectors(folder / "vectors", rows)
    return kind


def _guess_kind(file: DataFile) -> Kind:
    if Path(file.path).suffix.lower() in (".vec", ".bin", ".gz", ".zip"):
        return "vectors"
    try:
        texts = read_dataset(file).train.texts
    except UserError:
        return "dataset" if file.text_column or file.label_column else "lexicon"
    return "dataset" if sum(" " in text for text in texts) > len(texts) / 2 else "lexicon"
