"""Frozen records to JSON and back, by their fields' types."""

from collections.abc import Mapping
from dataclasses import Field, fields, is_dataclass
from types import UnionType
from typing import Any, TypeVar, cast, get_args, get_origin

T = TypeVar("T")
INLINE = ""  # in place of a key: the field's own keys lie among those of its record


def stored_as(key: str) -> dict[str, str]:
    """A field's metadata, if its key is not its name."""
    return {"key": key}


def to_json(value: Any) -> Any:
    """A field that is None by default is left out while it is None."""
    if is_dataclass(value):
        stored: dict[str, Any] = {}
        for each in fields(value):
            if (part := to_json(getattr(value, each.name))) is not None or each.default is not None:
                stored |= part if _key(each) == INLINE else {_key(each): part}
        return stored
    if isinstance(value, Mapping):
        return {key: to_json(part) for key, part in value.items()}
    return list(map(to_json, value)) if isinstance(value, tuple) else value


def from_json(kind: type[T], stored: Any) -> T:
    """Raises TypeError or AttributeError if `stored` has another shape."""
    return cast(T, _read(kind, stored))


def _read(kind: Any, stored: Any) -> Any:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is UnionType:  # with None
        return None if stored is None else _read(parts[0], stored)
    if origin is tuple:
        return tuple(_read(parts[0], each) for each in stored)
    if origin is Mapping:
        return {key: _read(parts[1], each) for key, each in stored.items()}
    if not (isinstance(kind, type) and is_dataclass(kind)):
        return stored
    given = {key: stored[key] for key in map(_key, fields(kind)) if key in stored}
    if inline := {key: value for key, value in stored.items() if key not in given}:
        given[INLINE] = inline
    return kind(**{each.name: _read(each.type, given[_key(each)]) for each in fields(kind) if _key(each) in given})


def _key(each: Field[Any]) -> str:
    return str(each.metadata.get("key", each.name))
