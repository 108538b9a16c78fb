"""A regression on the corpus's columns, with its coefficients drawn."""

from functools import partial

import pandas as pd
import streamlit as st

from condattn.corpus import example, prose
from condattn.corpus.findings import RegressionFindings, ShareFindings, read_findings
from condattn.corpus.jobs import Request, Result, for_report
from condattn.data.targets import RATING
from condattn.files.sheets import written
from condattn.ui.measure.charts import coefficients_chart
from condattn.ui.measure.files import Files, given
from condattn.ui.measure.shares import ask_for_stored_model, has_labels, measured, offer_report
from condattn.ui.measure.work import offer
from condattn.ui.memory import kept
from condattn.ui.messages import page_message, plain, warn


def ask(files: Files) -> None:
    if not has_labels(files):
        return
    state = st.session_state
    classes = files.project.codebook.names if files.project else example.CLASSES
    state.setdefault(files.key("outcome"), classes[0] if classes else None)
    state.setdefault(files.key("on"), example.REGRESSION["on"] if files.is_example else [])
    wanted = {}
    with st.container(horizontal=True):
        if files.labels.get("task") != RATING:
            wanted["outcome"] = st.selectbox("Outcome", classes, width=200, **kept(files.key("outcome")))
        columns = files.stream.other_columns
        wanted["on"] = st.multiselect(
            "Explained by", columns, placeholder="Columns", width=380, **kept(files.key("on"))
        )
        about = "The value that a column's others are compared with, in place of the commonest. Put ; between several."
        typed = st.text_input(
            "Against", placeholder="column=value", help=about, width=220, **kept(files.key("against"))
        )
        wanted["reference"] = [each.strip() for each in typed.split(";") if each.strip()] or None
        model, versions = ask_for_stored_model(files)
    if not wanted["on"]:
        lack = "" if columns else " These texts came with no other column."
        st.info(f"Choose columns under **Explained by**, to see how the labels go with them.{lack}")
        return
    config = files.corpus | files.labels | given(wanted) | model
    if config == example.CORPUS | example.LABELS | example.REGRESSION:
        found = example.findings()
        _show(found, found)
    elif result := measured(Request("regress", config, versions=versions), "Fit the regression", files):
        show(result)


def show(result: Result) -> None:
    _show(read_findings(result.found), for_report(result))


def _show(shares: ShareFindings, whole_report: ShareFindings) -> None:
    found = shares.regression
    assert found is not None
    left, right = st.columns([2, 3], gap="large")
    with left:
        st.info(f"**{plain(prose.regression_headline(found))}**\n\n{plain(prose.about_regression(found))}")
        warn(shares.warnings)
        with st.container(horizontal=True):
            offer_report(whole_report)
            offer("CSV", partial(_table_file, found), "coefficients.csv")
    with right:
        st.altair_chart(coefficients_chart(found))
    rows = [
        {"term": each.term, "against": each.reference or "", "coefficient": prose.coefficient(each, each.estimate)}
        | {"95% interval": prose.coefficient_interval(each), "uncorrected": prose.coefficient(each, each.uncorrected)}
        for each in found.coefficients
    ]
    st.dataframe(pd.DataFrame(rows), hide_index=True)
    for note in shares.notes:
        st.caption(page_message(note))


def _table_file(found: RegressionFindings) -> bytes:
    from condattn.corpus.report import write_coefficients  # here, so that the page opens without Matplotlib

    return written("coefficients.csv", partial(write_coefficients, found=found))
