"""A table that Python gave, standing where a file's path would."""

from pathlib import PurePath
from typing import Any, Self

from condattn.core.errors import UserError
from condattn.files.grid import Grid

_FOLDER = "<memory>"


class InMemory(str):
    """Settings, messages and records see a path, such as `<memory>/data.frame`. Only the readers take its `grid`.

    So the rows reach a worker together with its settings, and nothing that is stored holds them.
    """

    grid: Grid

    @classmethod
    def named(cls, name: str, grid: Grid) -> Self:
        table = cls(f"{_FOLDER}/{name}.frame")
        table.grid = grid
        return table

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self  # `dataclasses.asdict` would copy every row


def was_in_memory(path: str | PurePath) -> bool:
    """Also of such a path that was read back from a record, and so has no rows."""
    return PurePath(path).parent.name == _FOLDER


def not_kept(path: str | PurePath) -> UserError:
    return UserError(f"{PurePath(path).name} was given in Python, and no copy of it was kept. Give it again.")
