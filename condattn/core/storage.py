"""Writing that leaves a whole result or nothing, declared records as JSON, and fingerprints of content."""

import hashlib
import json
import os
import shutil
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from filelock import BaseFileLock, FileLock, Timeout

from condattn.core.errors import UserError

T = TypeVar("T")
_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2)


@contextmanager
def atomic(target: Path) -> Iterator[Path]:
    """Yields a hidden path to make a file or folder at, which becomes `target` only if the block succeeds."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield draft
        for file in [draft, *draft.rglob("*")]:
            if file.is_file():
                with file.open("rb+") as stream:
                    os.fsync(stream.fileno())
        _replace(draft, target)
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        draft.unlink(missing_ok=True)


def _replace(draft: Path, target: Path) -> None:
    """Windows refuses while another process, such as a page or a virus scanner, has either one open."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(pause)
    draft.replace(target)


def built_once(folder: Path, fill: Callable[[Path], None]) -> Path:
    """A cache folder that the first process to ask fills while the others wait."""
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.exists():
                with atomic(folder) as draft:
                    draft.mkdir()
                    fill(draft)
    return folder


def to_plain(record: Any) -> Any:
    """Dataclasses, at any depth, as the dicts and lists that JSON holds. Keys are in the order of the fields."""
    return json.loads(json.dumps(record, default=_as_builtin))


def _as_builtin(value: Any) -> Any:
    # msgspec would leave out the fields that took their defaults when the record was read.
    if is_dataclass(value):
        return {each.name: getattr(value, each.name) for each in fields(value)}
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        return value.tolist()
    return msgspec.to_builtins(value)


def from_plain(kind: type[T], stored: Any) -> T:
    """A record of that kind, checked against its fields' types. Keys that are none of its fields are passed over.

    Raises ValueError if `stored` has another shape.
    """
    try:
        return msgspec.convert(stored, kind)
    except msgspec.ValidationError as error:
        if isinstance(error.__cause__, UserError):  # from the record's own checks, which say it better
            raise error.__cause__ from None
        raise ValueError(str(error)) from error


def write_json(path: Path, value: Any, indent: int | None = None) -> None:
    """`value` may be or hold dataclasses."""
    text = json.dumps(value, default=_as_builtin, indent=indent, separators=None if indent else (",", ":"))
    with atomic(path) as draft:
        draft.write_text(text + "\n", encoding="utf-8", newline="\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def visible_children(folder: Path) -> list[Path]:
    """What a folder holds, without the drafts that a killed writer may have left."""
    return sorted(path for path in folder.glob("*") if not path.name.startswith("."))


def fingerprint(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, default=_as_builtin, sort_keys=True).encode()).hexdigest()[:16]


def file_sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def sha256_by_line_ending(path: Path) -> tuple[str, str, str]:
    """As the file is, with LF, and with CRLF. Git and packagers turn one into the other in text files."""
    if path.suffix not in (".json", ".txt"):
        binary = file_sha256(path)
        return binary, binary, binary
    data = path.read_bytes()
    unix = data.replace(b"\r\n", b"\n")
    as_is, lf, crlf = (hashlib.sha256(each).hexdigest() for each in (data, unix, unix.replace(b"\n", b"\r\n")))
    return as_is, lf, crlf


def size_on_disk(path: Path) -> int:
    return sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file())


def is_held(lock: BaseFileLock) -> bool:
    """Whether some process is at work under it. The system frees a killed process's lock."""
    try:
        with lock.acquire(blocking=False):
            return False
    except Timeout:
        return True
    except OSError:  # a folder that this user may only read
        return False


def stored_by_content(folder: Path, name: str, content: bytes) -> Path:
    """Under its content's hash, so that a job can read it later and no two people's files clash."""
    path = folder / hashlib.sha256(content).hexdigest()[:16] / name
    if not path.exists():
        with atomic(path) as draft:
            draft.write_bytes(content)
    return path
