"""A model as one zip, for another machine."""

import shutil
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO

from condattn import limits, paths
from condattn.errors import UserError
from condattn.inference.checkpoint import CONFIG, FILES, RECORD, checked_config, read_lexicons
from condattn.inference.shelf import free_name
from condattn.resources.licences import has_restricted_columns
from condattn.storage import whole
from condattn.training.record import read_record


def export_warning(folder: Path) -> str | None:
    checked_config(folder)
    names = [
        lexicon.name
        for lexicon in read_lexicons(folder)
        if not lexicon.shareable or has_restricted_columns(lexicon.scales, len(lexicon.rows))
    ]
    if not names:
        return None
    return f"This model carries {', '.join(names)}, whose terms forbid passing it on. Keep the zip for your own use."


def export_model(folder: Path, target: Path | IO[bytes]) -> None:
    checked_config(folder)
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in FILES:
            if (folder / name).exists():
                archive.write(folder / name, name)


def import_model(source: Path | IO[bytes], name: str) -> Path:
    """Takes a checkpoint's own files alone, each to a path of our making, so that no name in the zip matters."""
    target = free_name(paths.slug(name))
    try:
        with zipfile.ZipFile(source) as archive, whole(target) as draft:
            members = [member for member in archive.infolist() if PurePosixPath(member.filename).name in FILES]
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
        checked_config(draft)
        read_record(draft / RECORD)
    except UserError as error:
        raise UserError(str(error).replace(str(draft), name)) from error
