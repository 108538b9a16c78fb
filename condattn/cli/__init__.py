"""The `condattn` command. Each module holds a few commands, which turn flags into a library call and print its result.

Start with `training.train`. `options` makes flags from settings, `help` picks those that `--help` shows, and `output`
prints. Commands import the library when they run, so that help and mistakes are answered at once.
"""

import io
import sys
from functools import cache
from typing import Any

import typer

from condattn.cli import aligning, app, captioning, corpus, models, predicting, qa, resources, results, study, training
from condattn.cli.help import with_brief_help
from condattn.core.ending import clean_up_when_stopped
from condattn.core.errors import UserError, plain_message
from condattn.core.hardware import collect_garbage_seldom
from condattn.core.mentions import with_flags

program = typer.Typer(
    help="See what a lexicon changes in a text classifier's attention, and whether it helps.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    app.app,
    study.study,
    study.revise,
    training.train,
    predicting.predict,
    predicting.explain,
    predicting.compare,
    training.experiment,
    results.results,
    results.examples,
    aligning.align,
    aligning.translate,
):
    program.command()(command)
program.add_typer(corpus.program, name="corpus")
program.add_typer(qa.program, name="qa")
program.add_typer(captioning.program, name="caption")
program.add_typer(resources.program, name="resources")
program.add_typer(models.program, name="models")


@cache
def parser() -> Any:
    return with_brief_help(typer.main.get_command(program))


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # redirected on Windows, it could hold no emoji
    clean_up_when_stopped()
    collect_garbage_seldom()
    try:
        parser()(arguments, prog_name="condattn")
    except (UserError, OSError) as error:
        print(f"Error: {with_flags(plain_message(error))}", file=sys.stderr)
        sys.exit(2)
