"""From a path to its text, within the limits."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from condattn.core import limits
from condattn.core.errors import UserError
from condattn.resources.files.decoding import decoded
from condattn.resources.files.grid import PREAMBLE_ROWS, TableFormat

_CHUNK = 2**20
_GZIP = b"\x1f\x8b"


@contextmanager
def opened(path: Path, most_bytes: int) -> Iterator[BinaryIO]:
    try:
        if path.is_dir():
            raise UserError(f"{path} is a folder. Name a file inside it.")
        if not path.is_file():
            raise UserError(f"There is no file at {path}. Check the name and the folder.")
        if (size := path.stat().st_size) > most_bytes or not size:
            raise limits.too_large(path, most_bytes) if size else empty(path)
        stream = path.open("rb")
    except OSError as error:
        raise UserError(f"Cannot open {path}: {error.strerror}. Check the name and your permissions.") from error
    with stream:
        yield stream


def read_lines(path: Path, said: TableFormat, notes: list[str]) -> list[str]:
    with opened(path, limits.FILE_BYTES) as stream:
        data = stream.read()
    if data.startswith(_GZIP):
        data = _unpacked(data, path)
    flag, text = said.flag("encoding"), None
    if said.encoding:
        try:
            text = data.decode(said.encoding)
        except UnicodeError as error:
            raise UserError(f"{path.name} is not in {said.encoding!r}. Change {flag}, or leave it out.") from error
        except (LookupError, ValueError) as error:
            raise UserError(f"Unknown encoding {said.encoding!r}. Use a name such as cp1251 or shift_jis.") from error
    elif (match := decoded(data)) is not None:
        text = str(match)
        if match.encoding == "cp1252":
            notes.append(f"Read as Windows-1252. If letters look wrong, save the file as UTF-8 or set {flag}.")
    if text is None or "\0" in text:
        raise UserError(
            f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8 or as .xlsx, or set {flag}."
        )
    # Not splitlines(): form feeds and U+2028 occur inside texts. Python's csv module on Windows leaves \r\r\n.
    text = text.replace("\ufeff", "").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    text = text.removesuffix("\x1a").removesuffix("\n")
    if not text or text.isspace():
        raise empty(path)
    if text.count("\n") > limits.ROWS and _rows_in(text) > limits.ROWS + PREAMBLE_ROWS:
        raise limits.too_many_rows(path)
    return text.split("\n")


def _unpacked(packed: bytes, path: Path) -> bytes:
    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(packed)).read(limits.FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise UserError(f"{path.name} is cut short or damaged. Download it again.") from error
    if len(data) > limits.FILE_BYTES:
        raise limits.too_large(path, limits.FILE_BYTES)
    return data


def _rows_in(text: str) -> int:
    """Roughly, and without the time and memory that parsing takes."""
    if text[:100].lstrip().startswith(("[", "{")):
        return text.count("}\n") + text.count("},\n")
    rows = inside_quotes = 0
    for start in range(0, len(text), _CHUNK):
        parts = text[start : start + _CHUNK].split('"')
        rows += "".join(parts[inside_quotes::2]).count("\n")
        inside_quotes = (inside_quotes + len(parts) - 1) % 2
    return max(rows, text.count("\n") // 4)  # a stray quotation mark hides rows


def empty(path: Path) -> UserError:
    return UserError(f"{path.name} is empty. Check that it was saved or downloaded in full.")
