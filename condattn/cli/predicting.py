"""`condattn predict`, `explain` and `compare`."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from condattn.cli import options
from condattn.cli.output import Json, bar, emit, emit_json, emit_table, tell
from condattn.core.errors import UserError, unknown
from condattn.core.settings import built
from condattn.core.storage import atomic
from condattn.core.wording import counted
from condattn.data.targets import Target
from condattn.files.grid import TableFormat
from condattn.files.text_file import Texts, read_texts

if TYPE_CHECKING:
    from condattn.classify.prediction import Prediction

_GRADIENTS = {
    "integrated": "integrated_gradients",
    "by vector": "integrated_gradients_vector",
    "by lexicon": "integrated_gradients_lexicon",
    "gradient × input": "gradient_x_input",
}
Label = Annotated[str | None, Option(metavar="NAME", help="Which label to explain, for a model that gives several.")]
_MEASURES = ("attention", "leave-one-out", "integrated-gradients", "gradient-x-input")


@options.with_settings(TableFormat)
def predict(
    checkpoint: options.Checkpoint,
    texts: Annotated[list[str] | None, Argument(metavar="[TEXT]...", help="One or more texts.")] = None,
    input: Annotated[Path | None, Option(metavar="FILE", help="A table, or a .txt with one text on each line.")] = None,
    text_column: Annotated[str | None, Option(metavar="C", help="The column of texts.")] = None,
    json: Json = False,
    **flags: Any,
) -> None:
    """Classify texts. A file gives CSV with a row for each of its rows; --json gives a line for each text.

    Example: condattn predict goemotions-gate-emb-conc "What a lovely surprise!"
    """
    if bool(texts) == bool(input):
        raise UserError("Give either texts or --input FILE.")
    read = read_texts(input, text_column, built(TableFormat, flags)) if input else Texts(texts or [], {}, [])
    from condattn.classify.batch import csv_lines
    from condattn.classify.predictor import stream_predictions
    from condattn.kinds import load

    if not hasattr(predictor := load(checkpoint), "predict"):
        raise UserError(f"{checkpoint} is no classifier. See: condattn models list")
    for note in read.notes:
        tell(note)
    predictions = stream_predictions(predictor, read.texts)
    if input and not sys.stdout.isatty():  # where the rows themselves show how far it is
        predictions = _with_progress(predictions, len(read.texts))
    if json:
        for row, prediction in enumerate(predictions):
            others = {name: cells[row] for name, cells in read.others.items()}
            emit_json(prediction.to_json() | ({"columns": others} if others else {}))
    elif input:
        for line in csv_lines(predictor.target, _noting_choices(predictions), read.others):
            print(line, end="")
    else:
        for prediction in predictions:
            emit(f"{prediction.summary}:  {prediction.text}")


def _with_progress(predictions: Iterable["Prediction"], rows: int) -> Iterator["Prediction"]:
    with bar("Predicting") as progress:
        for row, prediction in enumerate(predictions):
            if not row % 1000:
                progress(row / rows)
            yield prediction


def _noting_choices(predictions: Iterable["Prediction"]) -> Iterator["Prediction"]:
    others = 0
    for prediction in predictions:
        others += bool(prediction.why_not_the_likeliest)
        yield prediction
    if others:
        tell(f"For {counted(others, 'text')}, the label is not the likeliest class, because rare classes are favoured.")


def _check_label(target: Target, label: str | None) -> None:
    if label and not target.ATTENDS_BY_LABEL:
        raise UserError("This model gives one answer, and so has one attention. Leave out --label.")
    if label and label not in target.names:
        raise unknown("label", label, target.names)


def explain(
    checkpoint: options.Checkpoint,
    text: str,
    without_lexicon: Annotated[
        list[str] | None, Option(metavar="WORD", help="Hide this word from the lexicons. Repeatable.")
    ] = None,
    lexicon_off: Annotated[list[str] | None, Option(metavar="NAME", help="Switch a lexicon off. Repeatable.")] = None,
    edit: Annotated[
        list[str] | None, Option(metavar="WORD:LEXICON:COLUMN=VALUE", help="Change a value. Repeatable.")
    ] = None,
    gradients: Annotated[bool, Option("--gradients", help="Add integrated gradients, and gradient × input.")] = False,
    label: Label = None,
    json: Json = False,
) -> None:
    """For each token: attention, lexicon evidence, the gate, and the effect of leaving it out.

    Example: condattn explain sst5-gate-emb-conc "A dull plot" --without-lexicon dull
    """
    from condattn.classify.checkpoint import load_classifier
    from condattn.classify.explain import tokens
    from condattn.classify.explain.what_if import Edit, WhatIf

    predictor = load_classifier(checkpoint)
    _check_label(predictor.target, label)
    typed_words = predictor.reading.tokenizer.typed_words

    def parsed(written: str) -> Edit:
        try:
            place, value = written.rsplit("=", 1)
            typed, lexicon, column = place.rsplit(":", 2)
            first, *rest = typed_words(typed)
            return Edit(" ".join([first, *(word for word in rest if word != "-")]), lexicon, column, float(value))
        except ValueError as error:
            raise UserError(f"Cannot read --edit {written!r}. Write it like dull:afinn:valence=3") from error

    hidden = tuple(word for typed in without_lexicon or () for word in typed_words(typed))
    what_if = WhatIf(hidden, tuple(lexicon_off or ()), tuple(map(parsed, edit or ())))
    what_if.check(predictor.features)
    explanation = tokens.explain(what_if.applied_to(predictor), text, gradients, label)
    for word in sorted(set(hidden) - set(explanation.prediction.tokens)):
        tell(f"The text has no token {word!r}, so hiding it changes nothing.")
    for why in what_if.idle_edits(predictor, explanation.prediction.tokens).values():
        tell(why)
    shown = explanation.to_json()
    if json:
        return emit_json(shown)
    emit(explanation.prediction.summary)
    if (focus := label or explanation.prediction.focus) != explanation.prediction.label:
        emit(f"The table is about: {focus}")
    columns = {
        "typed": shown["typed"],
        "token": shown["tokens"],
        "attention": [f"{weight:.1%}" for weight in shown["attention"]],
        "leave-one-out": [f"{drop:+.1%}" for drop in shown["leave_one_out"]],
        **{name: [f"{value:.2f}" for value in shown[name]] for name in ("gate", "shift") if None not in shown[name]},
        **{title: [f"{value:+.2f}" for value in shown[key]] for title, key in _GRADIENTS.items() if gradients},
        "lexicons": list(map(tokens.describe, explanation.evidence)),
    }
    emit_table(list(columns), zip(*columns.values(), strict=True))
    if gradients:
        emit(
            f"Gradients are in logits. Integrated ones add up to {shown['logit_change']:+.2f}, which is the change "
            f"from {shown['reference']}."
        )


def compare(
    checkpoints: Annotated[list[str], Argument(metavar="CHECKPOINT...", help="Folders or stored models' names.")],
    text: Annotated[str, Option(help="The text that every model reads.")],
    out: Annotated[Path, Option(metavar="FILE.{svg,png,pdf,html}", help="The figure to write.")],
    measure: Annotated[str, Option(metavar="|".join(_MEASURES), help="What to draw.")] = _MEASURES[0],
    part: Annotated[
        str, Option(metavar="total|vector|lexicon", help="Which part of a gradient measure to draw.")
    ] = "total",
    leave_one_out: Annotated[bool, Option("--leave-one-out", help="Short for --measure leave-one-out.")] = False,
    label: Label = None,
    json: Json = False,
) -> None:
    """Draw how several models read one text.

    Example: condattn compare sst5-baseline sst5-gate-emb-conc --text "Not bad at all" --out figure.svg
    """
    from condattn.classify.checkpoint import load_classifier
    from condattn.classify.explain.examples import check_same_classes
    from condattn.classify.explain.measures import IN_LOGITS, LEAVE_ONE_OUT, MEASURES, PARTS, WHOLE, title_of
    from condattn.classify.explain.panels import panels_of
    from condattn.drawing.export import figure_bytes

    if measure not in _MEASURES:
        raise unknown("measure", measure, _MEASURES)
    measure = LEAVE_ONE_OUT if leave_one_out else MEASURES[_MEASURES.index(measure)]
    if part not in (parts := PARTS if measure in IN_LOGITS else [WHOLE]):
        raise unknown(f"part of {measure.lower()}", part, parts)
    predictors = list(map(load_classifier, checkpoints))
    check_same_classes(predictors)
    _check_label(predictors[0].target, label)
    panels = panels_of(predictors, text, measure, part, label)
    if not panels[0].tokens:
        raise UserError(f"The text {text!r} has no words. Give a sentence with --text.")
    figure = figure_bytes(panels, out.suffix.lower().lstrip("."), title_of(measure, part))
    with atomic(out) as draft:
        draft.write_bytes(figure)
    return emit_json({"figure": out}) if json else emit(f"Wrote {out}")
