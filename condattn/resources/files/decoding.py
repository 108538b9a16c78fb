"""From a path to lines of text."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from charset_normalizer import from_bytes

from condattn import limits
from condattn.errors import UserError


@contextmanager
def opened(path: Path, most_bytes: int) -> Iterator[BinaryIO]:
    try:
        if not path.is_file():
            if path.is_dir():
                raise UserError(f"{path} is a folder. Name a file inside it.")
            raise UserError(f"There is no file at {path}. Check the name and the folder.")
        size = path.stat().st_size
        if size == 0:
            raise empty(path)
        if size > most_bytes:
            raise too_large(path, most_bytes)
        stream = path.open("rb")
    except OSError as error:
        raise UserError(f"Cannot open {path}: {error.strerror}. Check the name and your permissions.") from error
    with stream:
        yield stream


def read_lines(path: Path, encoding: str | None, notes: list[str], naming: str = "--encoding") -> list[str]:
    """`naming` is how a user names this kind of file's encoding."""
    with opened(path, limits.FILE_BYTES) as stream:
        data = stream.read()
    text = _decode_as(encoding, data, path) if encoding else _decode(data, path, notes, naming)
    if "\0" in text:
        raise UserError(
            f"{path.name} holds NUL characters, so it is not plain text. Save it as UTF-8 text or as .xlsx, "
            f"or name its encoding with {naming}."
        )
    # Not splitlines(): form feeds and U+2028 occur inside texts. Python's csv module on Windows leaves \r\r\n.
    text = text.replace("\ufeff", "").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    text = text.removesuffix("\x1a").removesuffix("\n")
    if not text or text.isspace():
        raise empty(path)
    # Twice the limit on rows, since a row may span lines.
    if text.count("\n") > 2 * limits.ROWS:
        raise too_many_rows(path)
    return text.split("\n")


def empty(path: Path) -> UserError:
    return UserError(f"{path.name} is empty. Check that it was saved or downloaded in full.")


def too_large(path: Path, most_bytes: int) -> UserError:
    return UserError(f"{path.name} holds more than the limit of {most_bytes // 2**20:,} MB. Use a part of it.")


def too_many_rows(path: Path) -> UserError:
    return UserError(f"{path.name} has more than the limit of {limits.ROWS:,} rows. Use a part of it.")


def too_long(path: Path, row: int) -> UserError:
    return UserError(
        f"Row {row} of {path.name} holds a text longer than the limit of {limits.TEXT_CHARACTERS:,} characters. "
        "Shorten it, or look there for a quotation mark that is never closed."
    )


def _decode(data: bytes, path: Path, notes: list[str], naming: str) -> str:
    # Emoticons and minus signs look like noise to the library, which then ranks valid UTF-8 below Windows-1252.
    matches = from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf, preemptive_behaviour=False
    )
    match = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    if match is None:
        raise UserError(
            f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8 text or as .xlsx, "
            f"or name its encoding with {naming}."
        )
    if match.encoding == "cp1252" and not data.isascii():
        notes.append(f"Read as Windows-1252. If letters look wrong, save the file as UTF-8 or use {naming}.")
    return str(match)


def _decode_as(encoding: str, data: bytes, path: Path) -> str:
    try:
        return data.decode(encoding)
    except UnicodeError as error:
        raise UserError(f"{path.name} is not in {encoding!r}. Give another --encoding, or leave it out.") from error
    except (LookupError, ValueError) as error:
        raise UserError(f"Unknown encoding {encoding!r}. Use a name such as utf-8, cp1251 or shift_jis.") from error
