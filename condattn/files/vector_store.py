"""Word vectors in their converted form: a folder that opens at once, whatever its size."""

import hashlib
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from condattn.core.errors import UserError
from condattn.core.storage import fingerprint, read_json, write_json
from condattn.core.wording import counted, quoted
from condattn.data.records import VectorTable

FORMAT = 1
_MANIFEST = "vectors.json"
_WORDS = "words.json"
_MATRIX = "matrix.float16"
_HALF = np.dtype("<f2")
_BATCH_ROWS = 2_048


def store_vectors(folder: Path, rows: Iterable[tuple[str, np.ndarray]], notes: Sequence[str] = ()) -> None:
    """Of a repeated word the first row stays. `notes` is read after the last row, so a reader may still add to it."""
    folder.mkdir(parents=True, exist_ok=True)
    # The manifest is written last: without it, what a failure leaves is never taken as whole.
    (folder / _MANIFEST).unlink(missing_ok=True)
    words: dict[str, None] = {}
    digest = hashlib.sha256()
    dimensions = total = 0
    remaining = iter(rows)
    with (folder / _MATRIX).open("wb") as stream:
        while batch := list(islice(remaining, _BATCH_ROWS)):
            total += len(batch)
            dimensions = dimensions or len(batch[0][1])
            fresh: dict[str, np.ndarray] = {}
            for word, vector in batch:
                if word not in words:
                    words[word] = None
                    fresh[word] = vector
            data = _in_half_precision(fresh, dimensions)
            digest.update(data)
            stream.write(data)
    if not words:
        raise UserError("The file holds no word vectors. Check that it was downloaded in full.")
    repeats = [f"Dropped {counted(total - len(words), 'row')} of words seen before."] if total > len(words) else []
    write_json(folder / _WORDS, list(words))
    manifest = {
        "format": FORMAT,
        "dimensions": dimensions,
        "fingerprint": fingerprint([digest.hexdigest(), list(words)]),
        "notes": [*notes, *repeats],
    }
    write_json(folder / _MANIFEST, manifest)


def open_vectors(folder: Path) -> VectorTable:
    try:
        manifest = read_json(folder / _MANIFEST)
        if manifest["format"] == FORMAT:
            words = read_json(folder / _WORDS)
            matrix = np.memmap(folder / _MATRIX, _HALF, "r").reshape(len(words), manifest["dimensions"])
            return VectorTable(words, matrix, manifest["fingerprint"], tuple(manifest["notes"]))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise UserError(f"The vectors in {folder} are missing or damaged. Delete it and add them again.") from error
    raise UserError(
        f"The vectors in {folder} have format {manifest['format']}, and this version reads format {FORMAT}. "
        "Update condattn, or add them again."
    )


def _in_half_precision(vectors: dict[str, np.ndarray], dimensions: int) -> bytes:
    for word, vector in vectors.items():
        if len(vector) != dimensions:
            raise UserError(f"The vector of {quoted(word)} has {len(vector)} numbers, not {dimensions}. Remove it.")
    with np.errstate(over="ignore", invalid="ignore"):
        matrix = np.array(list(vectors.values()), _HALF).reshape(len(vectors), dimensions)
    finite = np.isfinite(matrix).all(axis=1)
    if not finite.all():
        raise UserError(
            f"The vector of {quoted(list(vectors)[finite.argmin()])} holds NaN, infinity or a number beyond ±65,504. "
            "Remove that word, or scale the vectors down."
        )
    return matrix.tobytes()
