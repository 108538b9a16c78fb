"""What lies below the cards on Compare: the heatmap, the evidence and what-ifs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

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
from condattn.classify.explain.panels import closeness_rows, heatmap_of
from condattn.classify.explain.tokens import describe
from condattn.classify.explain.what_if import Edit, WhatIf
from condattn.classify.prediction import Prediction
from condattn.classify.stored import StoredModel
from condattn.core import paths
from condattn.core.wording import counted, listed
from condattn.drawing.export import MEDIA_TYPES, figure_bytes
from condattn.drawing.heatmap import Heatmap
from condattn.text.features import Features
from condattn.ui.cards import show_cards, show_conclusion
from condattn.ui.compare.heatmap import show_heatmap
from condattn.ui.memory import kept
from condattn.ui.messages import plain
from condattn.ui.visitors import may_explain

_MEASURES = {
    ATTENTION: "Each token's share of a model's attention.",
    LEAVE_ONE_OUT: "How far the answer's probability drops without a token. For a rating, it is a share of the scale.",
    INTEGRATED: f"Each token's part in the answer's raw score (its logit), against {REFERENCE}.",
    TIMES_INPUT: "The slope of the answer's raw score (its logit), times each token's input.",
}
_PARTS = {WHOLE: "Both paths", VECTOR: "Through the word's vector", LEXICON: "Through its lexicon row"}
# A table that wraps, where Streamlit's own would cut. On a phone, the lexicons get a line to themselves.
_WHY_STYLE = """<style>
.why {width: 100%; border-collapse: collapse; font-size: .875rem}
.why tr {border-bottom: 1px solid #8883}
.why :is(td, th) {padding: 3px 12px 3px 0; vertical-align: top; min-width: 6em; overflow-wrap: anywhere}
@media (max-width: 640px) {
  .why tr {display: flex; flex-wrap: wrap}
  .why :is(td, th) {flex: 1 1 0; min-width: 0; padding-right: 4px}
  .why :is(td, th):last-child {flex-basis: 100%; opacity: .75}
  .why td:empty {display: none}
}
</style>"""


@dataclass
class HeatmapView:
    measure: str
    part: str
    shown: Heatmap  # a key press changes it without redrawing the buttons that download it

    def figure(self, kind: str) -> bytes:
        return figure_bytes(self.shown, kind, title_of(self.measure, self.part))


def ask_for_measure() -> HeatmapView:
    hidden: dict[str, Any] = {"required": True, "label_visibility": "collapsed", "bind": "query-params"}
    row = st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center")
    measure = row.segmented_control("Measure", MEASURES, default=ATTENTION, **hidden, **kept("measure"))
    part = WHOLE
    if measure in IN_LOGITS:
        part = st.segmented_control(
            "Path", _PARTS, default=WHOLE, format_func=_PARTS.__getitem__, **hidden, **kept("part")
        )
    view = HeatmapView(measure, part, Heatmap(tokens=[], models=[], differences=[]))
    downloads = row.container(horizontal=True, width="content")
    for kind, media_type in MEDIA_TYPES.items():
        downloads.download_button(
            kind.upper(),
            partial(view.figure, kind),  # drawn only when asked for
            f"{paths.slug(measure)}.{kind}",
            media_type,
            on_click="ignore",
            icon=":material/download:",
        )
    return view


def where_it_moved(
    view: HeatmapView,
    models: Sequence[StoredModel],
    predictors: Sequence[Checkpoint],
    predictions: Sequence[Prediction],
) -> None:
    heatmap = heatmap_of(predictors, predictions, view.measure, view.part)
    for model, predictor, prediction in reversed(list(zip(models, predictors, predictions, strict=True))):
        if predictor.features.has_codebook and may_explain(model.folder):
            heatmap = replace(heatmap, closeness=closeness_rows(predictor, prediction.tokens))
            break
    view.shown = heatmap
    show_heatmap(heatmap)
    caption = f"{_MEASURES[view.measure]} {heatmap.legend}"
    if view.measure != ATTENTION or predictions[0].by_label is not None:
        caption = f"Every row is about **{plain(predictions[0].focus)}**. {caption}"
    st.caption(caption)


def _pick(names: list[str], candidates: list[int], key: str) -> int:
    if len(candidates) == 1:
        return candidates[0]
    return names.index(st.selectbox("Model", [names[index] for index in reversed(candidates)], width=420, **kept(key)))


def _pick_conditioned(names: list[str], models: Sequence[StoredModel], key: str) -> int | None:
    conditioned = [index for index, model in enumerate(models) if model.record.lexicons]
    offered = [index for index in conditioned if may_explain(models[index].folder)]
    if kept_back := [names[index] for index in conditioned if index not in offered]:
        st.info(plain(f"This demo keeps what its owner's lexicons say private, so it leaves out {listed(kept_back)}."))
    elif not offered:
        st.info("None of these models reads a lexicon. Add one that does under **Models**, above.")
    return _pick(names, offered, key) if offered else None


def why(
    names: list[str], models: Sequence[StoredModel], predictors: Sequence[Checkpoint], predictions: Sequence[Prediction]
) -> None:
    index = _pick_conditioned(names, models, "why_model")
    if index is None and models[0].record.lexicons:
        return
    index = index or 0  # a baseline still shows how the text was read
    prediction = predictions[index]
    features = predictors[index].features
    table: dict[str, Sequence[str]] = {
        "You typed": [prediction.text[start:end] or "(added tag)" for start, end in prediction.spans],
        "The model read": prediction.tokens,
        "Attention": [f"{weight:.1%}" for weight in prediction.attention],
    }
    caption = "Pre-processing lowers the case, unpacks contractions and hashtags, and adds tags for emphasis."
    if prediction.gate and prediction.shift:
        table |= {"Scale": _rounded(prediction.gate), "Shift": _rounded(prediction.shift)}
        caption += " Scale and shift are means over the state's dimensions."
    elif prediction.gate:
        table["Gate"] = _rounded(prediction.gate)
        caption += " The gate is the mean opening, from 0 to 1; all words that no lexicon knows get the same."
    evidence = features.evidence(prediction.tokens)
    if any(match.negated for each in evidence for match in each.values()):
        caption += (
            " A **negated** entry follows a word like “not”: the model gets its values halved, with the opposite sign."
        )
    if features.has_codebook:
        caption += " The **codebook** gives a word's closeness to each class, where a keyword has 1."
    table["What the lexicons say"] = list(map(describe, evidence))
    st.caption(caption)
    st.html(_WHY_STYLE + pd.DataFrame(table).to_html(index=False, border=0, classes="why", justify="left"))


def _rounded(values: Sequence[float]) -> list[str]:
    return [f"{value:.3f}" for value in values]


def what_if(
    names: list[str], models: Sequence[StoredModel], predictors: Sequence[Checkpoint], predictions: Sequence[Prediction]
) -> None:
    index = _pick_conditioned(names, models, "what_if_model")
    if index is None:
        return
    before = predictions[index]
    features = predictors[index].features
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
    after = after.with_the_likeliest().about(before.focus)
    edited = "".join(f", {edit.word}: {edit.lexicon} {edit.column} = {edit.value:g}" for edit in edits)
    show_cards(["As trained", "What if"], [names[index], names[index] + edited], [before, after])
    show_conclusion(["the model as trained", "your what-if"], [before, after])


def _ask_for_edit(features: Features, words: list[str]) -> tuple[Edit, ...]:
    word = st.selectbox("Word or phrase", words, index=None, **kept("edit_word"))
    lexicons = {lexicon.name: lexicon for lexicon in features.lexicons}
    lexicon = lexicons[st.selectbox("Lexicon", list(lexicons), **kept("edit_lexicon"))]
    column = st.selectbox("Column", list(lexicon.scales), **kept("edit_column"))
    made: dict[tuple[str, str, str], float] = st.session_state.setdefault("edits", {})
    if word is not None:
        stored = float(lexicon.row(word, features.tokenizer).get(column, 0))
        scale = float(lexicon.scales[column])
        cell = (word, lexicon.name, column)
        key = f"edit {word} {lexicon.name} {column}"
        made[cell] = st.number_input("Value", -scale, scale, stored, scale / 5, format="%g", **kept(key))
        if made[cell] == stored:
            del made[cell]
    if made:
        st.button(f"Undo {counted(len(made), 'edit')}", on_click=_undo_edits)
    # Those of other sentences and models wait for their turn.
    edits = (Edit(word, name, column, value) for (word, name, column), value in made.items())
    return tuple(edit for edit in edits if edit.word in words and edit.lexicon in lexicons)


def _undo_edits() -> None:
    for cell in st.session_state.pop("edits"):
        st.session_state.pop(f"edit {' '.join(cell)}", None)
    st.session_state["edit_word"] = None
