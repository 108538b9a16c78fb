"""An alignment as a folder of JSON and safetensors. docs/stored-formats.md describes the files."""

from pathlib import Path
from typing import Any

import safetensors.torch
from safetensors import SafetensorError
from torch import Tensor
from torch.nn.functional import normalize

from condattn.align.alignment import Alignment, Side, as_bytes
from condattn.align.record import ALIGNMENT, FORMAT_VERSION, AlignRecord
from condattn.core.checkpoint import checked_config, damaged, write_checkpoint
from condattn.core.storage import read_json, write_json

_WORDS, _VECTORS = "words.json", "vectors.safetensors"
_SIDES = ("source", "target")


def save_alignment(alignment: Alignment, record: AlignRecord, folder: Path) -> None:
    def fill(draft: Path) -> dict[str, Any]:
        sides, tensors = {name: getattr(alignment, name) for name in _SIDES}, dict[str, Tensor]()
        for name, side in sides.items():
            parts = {"vectors": as_bytes(side.vectors), "crowding": side.hubness, "before": side.before}
            tensors |= {f"{name}.{part}": tensor.clone() for part, tensor in parts.items()}
        (draft / _VECTORS).write_bytes(safetensors.torch.save(tensors))
        write_json(draft / _WORDS, {name: side.words for name, side in sides.items()})
        return {}

    write_checkpoint(folder, ALIGNMENT, FORMAT_VERSION, record.to_json(), fill)


def load_alignment(folder: Path) -> Alignment:
    checked_config(folder, FORMAT_VERSION, ALIGNMENT)
    try:
        words, tensors = read_json(folder / _WORDS), safetensors.torch.load((folder / _VECTORS).read_bytes())
        sides = []
        for name in _SIDES:
            vectors, hubness, before = (tensors[f"{name}.{part}"] for part in ("vectors", "crowding", "before"))
            if not len(words[name]) == len(vectors) == len(hubness):
                raise ValueError(name)
            sides.append(Side(words[name], normalize(vectors.float()), hubness, before))
        return Alignment(*sides)
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise damaged(folder, "its files do not fit together") from error
