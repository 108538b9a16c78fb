"""A Transformer's states for a dataset, computed once and kept on disk in half precision."""

import os
from collections.abc import Sequence

import numpy as np
from filelock import FileLock

from condattn import paths
from condattn.resources.records import Progress
from condattn.storage import fingerprint, read_json, write_json
from condattn.text.corpus import Reading
from condattn.text.transformer import FrozenEncoder

_TEXTS_PER_CHUNK = 256


def cached_states(
    encoder: FrozenEncoder, texts: Sequence[str], offsets: np.ndarray, reading: Reading, bf16: bool, progress: Progress
) -> np.ndarray:
    """[tokens, dimensions], memory-mapped. After an interruption it goes on from the last whole chunk."""
    if not offsets[-1]:
        return np.zeros((0, encoder.dimensions), np.float16)
    folder = paths.cache("states") / fingerprint([*reading, encoder.fingerprint, bf16, texts])
    folder.mkdir(parents=True, exist_ok=True)
    states, counter = folder / "states.f16", folder / "texts_done.json"
    with FileLock(folder / "lock"):
        done = read_json(counter) if counter.exists() else 0
        for start in range(done, len(texts), _TEXTS_PER_CHUNK):
            chunk = [reading.tokens(text) for text in texts[start : start + _TEXTS_PER_CHUNK]]
            with states.open("ab") as file:
                file.truncate(int(offsets[start]) * encoder.dimensions * 2)  # drops a half-written chunk
                file.write(encoder.states(chunk, bf16).tobytes())
                file.flush()
                os.fsync(file.fileno())
            write_json(counter, start + len(chunk))
            progress((start + len(chunk)) / len(texts))
    return np.memmap(states, np.float16, "r", shape=(int(offsets[-1]), encoder.dimensions))
