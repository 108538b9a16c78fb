"""The envelope of every kind's checkpoint: a folder whose config.json names its kind, its format and its files."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from condattn.core.errors import UserError
from condattn.core.mentions import list_command
from condattn.core.storage import atomic, file_sha256, read_json, sha256_by_line_ending, write_json

CONFIG = "config.json"
RECORD = "run.json"
CLASSIFIER = "classifier"  # also the kind of a checkpoint that names none


def write_checkpoint(
    folder: Path, kind: str, version: int, record: dict[str, Any], fill: Callable[[Path], dict[str, Any]]
) -> None:
    """`fill` writes the kind's own files into the folder that it is given, and returns the rest of the config."""
    with atomic(folder) as draft:
        draft.mkdir()
        config = {"kind": kind, "format_version": version, **fill(draft)}
        config["sha256"] = {file.name: file_sha256(file) for file in sorted(draft.iterdir())}
        write_json(draft / CONFIG, config, indent=2)
        write_json(draft / RECORD, record, indent=2)


def kind_of(folder: Path) -> str:
    """Never raises. What is wrong with a damaged checkpoint is said when it is opened."""
    try:
        return str(read_json(folder / CONFIG)["kind"])
    except (OSError, ValueError, KeyError, TypeError):
        return CLASSIFIER


def checked_config(folder: Path, known_version: int, kind: str | None = None) -> dict[str, Any]:
    """Raises unless the folder is a whole checkpoint of that kind, in a format up to the known one."""
    try:
        config: dict[str, Any] = read_json(folder / CONFIG)
        if kind and (found := config.get("kind", CLASSIFIER)) != kind:
            raise UserError(f"{folder.name} is a model of the kind {found!r}, and no {kind}. {list_command('models')}")
        check_version(folder, config["format_version"], known_version)
        for name, expected in config["sha256"].items():
            if Path(name).name != name or expected not in sha256_by_line_ending(folder / name):
                raise damaged(folder, f"{name} is cut short or changed")
    except UserError:
        raise
    except FileNotFoundError as error:
        raise damaged(folder, f"{Path(error.filename).name} is missing") from error
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise damaged(folder, f"{CONFIG} cannot be read") from error
    return config


def check_version(path: Path, found: int, known: int, what: str = "format") -> None:
    if found > known:
        raise UserError(f"{path} has {what} version {found}, newer than this condattn's {known}. Upgrade condattn.")


def damaged(folder: Path, reason: str) -> UserError:
    return UserError(f"{folder} is not a whole checkpoint: {reason}. Copy it again, or train it again.")
