"""The models on this machine: shipped, the user's own, and those that experiments keep."""

import shutil
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Literal

from condattn import paths
from condattn.errors import UserError
from condattn.inference.checkpoint import RECORD, load_checkpoint
from condattn.inference.predictor import Predictor
from condattn.model.variants import VARIANTS
from condattn.storage import visible_children
from condattn.training.config import Config, model_name
from condattn.training.record import RunRecord, read_record

SHIPPED = (
    *(
        f"{dataset}-{variant}"
        for dataset in ("goemotions", "sst5", "psychexp")
        for variant in ("baseline", "gate-emb-conc", "guided")
    ),
    "goemotions-baseline-seed1",
    "goemotions-gate-emb-conc-seed1",
)


@dataclass(frozen=True)
class StoredModel:
    name: str
    folder: Path
    origin: Literal["shipped", "yours", "experiment"]
    record: RunRecord


def own_folder() -> Path:
    return paths.home() / "checkpoints"


def stored_models() -> tuple[list[StoredModel], dict[Path, str]]:
    """The models, and what is wrong with each folder that should hold one and does not."""
    shipped = [paths.BUNDLE / "checkpoints" / name for name in SHIPPED]
    places: list[tuple[str, Path, Literal["shipped", "yours", "experiment"]]] = [
        (folder.name, folder, "shipped") for folder in shipped if folder.is_dir()
    ]
    for folder in visible_children(own_folder()):
        if folder.is_dir() and folder.resolve() not in shipped:
            places.append((f"yours/{folder.name}" if folder.name in SHIPPED else folder.name, folder, "yours"))
    for experiment in visible_children(paths.home() / "experiments"):
        folders = visible_children(experiment / "checkpoints")
        places += [(f"{experiment.name}/{folder.name}", folder, "experiment") for folder in folders]
    models, broken = [], {}
    for name, folder, origin in places:
        try:
            models.append(StoredModel(name, folder, origin, current_record(folder / RECORD)))
        except UserError as error:
            broken[folder] = str(error)
    return models, broken


def current_record(path: Path) -> RunRecord:
    """Read again only when the file has changed: pages list the models at every keystroke."""
    return _record_at(path, path.stat().st_mtime_ns if path.is_file() else 0)


@lru_cache(maxsize=4096)
def _record_at(path: Path, modified: int) -> RunRecord:
    return read_record(path)


def find_checkpoint(value: str | Path) -> Path:
    """A folder, or from any working folder a stored model's name, with or without `checkpoints/` before it."""
    path = Path(value).expanduser()
    if path.is_dir():
        return path
    name = path.as_posix().removeprefix("checkpoints/")
    models, broken = stored_models()
    folders = {folder.name: folder for folder in broken} | {model.name: model.folder for model in models}
    if name not in folders:
        raise UserError(f"{str(value)!r} is neither a folder nor a stored model. See: condattn models list")
    return folders[name]


def load(path: str | Path) -> Predictor:
    """Opens a checkpoint folder, or a stored model by name."""
    return Predictor(load_checkpoint(find_checkpoint(path)))


def title_of(config: Config) -> str:
    return model_name(VARIANTS[config.variant].plain_words, config.arm)


def other_seed(model: StoredModel, models: list[StoredModel]) -> StoredModel | None:
    """A model that differs from this one by its seed alone."""
    ours = model.record
    for other in models:
        theirs = other.record
        same = theirs.fingerprints == ours.fingerprints and replace(theirs.config, seed=ours.config.seed) == ours.config
        if same and theirs.config.seed != ours.config.seed:
            return other
    return None


def free_name(name: str) -> Path:
    return paths.unused(own_folder(), f"{name}-own" if name in SHIPPED else name)


def rename(folder: Path, new_name: str) -> Path:
    target = own_folder() / paths.slug(new_name)
    if target.exists() or target.name in SHIPPED:
        raise UserError(f"A model named {target.name!r} is already here. Choose another name.")
    return _own(folder).rename(target)


def delete(folder: Path) -> None:
    shutil.rmtree(_own(folder))


def _own(folder: Path) -> Path:
    if folder.name in SHIPPED and folder.resolve().parent == paths.BUNDLE / "checkpoints":
        raise UserError(f"{folder.name} ships with condattn, and cannot be renamed or deleted.")
    places = [own_folder(), *(paths.home() / "experiments").glob("*/checkpoints")]
    if folder.resolve().parent not in [place.resolve() for place in places]:
        raise UserError(f"{folder} is not among the models that condattn keeps. See: condattn models list")
    own_folder().mkdir(parents=True, exist_ok=True)
    return folder
