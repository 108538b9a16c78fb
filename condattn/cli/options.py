"""Flags that several commands share."""

import inspect
from collections.abc import Callable, Collection
from dataclasses import MISSING, Field
from typing import Annotated, Any

from typer import Argument, Option

from condattn.core import settings
from condattn.files.dataset_file import DataFile

Checkpoint = Annotated[str, Argument(help="A checkpoint folder, or a name from `condattn models list`.")]
Command = Callable[..., None]
TEST_FILE = ("test_data", "test_labels", "test_sheet", "test_text_column", "test_label_column")


def with_settings(*classes: type, without: Collection[str] = ()) -> Callable[[Command], Command]:
    """Typer reads a command's flags from its signature. Those of these classes arrive in the command's `**flags`."""

    def extend(command: Command) -> Command:
        *own, _ = inspect.signature(command).parameters.values()
        left_out = {*without, *(parameter.name for parameter in own)}
        declared = {name: each for cls in classes for name, each in settings.declared(cls).items()}
        added = [_parameter(name, *each) for name, each in declared.items() if name not in left_out]
        command.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        command.__annotations__ |= {parameter.name: parameter.annotation for parameter in added}
        return command

    return extend


def _parameter(name: str, field: Field[Any], about: settings.Setting) -> inspect.Parameter:
    kind: Any = field.type
    default = field.default
    names: list[str] = []
    if settings.is_repeatable(field):
        kind = list[str] | None
        default = None
        names = [settings.flag_of(name, field)]
    elif default is MISSING:
        kind = kind | None
        default = None
    option = Option(*names, metavar=about.metavar or "|".join(about.choices) or None, help=about.help)
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option])


def data_file(flags: dict[str, Any]) -> DataFile | None:
    return settings.built(DataFile, flags) if flags["data"] else None
