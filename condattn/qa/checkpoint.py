"""A reader as a folder of JSON and safetensors. docs/stored-formats.md describes the files."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from condattn.core.checkpoint import checked_config, write_checkpoint
from condattn.core.model_store import find_checkpoint
from condattn.core.storage import from_plain
from condattn.nn.weights import fitting_together, save_weights, with_weights
from condattn.qa.answers import Reader
from condattn.qa.config import FORMAT_VERSION, READER
from condattn.qa.encoding import knowledge_size
from condattn.qa.model import BiDAF, ReaderShape
from condattn.qa.reader import FlowReader
from condattn.qa.ready import ReadyReader
from condattn.resources.encoders import find_encoder, names_pretrained
from condattn.runs.record import ScoredRun
from condattn.text.embedders import stored_embedder
from condattn.text.features import Features, read_lexicons, write_lexicons
from condattn.text.tokenizer import stored_tokenizer


def save_reader(reader: FlowReader | ReadyReader, record: ScoredRun, words: Iterable[str], folder: Path) -> None:
    def fill(draft: Path) -> dict[str, Any]:
        if isinstance(reader, ReadyReader):
            write_lexicons(draft, ())
            return {"ready": {"name": reader.files.name, "revision": reader.files.revision}}
        save_weights(reader.model, draft)
        features = reader.features or Features()
        write_lexicons(draft, features.lexicons)
        embedder = reader.embedder.save(draft, {word.lower() for word in words})
        return {**features.tokenizer.to_json(), "shape": reader.model.shape, "embedder": embedder}

    write_checkpoint(folder, READER, FORMAT_VERSION, record.to_json(), fill)


def load_reader(folder: Path) -> Reader:
    config = checked_config(folder, FORMAT_VERSION, READER)
    with fitting_together(folder):
        if "ready" in config:
            return ReadyReader(find_encoder(config["ready"]["name"], config["ready"]["revision"]))
        shape = from_plain(ReaderShape, config["shape"])
        embedder = stored_embedder(folder, config["embedder"])
        features = Features(read_lexicons(folder), stored_tokenizer(folder, config)) if shape.knowledge_size else None
        if (embedder.dimensions, knowledge_size(features)) != (shape.vector_size, shape.knowledge_size):
            raise ValueError(shape)
        return FlowReader(with_weights(lambda: BiDAF(shape), folder), embedder, features)


def open_reader(name: str) -> Reader:
    """A checkpoint, by its folder or name; or a ready reader, by its own folder or its name on the Hub."""
    return ReadyReader(find_encoder(name)) if names_pretrained(name) else load_reader(find_checkpoint(name))
