"""`condattn train` and `condattn experiment`."""

import inspect
from collections.abc import Callable
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Annotated, Any

from typer import Context, Exit, Option

from condattn.cli import options
from condattn.cli.output import Json, bars, emit, emit_json, tell
from condattn.cli.results import show_results
from condattn.experiments.plan import Plan
from condattn.model.variants import DEFAULT_VARIANT, GUIDED, PAPER_VARIANTS
from condattn.training.config import DEFAULT_LEXICONS, MAIN, Config

_PAPERS = ", ".join(PAPER_VARIANTS)
_VARIANTS = f"The paper's {_PAPERS}; or {GUIDED}, which is ours."


def _shared_flags(
    data: options.Data = None,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    split_column: options.SplitColumn = None,
    test_data: options.TestData = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    lexicon: Annotated[
        list[str] | None, Option(metavar="NAME|FILE", help=f"Repeatable. Replaces {', '.join(DEFAULT_LEXICONS)}.")
    ] = None,
    phrases: Annotated[bool, Option(help="For sst5: learn from its labelled phrases too.")] = Config.phrases,
    vectors: Annotated[
        str, Option(metavar="NAME|FILE", help="Word vectors, unless for a Transformer.")
    ] = Config.vectors,
    encoder: Annotated[
        str, Option(metavar="lstm|bilstm|conv|HUB_ID|DIR", help="The last two name a frozen Transformer.")
    ] = Config.encoder,
    epochs: Annotated[int, Option(help="At most this many. The best one is kept.")] = Config.epochs,
    patience_steps: Annotated[int, Option(help="Stop after so many without a gain.")] = Config.patience_steps,
    stop_on: Annotated[str, Option(metavar="metric|loss", help="What makes an epoch the best.")] = Config.stop_on,
    class_weights: Annotated[
        bool | None, Option(help="Let rare classes count as much as common ones. Default: in part, for macro-F1.")
    ] = None,
    learning_rate: Annotated[float, Option(help="Adam's.")] = Config.learning_rate,
    batch_size: Annotated[int, Option(help="Texts in a step.")] = Config.batch_size,
    hidden_size: Annotated[int, Option(help="The width of the states.")] = Config.hidden_size,
    noise: Annotated[float, Option(help="The deviation of noise on the vectors.")] = Config.noise,
    dropout: Annotated[float, Option(help="On the states.")] = Config.dropout,
    embedding_dropout: Annotated[float, Option(help="On the vectors.")] = Config.embedding_dropout,
    word_dropout: Annotated[float, Option(help="Of whole vectors; their lexicon rows stay.")] = Config.word_dropout,
    lexicon_scale: Annotated[float, Option(help="A one-column lexicon's largest value.")] = Config.lexicon_scale,
    gate_rate: Annotated[float, Option(help="The gate's learning rate, as a multiple.")] = Config.gate_rate,
    weight_decay: Annotated[float, Option(help="AdamW's.")] = Config.weight_decay,
    average_weights: Annotated[bool, Option(help="Keep a running mean of the weights.")] = Config.average_weights,
    pipeline: Annotated[int, Option(help="The text rules' version. 1 has no phrases or negation.")] = Config.pipeline,
    normalise_vectors: Annotated[bool, Option(help="Give all word vectors one length.")] = Config.normalise_vectors,
    clip_norm: Annotated[float, Option(help="The largest norm of a gradient.")] = Config.clip_norm,
    max_tokens: Annotated[int, Option(help="Longer texts are cut.")] = Config.max_tokens,
    device: Annotated[str, Option(metavar="auto|cpu|cuda|mps", help="auto takes the best.")] = Config.device,
    precision: Annotated[str, Option(metavar="auto|fp32|bf16", help="auto: bf16 on a CPU that has it.")] = "auto",
) -> None:
    """Only a signature."""


def _with_shared_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Typer reads a command's flags from its signature. The shared ones arrive in `**flags`."""
    *own, _ = inspect.signature(command).parameters.values()
    shared = inspect.signature(_shared_flags).parameters.values()
    command.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    command.__annotations__ |= _shared_flags.__annotations__
    return command


def _config(flags: dict[str, Any], **own: Any) -> Config:
    settings = {field.name: flags[field.name] for field in fields(Config) if field.name in flags}
    data = options.data_file(flags["data"], flags) if flags["data"] else None
    settings |= {"data": data, "lexicons": flags["lexicon"] or DEFAULT_LEXICONS}
    return Config(**settings, **own)


