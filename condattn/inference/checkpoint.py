"""A model as a folder of JSON and safetensors. docs/architecture.md describes the files."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import safetensors.numpy
import safetensors.torch
import torch
from safetensors import SafetensorError

from condattn.errors import UserError
from condattn.model.classifier import Classifier, Shape
from condattn.model.encoders import PROJECTION
from condattn.resources.encoders import LSTM, find_encoder
from condattn.resources.records import VectorTable
from condattn.resources.vectors import PieceVectors, TableVectors, portable, wordllama
from condattn.storage import file_sha256, read_json, sha256_by_line_ending, whole, write_json
from condattn.text.encoding import Embedder
from condattn.text.features import Features, lexicons_from_json, lexicons_to_json
from condattn.text.matching import TokenLexicon
from condattn.text.tokenizer import PIPELINE_VERSION, TAGS
from condattn.text.transformer import shared_encoder
from condattn.training.record import RunRecord, check_version, read_record

FORMAT_VERSION = 2
CONFIG, RECORD, _WEIGHTS, _LEXICONS, _WORDS, _VECTORS = FILES = (
    "config.json", "run.json", "weights.safetensors", "lexicons.json", "words.json", "vectors.safetensors",
)  # fmt: skip


@dataclass(frozen=True)
class Checkpoint:
    model: Classifier
    embedder: Embedder
    features: Features
    record: RunRecord


def round_as_saved(model: Classifier) -> Classifier:
    return model.cpu().half().float().eval()


def save_checkpoint(checkpoint: Checkpoint, folder: Path, dataset_words: Iterable[str]) -> None:
    with whole(folder) as draft:
        draft.mkdir()
        weights = {name: tensor.half() for name, tensor in checkpoint.model.state_dict().items()}
        # Not save_file, which makes the file unreadable to other users and hides a full disk in an error of its own.
        (draft / _WEIGHTS).write_bytes(safetensors.torch.save(weights))
        write_json(draft / _LEXICONS, lexicons_to_json(checkpoint.features.lexicons))
        embedder = _save_embedder(checkpoint.embedder, draft, {*dataset_words, *checkpoint.features.words, *TAGS})
        config = {
            "format_version": FORMAT_VERSION,
            "pipeline_version": checkpoint.features.pipeline,
            "lexicon_scale": checkpoint.features.scale,
            "shape": asdict(checkpoint.model.shape),
            "embedder": embedder,
            "sha256": {file.name: file_sha256(file) for file in sorted(draft.iterdir())},
        }
        write_json(draft / CONFIG, config, indent=2)
        write_json(draft / RECORD, checkpoint.record.to_json(), indent=2)


def _save_embedder(embedder: Embedder, folder: Path, needed: set[str]) -> dict[str, str]:
    if isinstance(embedder, PieceVectors):
        return {"kind": "wordllama", "fingerprint": embedder.fingerprint}
    if isinstance(embedder, TableVectors):
        table = embedder.carried(needed)
        write_json(folder / _WORDS, table.words)
        (folder / _VECTORS).write_bytes(safetensors.numpy.save({"vectors": table.matrix}))
        return {"kind": "carried", "fingerprint": embedder.fingerprint}
    return {"kind": "transformer", "name": embedder.files.name, "revision": embedder.files.revision}


def checked_config(folder: Path) -> dict[str, Any]:
    """Raises unless the folder is a whole checkpoint that this version can read."""
    try:
        config: dict[str, Any] = read_json(folder / CONFIG)
        check_version(folder, config["format_version"], FORMAT_VERSION)
        check_version(folder, config["pipeline_version"], PIPELINE_VERSION, "text pipeline")
        for name in (_WEIGHTS, _LEXICONS, *((_WORDS, _VECTORS) if config["embedder"]["kind"] == "carried" else ())):
            if config["sha256"][name] not in sha256_by_line_ending(folder / name):
                raise _damaged(folder, f"{name} is cut short or changed")
    except UserError:
        raise
    except FileNotFoundError as error:
        raise _damaged(folder, f"{Path(error.filename).name} is missing") from error
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise _damaged(folder, f"{CONFIG} cannot be read") from error
    return config


def read_lexicons(folder: Path) -> tuple[TokenLexicon, ...]:
    return lexicons_from_json(read_json(folder / _LEXICONS))


def load_checkpoint(folder: Path) -> Checkpoint:
    config = checked_config(folder)
    record = read_record(folder / RECORD)
    try:
        if config["format_version"] == 1:
            config = _from_format_1(config)
        shape = Shape(**config["shape"])
        features = Features(read_lexicons(folder), int(config["pipeline_version"]), float(config["lexicon_scale"]))
        with torch.device("meta"):  # no memory is taken on the config's word alone
            model = Classifier(shape)
        model.load_state_dict(safetensors.torch.load((folder / _WEIGHTS).read_bytes()), assign=True)
        embedder = _load_embedder(config["embedder"], folder)
        found = (embedder.dimensions, features.width, len(record.labels))
        if found != (shape.input_size, shape.feature_size, shape.classes):
            raise ValueError(found)
    except UserError:
        raise
    except (ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
        raise _damaged(folder, "its files do not fit together") from error
    return Checkpoint(model.float().eval().requires_grad_(False), embedder, features, record)


def _from_format_1(config: dict[str, Any]) -> dict[str, Any]:
    shape = dict(config["shape"])
    shape["encoder"] = LSTM if shape.pop("recurrent") else PROJECTION
    return config | {"shape": shape, "lexicon_scale": 1}


def _load_embedder(stored: dict[str, str], folder: Path) -> Embedder:
    if stored["kind"] == "transformer":
        return shared_encoder(find_encoder(stored["name"], stored["revision"]), "cpu")
    if stored["kind"] == "carried":
        matrix = safetensors.numpy.load_file(folder / _VECTORS)["vectors"]
        return TableVectors(VectorTable(read_json(folder / _WORDS), matrix, stored["fingerprint"]))
    if wordllama().fingerprint != portable(stored["fingerprint"]):
        raise UserError(f"{folder} was trained on other wordllama vectors. Run: pip install -r requirements.txt")
    return wordllama()


def _damaged(folder: Path, reason: str) -> UserError:
    return UserError(f"{folder} is not a whole checkpoint: {reason}. Copy it again, or train it again.")
