"""What lies below the cards on Compare: the heatmap, the evidence, what-ifs and batch prediction."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from condattn.classify.batch import csv_lines
from condattn.classify.checkpoint import Checkpoint
from condattn.classify.explain.gradients import REFERENCE
from condattn.classify.explain.measures import (
    ATTENTION,
    IN_LOGITS,
    INTEGRATED,
    LEAVE_ONE_OUT,
    LEXICON,
    MEASURES,
    TIMES_INPUT,
    VECTOR,
    WHOLE,
    title_of,
)
from condattn.classify.explain.panels import panels_of
from condattn.classify.explain.tokens import describe
from condattn.classify.explain.what_if import Edit, WhatIf
from condattn.classify.prediction import Prediction
from condattn.classify.predictor import stream_predictions
from condattn.core import paths
from condattn.core.wording import counted
from condattn.drawing.export import MEDIA_TYPES, figure_bytes
from condattn.text.features import Features
from condattn.ui.cards import say_what_moved, show_cards
from condattn.ui.compare.heatmap import show_heatmap
from condattn.ui.frame import progress_bar
from condattn.ui.memory import kept
from condattn.ui.messages import plain
from condattn.ui.uploads import upload_texts
from condattn.ui.visitors import read_only

_MEASURES = {
    ATTENTION: "Each token's share of a model's attention. The lower rows show the change from the first model.",
    LEAVE_ONE_OUT: "How far that class's probability drops when a token is removed. Orange tokens support it, "
    "and blue ones speak against it.",
    INTEGRATED: f"Each token's part in that class's logit, against {REFERENCE}. Orange supports it.",
    TIMES_INPUT: "The slope of that class's logit, times each token's input. Orange supports it.",
}
_PARTS = {WHOLE: "Both paths", VECTOR: "Through the word's vector", LEXICON: "Through its lexicon row"}


def where_it_moved(names: list[str], predictors: Sequence[Checkpoint], first: Prediction) -> None:
    picture = st.container()  # above its controls
    hidden: dict[str, Any] = {"required": True, "label_visibility": "collapsed", "bind": "query-params"}
    row = st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center")
    measure, part = row.segmented_control("Measure", MEASURES, default=ATTENTION, **hidden, **kept("measure")), WHOLE
    if measure in IN_LOGITS:
        part = st.segmented_control(
            "Path", _PARTS, default=WHOLE, format_func=_PARTS.__getitem__, **hidden, **kept("part")
        )
    panels = panels_of(predictors, first.text, measure, part)
    with row:
        downloads = st.container(horizontal=True, width="content")
        for kind, media_type in MEDIA_TYPES.items():
            figure = partial(figure_bytes, panels, kind, title_of(measure, part))  # drawn only when asked for
            downloads.download_button(
                kind.upper(),
                figure,
                f"{paths.slug(measure)}.{kind}",
                media_type,
                on_click="ignore",
                icon=":material/download:",
            )
    explained = f"Every row is about **{plain(first.label)}**, the first model's answer. " * (measure != ATTENTION)
    st.caption(explained + _MEASURES[measure])
    with picture:
        show_heatmap(names, panels)


def _pick(names: list[str], candidates: list[int], key: str) -> int:
    if len(candidates) == 1:
        return candidates[0]
    return names.index(st.selectbox("Model", [names[index] for index in reversed(candidates)], width=420, **kept(key)))


def _pick_conditioned(names: list[str], predictors: Sequence[Checkpoint], key: str) -> int | None:
    conditioned = [index for index, predictor in enumerate(predictors) if predictor.features.lexicons]
    if not conditioned:
        st.info("None of these models reads a lexicon. Add one that does under **Models**, above.")
    return _pick(names, conditioned, key) if conditioned else None


def why(names: list[str], predictors: Sequence[Checkpoint], predictions: Sequence[Prediction]) -> None:
    index = _pick_conditioned(names, predictors, "why_model") or 0
    prediction, features = predictions[index], predictors[index].features
    table: dict[str, Sequence[object]] = {
        "You typed": [prediction.text[start:end] or "(added tag)" for start, end in prediction.spans],
        "The model read": prediction.tokens,
        "Attention": prediction.attention,
    }
    caption = "Pre-processing lowers the case, unpacks contractions and hashtags, and adds tags for emphasis."
    if prediction.gate and prediction.shift:
        table |= {"Scale": prediction.gate, "Shift": prediction.shift}
        caption += " Scale and shift are means over the state's dimensions."
    elif prediction.gate:
        table["Gate"] = prediction.gate
        caption += " The gate is the mean opening, from 0 to 1; all words that no lexicon knows get the same."
    evidence = features.evidence(prediction.tokens)
    if any(match.negated for each in evidence for match in each.values()):
        caption += " A **negated** entry follows a word like “not”: the model gets its values halved and turned round."
    table["What the lexicons say"] = list(map(describe, evidence))
    st.caption(caption)
    columns = {name: st.column_config.NumberColumn(format="%.3f") for name in ("Gate", "Scale", "Shift")}
    bars = st.column_config.ProgressColumn(format="percent", max_value=max(prediction.attention), color="#e69f00")
    wide = {"Attention": bars, "What the lexicons say": st.column_config.TextColumn(width="large")}
    st.dataframe(pd.DataFrame(table), hide_index=True, column_config={**columns, **wide})


def what_if(names: list[str], predictors: Sequence[Checkpoint], predictions: Sequence[Prediction]) -> None:
    index = _pick_conditioned(names, predictors, "what_if_model")
    if index is None:
        return
    before, features = predictions[index], predictors[index].features
    evidence = features.evidence(before.tokens)
    phrases = [match.key for each in evidence for match in each.values() if len(match.positions) > 1]
    words = list(dict.fromkeys([*before.tokens, *phrases]))
    hide_column, off_column, edit_column = st.columns([2, 2, 1], vertical_alignment="bottom")
    negators = features.tokenizer.negation.negators
    known = [word for word, each in zip(before.tokens, evidence, strict=True) if each or word in negators]
    hidden = hide_column.multiselect("Hide words from the lexicons", list(dict.fromkeys(known)), **kept("hidden"))
    off = off_column.multiselect("Switch lexicons off", [lexicon.name for lexicon in features.lexicons], **kept("off"))
    with edit_column.popover("Edit a value", width="stretch"):
        edits = _ask_for_edit(features, words)
    change = WhatIf(tuple(hidden), tuple(off), edits)
    idle = change.idle_edits(predictors[index], before.tokens)
    for why in idle.values():
        st.info(plain(why))
    edits = tuple(edit for edit in edits if edit not in idle)
    if not change:
        st.caption("Change what the lexicons say, and see what the model then does. Only your view changes.")
        return
    (after,) = change.applied_to(predictors[index]).predict([before.text])
    edited = "".join(f", {edit.word}: {edit.lexicon} {edit.column} = {edit.value:g}" for edit in edits)
    show_cards(["As trained", "What if"], [names[index], names[index] + edited], [before, after])
    say_what_moved([before, after])


def _ask_for_edit(features: Features, words: list[str]) -> tuple[Edit, ...]:
    word = st.selectbox("Word or phrase", words, index=None, **kept("edit_word"))
    lexicons = {lexicon.name: lexicon for lexicon in features.lexicons}
    lexicon = lexicons[st.selectbox("Lexicon", list(lexicons), **kept("edit_lexicon"))]
    column = st.selectbox("Column", list(lexicon.scales), **kept("edit_column"))
    made: dict[tuple[str, str, str], float] = st.session_state.setdefault("edits", {})
    if word is not None:
        stored, scale = float(lexicon.row(word, features.tokenizer).get(column, 0)), float(lexicon.scales[column])
        cell, key = (word, lexicon.name, column), f"edit {word} {lexicon.name} {column}"
        made[cell] = st.number_input("Value", -scale, scale, stored, scale / 5, format="%g", **kept(key))
        if made[cell] == stored:
            del made[cell]
    if made:
        st.button(f"Undo {counted(len(made), 'edit')}", on_click=_undo_edits)
    # Those of other sentences and models wait for their turn.
    return tuple(Edit(*cell, value) for cell, value in made.items() if cell[0] in words and cell[1] in lexicons)


def _undo_edits() -> None:
    for cell in st.session_state.pop("edits"):
        st.session_state.pop(f"edit {' '.join(cell)}", None)
    st.session_state["edit_word"] = None


def many_texts(names: list[str], predictors: Sequence[Checkpoint]) -> None:
    if read_only():
        st.info("This demo takes no uploads. Run condattn on your own machine to classify a file.")
        return
    predictor = predictors[_pick(names, list(range(len(names))), "batch_model")]
    if not (uploaded := upload_texts("batch_file")):
        return
    read, request = uploaded[0], (uploaded[1], predictor.record.identity)
    if st.button("Classify", type="primary"):
        lines: list[str] = []
        with progress_bar("Classifying") as progress:
            for line in csv_lines(predictor.labels, stream_predictions(predictor, read.texts), read.others):
                progress(len(lines) / len(read.texts))
                lines.append(line)
        # Excel needs the mark to read UTF-8.
        st.session_state["classified"] = {request: "".join(lines).encode("utf-8-sig", errors="replace")}
    if data := st.session_state.get("classified", {}).get(request):
        label = f"Download {counted(len(read.texts), 'prediction')}"
        st.download_button(label, data, "predictions.csv", "text/csv", on_click="ignore", icon=":material/download:")
