"""Fetching the published files, and checking them before use."""

import tomllib
from functools import cache
from pathlib import Path

from condattn.core import paths
from condattn.core.errors import UserError
from condattn.core.mentions import download_command
from condattn.core.progress import Progress, no_progress
from condattn.core.storage import file_sha256

_SAME_FILES = {"goemotions-28": "goemotions"}


@cache
def sources() -> dict[str, dict[str, dict[str, str]]]:
    """For each resource and each of its files, the `url` and `sha256`."""
    return tomllib.loads(Path(__file__).with_name("downloads.toml").read_text(encoding="utf-8"))


def folder_of(name: str) -> Path:
    return paths.downloads() / _SAME_FILES.get(name, name)


def _files_of(name: str) -> dict[Path, dict[str, str]]:
    return {folder_of(name) / file: source for file, source in sources()[folder_of(name).name].items()}


def is_downloaded(name: str) -> bool:
    return all(path.is_file() for path in _files_of(name))


def lacking(name: str) -> dict[Path, str]:
    """Each file that is absent or is not the published one, with its address."""
    files = _files_of(name)
    return {
        path: each["url"] for path, each in files.items() if not path.is_file() or file_sha256(path) != each["sha256"]
    }


def checked_folder(name: str) -> Path:
    for path in lacking(name):
        raise UserError(f"{path} is not the published file. {download_command(name)}")
    return folder_of(name)


def download(name: str, progress: Progress = no_progress) -> Path:
    import pooch

    pooch.get_logger().setLevel("WARNING")
    files = _files_of(name)
    for done, (target, source) in enumerate(files.items(), 1):
        try:
            # pooch skips a file that is already right, and moves a new one into place only once its hash matches.
            pooch.retrieve(source["url"], f"sha256:{source['sha256']}", target.name, target.parent)
        except ValueError as error:
            raise UserError(
                f"{source['url']} did not give the expected file, so it was not kept. Try later."
            ) from error
        except OSError as error:
            by_hand = "".join(f"\n{url} as {path}" for path, url in lacking(name).items())
            raise UserError(
                f"Could not download {name} ({type(error).__name__}). Check the connection and the disk, or save "
                f"each of these yourself:{by_hand}"
            ) from error
        progress(done / len(files))
    return folder_of(name)
