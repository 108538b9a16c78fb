"""Where things live."""

import os
import re
from collections.abc import Container
from importlib.util import find_spec
from pathlib import Path

import platformdirs

from condattn.core.errors import UserError

_PACKAGE = Path(__file__).resolve().parent.parent
_INSTALLED = (_PACKAGE / "bundle").is_dir()
# Holds app.py, pages/, checkpoints/ and results/: the clone, or their copy inside the wheel.
BUNDLE = _PACKAGE / "bundle" if _INSTALLED else _PACKAGE.parent


def home() -> Path:
    return _from_environment("CONDATTN_HOME", platformdirs.user_data_path("condattn") if _INSTALLED else BUNDLE)


def downloads() -> Path:
    return _from_environment("CONDATTN_DATA", platformdirs.user_cache_path("condattn"))


def uploads() -> Path:
    return home() / "uploads"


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
    path, copy = folder / name, 1
    while path.exists() or path.name in taken:
        copy += 1
        path = folder / f"{name}-{copy}"
    return path


def _from_environment(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()
