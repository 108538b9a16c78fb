"""Where things live."""

import os
import re
import stat
from collections.abc import Container
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

import platformdirs

from condattn.core.errors import UserError

_PACKAGE = Path(__file__).resolve().parent.parent
_INSTALLED = (_PACKAGE / "bundle").is_dir()
# Holds app.py, pages/, checkpoints/ and results/: the clone, or their copy inside the wheel.
BUNDLE = _PACKAGE / "bundle" if _INSTALLED else _PACKAGE.parent
_OWN_FOLDERS = ("added", "cache", "experiments", "jobs", "measurements", "projects", "reviews", "studies", "uploads")
_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def home() -> Path:
    """Where a user's own things are kept, which nobody else on the machine may read."""
    folder = _from_environment("CONDATTN_HOME", platformdirs.user_data_path("condattn") if _INSTALLED else BUNDLE)
    _make_home_private(folder)
    return folder


@lru_cache
def _make_home_private(folder: Path) -> None:
    """A home that was there before, such as a clone, may hold other things. So only our folders in it are closed."""
    if not folder.exists():
        private_folder(folder)
    elif folder.stat().st_mode & _OTHERS:
        for name in _OWN_FOLDERS:
            private_folder(folder / name)
        if folder.resolve() != BUNDLE:  # a clone's also holds the shipped models
            private_folder(folder / "checkpoints")


def private_folder(folder: Path) -> None:
    """Makes it if need be, and closes it to all but its owner."""
    with suppress(OSError):  # a home that this user may only read is still listed
        folder.mkdir(0o700, parents=True, exist_ok=True)
        folder.chmod(folder.stat().st_mode & ~_OTHERS)


def downloads() -> Path:
    return _from_environment("CONDATTN_DATA", platformdirs.user_cache_path("condattn"))


def uploads() -> Path:
    return home() / "uploads"


def projects() -> Path:
    return home() / "projects"


def cache(kind: str) -> Path:
    return home() / "cache" / kind


def package_file(package: str, relative: str) -> Path:
    """A data file of an installed package, found without running the package's import-time code."""
    spec = find_spec(package)
    if spec is None or not spec.submodule_search_locations:
        raise UserError(f"The package {package!r} is missing. Run: pip install -r requirements.txt")
    return Path(spec.submodule_search_locations[0]) / relative


def slug(name: str) -> str:
    """Any text as one harmless path component."""
    return re.sub(r"\W+", "-", name.lower())[:60].strip("-") or "unnamed"


def unused(folder: Path, name: str, taken: Container[str | None] = ()) -> Path:
    path = folder / name
    copy = 1
    while path.exists() or path.name in taken:
        copy += 1
        path = folder / f"{name}-{copy}"
    return path


def _from_environment(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()
