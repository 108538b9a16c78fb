"""The word vectors inside a spaCy model, read without spaCy."""

import io
import json
import struct
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgpack
import numpy as np

from condattn.core import limits, paths
from condattn.core.errors import UserError
from condattn.core.progress import Progress
from condattn.core.storage import built_once, fingerprint
from condattn.data.records import VectorTable
from condattn.files.vector_store import FORMAT, open_vectors, store_vectors

_FILES = ("key2row", "strings.json", "vectors")


def is_spacy_model(path: Path) -> bool:
    """A model's wheel, or a folder that holds it unpacked."""
    if path.is_dir():
        return any(next(path.glob(f"{'*/' * depth}vocab/key2row"), None) for depth in range(5))
    if not zipfile.is_zipfile(path):
        return False
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as wheel:
        return any(name.endswith("vocab/key2row") for name in wheel.namelist())
    return False


def read_spacy_model(path: Path, progress: Progress) -> VectorTable:
    """Converted once, and memory-mapped from then on."""
    files = sorted(path.glob("**/vocab/*")) if path.is_dir() else [path]
    key = fingerprint([(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in files])
    folder = paths.cache("vectors") / f"spacy-{key}-v{FORMAT}"
    return open_vectors(built_once(folder, lambda draft: store_vectors(draft, _rows(path, progress))))


def _rows(path: Path, progress: Progress) -> Iterator[tuple[str, np.ndarray]]:
    try:
        key2row, strings, vectors = (_vocab_file(path, name) for name in _FILES)
        rows = msgpack.unpackb(key2row, strict_map_key=False)  # the most frequent word first
        words = {string_key(word): word for word in json.loads(strings)}
        matrix = np.load(io.BytesIO(vectors))
    except (StopIteration, RuntimeError, ValueError, EOFError, zipfile.BadZipFile) as error:
        raise UserError(f"{path} holds no whole spaCy model. Give a model's wheel, or its folder.") from error
    if not rows:
        raise UserError(f"The spaCy model in {path} has no table of word vectors. Use one that ends in _md or _lg.")
    for done, (key, row) in enumerate(rows.items()):
        if done % 10_000 == 0:
            progress(done / len(rows))
        if key in words:
            yield words[key], matrix[row]


def _vocab_file(path: Path, name: str) -> bytes:
    if path.is_dir():
        return next(path.glob(f"**/vocab/{name}")).read_bytes()
    with zipfile.ZipFile(path) as wheel:
        members = (each for each in wheel.infolist() if each.file_size <= limits.UNPACKED_BYTES)
        return wheel.read(next(member for member in members if member.filename.endswith(f"vocab/{name}")))


def string_key(word: str) -> int:
    """spaCy's key for a string: MurmurHash64A of its UTF-8 bytes, with seed 1."""
    data = word.encode(errors="surrogatepass")
    factor = 0xC6A4A7935BD1E995
    mask = 2**64 - 1
    whole = len(data) - len(data) % 8
    state = 1 ^ (len(data) * factor & mask)
    for (block,) in struct.iter_unpack("<Q", data[:whole]):
        block = block * factor & mask
        state = (state ^ ((block ^ block >> 47) * factor & mask)) * factor & mask
    if whole < len(data):
        state = (state ^ int.from_bytes(data[whole:], "little")) * factor & mask
    state = (state ^ state >> 47) * factor & mask
    return state ^ state >> 47