def _is_said(context: Context, setting: str) -> bool:
    source = context.get_parameter_source("lexicon" if setting == "lexicons" else setting)
    return source is not None and source.name != "DEFAULT"


@_with_shared_flags
def train(
    dataset: Annotated[str | None, Option(metavar="NAME", help="See `condattn resources list`.")] = None,
    variant: Annotated[str, Option(metavar="V", help=_VARIANTS)] = DEFAULT_VARIANT,
    seed: Annotated[int, Option(help="One seed gives one result.")] = 0,
    arm: Annotated[str, Option(help="main, shuffled, or 'without LEXICON': repeats an experiment's run.")] = MAIN,
    out: Annotated[Path | None, Option(metavar="DIR", help="The checkpoint folder to make.")] = None,
    json: Json = False,
    **flags: Any,
) -> None:
    """Train one model, score it on the test set and save it.

    Example: condattn train --dataset starter --variant gate
    """
    config = _config(flags, dataset=dataset, variant=variant, seed=seed, arm=arm)
    from condattn.cli.watching import ConsoleWatcher, tell_about_files
    from condattn.jobs.reporting import JobWatcher
    from condattn.runs.run import train_and_save

    tell_about_files(config)
    job = JobWatcher.if_in_job()
    with bars() as progress:
        trained = train_and_save(config, out, job or ConsoleWatcher(progress))
    if job:
        job.succeeded(trained.checkpoint)
    if json:
        return emit_json(asdict(trained))
    emit(f"Saved epoch {trained.best_epoch} as {trained.checkpoint}")
    emit(f"Test: accuracy {trained.test['accuracy']:.1%}, macro-F1 {trained.test['macro_f1']:.1%}")
    emit("For scale, on the dataset's metric: " + ", ".join(f"{n} {v:.1%}" for n, v in trained.references.items()))


@_with_shared_flags
def experiment(
    context: Context,
    out: Annotated[Path, Option(metavar="DIR", help="The folder to make or to resume.")],
    dataset: Annotated[list[str] | None, Option(metavar="NAME", help="Repeatable.")] = None,
    variant: Annotated[
        list[str] | None, Option(metavar="V", help=f"{_VARIANTS} Repeatable; by default the six.")
    ] = None,
    seeds: Annotated[int, Option(help="Runs of each variant, with seeds from 0.")] = 10,
    control: Annotated[
        bool,
        Option(
            "--control",
            help="Does the lexicon help? Runs the baseline, gate+emb.conc. (or guided, if named) and its control.",
        ),
    ] = False,
    ablate: Annotated[bool, Option("--ablate", help="Also leave out one lexicon at a time.")] = False,
    jobs: Annotated[int | None, Option(min=1, help="Runs at once. Default: one a core.")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Send the runs to a Dask cluster.")] = None,
    json: Json = False,
    **flags: Any,
) -> None:
    """Train several variants over several seeds. Run it again to resume, or to add seeds, variants or datasets.

    On resuming, a setting that you leave out is the folder's.

    Example: condattn experiment --data reviews.csv --lexicon words.txt --control --out experiments/reviews
    """
    names: list[str | None] = [*dataset] if dataset else [None]
    bases = [_config(flags, dataset=name) for name in names]
    from condattn.cli.watching import ConsoleWatcher, tell_about_files
    from condattn.experiments.folder import Experiment
    from condattn.experiments.runner import missing_tasks, run_tasks
    from condattn.jobs.reporting import JobWatcher
    from condattn.runs.watcher import Watcher

    folder, job, failures = Experiment(out.expanduser().absolute()), JobWatcher.if_in_job(), 0
    unsaid = {name: value for name, value in folder.settings().items() if not _is_said(context, name)}
    plan = Plan(tuple(replace(base, **unsaid) for base in bases), tuple(variant or ()), seeds, control, ablate)
    tell_about_files(plan.bases[0])
    with bars() as progress:
        tasks = missing_tasks(plan, folder, ConsoleWatcher(progress))
    tell(f"{len(tasks)} runs to do.")
    with bars() as progress:
        bar = progress.add_task("Runs", total=len(tasks))
        for done, outcome in enumerate(run_tasks(tasks, job or Watcher(), jobs, scheduler), 1):
            failures += bool(outcome.error)
            tell(f"[{done}/{len(tasks)}] {outcome.task.name}" + (f" failed: {outcome.error}" if outcome.error else ""))
            progress.advance(bar)
    show_results([folder], "json" if json else "table")
    if failures:
        tell(f"{failures} of {len(tasks)} runs failed. Run the same command to try those again.")
        raise Exit(1)
    if job:
        job.succeeded()
