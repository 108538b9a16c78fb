"""A model as one zip, for another machine."""

import json
import re
import shutil
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO, Any

from condattn.core import file_names, limits, paths
from condattn.core.checkpoint import CONFIG, RECORD, checked_config
from condattn.core.errors import UserError, plain_message
from condattn.core.mentions import mention
from condattn.core.model_store import free_name, mark_as_imported
from condattn.core.storage import atomic, read_json, write_json
from condattn.core.wording import listed
from condattn.kinds import kind_at
from condattn.resources.encoders import find_encoder
from condattn.text.held_words import private_lexicons

_MODELS_FILE = re.compile(r"[a-z_]+\.(json|safetensors)")


class EncoderNeeded(UserError):
    """A page then asks for the folder."""


def export_warning(folder: Path) -> str | None:
    _files_of(folder)
    return kind_at(folder).export_warning(folder)


def private_contents(folder: Path) -> list[str]:
    """What the model cannot do without, and its owner may not want to pass on."""
    _files_of(folder)
    found = []
    if holder := kind_at(folder).words_of_rows(folder):
        found.append(f"This model holds words of its training rows, names among them, in {holder}.")
    if lexicons := private_lexicons(folder):
        found.append(f"This model holds every entry and score of {listed(lexicons)}.")
    return found


def export_model(folder: Path, target: Path | IO[bytes], confirmed: bool = False) -> None:
    """With file names in place of paths. Refuses `private_contents` unless they are confirmed."""
    if (contents := private_contents(folder)) and not confirmed:
        raise UserError(f"{' '.join(contents)} To export it all the same, add {mention('yes')}.")
    kind_at(folder).summary(folder)  # raises if the record is damaged
    config = read_json(folder / CONFIG)
    if encoder := _local_encoder(config):
        encoder["name"] = f"./{file_names.of(encoder['name'])}"
    rewritten = {CONFIG: config, RECORD: file_names.in_record(read_json(folder / RECORD))}
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in _files_of(folder):
            if name in rewritten:
                archive.writestr(name, json.dumps(rewritten[name], indent=2) + "\n")
            else:
                archive.write(folder / name, name)


def _local_encoder(config: dict[str, Any]) -> dict[str, Any] | None:
    """The part of a config that names a pretrained encoder, if that lies in a folder and not on the Hub."""
    parts = (part for part in config.values() if isinstance(part, dict) and {"name", "revision"} <= part.keys())
    return next((part for part in parts if re.match(r"(\.|[A-Za-z]:)?[\\/]", str(part["name"]))), None)


def _files_of(folder: Path) -> list[str]:
    """Raises unless it is a whole checkpoint."""
    return [CONFIG, RECORD, *checked_config(folder, kind_at(folder).format_version)["sha256"]]


def import_model(source: Path | IO[bytes], name: str, encoder: Path | None = None) -> Path:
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
            paths.private_folder(draft)
            for member, file in zip(members, names, strict=True):
                with archive.open(member) as packed, (draft / file).open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
            _check(draft, name)
            _place_encoder(draft, encoder)
            mark_as_imported(draft)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
        raise UserError(f"{name} is not a readable zip. Export the model again.") from error
    return target


def _check(draft: Path, name: str) -> None:
    try:
        for stray in {file.name for file in draft.iterdir()} - set(_files_of(draft)):
            (draft / stray).unlink()
        kind_at(draft).summary(draft)
    except UserError as error:
        raise UserError(plain_message(error).replace(str(draft), name)) from error


def _place_encoder(draft: Path, folder: Path | None) -> None:
    """A zip has only the name of an encoder's folder, so the folder is given, or lies in the working one."""
    config = read_json(draft / CONFIG)
    if not (encoder := _local_encoder(config)):
        return
    if not (place := Path(folder or encoder["name"]).expanduser()).is_dir():
        mistake = f"{folder} is no folder. " if folder else ""
        raise EncoderNeeded(
            f"{mistake}This model needs the encoder in a folder called "
            f"{file_names.of(encoder['name'])!r}, which is not in the zip. Give that folder as {mention('encoder')}."
        )
    try:
        encoder["name"] = find_encoder(str(place), encoder["revision"]).name
    except UserError as error:
        raise EncoderNeeded(plain_message(error)) from error
    write_json(draft / CONFIG, config, indent=2)
