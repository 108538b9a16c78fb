"""JSON Lines, and the JSON array that is often saved in its place."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from condattn import limits
from condattn.errors import UserError
from condattn.resources.files.grid import Grid, Row, folded

_OPENING = re.compile(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:')
_BETWEEN_RECORDS = re.compile(r"[\s,\x1e]*")


def is_json(lines: list[str], path: Path) -> bool:
    return path.suffix.lower() in (".jsonl", ".ndjson", ".json") or bool(_OPENING.match("".join(lines[:5])))


def read_json_lines(lines: list[str], path: Path, notes: list[str]) -> Grid:
    keys: list[str] = []
    positions: dict[str, int] = {}
    rows = []
    for number, record in _records("\n".join(lines), path):
        if isinstance(record, str):
            record = {"text": record}
        if not isinstance(record, dict):
            raise UserError(f'Row {number} of {path.name} is no JSON object. Write {{"text": …, "label": …}} a line.')
        cells: dict[int, str] = {}
        for key, value in record.items():
            position = positions.setdefault(folded(key), len(keys))
            if position == len(keys):
                keys.append(_as_text(key))
            cells[position] = _as_text(value)
        if len(keys) > limits.LEXICON_COLUMNS:
            raise UserError(f"{path.name} has over {limits.LEXICON_COLUMNS:,} different keys. Write one object a row.")
        rows.append(Row(number, [cells.get(position, "") for position in range(max(cells, default=-1) + 1)]))
    return Grid(rows, notes, keys=keys)


def _records(text: str, path: Path) -> Iterator[tuple[int, Any]]:
    # Numbers stay as typed. NaN is how pandas writes a missing value.
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
    line, start, end = 1, 0, 0
    while (gap := _BETWEEN_RECORDS.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise UserError(
                f"The record at line {line} of {path.name} is not valid JSON ({error}). Mend or remove it."
            ) from error
        except RecursionError as error:
            raise UserError(f"Line {line} of {path.name} is nested too deeply. Write one flat object a row.") from error
        if isinstance(value, list) and not text[end:].strip() and not text[:start].strip():
            yield from enumerate(value, 1)
        else:
            yield line, value


def _as_text(value: Any) -> str:
    if isinstance(value, list) and len(value) <= 1:
        value = value[0] if value else None
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    # Half of an emoji, left by a cut-off tweet, could not be saved or printed later.
    return text.encode(errors="replace").decode().replace("\r\n", "\n").strip()
