"""`condattn resources`."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from condattn.classify.config import Recipe
from condattn.cli import options
from condattn.cli.output import Json, bar, emit, emit_json, emit_table, tell, with_flags_in
from condattn.core.errors import UserError
from condattn.core.mentions import with_flags
from condattn.core.settings import built, declared
from condattn.data.targets import Label, Target
from condattn.files.dataset_file import DataFile, read_labelled
from condattn.files.grid import TableFormat
from condattn.files.lexicon_file import read_lexicon
from condattn.files.lexicon_layout import LexiconFormat
from condattn.files.own_data import copies
from condattn.jobs import dependants
from condattn.resources import library
from condattn.resources.catalogue import Kind
from condattn.text.languages import EXACT, MATCHES, language_of_words

_SCALE = ("least", "most")
program = typer.Typer(help="Datasets, lexicons and word vectors.", no_args_is_help=True)


@program.command("list")
def list_resources(json: Json = False) -> None:
    """List the datasets, lexicons and vectors, with their terms and how to get them."""
    rows = [
        {name: getattr(resource, name) for name in ("name", "kind", "about", "makers", "terms")}
        | {"here": here, "how_to_get": None if here else with_flags(resource.how_to_get)}
        for resource in library.resources()
        for here in [library.location(resource) is not None]
    ]
    if json:
        return emit_json(rows)
    shown = (
        [r["name"], r["kind"], f"{r['about']} ({r['makers']})", r["terms"], r["how_to_get"] or "here"] for r in rows
    )
    emit_table(["name", "kind", "what", "terms", "state"], shown)


@program.command()
def get(name: str, json: Json = False) -> None:
    """Download a dataset or a lexicon into CONDATTN_DATA, and check its hashes."""
    with bar(f"Downloading {name}") as progress:
        place = library.get(name, progress)
    return emit_json({"name": name, "path": place}) if json else emit(f"{name} is in {place}")


def _lexicon_format(flags: dict[str, Any]) -> LexiconFormat:
    """Where the lexicon is the only file, --encoding and its like are about that."""
    plain = {LexiconFormat.PREFIX + name: flags[name] for name in declared(TableFormat) if not flags.get("data")}
    return built(LexiconFormat, plain | {name: value for name, value in flags.items() if value is not None})


@program.command()
@options.with_settings(DataFile, LexiconFormat, without=["data"])
def add(
    name: Annotated[
        str, Argument(help="A name of your own, or the one that `condattn resources list` gives this file.")
    ],
    path: str,
    kind: Annotated[Kind | None, Option(help="Guessed if not given.")] = None,
    json: Json = False,
    **flags: Any,
) -> None:
    """Read a file and keep it under a name."""
    with bar(f"Reading {path}") as progress:
        kind, notes = library.add(name, built(DataFile, flags, path=path), _lexicon_format(flags), kind, progress)
    for note in notes:
        tell(note)
    return emit_json({"name": name, "kind": kind}) if json else emit(f"Added the {kind} {name}.")


@program.command()
def rename(name: str, new_name: str) -> None:
    """Give a resource that you added another name. What was made with it still finds it."""
    emit(f"Renamed {name} to {library.rename(name, new_name)}.")


@program.command()
def remove(name: str, yes: Annotated[bool, Option("--yes", help="Do not ask.")] = False) -> None:
    """Delete a resource that you added. Models trained with it keep working."""
    for line in dependants.consequences_of_removing(name):
        tell(line)
    if dependants.dependants_of(name) and sys.stdin.isatty() and not yes:
        typer.confirm(f"Remove {name}?", abort=True, err=True)
    dependants.remove_resource(name)
    emit(f"Removed {name}.")


@program.command()
@options.with_settings(DataFile, LexiconFormat, without=options.TEST_FILE)
def inspect(
    lexicon: Annotated[
        str | None,
        Option(metavar="NAME|FILE", help="A lexicon to read. With --data too, show how much of the texts it covers."),
    ] = None,
    vectors: Annotated[Path | None, Option(metavar="FILE", help="fastText, word2vec, GloVe or spaCy.")] = None,
    dataset: Annotated[str | None, Option(metavar="NAME", help="A named dataset, in place of --data.")] = None,
    language: Annotated[str | None, Option(metavar="CODE", help="For coverage. Default: a guess.")] = None,
    match: Annotated[str, Option(metavar="|".join(MATCHES), help="For coverage.")] = EXACT,
    json: Json = False,
    **flags: Any,
) -> None:
    """Show how a file is read, without keeping it."""
    file = options.data_file(flags)
    found: dict[str, Any]
    if bool(vectors) == bool(file or dataset or lexicon) or (file and dataset):
        raise UserError("Give one of --data FILE, --dataset NAME, --lexicon FILE or --vectors FILE.")
    if vectors:
        with bar("Reading") as progress:
            table = library.vectors_at(vectors, progress)
        found = {"words": len(table.words), "columns": table.matrix.shape[1], "notes": table.notes}
    elif lexicon:
        from condattn.classify.explain.coverage import coverage
        from condattn.classify.suitability import unsuited_lexicons, with_language
        from condattn.text.entries import notes_on

        named = library.is_named("lexicon", lexicon)
        source = file or dataset
        read = library.load_lexicon(lexicon) if named else read_lexicon(Path(lexicon), _lexicon_format(flags))
        data = library.load_dataset(source) if source else None
        notes: list[str] = []
        recipe = Recipe(language=language or (None if data else language_of_words(read.words)), match=match)
        reading = with_language(recipe, data.train.texts if data else [], notes).reading
        found = {"words": len(read.words), "columns": len(read.columns), "column_names": read.columns}
        found |= {"notes": notes_on(read, reading.tokenizer) + notes}
        if data:
            found |= asdict(coverage(read, data, reading))
            for warning in unsuited_lexicons([read], reading.tokenizer.language):
                tell(f"Warning: {warning}")
    elif file:
        rows = read_labelled(file)
        found = _about_labels(rows.target, rows.labels_in(rows.target)) | {
            "text_column": rows.text_column,
            "label_column": rows.label_column,
            "notes": [*rows.notes, *copies(rows)],
            "skipped": dict(rows.skipped),
        }
    else:
        whole = library.load_dataset(dataset or "")
        labels = [label for split in whole.splits.values() for label in split.labels]
        found = _about_labels(whole.target, labels)
        found |= {"splits": {name: len(split) for name, split in whole.splits.items()}}
    if json:
        return emit_json(found)
    for name, value in with_flags_in(found).items():
        emit(f"{name.replace('_', ' ')}: {f'{value:g}' if name in _SCALE else _plain(value) or 'none'}")


def _about_labels(target: Target, labels: list[Label]) -> dict[str, Any]:
    return {"rows": len(labels), "task": target.TASK, "labels": target.counts(labels), **target.facts}


def _plain(value: object) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_plain(each)}" for key, each in value.items())
    if isinstance(value, list | tuple):
        return ("; " if any(isinstance(each, tuple) for each in value) else " ").join(map(_plain, value))
    return f"{value:.1%}" if isinstance(value, float) else str(value)


@program.command()
def lookup(word: str, json: Json = False) -> None:
    """What every lexicon here says about a word."""
    from condattn.classify.explain.coverage import lexicons_here, look_up
    from condattn.classify.explain.tokens import describe

    lexicons, problems = lexicons_here()
    for problem in problems:
        tell(problem)
    found = look_up(word, lexicons)
    if json:
        return emit_json({word: {name: match.row for name, match in each.items()} for word, each in found.items()})
    for token, evidence in found.items():
        emit(f"{token}: {describe(evidence) or 'in no lexicon'}")
