"""A model as one zip, for another machine."""

import re
import shutil
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO

from condattn.core import limits, paths
from condattn.core.checkpoint import CONFIG, RECORD, checked_config
from condattn.core.errors import UserError
from condattn.core.model_store import free_name
from condattn.core.storage import atomic
from condattn.kinds import kind_at

_MODELS_FILE = re.compile(r"[a-z_]+\.(json|safetensors)")


def export_warning(folder: Path) -> str | None:
    _files_of(folder)
    return kind_at(folder).export_warning(folder)


def export_model(folder: Path, target: Path | IO[bytes]) -> None:
    names = _files_of(folder)
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.write(folder / name, name)


def _files_of(folder: Path) -> list[str]:
    """Raises unless it is a whole checkpoint."""
    return [CONFIG, RECORD, *checked_config(folder, kind_at(folder).FORMAT_VERSION)["sha256"]]


def import_model(source: Path | IO[bytes], name: str) -> Path:
    """Takes a checkpoint's own files alone, each to a path of our making, so that no name in the zip matters."""
    target = free_name(paths.slug(name))
    try:
        with zipfile.ZipFile(source) as archive, atomic(target) as draft:
            members = [
                member for member in archive.infolist() if _MODELS_FILE.fullmatch(PurePosixPath(member.filename).name)
            ]
            names = [PurePosixPath(member.filename).name for member in members]
            if names.count(CONFIG) != 1 or len(set(names)) < len(names):
                raise UserError(f"{name} does not hold exactly one model. Use a zip that condattn exported.")
            # zipfile never gives more bytes than a member declares.
            if sum(member.file_size for member in members) > limits.UNPACKED_BYTES:
                raise UserError(f"{name} unpacks to more than {limits.UNPACKED_BYTES >> 30} GB, which no model does.")
            draft.mkdir()
            for member, file in zip(members, names, strict=True):
                with archive.open(member) as packed, (draft / file).open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
            _check(draft, name)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
        raise UserError(f"{name} is not a readable zip. Export the model again.") from error
    return target


def _check(draft: Path, name: str) -> None:
    try:
        for stray in {file.name for file in draft.iterdir()} - set(_files_of(draft)):
            (draft / stray).unlink()
        kind_at(draft).summary(draft)
    except UserError as error:
        raise UserError(str(error).replace(str(draft), name)) from error
