"""From a path to its text, within the limits."""

import gzip
import io
import math
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from charset_normalizer import from_bytes

from condattn.core import limits
from condattn.core.errors import UserError
from condattn.core.wording import quoted
from condattn.files.grid import PREAMBLE_ROWS, SAMPLE_ROWS, TableFormat
from condattn.files.in_memory import not_kept, was_in_memory

_CHUNK = 2**20
_GZIP = b"\x1f\x8b"
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]  # the library takes the middle two only by their byte-order marks
_FENCED = re.compile(r"```\w*(\n.*)\n```\s*", re.DOTALL)  # as copied from a chat or a README
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")


@contextmanager
def opened(path: Path, most_bytes: int) -> Iterator[BinaryIO]:
    if was_in_memory(path):
        raise not_kept(path)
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


def read_lines(path: Path, options: TableFormat, notes: list[str]) -> list[str]:
    with opened(path, limits.FILE_BYTES) as stream:
        data = stream.read()
    if data.startswith(_GZIP):
        data = _unpacked(data, path)
    text = decoded(data, path, options, notes)
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1]  # which starts with an empty line, so that rows keep their numbers
    if not text or text.isspace():
        raise empty(path)
    if text.count("\n") > limits.ROWS and _rows_in(text) > limits.ROWS + PREAMBLE_ROWS:
        raise limits.too_many_rows(path)
    return text.split("\n")


def decoded(data: bytes, path: Path, options: TableFormat, notes: list[str]) -> str:
    """With one kind of line ending, and without the last."""
    flag = options.flag("encoding")
    text = _as_given(data, path, options.encoding, flag) if options.encoding else _as_detected(data, path, flag, notes)
    if "\0" in text:
        raise _holds_nul(text, path, flag)
    # Not splitlines(): form feeds and U+2028 occur inside texts. Python's csv module on Windows leaves \r\r\n.
    text = text.replace("\ufeff", "").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.removesuffix("\x1a").removesuffix("\n")


def _as_given(data: bytes, path: Path, encoding: str, flag: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeError as error:
        raise UserError(f"{path.name} is not in {encoding!r}. Change {flag}, or leave it out.") from error
    except (LookupError, ValueError) as error:
        raise UserError(f"Unknown encoding {encoding!r}. Use a name such as cp1251 or shift_jis.") from error


def _as_detected(data: bytes, path: Path, flag: str, notes: list[str]) -> str:
    # A sample of one byte leaves validity alone to decide. In more, the library takes emoticons for a wrong encoding.
    match = from_bytes(data, 1, 1, threshold=math.inf, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    if match is None or (match.encoding == "cp1252" and _is_garbled(str(match))):
        raise UserError(
            f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8 or as .xlsx, or set {flag} to "
            "its encoding, such as cp1251 for Russian or shift_jis for Japanese."
        )
    text = str(match)
    if match.encoding == "cp1252" and (found := _NOT_ASCII.search(text)):
        example = text[max(found.start() - 10, 0) : found.end() + 10]
        notes.append(
            f"Read as Windows-1252, as in {quoted(example)}. If that looks wrong, save the file as UTF-8 or set {flag}."
        )
    return text


def _is_garbled(text: str) -> bool:
    """Nearly any bytes are valid Windows-1252. Its accents stand among plain letters, and other scripts' in runs."""
    runs = [found[0] for found in islice(_NOT_ASCII.finditer(text), SAMPLE_ROWS)]
    return 2 * sum(len(run) for run in runs if len(run) > 2 and len(set(run)) > 1) > sum(map(len, runs))


def _holds_nul(text: str, path: Path, flag: str) -> UserError:
    if 3 * text[:200].count("\0") > len(text[:200]):
        order = "be" if text[0] == "\0" else "le"
        return UserError(
            f"{path.name} is full of NUL bytes, so it is no text, or UTF-16 without a byte-order mark. Save it as "
            f"UTF-8, or set {flag} to utf-16-{order}."
        )
    line = text.count("\n", 0, text.index("\0")) + 1
    return UserError(f"Line {line} of {path.name} holds a NUL byte, which no text has. Remove it, or export again.")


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
