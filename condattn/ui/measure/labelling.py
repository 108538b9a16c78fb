"""A sheet of rows to label."""

import secrets
from typing import Any

import pandas as pd
import streamlit as st

from condattn.core.wording import counted
from condattn.corpus import prose
from condattn.corpus.config import RANDOM, UNCERTAIN
from condattn.corpus.jobs import Request, Result
from condattn.ui.measure.files import Files, Settings, ask_for_model
from condattn.ui.measure.work import ask_for_file, offer, result_of
from condattn.ui.memory import kept
from condattn.ui.messages import warn

_SEED = "measure seed"
_PICKS = {
    RANDOM: "For shares: the more of them you label, the narrower the intervals.",
    UNCERTAIN: f"For a slightly better model. {prose.ABOUT_UNCERTAIN}",
}


def ask(files: Files) -> None:
    side, main = st.columns([1, 2], gap="large")
    with side:
        pick = st.radio(
            "Pick", _PICKS, format_func="{} rows".format, captions=list(_PICKS.values()), **kept("measure pick")
        )
        model: Settings = {}
        versions: list[Any] = []
        if pick == UNCERTAIN:
            model, versions = ask_for_model("next model", "Fit one to the labels", "The one that is to be uncertain.")
        rows = st.number_input("Rows", 1, 5_000, 300, 50, **kept("measure rows"))
        file = ask_for_file("to-label")
    with main:
        if pick == UNCERTAIN and not model and not files.labels:
            st.info("Only a model can be uncertain. Choose a **Model**, or start with random rows.")
            return
        wanted = {"pick": pick, "rows": rows}
        if pick == RANDOM:  # a visit keeps its seed, so that another kind of file has the same rows
            wanted["seed"] = st.session_state.setdefault(_SEED, secrets.randbits(32))
        request = Request("next", files.corpus | files.labels | model | wanted, file, versions)
        is_quick = request.is_small if pick == RANDOM else files.is_example and not model
        if result := result_of(request, "Pick the rows", is_quick):
            show(result)
    if result and pick == RANDOM:
        about = "For a second batch. If you add the first batch's sheet above, none of its rows is drawn again."
        side.button("Draw other rows", icon=":material/shuffle:", help=about, on_click=_draw_again)


def _draw_again() -> None:
    st.session_state[_SEED] = secrets.randbits(32)


def show(result: Result) -> None:
    warn(result.warnings)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            "**Fill in the sheet's column “label”**, and add it beside your texts as a filled sheet.", width="stretch"
        )
        offer(f"Download {counted(len(result.found), 'row')}", result.sheet, result.request.file, type="primary")
    st.dataframe(pd.DataFrame(result.found), hide_index=True, height=420)
