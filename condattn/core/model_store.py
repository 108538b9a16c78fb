"""The models on this machine: shipped, the user's own, and those that experiments keep."""

import tempfile
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from filelock import FileLock

from condattn.core import paths
from condattn.core.checkpoint import kind_of
from condattn.core.errors import UserError
from condattn.core.mentions import list_command, mention
from condattn.core.progress import Watcher
from condattn.core.storage import fingerprint, read_json, visible_children

_MARK = ".imported"
_VARIANTS = ("baseline", "gate-emb-conc", "guided")
# What Compare opens on: the fewest rows at which both conditioned models were sensible on plain sentences.
OPENING = tuple(f"goemotions-{variant}-420" for variant in _VARIANTS)
SHIPPED = (
    *(f"{dataset}-{variant}" for dataset in ("goemotions", "sst5", "psychexp") for variant in _VARIANTS),
    *OPENING,
    *(f"goemotions-{variant}-1000" for variant in _VARIANTS),
    *(
        f"{dataset}-{variant}{rows}"
        for dataset in ("goemotions-28", "emobank")
        for rows in ("", "-300")
        for variant in ("baseline", "guided")
    ),
    "align-en-de",
    "qa-baseline",
    "qa-conditioned",
    "caption-rnn",
    "caption-transformer",
)


Origin = Literal["shipped", "yours", "experiment", "study"]
_MADE_BY: dict[Origin, str] = {"experiment": "experiments", "study": "studies"}


@dataclass(frozen=True)
class ModelFolder:
    name: str
    folder: Path
    origin: Origin


class ModelSummary(NamedTuple):
    """What a list of models says of each, whatever its kind."""

    variant: str
    metric: str
    score: float | None
    score_text: str
    lexicons: list[str]
    terms: str  # of its data


def own_folder() -> Path:
    return paths.home() / "checkpoints"


def model_folders() -> list[ModelFolder]:
    shipped = [paths.BUNDLE / "checkpoints" / name for name in SHIPPED]
    found = [ModelFolder(folder.name, folder, "shipped") for folder in shipped if folder.is_dir()]
    for folder in visible_children(own_folder()):
        if folder.is_dir() and folder.resolve() not in shipped:
            found.append(
                ModelFolder(f"yours/{folder.name}" if folder.name in SHIPPED else folder.name, folder, "yours")
            )
    for origin, makers in _MADE_BY.items():
        for maker in visible_children(paths.home() / makers):
            kept = visible_children(maker / "checkpoints")
            found += [ModelFolder(f"{maker.name}/{folder.name}", folder, origin) for folder in kept]
    return found


def folders_of_kind(kind: str) -> dict[str, Path]:
    return {model.name: model.folder for model in model_folders() if kind_of(model.folder) == kind}


def identity_of(record: Path) -> str:
    """From any kind's run.json: the same after a renaming, and another each time that one is trained or imported."""
    try:
        return fingerprint(read_json(record)) + mark_of(record.parent)
    except (OSError, ValueError):  # said when it is opened
        return fingerprint(str(record))


def mark_as_imported(folder: Path) -> None:
    """An import has its original's record, and would otherwise pass for that model under a new name."""
    (folder / _MARK).write_text(uuid.uuid4().hex[:4], encoding="ascii")


def mark_of(folder: Path) -> str:
    """Empty, unless the model was imported."""
    try:
        return (folder / _MARK).read_text(encoding="ascii", errors="ignore")
    except OSError:
        return ""


def find_checkpoint(value: str | Path) -> Path:
    """A folder, or from any working folder a stored model's name."""
    path = Path(value).expanduser()
    if path.is_dir():
        return path
    name = path.as_posix()
    folders = {model.name: model.folder for model in model_folders()}
    if name not in folders:
        raise UserError(f"{str(value)!r} is neither a folder nor a stored model. {list_command('models')}")
    return folders[name]


def free_name(name: str) -> Path:
    return paths.unused(own_folder(), f"{name}-own" if name in SHIPPED else name)


def checked_out(out: Path | None) -> Path | None:
    """Whether a model can be written there, or among the user's own: asked before training, and not after."""
    out = out and out.expanduser().resolve()
    if out and (out.is_file() or any(out.glob("*"))):
        raise UserError(f"{out} already exists, and nothing is overwritten. Choose another {mention('out')}.")
    parent = out.parent if out else own_folder()
    try:
        parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=parent) as trial:
            Path(trial, out.name if out else "model").mkdir()
    except OSError as error:
        raise UserError(
            f"Cannot write a model to {out or parent}: {error.strerror}. Choose another {mention('out')}."
        ) from error
    return out


def keep(save: Callable[[Path], None], out: Path | None, name: str, watcher: Watcher) -> Path:
    """Saves a new model at `out`. Without one, or if that fails, it goes among the user's own."""
    with FileLock(paths.cache("naming.lock")):  # so that two runs that end together get two names
        if out:
            try:
                if any(out.glob("*")):
                    out = paths.unused(out.parent, out.name)
                elif out.exists():
                    out.rmdir()
                save(out)
                return out
            except OSError as error:
                watcher.warn(f"Could not write {out} ({error.strerror}), so the model was saved as {free_name(name)}.")
        save(folder := free_name(name))
        paths.private_folder(folder)
        return folder


def rename(folder: Path, new_name: str) -> Path:
    target = own_folder() / paths.slug(new_name)
    if target.exists() or target.name in SHIPPED:
        raise UserError(f"A model named {target.name!r} is already here. Choose another name.")
    return own(folder).rename(target)


def own(folder: Path) -> Path:
    """Raises unless it is the user's to rename or delete."""
    if folder.name in SHIPPED and folder.resolve().parent == paths.BUNDLE / "checkpoints":
        raise UserError(f"{folder.name} ships with condattn, and cannot be renamed or deleted.")
    places = [
        own_folder(),
        *(each for makers in _MADE_BY.values() for each in paths.home().glob(f"{makers}/*/checkpoints")),
    ]
    if folder.resolve().parent not in [place.resolve() for place in places]:
        raise UserError(f"{folder} is not among the models that condattn keeps. {list_command('models')}")
    own_folder().mkdir(parents=True, exist_ok=True)
    return folder
