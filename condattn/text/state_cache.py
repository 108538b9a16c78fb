"""A Transformer's states for a dataset, computed once and kept in half precision.

Texts can be recovered from their states. So those of a user's own last no longer than the process.
"""

import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from filelock import FileLock

from condattn.core import paths
from condattn.core.progress import Progress
from condattn.core.storage import fingerprint, read_json, write_json
from condattn.data.records import PublishedTexts
from condattn.text.corpus import Splitting
from condattn.text.tokens import Tokenized

_Chunks = Callable[[int], Iterator[tuple[int, bytes]]]
_TEXTS_PER_CHUNK = 256
_MOST_RECENT = 3  # a dataset's parts, which an experiment's runs share
_recent: dict[str, np.ndarray] = {}


def cached_states(
    states_of: Callable[[Sequence[Tokenized]], np.ndarray],
    key: list[object],
    shape: tuple[int, int],
    texts: Sequence[str],
    offsets: np.ndarray,
    reading: Splitting,
    progress: Progress,
) -> np.ndarray:
    """[tokens, dimensions], memory-mapped."""
    if not offsets[-1]:
        return np.zeros(shape, np.float16)

    def chunks(done: int) -> Iterator[tuple[int, bytes]]:
        """The states after so many texts, a chunk at a time, each with the number of texts that it completes."""
        for start in range(done, len(texts), _TEXTS_PER_CHUNK):
            chunk = [reading.tokens(text) for text in texts[start : start + _TEXTS_PER_CHUNK]]
            yield start + len(chunk), states_of(chunk).tobytes()
            progress((start + len(chunk)) / len(texts))

    name = fingerprint([*reading.key, *key, texts])
    if isinstance(texts, PublishedTexts):
        return _kept_for_good(paths.cache("states") / name, chunks, shape, offsets)
    if (states := _recent.get(name)) is None:
        states = _recent[name] = _in_a_nameless_file(chunks, shape)
        for stale in list(_recent)[:-_MOST_RECENT]:
            _recent.pop(stale, None)
    return states


def _kept_for_good(folder: Path, chunks: _Chunks, shape: tuple[int, int], offsets: np.ndarray) -> np.ndarray:
    """After an interruption it goes on from the last whole chunk."""
    folder.mkdir(parents=True, exist_ok=True)
    states = folder / "states.f16"
    counter = folder / "texts_done.json"
    with FileLock(folder / "lock"), states.open("ab") as file:
        done = read_json(counter) if counter.exists() else 0
        if done < len(offsets) - 1:  # Windows would refuse for a finished file, which others have mapped
            file.truncate(int(offsets[done]) * shape[1] * 2)  # drops a half-written chunk
        for reached, chunk in chunks(done):
            file.write(chunk)
            file.flush()
            os.fsync(file.fileno())
            write_json(counter, reached)
    return np.memmap(states, np.float16, "r", shape=shape)


def _in_a_nameless_file(chunks: _Chunks, shape: tuple[int, int]) -> np.ndarray:
    """The system frees it with the array, or when the process ends in whatever way."""
    folder = paths.cache("states")  # the usual folder for temporary files may be held in memory
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=folder) as file:
        for _, chunk in chunks(0):
            file.write(chunk)
        file.flush()
        return np.memmap(file, np.float16, "r", shape=shape)
