"""A message marks the settings that it mentions, and whoever shows it names them: by flag, argument or control.

It stays a string, so it can be joined to others, logged and stored. Marks are made of NUL, which no file name or
argument can hold and which `repr` escapes, so users' text is never taken for one.
"""

import re
from collections.abc import Callable

_MARK = re.compile("\0<(?:--(?P<setting>[^\0]+)|(?P<command>[^\0]+)\0=(?P<on_page>[^\0]+))\0>")
_PLURALS = {"lexicon": "lexicons", "lexicon-column": "lexicon-columns"}  # a flag is repeated, an argument is a list


def mention(setting: str) -> str:
    """By its flag, without the leading dashes."""
    return f"\0<--{setting}\0>"


def command(words: str, on_page: str) -> str:
    """Advice to run a command, and what a page says in its place."""
    return f"\0<{words}\0={on_page}\0>"


def list_command(group: str) -> str:
    return command(f"See: condattn {group} list", "The Library lists them.")


def download_command(resource: str) -> str:
    return command(f"Run: condattn resources get {resource}", "Download it in the Library.")


def with_flags(message: str) -> str:
    return _MARK.sub(lambda mark: mark["command"] or f"--{mark['setting']}", message)


def with_arguments(message: str) -> str:
    return _MARK.sub(lambda mark: mark["command"] or _argument(mark["setting"]), message)


def with_controls(message: str, control_of: Callable[[str], str]) -> str:
    return _MARK.sub(lambda mark: mark["on_page"] or control_of(mark["setting"]), message)


def _argument(setting: str) -> str:
    return f"`{_PLURALS.get(setting, setting).replace('-', '_').replace(' ', '=')}`"
