"""A captioner as a folder of JSON and safetensors. docs/stored-formats.md describes the files."""

from pathlib import Path
from typing import Any

import torch
from safetensors.numpy import load_file, save

from condattn.caption.captioner import Captioner
from condattn.caption.config import CAPTIONER, FORMAT_VERSION
from condattn.caption.model import CaptionerShape, new_decoder
from condattn.caption.novelty import NoveltyDetector
from condattn.caption.regions import shared_region_encoder
from condattn.core.checkpoint import checked_config, write_checkpoint
from condattn.core.storage import from_plain, read_json, write_json
from condattn.nn.weights import fitting_together, save_weights, with_weights
from condattn.runs.record import ScoredRun

_WORDS = "words.json"
_NOVELTY = "familiar.safetensors"


def save_captioner(captioner: Captioner, record: ScoredRun, folder: Path) -> None:
    def fill(draft: Path) -> dict[str, Any]:
        save_weights(captioner.model, draft)
        write_json(draft / _WORDS, captioner.words)
        (draft / _NOVELTY).write_bytes(save({"gists": captioner.novelty.vectors}))
        encoder = {"name": captioner.encoder.name, "revision": captioner.encoder.revision}
        return {
            "shape": captioner.model.shape,
            "encoder": encoder,
            "least_likeness": captioner.novelty.threshold,
        }

    write_checkpoint(folder, CAPTIONER, FORMAT_VERSION, record.to_json(), fill)


def load_captioner(folder: Path) -> Captioner:
    config = checked_config(folder, FORMAT_VERSION, CAPTIONER)
    with fitting_together(folder):
        shape = from_plain(CaptionerShape, config["shape"])
        words = read_json(folder / _WORDS)
        novelty = NoveltyDetector(load_file(folder / _NOVELTY)["gists"], float(config["least_likeness"]))
        if (len(words), novelty.vectors.shape[1:]) != (shape.words, (shape.region_size,)):
            raise ValueError(shape)
        encoder = shared_region_encoder(config["encoder"]["name"], config["encoder"]["revision"])
        absent = {}
        if config["format_version"] == 1:  # which has no votes. Equal ones change neither a caption nor its attention
            absent["vote.weight"] = torch.zeros(()).expand(shape.words, shape.hidden_size)
        model = with_weights(lambda: new_decoder(shape), folder, **absent)
        return Captioner(model, encoder, words, novelty)
