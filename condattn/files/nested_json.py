"""Nested JSON as rows of flat columns, named by their paths: `data.text`."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from condattn.files import column_names, label_studio


def rows_inside(document: Any) -> list[Any] | None:
    """Of a file that is one object: `{"rows": [...]}`, or a table as pandas' `to_json` writes it."""
    match document:
        case {"columns": list(names), "data": [list(), *_] as rows} if all(isinstance(row, list) for row in rows):
            return [dict(zip(map(str, names), row, strict=False)) for row in rows]
        case dict() if document and all(isinstance(each, dict) and "0" in each for each in document.values()):
            index = dict.fromkeys(key for column in document.values() for key in column)
            return [{name: column.get(key) for name, column in document.items()} for key in index]
        case {"0": dict()} if _holds_objects(rows := list(document.values())):
            return rows
        case dict() if not any(_is_text(key, value) for key, value in document.items()):
            lists = list(filter(_holds_objects, document.values()))
            return lists[0] if len(lists) == 1 else None
    return None


def _is_text(key: str, value: Any) -> bool:
    return isinstance(value, str) and column_names.suggests(key, column_names.TEXT) and key != "description"


def _holds_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(each, dict) for each in value)


def flattened(record: dict[str, Any]) -> dict[str, Any]:
    """The objects of a list share their columns, where each has a list of its different values."""
    values = defaultdict(list)
    for path, value in _leaves(record, ""):
        values[path].append(value)
    return {
        path: each[0] if len(each) == 1 else list({repr(one): one for one in each}.values())
        for path, each in values.items()
    }


def _leaves(node: dict[str, Any], above: str) -> Iterator[tuple[str, Any]]:
    for key, value in node.items():
        if (answer := label_studio.short_answer(value)) is not None:
            yield above + key, answer
        elif isinstance(value, dict) or _holds_objects(value):
            for inner in [value] if isinstance(value, dict) else value:
                yield from _leaves(inner, f"{above}{key}.")
        else:
            yield above + key, value
