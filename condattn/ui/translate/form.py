"""Starting an alignment, and following it."""

from typing import Any

import streamlit as st

from condattn.align.config import IDENTICAL, UNSUPERVISED, AlignConfig
from condattn.align.kind import start_alignment
from condattn.align.record import ALIGNMENT, read_align_record
from condattn.align.run import read_inputs
from condattn.core.progress import Watcher
from condattn.jobs.job import Job
from condattn.resources import library
from condattn.resources.catalogue import INCLUDED_VECTORS
from condattn.ui import choices
from condattn.ui.frame import go_to
from condattn.ui.job_parts import show_jobs
from condattn.ui.memory import kept
from condattn.ui.messages import page_message, plain, reported
from condattn.ui.scored_runs import models_made_by
from condattn.ui.uploads import upload

_STARTS = {"Words spelled alike": IDENTICAL, "Nothing": UNSUPERVISED, "A dictionary": None}
_SIDES = {"source": "Vectors in the lexicon's language", "target": "Vectors in the texts' language"}
_DICTIONARY_TYPES = ["txt", "csv", "tsv", "xlsx", "gz"]


def show_form() -> None:
    here = {name: its for name, its in library.identities_here("vectors").items() if name not in INCLUDED_VECTORS}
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
    about = (
        "Words spelled alike suit most languages that share a script. "
        "Starting from nothing works only if both sets of vectors were trained in the same way."
    )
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


def show_alignment_jobs() -> None:
    show_jobs(ALIGNMENT, "Press **Align**, and its curve appears here. That takes a few minutes.", _show_outcome)


def _show_outcome(job: Job) -> None:
    for file in job.records().values():
        record = read_align_record(file)
        scored = f" Test: {record.score_text}." if record.precision_at_1 is not None else ""
        (st.success if record.converged else st.warning)(page_message(record.verdict + scored))
    for name in models_made_by(job):
        if st.button(plain(f"Open {name}"), key=f"open {job.folder.name}", type="primary"):
            go_to("translate", alignment=name, translate_tab="Look up a word")
