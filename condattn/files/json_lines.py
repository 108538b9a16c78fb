"""JSON Lines, and the JSON array that is often saved in its place."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from condattn.core import limits
from condattn.core.errors import UserError
from condattn.core.wording import folded
from condattn.files import label_studio
from condattn.files.grid import Grid, Row, TableFormat
from condattn.files.nested_json import flattened, rows_inside
from condattn.files.opening import read_lines
from condattn.files.workbook import is_workbook

_OPENING = re.compile(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:')
_BETWEEN_RECORDS = re.compile(r"[\s,\x1e]*")


def is_json(lines: list[str], path: Path) -> bool:
    return path.suffix.lower() in (".jsonl", ".ndjson", ".json") or bool(_OPENING.match("".join(lines[:5])))


def read_json_lines(lines: list[str], path: Path, notes: list[str]) -> Grid:
    return grid_of_records(_rows("\n".join(lines), path), path, notes)


def grid_of_records(records: Iterable[tuple[int, Any]], path: Path, notes: list[str]) -> Grid:
    """Each record comes with its row's number."""
    keys: dict[str, str] = {}
    rows = []
    tasks = []
    for number, record in records:
        record = {"text": record} if isinstance(record, str) else record
        if not isinstance(record, dict):
            raise UserError(f'Row {number} of {path.name} is no JSON object. Write {{"text": …, "label": …}} a line.')
        if isinstance(record.get("data"), dict):  # a task that was never opened may lack all else
            tasks.append((number, record))
        rows.append(_row(number, label_studio.task_record(record) if label_studio.is_task(record) else record, keys))
        if len(keys) > limits.LEXICON_COLUMNS:
            raise UserError(f"{path.name} has over {limits.LEXICON_COLUMNS:,} different keys. Write one object a row.")
    by_coder = _annotations(tasks, notes) if any(label_studio.is_task(task) for _, task in tasks) else None
    return Grid(rows, notes, keys=list(map(as_text, keys.values())), by_coder=by_coder)


def _annotations(tasks: list[tuple[int, dict[str, Any]]], notes: list[str]) -> Grid:
    keys: dict[str, str] = {}
    rows = [
        _row(number, each, keys) for number, task in tasks for each in label_studio.annotation_records(task, number)
    ]
    return Grid(rows, notes, keys=list(map(as_text, keys.values())))


def _row(number: int, record: dict[str, Any], keys: dict[str, str]) -> Row:
    """Adds new keys to `keys`, which has each one's first spelling."""
    cells = {keys.setdefault(folded(key), key): as_text(value) for key, value in flattened(record).items()}
    return Row(number, [cells.get(key, "") for key in keys.values()])


def _rows(text: str, path: Path) -> Iterator[tuple[int, Any]]:
    records = _records(text, path)
    first = list(islice(records, 2))
    inside = rows_inside(first[0][1]) if len(first) == 1 and not label_studio.is_task(first[0][1]) else None
    return enumerate(inside, 1) if inside else chain(first, records)


def json_records_at(path: Path, options: TableFormat, notes: list[str]) -> list[Any]:
    """With all that is nested in them. None, if the file is in another format."""
    if is_workbook(path) or not is_json(lines := read_lines(path, options, notes), path):
        return []
    return [record for _, record in _records("\n".join(lines), path)]


def _records(text: str, path: Path) -> Iterator[tuple[int, Any]]:
    # Numbers stay as typed. NaN is how pandas writes a missing value.
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
    line = 1
    start = 0
    end = 0
    while (gap := _BETWEEN_RECORDS.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except (json.JSONDecodeError, RecursionError) as error:
            raise UserError(
                f"The record at line {line} of {path.name} is not valid JSON ({error}). Mend it."
            ) from error
        if isinstance(value, list) and not text[end:].strip() and not text[:start].strip():
            yield from enumerate(value, 1)
        else:
            yield line, value


def as_text(value: Any) -> str:
    if isinstance(value, list) and len(value) <= 1:
        value = value[0] if value else None
    text = "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    # Half of an emoji, left by a cut-off tweet, could not be saved or printed later.
    return text.encode(errors="replace").decode().replace("\r\n", "\n").strip()
