"""A command with dozens of flags shows those that most people need under `--help`, and all under `--help-all`."""

from copy import copy
from typing import Annotated, Any

import typer

# Each command's common flags, in the order that they are shown. Its arguments and `--json` are always shown.
COMMON_FLAGS = {
    "train": "data dataset text-column label-column lexicon codebook unlabelled variant preset encoder seeds out",
    "experiment": "data dataset text-column label-column lexicon variant preset encoder control seeds jobs out",
    "study": "data dataset text-column label-column lexicon codebook group-column language effort jobs out",
    "examples": "dataset data text-column label-column outcome label word top faithfulness",
    "translate": "lexicon out confidence reverse top",
    "corpus shares": "input text-column data label-column by every date-column model lexicon codebook out",
    "corpus regress": "input text-column data label-column outcome on reference model lexicon codebook out",
    "corpus agreement": "data label-column coder-column task out",
    "corpus score": "input text-column lexicon column model negation language match out",
    "corpus find": "input text-column lexicon column width language match",
    "corpus next": "input text-column pick rows data label-column model lexicon codebook seed out",
    "corpus grow": "input text-column lexicon column add top min-count vectors out",
    "qa train": "data dataset test-data variant lexicon encoder epochs seed out",
    "caption train": "pictures captions dataset test-captions encoder decoder epochs seed out",
    "resources add": "kind text-column label-column split-column test-data task",
    "resources inspect": "data dataset text-column label-column task lexicon vectors language match",
}


def with_brief_help(command: Any, path: str = "") -> Any:
    """Takes what Typer has built: a command, or a group of them. `path` is its words after `condattn`."""
    for name, each in getattr(command, "commands", {}).items():
        command.commands[name] = with_brief_help(each, f"{path} {name}".strip())
    if path not in COMMON_FLAGS:
        return command

    place_of = {f"--{flag}": place for place, flag in enumerate([*COMMON_FLAGS[path].split(), "json"])}
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    options = [each for each in command.params if each.param_type_name == "option"]
    options.sort(key=lambda option: place_of.get(option.opts[0], len(place_of)))
    command.params = [*arguments, *options]

    brief = copy(command)
    brief.params = [*arguments, *(each if each.opts[0] in place_of else _hidden(each) for each in options)]
    brief.params.append(_help_all(command, len(options)))
    return brief


def _hidden(option: Any) -> Any:
    option = copy(option)
    option.hidden = True
    return option


def _help_all(command: Any, flags: int) -> Any:
    def show(context: typer.Context, is_asked: bool) -> None:
        if is_asked:
            typer.echo(command.get_help(context))
            raise typer.Exit

    option = typer.Option("--help-all", help=f"Show all {flags} options and exit.", is_eager=True, callback=show)

    def holder(help_all: Annotated[bool, option] = False) -> None:
        """Typer makes options only from a command's signature."""

    program = typer.Typer(add_completion=False)
    program.command()(holder)
    (made,) = typer.main.get_command(program).params
    made.expose_value = False
    return made
