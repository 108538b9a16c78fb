"""`condattn results` and `condattn examples`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from condattn.cli import options
from condattn.cli.output import Json, bar, emit, emit_json, emit_scores, emit_table, tell
from condattn.core.errors import unknown
from condattn.files.dataset_file import DataFile, columns_of

if TYPE_CHECKING:
    from condattn.classify.experiments.folder import Experiment

_FORMATS = ("table", "csv", "markdown", "latex")
_WORDS_SHOWN = 10


def results(
    folder: Annotated[Path | None, Argument(metavar="[DIR]", help="An experiment. Default: the shipped ones.")] = None,
    format: Annotated[str, Option(metavar="|".join(_FORMATS), help="How to write the table.")] = "table",
    published: Annotated[bool, Option("--published", help="Add the paper's table.")] = False,
    json: Json = False,
) -> None:
    """Show an experiment's table, and which gaps are real."""
    if format not in _FORMATS:
        raise unknown("format", format, _FORMATS)
    from condattn.classify.experiments.folder import experiments_at, shipped_experiments

    show_results(experiments_at(folder) if folder else shipped_experiments(), "json" if json else format, published)
    if not folder and not json and format == "table":
        _show_lexicon_gains()


def _show_lexicon_gains() -> None:
    from condattn.classify.experiments import vectors_and_rows

    gains = vectors_and_rows.shipped_gains()
    header, *rows = vectors_and_rows.table_of(gains)
    emit("When does a lexicon help?")
    emit_table(header, rows)
    for line in (vectors_and_rows.TABLE_KEY, *vectors_and_rows.sentences_on(gains)):
        emit(line)


def show_results(experiments: list["Experiment"], format: str, published: bool = False) -> None:
    from condattn.classify.experiments.results import FORMATS, Results
    from condattn.classify.experiments.table import published_cells

    found = []
    for experiment in experiments:
        records, problems = experiment.records()
        for problem in problems if records or problems else [f"{experiment.name} has no finished run yet."]:
            tell(problem)
        found += [Results.of(experiment.folder, records)] if records else []
    found += [Results.published(published_cells())] if published else []
    if format == "json":
        emit_json([cell for each in found for cell in each.to_json()])
    elif format in FORMATS:
        print(FORMATS[format](found), end="")
    else:
        emit_scores([each.table for each in found])


@options.with_settings(DataFile, without=(*options.TEST_FILE, "split_column"))
def examples(
    first: options.Checkpoint,
    second: options.Checkpoint,
    dataset: Annotated[
        str | None, Option(metavar="NAME", help="Use this dataset's test set. Default: the first model's.")
    ] = None,
    outcome: Annotated[list[str] | None, Option(help="Only: fixed, broken, 'both right' or 'both wrong'.")] = None,
    label: Annotated[list[str] | None, Option(help="Only texts of this true class.")] = None,
    word: Annotated[str, Option(help="Only texts with this word.")] = "",
    top: Annotated[int, Option(min=0, help="How many texts to list, by attention moved.")] = 10,
    faithfulness: Annotated[int, Option(min=0, metavar="N", help="Judge every measure on N sampled texts.")] = 0,
    json: Json = False,
    **flags: Any,
) -> None:
    """What the second model fixes and breaks on a test set, and whether its attention can be believed."""
    if file := options.data_file(flags):  # a refusal need not wait for PyTorch
        columns_of(file)
    from condattn.classify.checkpoint import load_classifier
    from condattn.classify.explain import faithfulness as measures
    from condattn.classify.explain.examples import OUTCOMES, check_same_classes, compare_on
    from condattn.classify.explain.movement import mean_moved
    from condattn.classify.explain.unseen import unseen_rows

    predictors = [load_classifier(first), load_classifier(second)]
    for kind, values, known in (("outcome", outcome, OUTCOMES), ("label", label, predictors[0].target.categories)):
        if strays := sorted(set(values or ()) - set(known)):
            raise unknown(kind, strays[0], known)
    check_same_classes(predictors)
    rows, warnings, rationales = unseen_rows(file or dataset, [each.record for each in predictors])
    for warning in warnings:
        tell(f"Warning: {warning}")
    with bar("Predicting") as progress:
        comparison = compare_on(predictors[0], predictors[1], rows, rationales, progress)
    models: list[dict[str, Any]] = [scores.summary(predictors[0].labels) for scores in comparison.scores]
    sample = measures.sample_of(rows.texts, faithfulness)
    lexicons = measures.lexicons_of(predictors)
    for model, predictor in zip(models, predictors, strict=True) if faithfulness else ():
        with bar("Removing tokens") as progress:
            model |= measures.faithfulness(predictor, sample, lexicons, progress, rationales).to_json()
    listed = [
        {"text": e.first.text, "truth": e.truth, "first": e.first.answer, "second": e.second.answer, "moved": e.moved}
        for e in comparison.select(outcome or (), label or (), word)[:top]
    ]
    overall = {"mcnemar_p": comparison.mcnemar_p, "attention_moved": mean_moved(*comparison.predictions)}
    words = {"gained": comparison.shifts[:_WORDS_SHOWN], "lost": comparison.shifts[::-1][:_WORDS_SHOWN]}
    if json:
        matrices = [vars(scores).get("confusion") for scores in comparison.scores]
        shifts = {side: list(map(asdict, found)) for side, found in words.items()}
        summary = {
            "labels": predictors[0].labels,
            "counts": comparison.counts,
            "models": models,
            "confusions": matrices,
        }
        return emit_json(summary | overall | shifts | {"examples": listed, "warnings": warnings})
    emit(", ".join(f"{name} {_short(value)}" for name, value in (comparison.counts | overall).items()))
    if about := comparison.target.about_right:
        emit(about)
    for name, model in zip((first, second), models, strict=True) if faithfulness else ():
        judged = model.pop("measures")
        emit_table(
            [name, *measures.RankingScores._fields], ([each, *map(_short, judged[each].values())] for each in judged)
        )
    emit_table(["", first, second], ([name, *(_short(model[name]) for model in models)] for name in models[0]))
    for side, found in words.items():
        emit(f"Words that {side} most attention: {' '.join(shift.word for shift in found)}")
    emit_table(["text", "truth", "first", "second", "moved"], ([*map(_short, row.values())] for row in listed))


def _short(value: object) -> str:
    if isinstance(value, tuple):
        return ", ".join(value)
    return f"{value:.3g}" if isinstance(value, float) else str("" if value is None else value)
