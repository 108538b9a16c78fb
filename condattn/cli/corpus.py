"""`condattn corpus`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from condattn.cli.options import Command, with_settings
from condattn.cli.output import Json, bars, emit, emit_json, emit_table, tell
from condattn.cli.watching import ConsoleWatcher
from condattn.core import paths
from condattn.core.mentions import mention
from condattn.core.wording import counted
from condattn.corpus.config import SETTINGS, UNCERTAIN, CorpusFile

if TYPE_CHECKING:
    from condattn.corpus.source import Source

program = typer.Typer(
    help="Measure many texts: shares, regression, agreement, scores and words in context.", no_args_is_help=True
)
Jobs = Annotated[int | None, Option(min=1, help="How many workers. Default for a large file: one for each core.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Send the work to a Dask cluster.")]
Sheet = Annotated[Path, Option(metavar="FILE.{csv,xlsx}", help="The file to write.")]
_COLUMNS_SHOWN = 15


def _command(task: str) -> Callable[[Command], Command]:
    return lambda command: program.command(task)(with_settings(CorpusFile, *SETTINGS[task])(command))


@contextmanager
def _opened(flags: dict[str, Any], jobs: int | None, scheduler: str | None) -> Iterator["Source"]:
    from condattn.corpus.tasks import open_source

    with bars() as progress:
        yield open_source(flags, ConsoleWatcher(progress), jobs, scheduler)


@_command("shares")
def shares(
    out: Annotated[Path | None, Option(metavar="DIR", help="The folder for the report.")] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    json: Json = False,
    **flags: Any,
) -> None:
    """Estimate each class's share, or the mean rating, from a model's answers and a labelled random sample.

    Example: condattn corpus shares --input tweets.csv --data labelled.csv --by airline --out shares
    """
    from condattn.corpus import prose, tasks
    from condattn.corpus.report import REPORT

    with _opened(flags, jobs, scheduler) as source:
        out = out or paths.unused(Path(), f"{paths.slug(source.stream.path.stem)}-shares")
        found = tasks.shares(source, flags, out)
    if json:
        return emit_json(asdict(found) | {"report": out / REPORT})
    for line in (prose.headline(whole := found.overall[0]), *prose.answer(found, whole), ""):
        emit(line)
    rows = (
        [
            each.group or "all",
            each.label,
            prose.estimate(each),
            prose.interval(each),
            prose.figure(each, each.counted),
            f"{each.labelled:,}",
            each.note,
        ]
        for each in found.shares
    )
    emit_table(["group", "label", whole.NOUN, "95% interval", whole.PLAIN, "labelled", ""], rows)
    emit(f"Report: {out / REPORT}")


@_command("regress")
def regress(
    further: Annotated[list[str] | None, Argument(hidden=True, metavar="COLUMN")] = None,  # as in --on A B
    out: Annotated[Path | None, Option(metavar="DIR", help="A folder for the report, with the shares too.")] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    json: Json = False,
    **flags: Any,
) -> None:
    """How a class, a label or a rating goes with the corpus's other columns, allowing for the model's errors.

    Example: condattn corpus regress --input tweets.csv --data labelled.csv --outcome negative --on airline hour
    """
    from condattn.corpus import prose, tasks
    from condattn.corpus.report import REPORT

    with _opened(flags, jobs, scheduler) as source:
        shares = tasks.regress(source, flags | {"on": [*(flags["on"] or ()), *(further or ())]}, out)
    found = shares.regression
    assert found is not None
    if json:
        return emit_json(asdict(found) | {"warnings": shares.warnings, "report": out and out / REPORT})
    for line in (prose.regression_headline(found), prose.about_regression(found), ""):
        emit(line)
    rows = (
        [
            each.term,
            each.reference or "",
            prose.coefficient(each, each.estimate),
            prose.coefficient_interval(each),
            prose.coefficient(each, each.uncorrected),
        ]
        for each in found.coefficients
    )
    emit_table(["term", "against", prose.coefficient_unit(found), "95% interval", "uncorrected"], rows)
    if out:
        emit(f"Report: {out / REPORT}")


@program.command()
@with_settings(*SETTINGS["agreement"])
def agreement(
    further: Annotated[list[str] | None, Argument(hidden=True, metavar="FILE")] = None,  # as in --data A B
    out: Annotated[Path | None, Option(metavar="FILE.{csv,xlsx}", help="A sheet of the rows in dispute.")] = None,
    json: Json = False,
    **flags: Any,
) -> None:
    """How well coders agree: Krippendorff's alpha, Cohen's kappa, and the rows in dispute.

    Example: condattn corpus agreement --data ann.xlsx bob.xlsx --out disputes.xlsx
    """
    from condattn.corpus import prose, tasks
    from condattn.corpus.source import Notices

    with bars() as progress:
        files = [*(flags["data"] or ()), *(further or ())]
        found, disputes = tasks.agreement(Notices(ConsoleWatcher(progress)), flags | {"data": files}, out)
    if json:
        return emit_json(asdict(found) | {"disputes": [each._asdict() for each in disputes]})
    for line in (prose.agreement_headline(found), *prose.about_agreement(found), ""):
        emit(line)
    if rows := [[each.label, prose.index(each.alpha), each.rows, each.agreed] for each in found.classes]:
        emit_table(["class", "alpha", "given by some", "by all"], rows)
    if out:
        emit(f"Wrote {counted(len(disputes), 'row')} to {out}. Decide in 'label', and give it as a further --data.")


@_command("score")
def score(out: Sheet, jobs: Jobs = None, scheduler: Scheduler = None, json: Json = False, **flags: Any) -> None:
    """Score each text with a lexicon. A category gets a percentage of the words, and a score gets its mean.

    Example: condattn corpus score --input tweets.csv --lexicon vader --out scores.xlsx
    """
    from condattn.corpus import prose, tasks

    with _opened(flags, jobs, scheduler) as source:
        scoring = tasks.score(source, flags)
        for block, scored in scoring.blocks(out):
            for record in scoring.records(block, scored) if json else ():
                emit_json(record)
    if json:
        return
    rows = [
        [
            each["column"],
            f"{each['texts']:,}",
            prose.mean_score(each),
            ", ".join(f"{driver['entry']} {driver['hits']:,}" for driver in each["drivers"][:6]),
        ]
        for each in scoring.summary()[:_COLUMNS_SHOWN]
    ]
    if rows:
        emit_table(["column", "texts", "mean", "driven by (hits)"], rows)
    emit(f"Wrote {counted(scoring.rows, 'row')} to {out}")


@_command("find")
def find(
    patterns: Annotated[
        list[str] | None, Argument(metavar="[PATTERN]...", help="Words or phrases; * is any letters.")
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    json: Json = False,
    **flags: Any,
) -> None:
    """Every hit of some words or of a lexicon, with its row and its neighbours.

    Example: condattn corpus find --input tweets.csv "delay*" "on hold"
    """
    from condattn.corpus import tasks

    hits = negated = 0
    with _opened(flags, jobs, scheduler) as source:
        for hit in tasks.find(source, flags | {"patterns": patterns}):
            hits += 1
            negated += hit.negated
            if json:
                emit_json(hit._asdict())
            else:
                line = f"{hit.row:>7} {hit.left:>{flags['width']}} {hit.from_match}"
                emit(f"{line}  (negated)" if hit.negated else line)
    tell(f"{counted(hits, 'hit')}, {negated:,} of them negated.")


@_command("next")
def next_rows(out: Sheet, jobs: Jobs = None, scheduler: Scheduler = None, json: Json = False, **flags: Any) -> None:
    """Write a sheet of rows to label. Once it is filled in, give it with --data.

    Example: condattn corpus next --input tweets.csv --pick random --rows 600 --out to-label.xlsx
    """
    from condattn.corpus import prose, tasks

    with _opened(flags, jobs, scheduler) as source:
        picks = tasks.next_rows(source, flags, out)
    for pick in picks if json else ():
        emit_json({"row": pick.row, "text": pick.text, "picked": flags["pick"]})
    (tell if json else emit)(f"Wrote {counted(len(picks), 'row')} to {out}. Fill in the column 'label'.")
    if flags["pick"] == UNCERTAIN:
        tell(f"{prose.ABOUT_UNCERTAIN} For those, set {mention('pick')} to random.")


@_command("grow")
def grow(
    out: Sheet,
    seeds: Annotated[
        list[str] | None, Argument(metavar="[WORD]...", help="Words to start from, in place of a lexicon.")
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    json: Json = False,
    **flags: Any,
) -> None:
    """Find words of the corpus that are close to yours, and write a lexicon with them on top for you to check.

    Example: condattn corpus grow --input tweets.csv rude unhelpful incompetent --out words.xlsx
    """
    from condattn.corpus import tasks

    with _opened(flags, jobs, scheduler) as source:
        found = tasks.grow(source, flags | {"seeds": seeds}, out)
    if json:
        for candidate in found:
            emit_json(candidate._asdict())
        return
    rows = ([each.word, each.column, f"{each.value:g}", each.count, each.near, *each.examples[:1]] for each in found)
    emit_table(["word", "column", "value", "count", "near", "example"], rows)
    emit(f"Wrote {out}, with these at the top. Delete the rows of those that do not belong.")
