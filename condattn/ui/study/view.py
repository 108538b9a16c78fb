"""One study: how far it is, and what it has found."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from condattn.core.wording import counted
from condattn.drawing.plots import INK
from condattn.jobs.dependants import consequences_of_deleting
from condattn.runs.verdict import HELPS, HURTS
from condattn.studies import prose, summary
from condattn.studies.charts import Chart, ScoresChart, charts_of, drawn, inline_svg
from condattn.studies.disclosure import Disclosure, disclose, setup_of
from condattn.studies.findings import StudyFindings, Verdict
from condattn.studies.folder import StudyFolder, shipped_study
from condattn.studies.jobs import resume_study
from condattn.studies.report import changed_row_html, report_html
from condattn.ui import memory
from condattn.ui.frame import go_to
from condattn.ui.memory import kept
from condattn.ui.messages import in_page_words, page_message, plain, reported
from condattn.ui.models import open_in_compare
from condattn.ui.resources import confirm_deletion
from condattn.ui.study.audit import show_columns, show_revision
from condattn.ui.visitors import may_share, read_only

_SHIPPED = "starter (a model-written example)"
_BOXES = {HELPS: st.success, HURTS: st.error}
_INKS = f"<style>svg {{color: {INK}}} @media (prefers-color-scheme: dark) {{svg {{color: #e9ebef}}}}</style>"


def show_studies() -> None:
    studies = {each.name: each for each in StudyFolder.own()} | {_SHIPPED: shipped_study()}
    wanted = st.session_state.get("study") or st.query_params.get("study")
    st.session_state["study"] = wanted if wanted in studies else next(iter(studies))
    row = st.container(horizontal=True, vertical_alignment="center")
    name = row.selectbox("Study", list(studies), label_visibility="collapsed", width=280, **kept("study"))
    study = studies[name]
    is_own = name != _SHIPPED
    if st.query_params.get("study", name if not is_own else None) != name:
        st.query_params["study"] = name
    if wanted and wanted not in studies:
        st.warning(plain(f"The study {wanted} is not here any more, so this is {name}."))
    if study.is_running():
        return _follow(study)
    may_quote = not is_own or may_share("ROWS")
    may_export = not is_own or may_share("MODELS")
    disclosure = disclose(study, may_quote, private_lexicons=may_export) if study.has("findings") else None
    with row:
        if disclosure:
            _show_downloads(study, disclosure, may_export)
            if is_own:
                _offer_best_model(study, disclosure.findings)
                _offer_compare(study, disclosure)
        elif not read_only() and st.button("Resume", type="primary", icon=":material/play_arrow:"):
            resume_study(study)
            st.rerun()
        if is_own and not read_only() and st.button("Remove…", type="tertiary"):
            confirm_deletion(f"the study {name}", study.remove, consequences_of_deleting(study.folder))
    if disclosure:
        return _show_findings(study, disclosure, may_export)
    st.warning("This study was stopped before it was finished. What is done is kept.", icon=":material/pause:")
    for job in study.jobs()[:1]:
        if job.state() == "failed" and job.log() and not read_only():
            st.code(in_page_words(job.log()), None, height=120, wrap_lines=True)
    _show_so_far(study)


@st.fragment(run_every=2)
def _follow(study: StudyFolder) -> None:
    if not study.is_running():
        st.rerun()
    tasks = study.tasks()
    done = sum(map(study.is_done, tasks))
    doing = (
        "Getting ready, and fetching a sentence encoder the first time"
        if not done
        else f"Cross-validating: {done} of {len(tasks)} folds done"
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(
            0.9 * done / len(tasks),
            doing if done < len(tasks) else "Auditing the lexicon, and saving the best models",
        )
        for job in study.jobs()[:1] if not read_only() else ():
            st.button("Cancel", on_click=job.cancel)
    st.caption("It goes on if you close this tab. Results appear here as they come.")
    _show_so_far(study)


def _show_so_far(study: StudyFolder) -> None:
    setup = setup_of(study)
    results = summary.results_of(study)
    verdict = summary.verdict_of(study, results)
    left, right = st.columns(2, gap="large")
    with left:
        if verdict:
            _show_answer(verdict, [prose.reason(setup, verdict)])
        else:
            st.markdown(f"**{plain(prose.question(setup))}**")
    if results:
        chart = ScoresChart(summary.model_scores(study, results), verdict.keys if verdict else (), setup.metric)
        right.image(_svg(chart), width="stretch")


def _show_answer(verdict: Verdict, paragraphs: list[str]) -> None:
    _BOXES.get(verdict.answer, st.info)("\n\n".join([f"**{plain(prose.headline(verdict))}**", *map(plain, paragraphs)]))


@st.cache_data(max_entries=16, show_spinner=False)
def _svg(chart: Chart) -> str:
    return inline_svg(chart).replace(INK, "currentColor").replace("</svg>", f"{_INKS}</svg>")


def _show_downloads(study: StudyFolder, disclosure: Disclosure, may_export: bool) -> None:
    download = dict[str, Any](on_click="ignore", icon=":material/download:")

    def offer_report(label: str, texts: bool, **looks: Any) -> None:
        def report() -> bytes:
            return report_html(disclose(study, texts, private_lexicons=may_export)).encode(errors="replace")

        name = f"{study.name}-{'with' if texts else 'without'}-texts.html"
        st.download_button(label, report, name, "text/html", **download, **looks)

    if disclosure.has_texts:
        offer_report("Report", True, type="primary")
    with st.popover("More downloads"):
        if disclosure.has_texts or may_export:
            offer_report("Report without the texts", False)
        for name, chart in charts_of(disclosure.findings, disclosure.setup.metric).items():
            pdf = partial(drawn, chart, "pdf")
            file = f"{study.name}-{name}.pdf"
            st.download_button(f"The {name} as PDF", pdf, file, "application/pdf", **download)


def _offer_best_model(study: StudyFolder, found: StudyFindings) -> None:
    if read_only() or not (study.folder / "checkpoints" / found.checkpoint).exists():
        return
    name = f"{study.name}/{found.checkpoint}"
    about = plain(f"Classify other texts with “{found.best.name}”. In Library and for commands, its name is {name}.")
    if st.button("Use the best model", icon=":material/straighten:", help=about):
        state: dict[str, Any] = {"measure_tab": "Scores", "score model": name}
        go_to("measure", None, **state)


def _offer_compare(study: StudyFolder, disclosure: Disclosure) -> None:
    if st.button("Open in Compare", icon=":material/compare:", help="The best network, beside its baseline."):
        fixed = disclosure.findings.changed.fixed.shown
        text = " ".join(study.rows.texts[fixed[0].row].split()) if fixed else None
        open_in_compare([study.folder / "checkpoints" / name for name in disclosure.findings.compare], text)


def _show_findings(study: StudyFolder, disclosure: Disclosure, may_export: bool) -> None:
    setup = disclosure.setup
    found = disclosure.findings
    left, right = st.columns(2, gap="large")
    with left:
        audit = [prose.about_the_audit(setup, found.audit)] if disclosure.has_texts else []
        _show_answer(found.verdict, prose.about_the_scores(setup, found) + audit)
        st.caption(plain(f"{' + '.join(setup.lexicons)} on {setup.rows:,} rows of {setup.dataset}, {found.date}."))
        for caveat in setup.caveats:
            st.caption(f":material/warning: {page_message(caveat)}")
    for name, chart in charts_of(found, setup.metric).items():
        if name != "curve" or len(found.curve) > 1:  # one point is no curve
            right.image(_svg(chart), width="stretch")
    if not disclosure.has_texts:
        return
    revise, columns, changed, doubted = memory.tabs(
        ["Revise the lexicon", "Columns", "Fixed and broken", "Rows to look at again"], "findings_tab"
    )
    with revise, reported():
        if revise.open:
            show_revision(study, disclosure, may_export)
    with columns:
        if columns.open:
            show_columns(found.audit.columns)
    with changed:
        if changed.open:
            _show_changed(disclosure)
    with doubted:
        if doubted.open:
            _show_disputed(disclosure)


def _show_changed(disclosure: Disclosure) -> None:
    changed = disclosure.findings.changed
    st.caption(
        plain(f"{prose.about_changed_rows(disclosure.setup, disclosure.findings)} {prose.about_examples(changed)}")
    )
    for column, (name, outcome) in zip(st.columns(2, gap="large"), changed.outcomes.items(), strict=True):
        column.markdown(f"**{name.capitalize()}: {counted(outcome.rows, 'row')}**")
        for each in outcome.shown:
            with column.container(border=True):
                st.caption(plain(f"Row {disclosure.rows[each.row].number}, labelled {disclosure.rows[each.row].label}"))
                st.html(changed_row_html(each))


def _show_disputed(disclosure: Disclosure) -> None:
    if not disclosure.findings.disputed:
        st.info("There is no label that all the models are confident is wrong.")
        return
    st.caption(prose.ABOUT_DISPUTED)
    table = pd.DataFrame(
        {"row": disclosure.rows[each.row].number, "text": disclosure.rows[each.row].text, "label": each.label}
        | {"the models say": prose.models_answer(each)}
        for each in disclosure.findings.disputed
    )
    st.dataframe(table, hide_index=True, column_config={"text": st.column_config.TextColumn(width=640)})
