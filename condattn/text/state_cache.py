"""A Transformer's states for a dataset, computed once and kept on disk in half precision."""

import os
from collections.abc import Callable, Sequence

import numpy as np
from filelock import FileLock

from condattn.core import paths
from condattn.core.progress import Progress
from condattn.core.storage import fingerprint, read_json, write_json
from condattn.text.corpus import Splitting
from condattn.text.tokens import Tokenized

_TEXTS_PER_CHUNK = 256


def cached_states(
    states_of: Callable[[Sequence[Tokenized]], np.ndarray],
    key: list[object],
    shape: tuple[int, int],
    texts: Sequence[str],
    offsets: np.ndarray,
    reading: Splitting,
    progress: Progress,
) -> np.ndarray:
    """[tokens, dimensions], memory-mapped. After an interruption it goes on from the last whole chunk."""
    if not offsets[-1]:
        return np.zeros(shape, np.float16)
    folder = paths.cache("states") / fingerprint([*reading.key, *key, texts])
    folder.mkdir(parents=True, exist_ok=True)
    states, counter = folder / "states.f16", folder / "texts_done.json"
    with FileLock(folder / "lock"):
        done = read_json(counter) if counter.exists() else 0
        for start in range(done, len(texts), _TEXTS_PER_CHUNK):
            chunk = [reading.tokens(text) for text in texts[start : start + _TEXTS_PER_CHUNK]]
            with states.open("ab") as file:
                file.truncate(int(offsets[start]) * shape[1] * 2)  # drops a half-written chunk
                file.write(states_of(chunk).tobytes())
                file.flush()
                os.fsync(file.fileno())
            write_json(counter, start + len(chunk))
            progress((start + len(chunk)) / len(texts))
    return np.memmap(states, np.float16, "r", shape=shape)
