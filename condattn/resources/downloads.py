"""Fetching the published files, and checking them before use."""

import tomllib
from functools import cache
from pathlib import Path

from condattn import paths
from condattn.errors import UserError
from condattn.resources.records import Progress, no_progress
from condattn.storage import file_sha256


@cache
def sources() -> dict[str, dict[str, dict[str, str]]]:
    """For each resource and each of its files, the `url` and `sha256`."""
    return tomllib.loads(Path(__file__).with_name("downloads.toml").read_text(encoding="utf-8"))


def is_downloaded(name: str) -> bool:
    return all((paths.downloads() / name / file).is_file() for file in sources()[name])


def checked_folder(name: str) -> Path:
    folder = paths.downloads() / name
    for file, source in sources()[name].items():
        if file_sha256(folder / file) != source["sha256"]:
            raise UserError(f"{folder / file} is not the published file. Run: condattn resources get {name}")
    return folder


def download(name: str, progress: Progress = no_progress) -> Path:
    import pooch

    pooch.get_logger().setLevel("WARNING")
    folder, files = paths.downloads() / name, sources()[name]
    for done, (file, source) in enumerate(files.items(), 1):
        target = folder / file
        try:
            # pooch skips a file that is already right, and moves a new one into place only once its hash matches.
            pooch.retrieve(source["url"], f"sha256:{source['sha256']}", target.name, target.parent)
        except ValueError as error:
            raise UserError(
                f"{source['url']} did not give the expected file, so it was not kept. Try later."
            ) from error
        except OSError as error:
            raise UserError(
                f"Could not download {source['url']} ({type(error).__name__}). "
                f"Check the connection and the disk, or save that file yourself as {target}."
            ) from error
        progress(done / len(files))
    return folder
