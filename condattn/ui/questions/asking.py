"""Asking two readers one question."""

from html import escape

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from condattn.core import limits
from condattn.core.model_store import folders_of_kind
from condattn.drawing.answers import passage_html, passage_legend_html
from condattn.drawing.markup import colour
from condattn.qa.answers import Answered, Reader
from condattn.qa.checkpoint import open_reader
from condattn.qa.config import READER, SUGGESTED_READER
from condattn.qa.relevance import seems_unrelated
from condattn.qa.words import tokens_under
from condattn.ui.frame import show_wide
from condattn.ui.memory import kept
from condattn.ui.messages import plain, reported
from condattn.ui.scored_runs import opened, pick_models, title_html
from condattn.ui.tables import faint
from condattn.ui.visitors import read_only

# Model-written, about a place that does not exist, so that no model can know the answers.
PASSAGE = (
    "The lighthouse at Karsvik was built in 1874 by Ingrid Halvorsen, an engineer from Bergen. It stands 41 metres "
    "high. A storm destroyed its lantern in 1921, and the repairs were paid for by the local fishermen. The last "
    "keeper left in 1988 because the light had been automated. Today the tower houses a museum of sea birds."
)
QUESTIONS = (
    "When did the last keeper leave?",
    "Who paid for the repairs?",
    "Why did the keeper leave?",
    "How tall is it?",
)
_TOKENS_IN_VIEW = 70
_MOST_TOKENS = 600
_ROW_PIXELS = 16


def show_answers() -> None:
    state = st.session_state
    state.setdefault("passage", PASSAGE)
    state.setdefault("question", QUESTIONS[0])
    left, right = st.columns([3, 2])
    passage = left.text_area("Passage", height=122, help="The example is model-written.", **kept("passage"))
    with right.container(gap="xsmall"):
        question = st.text_input("Question", max_chars=limits.QUESTION_CHARACTERS, live="200ms", **kept("question"))
        with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
            for example in QUESTIONS[1:3] if passage == PASSAGE else ():
                st.button(example, on_click=state.update, kwargs={"question": example}, size="small")
            names = pick_models(READER, [] if read_only() else [SUGGESTED_READER])
    if not (passage.strip() and question.strip() and names):
        wanted = (
            "Choose a model under **Models**." if not names else "Paste a passage above, and ask a question about it."
        )
        st.info(wanted, icon=":material/edit:")
        return

    folders = folders_of_kind(READER)
    found = {}
    above = st.empty()  # filled once a reader has accepted the texts
    for column, name in zip(st.columns(len(names), gap="xsmall"), names, strict=True):
        with column.container(border=True, height="stretch"), reported():
            reader = opened(folders[name]) if name in folders else _ready(name)
            found[name] = reader.read(passage, question)
            title = title_html(name, folders[name]) if name in folders else f"<b>{name}</b> {faint('its makers’ work')}"
            st.html(f'<div class="card" style="margin:-5px 0">{title}{_answer_html(found[name])}</div>')
    if found:
        if seems_unrelated(passage, question):
            above.warning(
                "This question seems to have nothing to do with the passage, so the answers below are probably wrong.",
                icon=":material/warning:",
            )
        st.html(passage_legend_html())
        _show_similarity(found)


@st.cache_resource(max_entries=1, show_spinner="Opening the ready reader. The first time, that downloads 260 MB…")
def _ready(name: str) -> Reader:
    return open_reader(name)


def _answer_html(answered: Answered) -> str:
    best, *others = answered.best(3)
    spans = [(token.start, token.end) for token in answered.tokens]
    passage = passage_html(answered.passage, spans, answered.start.tolist(), answered.end.tolist(), best[1:3])
    runners_up = " · ".join(f"{each.text} ({each.probability:.1%})" for each in others)
    return (
        f'<div class="answer" style="font-size:1.35rem;font-weight:600;overflow-wrap:anywhere">{escape(best.text)} '
        f'<span style="opacity:.6;font-weight:400;margin-left:6px">{best.probability:.0%}</span></div>{passage}'
        + faint(f"Next best: {runners_up}" if runners_up else "")
    )


def _show_similarity(found: dict[str, Answered]) -> None:
    having = [name for name, answered in found.items() if answered.similarity is not None]
    if not having:
        st.caption("A ready reader has no similarity matrix. Add one of ours under **Models** to see one.")
        return
    row = st.container(horizontal=True, vertical_alignment="center")
    row.markdown("**How alike the model finds each pair of words**", width="content")
    name = row.segmented_control(
        "Model", having, default=having[-1], required=True, format_func=plain, label_visibility="collapsed",
        **kept(f"similarity {having}"),
    )  # fmt: skip
    show_wide(heatmap(found[name]), "similarity")
    if len(found[name].tokens) > _TOKENS_IN_VIEW:
        st.caption("Drag the heatmap sideways for more of the passage.")


def heatmap(answered: Answered) -> go.Figure:
    """Around the answer. Its axes are positions, since Plotly would merge a repeated word."""
    assert answered.similarity is not None
    middle = tokens_under(answered.answer[1:3], answered.tokens)[0]
    first = max(middle - _MOST_TOKENS // 2, 0)
    values = answered.similarity[first : first + _MOST_TOKENS].T
    passage, question = (
        [escape(token.text[:16], quote=False) for token in tokens]
        for tokens in (answered.tokens[first : first + _MOST_TOKENS], answered.question_tokens)
    )
    in_view = min(len(passage), _TOKENS_IN_VIEW)
    left = min(max(middle - first - in_view // 2, 0), len(passage) - in_view)
    trace = {
        "type": "heatmap",
        "z": values,
        "customdata": [[f"{asked} – {word}" for word in passage] for asked in question],
        "hovertemplate": "%{customdata}: %{z:.2f}<extra></extra>",
        "zmin": float(np.median(values)),  # attention takes a softmax, so only what stands out counts
        "zmax": float(values.max()),
        "colorscale": [[0, colour(0.04, 1)], [1, colour(1, 1)]],
        "colorbar": {"thickness": 8, "outlinewidth": 0, "ypad": 0, "nticks": 3},
        "xgap": 1,
        "ygap": 1,
    }
    axis = {"showgrid": False, "zeroline": False, "automargin": True, "tickfont": {"size": 11}}
    across = {"tickvals": list(range(len(passage))), "ticktext": passage, "range": [left - 0.5, left + in_view - 0.5]}
    down = {"tickvals": list(range(len(question))), "ticktext": question, "autorange": "reversed", "fixedrange": True}
    layout = {
        "xaxis": axis | across | {"tickangle": -55},
        "yaxis": axis | down,
        "height": 65 + _ROW_PIXELS * len(question),
        "margin": {"l": 0, "r": 0, "t": 0, "b": 0},
        "dragmode": "pan",
    }
    return go.Figure([trace], layout)
