"""A user's word vectors: unpacked as a stream, converted once, and memory-mapped from then on."""

import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO

import numpy as np

from condattn.core import limits, paths, storage
from condattn.core.errors import UserError
from condattn.core.progress import Progress, no_progress
from condattn.core.wording import listed
from condattn.data.records import VectorTable
from condattn.files.opening import opened
from condattn.files.vector_rows import vector_rows
from condattn.files.vector_store import FORMAT, open_vectors, store_vectors

_CHUNK_BYTES = 2**20
_ROWS_PER_REPORT = 1_000
# A smaller file is hashed on every open: that is quick, and it can change twice within one tick of the clock.
_REMEMBERED_BYTES = 16 * 2**20
_DAMAGED_ARCHIVE = (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


def read_vectors(path: Path, progress: Progress = no_progress) -> VectorTable:
    with opened(path, limits.VECTOR_BYTES) as file:
        folder = paths.cache("vectors") / f"{content_key(path)}-v{FORMAT}"
        storage.built_once(folder, lambda draft: _convert(file, path, draft, progress))
    table = open_vectors(folder)
    progress(1.0)
    return table


def content_key(path: Path) -> str:
    """A hash of any file. That of a large one is remembered until the file changes."""
    status = path.stat()
    if status.st_size < _REMEMBERED_BYTES:
        return storage.file_sha256(path)[:32]
    stamp = storage.fingerprint([str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns])
    memo = paths.cache("vectors") / "hashes" / f"{stamp}.json"
    with suppress(OSError, ValueError):
        return str(storage.read_json(memo))
    key = storage.file_sha256(path)[:32]
    storage.write_json(memo, key)
    return key


def _convert(file: BinaryIO, path: Path, folder: Path, progress: Progress) -> None:
    def rows(stream: io.BufferedReader) -> Iterator[tuple[str, np.ndarray]]:
        for done, row in enumerate(vector_rows(stream, path, notes)):
            if stream.tell() > limits.VECTOR_BYTES:
                raise limits.too_large(path, limits.VECTOR_BYTES)
            if done % _ROWS_PER_REPORT == 0:
                progress(file.tell() / path.stat().st_size)
            yield row

    notes: list[str] = []
    try:
        store_vectors(folder, rows(io.BufferedReader(_unpacked(file, path), _CHUNK_BYTES)), notes)
    except _DAMAGED_ARCHIVE as error:
        raise UserError(f"{path.name} is damaged or cut short. Download it again.") from error


def _unpacked(file: BinaryIO, path: Path) -> Any:
    signature = file.read(4)
    file.seek(0)
    if signature.startswith(b"\x1f\x8b"):
        return gzip.GzipFile(fileobj=file)
    if signature != b"PK\x03\x04":
        return file
    try:
        archive = zipfile.ZipFile(file)
        return archive.open(_vector_member(archive, path))
    except (RuntimeError, OSError, UnicodeError) as error:
        raise UserError(f"{path.name} is damaged, encrypted or packed in an unusual way. Unpack it first.") from error


def _vector_member(archive: zipfile.ZipFile, path: Path) -> zipfile.ZipInfo:
    members = [
        member
        for member in archive.infolist()
        if member.file_size and not PurePosixPath(member.filename).name.lower().startswith((".", "readme", "licen"))
    ]
    # fastText ships its model beside the vectors.
    members = [member for member in members if member.filename.endswith(".vec")] or members
    if len(members) != 1:
        held = listed(member.filename for member in members) or "no vectors"
        raise UserError(f"{path.name} holds {held}. Unpack it, and name the one file that you want.")
    if members[0].file_size > limits.VECTOR_BYTES:
        raise limits.too_large(path, limits.VECTOR_BYTES)
    return members[0]
