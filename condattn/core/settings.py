"""A setting is a dataclass field, declared once. Its flag, its Python argument and its checks all follow from that."""

import math
from collections.abc import Collection, Mapping
from dataclasses import MISSING, Field, dataclass, field, fields
from numbers import Number
from os import PathLike
from typing import Any, TypeVar, get_args, get_origin

from condattn.core.errors import UserError, unknown

T = TypeVar("T")
_KINDS: dict[object, str] = {bool: "True or False", int: "a whole number", float: "a number"}


@dataclass(frozen=True)
class Setting:
    help: str
    metavar: str | None = None
    name: str | None = None  # for users, if not the field's
    choices: Collection[str] = ()
    least: float | None = None
    most: float = math.inf


def setting(default: Any, help: str, metavar: str | None = None, **about: Any) -> Any:
    return field(default=default, metadata={Setting: Setting(help, metavar, **about)})


def declared(cls: Any) -> dict[str, tuple[Field[Any], Setting]]:
    """By the names that users know, which start with the class's `PREFIX` if it has one."""
    own_first = sorted(fields(cls), key=lambda each: each.kw_only is True)
    found = ((each, each.metadata[Setting]) for each in own_first if Setting in each.metadata)
    return {getattr(cls, "PREFIX", "") + (about.name or each.name): (each, about) for each, about in found}


def is_repeatable(each: Field[Any]) -> bool:
    return get_origin(each.type) is tuple


def flag_of(name: str, each: Field[Any]) -> str:
    return "--" + (name.removesuffix("s") if is_repeatable(each) else name).replace("_", "-")


def built(cls: type[T], values: Mapping[str, Any], **own: Any) -> T:
    """From users' names and values. Those that are absent or None keep their defaults."""
    given = {each.name: values[name] for name, (each, _) in declared(cls).items() if values.get(name) is not None}
    return cls(**given | own)


def check(settings: Any) -> None:
    """For `__post_init__`. Also turns paths and column numbers into text, and lists into tuples."""
    for name, (each, about) in declared(settings).items():
        if (value := getattr(settings, each.name)) is None:
            continue
        if is_repeatable(each):
            value = tuple(dict.fromkeys(map(_as_text, [value] if isinstance(value, str | int | PathLike) else value)))
        elif each.type in (str, str | None):
            value = _as_text(value)
        else:
            value = plain(name, value, (get_args(each.type) or [each.type])[0])
        object.__setattr__(settings, each.name, value)
        if about.choices and value not in about.choices:
            raise unknown(name, value, about.choices)
        if about.least is not None and not about.least <= value <= about.most:
            allowed = f"at least {about.least}" if about.most == math.inf else f"from {about.least} to {about.most}"
            raise UserError(f"{name} is {value}, and must be {allowed}.")


def _as_text(value: object) -> str:
    """A text stays as it is, since one that names a table in memory also carries its rows."""
    return value if isinstance(value, str) else str(value)


def plain(name: str, value: Any, kind: object) -> Any:
    """As Python's own type, which JSON and PyTorch take. A parameter grid holds NumPy's, and may have 8.0 for 8."""
    value = value.item() if isinstance(value, Number) and hasattr(value, "item") else value
    if kind is bool and value in (True, False):
        return bool(value)
    if kind is int and isinstance(value, int | float) and value % 1 == 0:
        return int(value)
    if kind in _KINDS and not (kind is float and isinstance(value, int | float)):
        raise UserError(f"{name} is {value!r}, and must be {_KINDS[kind]}.")
    return value


def flags_of(settings: Any) -> list[str]:
    """The command-line flags that give these settings. A value left at its default needs none."""
    flags = []
    for name, (each, _) in declared(settings).items():
        value = getattr(settings, each.name)
        flag = flag_of(name, each)
        if each.default is not MISSING and value == each.default:
            continue
        if isinstance(value, bool):
            flags.append(flag if value else f"--no-{flag[2:]}")
        else:  # joined, so that a value that starts with - stays a value
            flags += [f"{flag}={one}" for one in (value if is_repeatable(each) else [value])]
    return flags


def values_of(settings: Any, without: Collection[str] = ()) -> dict[str, Any]:
    """Those that the class itself declares. What it inherits is about reading files."""
    own = (each.name for each in fields(settings) if not each.kw_only and each.name not in without)
    return {name: list(value) if isinstance(value := getattr(settings, name), tuple) else value for name in own}
