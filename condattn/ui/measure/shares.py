"""The shares of classes, overall and by group."""

from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st

from condattn.core import paths
from condattn.core.storage import read_json
from condattn.corpus import example, prose
from condattn.corpus.findings import SHARES, Share, ShareFindings, read_findings
from condattn.corpus.groups import date_columns
from condattn.corpus.jobs import Request, Result
from condattn.files.dates import DATE_ORDERS, PERIODS
from condattn.files.sheets import written
from condattn.ui.measure.charts import shares_chart
from condattn.ui.measure.files import Files, Settings, ask_for_model, given
from condattn.ui.measure.work import offer, result_of
from condattn.ui.memory import kept
from condattn.ui.messages import page_message, plain, warn


def ask(files: Files) -> None:
    if not files.labels:
        st.info(
            "Shares need a few hundred of these texts, drawn at random, with your labels. Add them above, under **Your "
            "texts and labels**. If you have none yet, **What to label** makes the sheet to fill."
        )
        return
    with st.container(horizontal=True):
        grouping = _ask_for_groups(files)
        about = "A model that was trained on the labelled rows cannot be corrected by them, and is set aside."
        model, versions = (
            ({}, []) if files.is_example else ask_for_model("shares model", "Fit one to the labels", about)
        )
    config = files.corpus | files.labels | grouping | model
    if config == example.SHARES:
        _show(read_findings(read_json(example.FOLDER / SHARES)))
    elif result := result_of(Request("shares", config, versions=versions), "Measure the shares", files.is_example):
        show(result)


def _ask_for_groups(files: Files) -> Settings:
    names = files.stream.other_columns
    key = files.corpus["input"]
    dated = date_columns(files.stream)
    options = [name for name in names if name not in dated]
    usual = options.index(example.SHARES["by"]) if files.is_example else None
    st.session_state.setdefault(f"by {key}", None if usual is None else options[usual])
    found = {
        "by": st.selectbox("By", options, None, placeholder="No column", width=200, **kept(f"by {key}")),
        "every": st.selectbox("Every", PERIODS, None, placeholder="No period", width=160, **kept(f"every {key}")),
    }
    if found["every"] and not files.is_example:
        guess = names.index(dated[0]) if len(dated) == 1 else None
        found["date_column"] = st.selectbox("Date column", names, guess, width=160, **kept(f"date {key}"))
        found["date_order"] = st.selectbox(
            "Date order",
            DATE_ORDERS,
            index=None,
            format_func=lambda order: f"{order}: {DATE_ORDERS[order]} first",
            placeholder="Guess",
            width=170,
            **kept(f"order {key}"),
        )
        about = "For dates that are not read otherwise. Write it as in Excel, or in Python's codes, such as %d/%m/%y."
        typed = st.text_input(
            "Date format", max_chars=60, placeholder="such as dd/mm/yy", help=about, width=155, **kept(f"format {key}")
        )
        found["date_format"] = typed.strip() or None
    return given(found)


def show(result: Result) -> None:
    _show(read_findings(result.found))


def _show(found: ShareFindings) -> None:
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
        _offer_downloads(found)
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


def _offer_downloads(found: ShareFindings) -> None:
    def report() -> bytes:
        from condattn.corpus.report import report_html  # here, so that the page opens without Matplotlib

        return report_html(found).encode(errors="replace")

    def table() -> bytes:
        from condattn.corpus.report import write_table

        return written("shares.xlsx", partial(write_table, found=found))

    stem = f"{paths.slug(Path(found.corpus).stem)}-shares"
    with st.container(horizontal=True):
        offer("Report", report, f"{stem}.html", type="primary")
        offer("Table", table, f"{stem}.xlsx")
