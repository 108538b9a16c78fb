"""The shares of classes, overall and by group."""

from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from condattn.core import paths
from condattn.corpus import example, prose
from condattn.corpus.findings import Share, ShareFindings, read_findings
from condattn.corpus.groups import date_columns
from condattn.corpus.jobs import Request, Result, for_report, with_earlier_labels
from condattn.files.dates import DATE_ORDERS, PERIODS
from condattn.files.sheets import written
from condattn.ui.measure.charts import shares_chart
from condattn.ui.measure.files import Files, Settings, ask_for_model, given
from condattn.ui.measure.label_files import ask_for_labels
from condattn.ui.measure.work import FILE_TYPES, offer, result_of
from condattn.ui.memory import kept
from condattn.ui.messages import page_message, plain, warn


def ask(files: Files) -> None:
    if not has_labels(files):
        return
    with st.container(horizontal=True):
        grouping = _ask_for_groups(files)
        model, versions = ask_for_stored_model(files)
    config = files.corpus | files.labels | grouping | model
    if config == example.SHARES:
        found = example.findings()
        _show(found, found)
    elif result := measured(Request("shares", config, versions=versions), "Measure the shares", files):
        show(result)


def has_labels(files: Files) -> bool:
    """If there are none, says how to get some."""
    if files.labels:
        return True
    how = "Label them under **Label**, or add those that you have." if files.project else "Start a project with them."
    st.info(f"This needs a few hundred of these texts, drawn at random, with your labels. {how}")
    if files.project:
        with st.columns(2)[0]:
            ask_for_labels(files.project)
    return False


def ask_for_stored_model(files: Files) -> tuple[Settings, list[Any]]:
    about = "A model that was trained on the labelled rows cannot be corrected by them, and is set aside."
    return ({}, []) if files.is_example else ask_for_model(files.key("model"), "Fit one to the labels", about)


def measured(request: Request, button: str, files: Files) -> Result | None:
    """While labelling goes on, the latest result stays in view."""
    earlier = None if request.folder.exists() else with_earlier_labels(request)
    with st.container(horizontal=bool(earlier), vertical_alignment="center"):
        result = result_of(request, "Update" if earlier else button, files.is_example)
        if earlier and not result:
            st.caption(f"The labels or the codebook have changed since this result of {earlier.made}.")
    return result or earlier


def _ask_for_groups(files: Files) -> Settings:
    state = st.session_state
    names = files.stream.other_columns
    dated = date_columns(files.stream)
    options = [name for name in names if name not in dated]
    state.setdefault(files.key("by"), example.SHARES["by"] if files.is_example else None)
    found = {
        "by": st.selectbox("By", options, None, placeholder="No column", width=200, **kept(files.key("by"))),
        "every": st.selectbox("Every", PERIODS, None, placeholder="No period", width=160, **kept(files.key("every"))),
    }
    if found["every"] and not files.is_example:
        state.setdefault(files.key("date"), dated[0] if len(dated) == 1 else None)
        found["date_column"] = st.selectbox("Date column", names, None, width=160, **kept(files.key("date")))
        found["date_order"] = st.selectbox(
            "Date order",
            DATE_ORDERS,
            index=None,
            format_func=lambda order: f"{order}: {DATE_ORDERS[order]} first",
            placeholder="Guess",
            width=170,
            **kept(files.key("order")),
        )
        about = "For dates that are not read otherwise. Write it as in Excel, or in Python's codes, such as %d/%m/%y."
        typed = st.text_input(
            "Date format",
            max_chars=60,
            placeholder="such as dd/mm/yy",
            help=about,
            width=155,
            **kept(files.key("format")),
        )
        found["date_format"] = typed.strip() or None
    return given(found)


def show(result: Result) -> None:
    _show(read_findings(result.found), for_report(result))


def _show(found: ShareFindings, whole_report: ShareFindings) -> None:
    wholes = {each.label: each for each in found.overall}
    left, right = st.columns([2, 3], gap="large")
    with left:
        label = st.pills(
            "Class", wholes, default=found.overall[0].label, required=True, format_func=plain,
            label_visibility="collapsed", **kept(f"measure class {sorted(wholes)}"),
        )  # fmt: skip
        lines = map(plain, prose.answer(found, wholes[label]))
        st.info("\n\n".join([f"**{plain(prose.headline(wholes[label]))}**", *lines]))
        warn(found.warnings)
        with st.container(horizontal=True):
            offer_report(whole_report)
            for kind, suffix in FILE_TYPES.items():
                name = f"{_stem(found)}-shares{suffix}"
                offer(kind, partial(_table_file, name, found), name)
    with right:
        _show_chart(found, label)
        for line in prose.about_few_rows(found):
            st.caption(plain(line))
    st.dataframe(_table([*found.overall, *found.groups(label)]), hide_index=True)
    if gaps := found.differences_in(label):
        st.caption(plain(f"Differences in “{label}”. {prose.about_clear(len(gaps))}"))
        rows = [(each.first, each.second, prose.points(each, wholes[label]), each.clear) for each in gaps]
        st.dataframe(
            pd.DataFrame(rows, columns=["higher", "lower", "difference (95% interval)", "clear"]), hide_index=True
        )
    for note in found.notes:
        st.caption(page_message(note))


def _show_chart(found: ShareFindings, label: str) -> None:
    if not (drawn := prose.drawn(found, label)):
        st.altair_chart(shares_chart(found.overall, f"{found.shares[0].NOUN} of the texts"))
        return
    if found.by and found.every:
        values = list(dict.fromkeys(each.value for each in drawn))
        value = st.selectbox(plain(found.by), values, width=260, **kept(f"measure value {values}"))
        drawn = [each for each in drawn if each.value == value]
    st.altair_chart(shares_chart(drawn, f"{drawn[0].NOUN} of “{label}”"))


def _table(shares: list[Share]) -> pd.DataFrame:
    return pd.DataFrame(
        {"group": each.group or "all texts", "of": each.label, each.NOUN: prose.estimate(each)}
        | {"95% interval": prose.interval(each), each.PLAIN: prose.figure(each, each.counted)}
        | {"texts": each.rows, "labelled": each.labelled, "note": each.note}
        for each in shares
    )


def _stem(found: ShareFindings) -> str:
    return paths.slug(Path(found.corpus).stem)


def offer_report(found: ShareFindings) -> None:
    def report() -> bytes:
        from condattn.corpus.report import report_html  # here, so that the page opens without Matplotlib

        return report_html(found).encode(errors="replace")

    about = "The results, with a methods section, references and BibTeX."
    offer("Report", report, f"{_stem(found)}-report.html", type="primary", help=about)


def _table_file(name: str, found: ShareFindings) -> bytes:
    from condattn.corpus.report import write_table

    return written(name, partial(write_table, found=found))
