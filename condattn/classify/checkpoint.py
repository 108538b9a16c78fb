"""A classifier as a folder of JSON and safetensors. docs/stored-formats.md describes the files."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from condattn.classify.conditioning import OwnConditioning, module_for
from condattn.classify.ensemble import Model, joined, members_of
from condattn.classify.model import Classifier, Shape, as_tensor
from condattn.classify.objectives.base import Decision
from condattn.classify.predictor import Predictor
from condattn.classify.record import FORMAT_VERSION, RunRecord, read_record
from condattn.core import migrations
from condattn.core.checkpoint import CLASSIFIER, RECORD, checked_config, kind_of, write_checkpoint
from condattn.core.errors import UserError
from condattn.core.mentions import list_command
from condattn.core.model_store import find_checkpoint
from condattn.core.storage import from_plain
from condattn.nn.weights import fitting_together, save_weights, with_weights
from condattn.text.corpus import Reading
from condattn.text.embedders import stored_embedder
from condattn.text.features import Features, read_lexicons, write_lexicons
from condattn.text.tokenizer import TAGS, stored_tokenizer


@dataclass(frozen=True, repr=False)
class Checkpoint(Predictor):
    """A predictor with the record of the run that made it."""

    record: RunRecord

    @classmethod
    def of(cls, trained: Predictor, record: RunRecord) -> "Checkpoint":
        return cls(trained.model, trained.embedder, trained.features, trained.reading, trained.target, record)

    def __repr__(self) -> str:
        return f"<Predictor: {self.record.config.variant} on {self.record.dataset}>"


def save_checkpoint(checkpoint: Checkpoint, folder: Path, dataset_words: Iterable[str]) -> None:
    def fill(draft: Path) -> dict[str, Any]:
        save_weights(checkpoint.model, draft)
        write_lexicons(draft, checkpoint.features.lexicons)
        return {
            **checkpoint.reading.tokenizer.to_json(),
            "lexicon_scale": checkpoint.features.scale,
            "codebook": checkpoint.features.codebook,
            "shape": checkpoint.model.shape,
            "members": len(members_of(checkpoint.model)),
            "embedder": checkpoint.embedder.save(draft, {*dataset_words, *checkpoint.features.words, *TAGS}),
        }

    write_checkpoint(folder, CLASSIFIER, FORMAT_VERSION, checkpoint.record.to_json(), fill)


def load_checkpoint(folder: Path, conditioning: OwnConditioning = None) -> Checkpoint:
    config = checked_config(folder, FORMAT_VERSION)
    record = read_record(folder / RECORD)
    with fitting_together(folder):
        config = migrations.classifier_config(config)
        tokenizer = stored_tokenizer(folder, config)
        features = Features(
            read_lexicons(folder), tokenizer, float(config["lexicon_scale"]), codebook=config["codebook"]
        )
        shape = from_plain(Shape, config["shape"])
        if (members := config["members"]) != record.config.members:  # whose size is limited
            raise ValueError(members)
        model = _stored_model(folder, shape, record, conditioning)
        embedder = stored_embedder(folder, config["embedder"])
        found = (embedder.dimensions, features.width, len(record.labels), record.target.TASK)
        if found != (shape.input_size, shape.feature_size, shape.classes, shape.task):
            raise ValueError(found)
    reading = Reading(tokenizer, record.config.max_tokens)
    return Checkpoint(model, embedder, features, reading, record.target, record)


def _stored_model(folder: Path, shape: Shape, record: RunRecord, conditioning: OwnConditioning) -> Model:
    config = record.config
    if conditioning is not None and not config.conditioning:
        raise UserError(f"{folder.name} was trained with no module of yours. Leave out conditioning.")
    # Made apart from the model, whose tensors start without memory: a module may hold some that are not saved.
    modules = [module_for(config, conditioning, shape.hidden_size, shape.feature_size) for _ in range(config.members)]
    try:
        return with_weights(
            lambda: joined([Classifier(shape, own_module=modules.pop) for _ in range(config.members)]),
            folder,
            decision=as_tensor(Decision.plain(len(record.labels))),
        )
    except RuntimeError as error:
        if conditioning is None:
            raise
        raise UserError(
            f"The weights in {folder.name} do not fit this {config.conditioning}. Give the class as it was in training."
        ) from error


def load_classifier(name: str | Path, conditioning: OwnConditioning = None) -> Checkpoint:
    """From a folder, or a stored model's name."""
    if (kind := kind_of(folder := find_checkpoint(name))) != CLASSIFIER:
        raise UserError(
            f"{name} is a model of the kind {kind!r}, and no classifier with attention. {list_command('models')}"
        )
    return load_checkpoint(folder, conditioning)
