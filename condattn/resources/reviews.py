"""A person's edits to a translated lexicon, kept until they are undone or the lexicon is deleted."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from condattn.core import paths
from condattn.core.storage import read_json, write_json

Edits = dict[str, dict[str, Any]]  # by word, then by column


def file_of(lexicon: str, alignment: str) -> Path:
    """Both are identities, and not names, so that edits outlast a renaming."""
    return _folder_of(lexicon) / f"{alignment}.json"


def read(file: Path) -> Edits:
    with suppress(OSError, ValueError, TypeError):
        return dict(read_json(file))
    return {}


def add(file: Path, edits: Edits) -> None:
    """To those in the file, which another tab may have made."""
    stored = read(file)
    write_json(file, stored | {word: stored.get(word, {}) | cells for word, cells in edits.items()})


def forget(lexicon: str) -> None:
    shutil.rmtree(_folder_of(lexicon), ignore_errors=True)


def _folder_of(lexicon: str) -> Path:
    return paths.home() / "reviews" / paths.slug(lexicon)
