"""The user's resources and files that stored settings name, and what those hold."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from condattn.core import paths
from condattn.core.storage import fingerprint
from condattn.files.vector_file import content_key
from condattn.resources import added

# The settings that name each kind of resource, and the parts of a stored file or an order that hold settings.
NAMED_BY = {"dataset": ("dataset",), "lexicon": ("lexicons", "codebook"), "vectors": ("vectors", "source", "target")}
_SETTINGS = ("config", "recipe", "plan", "command")


def settings_in(stored: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Each setting that is a text, at any depth, with its value."""
    for name in _SETTINGS:
        yield from _texts(name, stored.get(name))


def _texts(name: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield name, value
    elif isinstance(value, dict):
        for inner_name, inner in value.items():
            yield from _texts(inner_name, inner)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _texts(name, item)


def fingerprints_of(orders: Iterable[dict[str, Any]]) -> dict[str, str]:
    """By the name or path that the orders give. The catalogue's resources and uploads cannot change, and have none."""
    own = added.all_added()
    found = {}
    for setting, value in {each for order in orders for each in settings_in(order)}:
        is_a_name = any(setting in settings for settings in NAMED_BY.values())
        if is_a_name and (name := added.current_name(value)) in own:
            found[value] = fingerprint(list(map(content_key, added.files_of(name))))
        # Unlike Path.is_file, this takes any text, however long.
        elif os.path.isfile(value) and paths.uploads() not in Path(value).parents:  # noqa: PTH113
            found[value] = content_key(Path(value))
    return found
