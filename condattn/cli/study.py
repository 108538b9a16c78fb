"""`condattn study` and `condattn revise`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from condattn.classify.config import Config
from condattn.cli.early import check_vectors
from condattn.cli.options import with_settings
from condattn.cli.output import Json, bars, emit, emit_json, emit_table
from condattn.core.errors import UserError
from condattn.core.hardware import take_over_process
from condattn.files.dataset_file import DataFile
from condattn.files.lexicon_layout import LexiconFormat
from condattn.studies.config import StudyConfig, not_offered


@with_settings(DataFile, Config, StudyConfig, LexiconFormat, without=not_offered())
def study(
    out: Annotated[Path | None, Option(metavar="DIR", help="The folder to make or to resume.")] = None,
    jobs: Annotated[int | None, Option(min=1, help="Workers. Default: one a core.")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Send the work to a Dask cluster.")] = None,
    json: Json = False,
    **flags: Any,
) -> None:
    """Does this lexicon help, what is it worth, and what is wrong with it? Writes a report, and the best model.

    Example: condattn study --data reviews.csv --lexicon words.txt --out reviews-study
    """
    from condattn.studies.inputs import read_study_inputs

    config = StudyConfig.of(flags)
    inputs = read_study_inputs(config)
    check_vectors(config.base)
    from condattn.cli.watching import ConsoleWatcher
    from condattn.studies import prose
    from condattn.studies.findings import pairs_of
    from condattn.studies.result import Study
    from condattn.studies.runner import begin, finish

    take_over_process(config.base.device, "fp32")
    with bars() as progress:
        watcher = ConsoleWatcher(progress)
        folder = begin(inputs, out, watcher)
        finish(folder, watcher, jobs, scheduler)
    result = Study(folder)
    if json:
        return emit_json(result.to_json())
    for line in (*repr(result).split("\n"), ""):
        emit(line)
    rows = (
        [with_it.name, prose.score(without.mean), prose.score(with_it.mean), prose.points(gap)]
        for without, with_it, gap in pairs_of(folder.findings().models)
    )
    emit_table(["model", "without", "with", "gain (95% interval)"], rows)
    emit(f"Report: {result.report}")
    emit(f"Best model: {result.checkpoint}")


def revise(
    folder: Annotated[Path, Argument(metavar="STUDY", help="A finished study's folder.")],
    out: Annotated[Path, Option(metavar="FILE.xlsx", help="The revised lexicon; for several, a folder.")],
    words: Annotated[list[str] | None, Argument(metavar="[WORD]...", help="Default: every clear suggestion.")] = None,
    json: Json = False,
) -> None:
    """Take some of a study's suggestions, and measure them on rows that did not suggest them.

    Any other word is one of your own: rebook, or with a value or a column, rebook=-2 or rebook:anger.

    Example: condattn revise reviews-study cheap "ran out" --out words-2.xlsx
    """
    from condattn.studies import prose
    from condattn.studies.folder import StudyFolder
    from condattn.studies.result import gains_json, write_revision

    if not StudyFolder(folder).has("findings"):
        raise UserError(f"{folder} holds no finished study. Give the folder that `condattn study --out` made.")
    gains = write_revision(StudyFolder(folder), words or None, out)
    return emit_json(gains_json(gains)) if json else emit(f"Wrote {out}. {prose.about_revision(gains)}")
