"""The kinds of model, for the few things that are done to a model of any kind."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from condattn.align import kind as alignment
from condattn.caption import kind as captioner
from condattn.classify import kind as classifier
from condattn.classify.linear import kind as linear
from condattn.core.checkpoint import kind_of
from condattn.core.errors import UserError, plain_message
from condattn.core.model_store import ModelFolder, ModelSummary, find_checkpoint, model_folders
from condattn.qa import kind as reader
from condattn.runs.kind import Kind

if TYPE_CHECKING:
    from condattn.classify.conditioning import OwnConditioning


KINDS: dict[str, Kind] = {each.KIND.name: each.KIND for each in (classifier, linear, alignment, reader, captioner)}


def kind_at(folder: Path) -> Kind:
    if (name := kind_of(folder)) not in KINDS:
        raise UserError(f"{folder} holds a model of the kind {name!r}, which this condattn lacks. Upgrade condattn.")
    return KINDS[name]


def load(path: str | Path, *, conditioning: "OwnConditioning" = None) -> Any:
    """Opens a checkpoint folder, or a stored model by name. `conditioning` is the class that it was trained with."""
    if conditioning is not None:
        from condattn.classify.checkpoint import load_classifier  # here, since listings import no PyTorch

        return load_classifier(path, conditioning)
    folder = find_checkpoint(path)
    return kind_at(folder).load(folder)


def summaries() -> tuple[dict[ModelFolder, ModelSummary], dict[Path, str]]:
    """The models on this machine, and what is wrong with each folder that should hold one and does not."""
    found = {}
    broken = {}
    for model in model_folders():
        try:
            found[model] = kind_at(model.folder).summary(model.folder)
        except UserError as error:
            broken[model.folder] = plain_message(error)
    return found, broken
