"""Writing that leaves a whole result or nothing, and fingerprints of content."""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock


@contextmanager
def whole(target: Path) -> Iterator[Path]:
    """Yields a hidden path to make a file or folder at, which becomes `target` only if the block succeeds."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield draft
        for file in [draft, *draft.rglob("*")]:
            if file.is_file():
                with file.open("rb+") as stream:
                    os.fsync(stream.fileno())
        draft.replace(target)
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        draft.unlink(missing_ok=True)


def built_once(folder: Path, fill: Callable[[Path], None]) -> Path:
    """A cache folder that the first process to ask fills while the others wait."""
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.exists():
                with whole(folder) as draft:
                    draft.mkdir()
                    fill(draft)
    return folder


def write_json(path: Path, value: Any, indent: int | None = None) -> None:
    text = json.dumps(value, indent=indent, separators=None if indent else (",", ":"))
    with whole(path) as draft:
        draft.write_text(text + "\n", encoding="utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def visible_children(folder: Path) -> list[Path]:
    """What a folder holds, without the drafts that a killed writer may have left."""
    return sorted(path for path in folder.glob("*") if not path.name.startswith("."))


def fingerprint(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def file_sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def size_on_disk(path: Path) -> int:
    return sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file())
