"""`condattn models`."""

from pathlib import Path
from typing import Annotated

import typer

from condattn.cli import options
from condattn.cli.output import Json, emit, emit_json, emit_table, tell
from condattn.core.errors import UserError
from condattn.core.storage import atomic

program = typer.Typer(help="Stored models.", no_args_is_help=True)


@program.command("list")
def list_models(json: Json = False) -> None:
    """The shipped models, your own, and those that your experiments keep."""
    from condattn.core.model_store import OPENING
    from condattn.kinds import summaries

    models, broken = summaries()
    for problem in broken.values():
        tell(problem)
    header = ["name", "origin", "variant", "metric", "score"]
    rows = [
        [model.name, model.origin, its.variant, its.metric, its.score and round(its.score, 3)]
        for model, its in models.items()
    ]
    if json:
        entries = [dict(zip(header, row, strict=True)) for row in rows]
        emit_json([entry | {"opens": entry["name"] in OPENING} for entry in entries])
    else:
        emit_table(header, rows)


@program.command()
def export(
    checkpoint: options.Checkpoint,
    out: Annotated[Path, typer.Argument(help="The zip to write.")],
    yes: Annotated[
        bool, typer.Option("--yes", help="Export it even if it holds your lexicons, or words of your rows.")
    ] = False,
) -> None:
    """Pack a model as one zip."""
    from condattn.archive import export_model, export_warning
    from condattn.core.model_store import find_checkpoint

    folder = find_checkpoint(checkpoint)
    if out.exists():
        raise UserError(f"{out} already exists, and nothing is overwritten. Choose another name.")
    if warning := export_warning(folder):
        tell(warning)
    with atomic(out) as draft:
        export_model(folder, draft, confirmed=yes)
    emit(f"Wrote {out}")


@program.command("import")
def import_zip(
    archive: Path,
    name: Annotated[str | None, typer.Option(help="Default: the zip's.")] = None,
    encoder: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where its Transformer is, if it was trained on one in a folder.")
    ] = None,
) -> None:
    """Take in a model that `export` packed."""
    from condattn.archive import import_model

    emit(f"Imported as {import_model(archive, name or archive.stem, encoder).name}")


@program.command()
def rename(checkpoint: options.Checkpoint, name: str) -> None:
    """Give one of your models another name."""
    from condattn.core import model_store

    emit(f"Renamed to {model_store.rename(model_store.find_checkpoint(checkpoint), name).name}")


@program.command()
def delete(
    checkpoint: options.Checkpoint, yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False
) -> None:
    """Delete one of your models for good, with any upload that nothing else uses."""
    from condattn.core import model_store
    from condattn.jobs.dependants import consequences_of_deleting, delete_model

    folder = model_store.own(model_store.find_checkpoint(checkpoint))
    for line in consequences_of_deleting(folder):
        tell(line)
    if yes or typer.confirm(f"Delete {folder}?", abort=True, err=True):
        delete_model(folder)
        emit(f"Deleted {folder.name}")
