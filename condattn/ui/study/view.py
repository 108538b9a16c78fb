"""One study: how far it is, and what it has found."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from condattn.classify.jobs import jobs_of_study, remove_study, resume_study, study_is_running
from condattn.classify.study import prose
from condattn.classify.study.charts import INK, chart, inline_svg
from condattn.classify.study.findings import scores_so_far
from condattn.classify.study.folder import StudyFolder, own_studies, shipped_study
from condattn.classify.study.gaps import HELPS, HURTS
from condattn.classify.study.report import CHARTS, heatmap_html, report_html
from condattn.classify.study.rows import Rows
from condattn.core.wording import counted
from condattn.ui import memory
from condattn.ui.memory import kept
from condattn.ui.messages import in_page_words, plain, reported, said
from condattn.ui.models import open_in_compare
from condattn.ui.resources import confirm_deletion
from condattn.ui.study.audit import show_columns, show_revision
from condattn.ui.visitors import may_share, read_only

_SHIPPED = "starter (a model-written example)"
_BOXES = {HELPS: st.success, HURTS: st.error}
_INKS = f"<style>svg {{color: {INK}}} @media (prefers-color-scheme: dark) {{svg {{color: #e9ebef}}}}</style>"


def show_studies() -> None:
    studies = {each.name: each for each in own_studies()} | {_SHIPPED: shipped_study()}
    wanted = st.session_state.get("study") or st.query_params.get("study")
    st.session_state["study"] = wanted if wanted in studies else next(iter(studies))
    row = st.container(horizontal=True, vertical_alignment="center")
    name = row.selectbox("Study", list(studies), label_visibility="collapsed", width=280, **kept("study"))
    study, is_own = studies[name], name != _SHIPPED
    if st.query_params.get("study", name if not is_own else None) != name:
        st.query_params["study"] = name
    if wanted and wanted not in studies:
        st.warning(plain(f"The study {wanted} is not here any more, so this is {name}."))
    if study_is_running(study):
        return _follow(study)
    may_quote = not is_own or may_share("ROWS")
    with row:
        if study.has("findings"):
            _show_buttons(study, is_own, may_quote)
        elif not read_only() and st.button("Resume", type="primary", icon=":material/play_arrow:"):
            resume_study(study)
            st.rerun()
        if is_own and not read_only() and st.button("Remove…", type="tertiary"):
            confirm_deletion(f"the study {name}", partial(remove_study, study))
    if study.has("findings"):
        return _show_findings(study, may_quote, not is_own or may_share("MODELS"))
    st.warning("This study was stopped before it was finished. What is done is kept.", icon=":material/pause:")
    for job in jobs_of_study(study)[:1]:
        if job.state() == "failed" and job.log() and not read_only():
            st.code(in_page_words(job.log()), None, height=120, wrap_lines=True)
    _show_so_far(study)


@st.fragment(run_every=2)
def _follow(study: StudyFolder) -> None:
    if not study_is_running(study):
        st.rerun()
    pieces = study.pieces()
    done = sum(map(study.has, pieces))
    doing = (
        "Getting ready, and fetching a sentence encoder the first time"
        if not done
        else f"Cross-validating: {done} of {len(pieces)} parts done"
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(
            0.9 * done / len(pieces),
            doing if done < len(pieces) else "Auditing the lexicon, and saving the best models",
        )
        for job in jobs_of_study(study)[:1] if not read_only() else ():
            st.button("Cancel", on_click=job.cancel)
    st.caption("It goes on if you close this tab. Results appear here as they come.")
    _show_so_far(study)


def _show_so_far(study: StudyFolder) -> None:
    found = scores_so_far(study)
    left, right = st.columns(2, gap="large")
    if found["verdict"]:
        with left:
            _show_answer(found, [prose.reason(study, found)])
    if found["models"]:
        right.image(_chart("ladder", found, study.rows.metric), width="stretch")


def _show_answer(found: dict[str, Any], paragraphs: list[str]) -> None:
    _BOXES.get(found["verdict"], st.info)("\n\n".join([f"**{prose.headline(found)}**", *map(plain, paragraphs)]))


@st.cache_data(max_entries=16, show_spinner=False)
def _chart(name: str, found: dict[str, Any], metric: str) -> str:
    return inline_svg(name, found, metric).replace(INK, "currentColor").replace("</svg>", f"{_INKS}</svg>")


def _show_buttons(study: StudyFolder, is_own: bool, may_quote: bool) -> None:
    found, download = study.read("findings"), dict[str, Any](on_click="ignore", icon=":material/download:")

    def report(texts: bool) -> Callable[[], bytes]:
        return lambda: report_html(study, texts).encode(errors="replace")

    if may_quote:
        st.download_button("Report", report(True), f"{study.name}.html", "text/html", type="primary", **download)
    with st.popover("More downloads"):
        if may_quote or may_share("MODELS"):
            st.download_button("Report without the texts", report(False), f"{study.name}.html", "text/html", **download)
        for name in CHARTS:
            pdf = partial(chart, name, found, study.rows.metric, "pdf")
            st.download_button(f"The {name} as PDF", pdf, f"{name}.pdf", "application/pdf", **download)
    if is_own and st.button(
        "Open in Compare", icon=":material/compare:", help="The best network, beside its baseline."
    ):
        fixed = found["changed"]["fixed"]["shown"] if may_quote else []
        text = " ".join(study.rows.texts[fixed[0]["row"]].split()) if fixed else None
        open_in_compare([study.path / "checkpoints" / name for name in found["compare"]], text)


def _show_findings(study: StudyFolder, may_quote: bool, may_download: bool) -> None:
    found, metric = study.read("findings"), study.rows.metric
    lexicons = " + ".join(name for name, _ in study.manifest["lexicons"])
    left, right = st.columns(2, gap="large")
    with left:
        _show_answer(found, prose.answer(study, found)[: 4 if may_quote else 3])
        st.caption(plain(f"{lexicons} on {len(study.rows.texts):,} rows of {study.rows.name}, {found['date']}."))
        for caveat in prose.caveats(study):
            st.caption(f":material/warning: {said(caveat)}")
    for name in CHARTS[: min(len(found["curve"]), 2)]:  # one point is no curve
        right.image(_chart(name, found, metric), width="stretch")
    if not may_quote:
        return
    revise, columns, changed, doubted = memory.tabs(
        ["Revise the lexicon", "Columns", "Fixed and broken", "Rows to look at again"], "findings_tab"
    )
    with revise, reported():
        if revise.open:
            show_revision(study, found["audit"], may_download)
    with columns:
        if columns.open:
            show_columns(found["audit"]["columns"])
    with changed:
        if changed.open:
            _show_changed(study, found["changed"])
    with doubted:
        if doubted.open:
            _show_disputed(study.rows, found["disputed"])


def _show_changed(study: StudyFolder, changed: dict[str, Any]) -> None:
    st.caption(f"By the model “{changed['name']}”. These are the most striking rows, and not the typical ones.")
    for column, outcome in zip(st.columns(2, gap="large"), ("fixed", "broken"), strict=True):
        column.markdown(f"**{outcome.capitalize()}: {counted(changed[outcome]['rows'], 'row')}**")
        for row in changed[outcome]["shown"]:
            label = study.rows.classes[study.rows.labels[row["row"]]]
            with column.container(border=True):
                st.caption(plain(f"Row {study.rows.numbers[row['row']]}, labelled {label}"))
                st.html(heatmap_html(row))


def _show_disputed(rows: Rows, disputed: list[dict[str, Any]]) -> None:
    if not disputed:
        st.info("The models dispute no label with confidence.")
        return
    st.caption(
        "Every model of the text, having never seen the row, puts it in one other class. The label may be wrong."
    )
    table = pd.DataFrame(
        {"row": rows.numbers[each["row"]], "text": rows.texts[each["row"]], "label": each["label"]}
        | {"the models say": each["said"], "how sure": each["probability"]}
        for each in disputed
    )
    settings = {
        "text": st.column_config.TextColumn(width=640),
        "how sure": st.column_config.NumberColumn(format="percent", step=0.01),
    }
    st.dataframe(table, hide_index=True, column_config=settings)
