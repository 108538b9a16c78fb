"""Dictionary scores, and a model's predictions, for each text."""

import streamlit as st

from condattn.core.wording import counted
from condattn.corpus import prose
from condattn.corpus.jobs import Request, Result
from condattn.ui.measure.charts import CLICK, drivers_chart
from condattn.ui.measure.files import Files, ask_for_model, ask_for_word_lists
from condattn.ui.measure.hits import look_for
from condattn.ui.measure.work import ask_for_file, offer, result_of
from condattn.ui.memory import kept
from condattn.ui.messages import page_message, plain, warn


def ask(files: Files) -> None:
    side, main = st.columns([2, 3], gap="large")
    with side:
        lexicons, versions = ask_for_word_lists(files)
        model, version = ask_for_model("score model", "None", "Its prediction for each text stands beside the scores.")
        file = ask_for_file("scores")
    with main:
        if not lexicons["lexicons"] and not model:
            st.info("Choose **Lexicons** to score the texts with, or a **Model** to classify them, or both.")
            return
        request = Request("score", files.corpus | lexicons | model, file, versions + version)
        if result := result_of(request, "Score the texts", files.is_example and not model):
            show(result)


def show(result: Result) -> None:
    rows = result.found["rows"]
    columns = {each["column"]: each for each in result.found["columns"] if each["drivers"]}
    warn(result.warnings)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = next(iter(columns), None)
        if len(columns) > 1:
            name = st.selectbox("Column", columns, width=280, **kept(f"measure column {list(columns)[:3]}"))
        offer(f"Download {counted(rows, 'row')}", result.sheet, result.request.file, type="primary")
    if name is None:
        return
    column = columns[name]
    drivers = column["drivers"]
    unit = "of a text's words" if column["is_category"] else "in the texts that have a hit"
    top = ", ".join(f"“{each['entry']}”" for each in drivers[:3])
    st.info(
        plain(
            f"“{name}” averages {prose.mean_score(column)} {unit}. It is driven most by "
            f"{top}. Click a bar to read its hits."
        )
    )

    def clicked() -> None:
        for point in st.session_state["measure bars"].selection[CLICK]:
            look_for(point["entry"], result.request)

    st.altair_chart(drivers_chart(drivers), key="measure bars", on_select=clicked)
    for note in result.notes:
        st.caption(page_message(note))
