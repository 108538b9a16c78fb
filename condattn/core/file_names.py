"""File names in place of paths, for what others get to see. A path tells who works where, and on what."""

import re
import shlex
from pathlib import PureWindowsPath
from typing import Any

from condattn.core import escaping

_ROOT = r"(?:[A-Za-z]:|~[\w.-]*|\.{1,2})?[\\/]+"
# Without a root it takes a suffix to be a path, since a Hub name has a slash too.
_PATH = re.compile(rf"{_ROOT}.+|.+[\\/].+\.[A-Za-z]+", re.DOTALL)
# A folder's name may hold spaces, so in a sentence only the start of another path ends it.
_FOLDERS = re.compile(rf"""(?<![^\s'"(=]){_ROOT}(?=\S)(?:(?:(?!\s['"(]?{_ROOT}\S)[^\\/\n])+[\\/]+)*""")


def of(value: str) -> str:
    """Of a path from any platform. Any other value stays as it is."""
    return (PureWindowsPath(value).name or value) if _PATH.fullmatch(value) else value


def in_message(text: str) -> str:
    return _FOLDERS.sub("", text)


def in_settings(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: in_settings(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(in_settings, value))
    return of(value) if isinstance(value, str) else value


def in_command(command: str) -> str:
    def shortened(word: str) -> str:
        flag, equals, value = word.partition("=") if word.startswith("--") else ("", "", word)
        return flag + equals + of(value)

    try:
        return escaping.shell(map(shortened, shlex.split(command)))  # which also reads our quoting for Windows
    except ValueError:
        return in_message(command)


def in_record(record: dict[str, Any]) -> dict[str, Any]:
    """A run.json of any kind. Its classes and its dataset keep their names, whatever those look like."""
    ways: dict[str, Any] = {"config": in_settings, "recipe": in_settings, "command": in_command}
    ways["warnings"] = lambda warnings: list(map(in_message, warnings))
    return {name: ways[name](value) if name in ways else value for name, value in record.items()}
