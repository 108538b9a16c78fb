"""Words and their vectors from an unpacked stream: fastText .vec, GloVe, and word2vec as text or binary."""

import codecs
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, takewhile
from pathlib import Path

import numpy as np

from condattn.core import limits
from condattn.core.errors import UserError
from condattn.core.wording import counted, quoted

_HEADER = re.compile(rb"\s*(\d{1,12})[ \t]+(\d{1,12})\s*")
_NUMBER = re.compile(rb"[-+]?((\d++\.?\d*+|\.\d++)(e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
_DECIMAL = re.compile(rb"-?\d++\.\d+(e[-+]?\d+)?")
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_FASTTEXT_MODEL = b"\xba\x16\x4f\x2f"
_WORD_BYTES = 2**12
_LINE_BYTES = _WORD_BYTES + 32 * limits.VECTOR_DIMENSIONS

_RawRows = Iterator[tuple[bytes, np.ndarray]]


def vector_rows(stream: io.BufferedReader, path: Path, notes: list[str]) -> Iterator[tuple[str, np.ndarray]]:
    blank = garbled = 0
    for raw, vector in _raw_rows(stream, path, notes):
        word = raw.decode(errors="replace")
        garbled += "\ufffd" in word
        if word:
            yield word, vector
        else:
            blank += 1
    if blank:
        notes.append(f"Skipped {counted(blank, 'row')} with no word.")
    if garbled:
        notes.append(f"Found {counted(garbled, 'word')} with bytes that are not UTF-8, which no text will match.")


def _raw_rows(stream: io.BufferedReader, path: Path, notes: list[str]) -> _RawRows:
    opening = stream.peek(4)
    if opening.startswith(_FASTTEXT_MODEL):
        raise UserError(f"{path.name} is a whole fastText model. Use the .vec file that is published beside it.")
    if opening.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise UserError(f"{path.name} is in UTF-16. Save it as UTF-8.")
    lines = _lines(stream, path)
    first = list(islice(lines, 1))
    if not (header := first and _HEADER.fullmatch(first[0][1])):
        first += islice(lines, 20)
        sizes = Counter(_trailing_numbers(line) for _, line in first)
        dimensions = sizes.most_common(1)[0][0] if first else 0
        yield from _text_rows(chain(first, lines), _checked(dimensions, path), path)
        return

    promised = int(header[1])
    dimensions = _checked(int(header[2]), path)
    if _is_binary(stream.peek(_LINE_BYTES), dimensions):
        yield from _binary_rows(stream, promised, dimensions, path)
        return
    found = 0
    for row in _text_rows(lines, dimensions, path):
        found += 1
        yield row
    # Not refused: people keep the commonest words with `head`, which leaves the header as it was.
    if found != promised:
        notes.append(f"The header promises {promised:,} words, and the file holds {found:,}.")


def _lines(stream: io.BufferedReader, path: Path) -> Iterator[tuple[int, bytes]]:
    for number, line in enumerate(iter(lambda: stream.readline(_LINE_BYTES), b""), 1):
        if number == 1 and re.search(rb"\d ?\r[^\r\n]", line):
            raise UserError(f"{path.name} has old Mac line endings (CR). Save it with LF or CRLF.")
        if len(line) == _LINE_BYTES:
            raise UserError(
                f"Line {number} of {path.name} is too long for a word and up to {limits.VECTOR_DIMENSIONS:,} numbers. "
                "Use a fastText .vec, word2vec or GloVe file."
            )
        line = line.removeprefix(codecs.BOM_UTF8) if number == 1 else line
        if line.strip():
            yield number, line


def _trailing_numbers(line: bytes) -> int:
    return len(list(takewhile(_NUMBER.fullmatch, reversed(line.split()[1:]))))


def _checked(dimensions: int, path: Path) -> int:
    if dimensions == 0:
        raise UserError(
            f"{path.name} holds no word vectors. Use a fastText .vec, word2vec or GloVe file: in each line a word "
            "and its numbers, with decimal points and separated by spaces."
        )
    if dimensions > limits.VECTOR_DIMENSIONS:
        raise UserError(
            f"{path.name} has {dimensions:,} dimensions, and the limit is {limits.VECTOR_DIMENSIONS:,}. "
            "Use smaller vectors."
        )
    return dimensions


def _is_binary(opening: bytes, dimensions: int) -> bool:
    if _trailing_numbers(opening.lstrip().partition(b"\n")[0]) >= dimensions:
        return False
    vector = opening.partition(b" ")[2][: 4 * dimensions]
    return not vector.partition(b"\n")[0].isascii() or bool(_CONTROL_BYTE.search(opening))


def _text_rows(lines: Iterator[tuple[int, bytes]], dimensions: int, path: Path) -> _RawRows:
    for number, line in lines:
        # From the right, and as bytes, since a word may hold spaces and no-break spaces.
        pieces = line.rsplit(None, dimensions)
        if len(pieces) == dimensions and line[:1].isspace():
            pieces.insert(0, b"")
        word = pieces[0].strip()
        parts = word.split()
        try:
            if len(parts) > 1 and _DECIMAL.fullmatch(parts[-1]):
                raise ValueError("one number too many")
            vector = np.fromiter(map(float, pieces[1:]), np.float64, dimensions)
        except ValueError as error:
            raise UserError(
                f"Line {number} of {path.name}, {quoted(line.decode(errors='replace').strip())}, is not a word and "
                f"{dimensions} numbers. Mend or remove it; if it is the last line, download the file again."
            ) from error
        yield word, vector


def _binary_rows(stream: io.BufferedReader, promised: int, dimensions: int, path: Path) -> _RawRows:
    size = 4 * dimensions
    buffer = b""
    start = 0
    for row in range(promised):
        if len(buffer) - start < _WORD_BYTES + size:
            buffer = buffer[start:] + stream.read(_LINE_BYTES)
            start = 0
        space = buffer.find(b" ", start, start + _WORD_BYTES)
        if space < 0 or space + size >= len(buffer):
            raise UserError(f"{path.name} breaks off at word {row + 1:,} of {promised:,}. Download it again.")
        yield buffer[start:space].strip(), np.frombuffer(buffer, "<f4", dimensions, space + 1)
        start = space + 1 + size
    if (buffer[start:] + stream.read(_LINE_BYTES)).strip():
        raise UserError(f"{path.name} holds more than the {promised:,} words of its header. Download it again.")
