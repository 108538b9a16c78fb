"""Starting an alignment, and following it."""

from typing import Any

import altair as alt
import pandas as pd
import streamlit as st

from condattn.align.config import IDENTICAL, UNSUPERVISED, AlignConfig
from condattn.align.kind import ALIGNMENT, start_alignment
from condattn.align.record import read_align_record
from condattn.align.run import read_inputs
from condattn.core.progress import Watcher
from condattn.jobs.job import Job, all_jobs
from condattn.resources import library
from condattn.resources.catalogue import PIECE_VECTORS
from condattn.ui import choices
from condattn.ui.charts import TRIMMED
from condattn.ui.frame import go_to
from condattn.ui.job_parts import show_title
from condattn.ui.memory import kept
from condattn.ui.messages import plain, reported, said
from condattn.ui.scored_runs import models_made_by
from condattn.ui.uploads import upload

_STARTS = {"Words spelled alike": IDENTICAL, "Nothing": UNSUPERVISED, "A dictionary": None}
_SIDES = {"source": "Vectors in the lexicon's language", "target": "Vectors in the texts' language"}
_DICTIONARY_TYPES = ["txt", "csv", "tsv", "xlsx"]


def show_form() -> None:
    here = {name: its for name, its in library.identities_here("vectors").items() if name not in PIECE_VECTORS}
    options = {side: choices.for_form(f"{side} vectors", here, "set of vectors") for side in _SIDES}
    typed: dict[str, Any] = {"placeholder": "Choose, or type a path", "accept_new_options": True}
    source, target = (
        column.selectbox(label, options[side], None, **typed, **kept(f"{side} vectors"))
        for column, (side, label) in zip(st.columns(2), _SIDES.items(), strict=True)
    )
    is_ready = False
    with reported():
        for side, label in _SIDES.items():
            choices.require(choices.from_options(f"{side} vectors"), here, "set of vectors", label)
        is_ready = bool(source and target)
    st.caption(
        "Two sets of the same width, such as fastText's files (fasttext.cc) or spaCy's large models. Add them in the "
        "**Library**, or type where they are on this machine."
    )
    about = "Words spelled alike suit most languages of one script. Nothing works only for vectors trained alike."
    how = st.segmented_control(
        "Start from", _STARTS, default=next(iter(_STARTS)), required=True, help=about, **kept("start")
    )
    start = _STARTS[how] or upload("A word and its translation in each row", _DICTIONARY_TYPES, "seed dictionary")
    test = upload("Optional: other pairs of words, to score it on", _DICTIONARY_TYPES, "test dictionary")
    if st.button("Align", type="primary", icon=":material/play_arrow:", disabled=not (is_ready and start)):
        with reported(), st.spinner("Reading the vectors…"):
            config = AlignConfig(str(source).strip(), str(target).strip(), str(start), str(test) if test else None)
            read_inputs(config, Watcher())
            start_alignment(config)


def show_jobs() -> None:
    if not (jobs := [job for job in all_jobs() if job.kind == ALIGNMENT]):
        st.info(
            "Press **Align**, and its curve appears here. It takes a few minutes, and goes on if you close this tab.",
            icon=":material/show_chart:",
        )
    for job in jobs:
        with st.container(border=True), reported():
            (_follow if job.state() == "running" else _show_ended)(job)


@st.fragment(run_every=1.5)
def _follow(job: Job) -> None:
    if job.state() != "running":
        st.rerun()
    show_title(job, "running")
    st.caption(plain(next((run.doing for run in job.progress()), "Getting ready") + "…"))
    _show_curve(job)


def _show_ended(job: Job) -> None:
    show_title(job, job.state())
    for file in job.records().values():
        record = read_align_record(file)
        scored = f" Test: {record.score_text}." * (record.precision_at_1 is not None)
        (st.success if record.converged else st.warning)(said(record.verdict + scored))
    for name in models_made_by(job):
        if st.button(plain(f"Open {name}"), key=f"open {job.folder.name}", type="primary"):
            go_to("translate", alignment=name, translate_tab="Look up a word")
    _show_curve(job)


def _show_curve(job: Job) -> None:
    if objectives := [each for run in job.progress() for each in run.objectives]:
        table = pd.DataFrame(enumerate(objectives, 1), columns=["step", "objective"])
        steps = alt.X("step:Q", axis=alt.Axis(tickMinStep=1, format="d"), scale=alt.Scale(domainMin=1, nice=False))
        closeness = alt.Y("objective:Q", title="objective", scale=alt.Scale(zero=False), axis=TRIMMED)
        st.altair_chart(alt.Chart(table, height=230).mark_line(color="#e69f00").encode(steps, closeness))
