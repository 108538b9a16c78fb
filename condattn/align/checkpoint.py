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

_WORDS = "words.json"
_VECTORS = "vectors.safetensors"


def save_alignment(alignment: Alignment, record: AlignRecord, folder: Path) -> None:
    def fill(draft: Path) -> dict[str, Any]:
        sides = {"source": alignment.source, "target": alignment.target}
        tensors: dict[str, Tensor] = {}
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
        words = read_json(folder / _WORDS)
        tensors = safetensors.torch.load((folder / _VECTORS).read_bytes())
        return Alignment(source=_side("source", words, tensors), target=_side("target", words, tensors))
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise damaged(folder, "its files do not fit together") from error


def _side(name: str, words: dict[str, list[str]], tensors: dict[str, Tensor]) -> Side:
    side = Side(
        words=words[name],
        vectors=normalize(tensors[f"{name}.vectors"].float()),
        hubness=tensors[f"{name}.crowding"],
        before=tensors[f"{name}.before"],
    )
    if not len(side.words) == len(side.vectors) == len(side.hubness):
        raise ValueError(name)
    return side
