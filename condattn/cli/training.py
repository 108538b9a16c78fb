"""`condattn train` and `condattn experiment`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Context, Exit, Option

from condattn.classify.config import VARIANTS_HELP, Config
from condattn.classify.experiments.plan import Plan
from condattn.classify.inputs import read_inputs
from condattn.classify.presets import PRESET_HELP, PRESETS, datasets_for, with_preset
from condattn.cli.early import check_vectors
from condattn.cli.options import with_settings
from condattn.cli.output import Json, bars, emit, emit_json, tell
from condattn.cli.results import show_results
from condattn.core.hardware import take_over_process
from condattn.core.wording import counted
from condattn.files.dataset_file import DataFile
from condattn.files.lexicon_layout import LexiconFormat
from condattn.files.text_file import UnlabelledFormat
from condattn.runs.record import METRIC_NAMES, named_scores, written_score

Preset = Annotated[str | None, Option(metavar="|".join(PRESETS), help=PRESET_HELP)]


def _typed(context: Context, flags: dict[str, Any]) -> dict[str, Any]:
    """The flags that the user gave. One that is given its default value still overrides a preset or a folder."""
    sources = {name: context.get_parameter_source(name) for name in flags}
    return {name: flags[name] for name, source in sources.items() if source and source.name != "DEFAULT"}


@with_settings(Config, DataFile, LexiconFormat, UnlabelledFormat)
def train(
    context: Context,
    out: Annotated[Path | None, Option(metavar="DIR", help="The checkpoint folder to make.")] = None,
    preset: Preset = None,
    json: Json = False,
    **flags: Any,
) -> None:
    """Train one model, score it on the test set and save it.

    Example: condattn train --dataset starter --variant gate

    With no labels: condattn train --codebook codebook.csv --unlabelled texts.csv
    """
    config = Config.for_training(_typed(context, flags) | {"preset": preset})
    inputs = read_inputs(config)
    check_vectors(config)
    from condattn.classify.run import train_and_save
    from condattn.cli.watching import ConsoleWatcher

    take_over_process(config.device, config.precision)
    with bars() as progress:
        trained = train_and_save(inputs, out, ConsoleWatcher(progress))
    if json:
        return emit_json(asdict(trained))
    emit(f"Saved epoch {trained.best_epoch} as {trained.checkpoint}")
    if trained.test is None:
        return emit("It has no score yet. To get one, label some texts and train again with --data FILE as well.")
    emit(f"Test: {named_scores(trained.test)}")
    references = (f"{name} {written_score(trained.metric, score)}" for name, score in trained.references.items())
    if trained.references:
        emit(f"For scale, in {METRIC_NAMES[trained.metric]}: {', '.join(references)}")


@with_settings(Config, DataFile, LexiconFormat, UnlabelledFormat, without=("seed", "arm", "several_labels"))
def experiment(
    context: Context,
    out: Annotated[Path, Option(metavar="DIR", help="The folder to make or to resume.")],
    dataset: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A dataset's name. Repeatable. Default with --preset paper: the paper's six."),
    ] = None,
    variant: Annotated[
        list[str] | None, Option(metavar="V", help=f"{VARIANTS_HELP} Repeatable; by default the paper's six.")
    ] = None,
    preset: Preset = None,
    seeds: Annotated[int, Option(help="Runs of each variant, with seeds from 0.")] = 10,
    control: Annotated[
        bool,
        Option(
            "--control",
            help="Does the lexicon help? Runs the baseline, gate+emb.conc. (or guided, if named) and its control.",
        ),
    ] = False,
    ablate: Annotated[bool, Option("--ablate", help="Also leave out one lexicon at a time.")] = False,
    jobs: Annotated[
        int | None, Option(min=1, help="How many runs to train at once. Default: one for each core.")
    ] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Send the runs to a Dask cluster.")] = None,
    json: Json = False,
    **flags: Any,
) -> None:
    """Train several variants over several seeds. Run it again to resume, or to add seeds, variants or datasets.

    On resuming, a setting that you leave out is the folder's.

    Example: condattn experiment --data reviews.csv --lexicon words.txt --control --out experiments/reviews
    """
    given = _typed(context, flags) | {"preset": preset}
    names = dataset or datasets_for(given)
    given = with_preset(given)
    bases = [Config.of(given | {"dataset": name}) for name in names]
    from condattn.classify.experiments.folder import Experiment

    folder = Experiment(out.expanduser().absolute())
    plan = Plan(folder.completed(bases, set(given)), tuple(variant or ()), seeds, control, ablate)
    inputs = plan.read_inputs()
    check_vectors(plan.bases[0])
    from condattn.classify.experiments.runner import execute_runs, missing_runs
    from condattn.cli.watching import ConsoleWatcher
    from condattn.core.progress import Watcher

    take_over_process(plan.bases[0].device, plan.bases[0].precision)
    with bars() as progress:
        runs = missing_runs(plan, inputs, folder, ConsoleWatcher(progress))
    failures = 0
    tell(f"{counted(len(runs), 'run')} to do.")
    with bars() as progress:
        bar = progress.add_task("Runs", total=len(runs))
        for done, outcome in enumerate(execute_runs(runs, Watcher(), jobs, scheduler), 1):
            failures += bool(outcome.error)
            tell(f"[{done}/{len(runs)}] {outcome.name}" + (f" failed: {outcome.error}" if outcome.error else ""))
            progress.advance(bar)
    show_results([folder], "json" if json else "table")
    if failures:
        tell(f"{failures} of {len(runs)} runs failed. Run the same command to try those again.")
        raise Exit(1)
