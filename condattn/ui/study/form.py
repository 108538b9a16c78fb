"""Asking for a study."""

from dataclasses import replace
from typing import Any

import streamlit as st

from condattn.classify.config import Config
from condattn.files.dataset_file import DataFile, columns_of
from condattn.studies.config import BEST, EFFORTS, JUDGES, MODELS, StudyConfig
from condattn.studies.jobs import start_study
from condattn.ui.frame import go_to
from condattn.ui.inputs import ask_for_data, ask_for_lexicons, ask_for_reading
from condattn.ui.memory import kept
from condattn.ui.messages import reported
from condattn.ui.uploads import cached

_JUDGES = {key: "the best models" if key == BEST else MODELS[key].name for key in JUDGES}


def show_form() -> None:
    left, right = st.columns(2, gap="large")
    source = lexicons = group = None
    with left, reported():
        source = ask_for_data("study", for_training=False)
        if isinstance(source, DataFile):
            source = replace(source, split_column=None)  # which `condattn study` has no flag for
            others = [
                name
                for name in cached(columns_of, source).names
                if name not in (source.text_column, source.label_column)
            ]
            about = "Rows that share a value here, such as an author, are never split between training and testing."
            if others:
                group = st.selectbox(
                    "Group column", others, None, placeholder="None", help=about, **kept(f"group {source.path}")
                )
    with right:
        with reported():
            lexicons = ask_for_lexicons("study", ("afinn",))
        reading = ask_for_reading("study")
        effort_column, judge_column = st.columns([2, 3])
        effort = effort_column.segmented_control(
            "Effort", list(EFFORTS), default="quick", required=True, **kept("effort"),
            help="Quick takes a minute or two for each 1,000 rows. Thorough repeats more, and adds larger networks.",
        )  # fmt: skip
        judge = judge_column.selectbox(
            "The verdict is about", JUDGES, format_func=lambda key: _JUDGES[key], **kept("judge"),
            help="By default, the verdict compares the best model with the lexicon and the best without it. "
            "You can choose one model instead.",
        )  # fmt: skip
        about = "Adds the sentence encoder with its top layers trained. That can take an hour for 1,000 rows."
        tuned = effort == "thorough" and st.toggle("Fine-tune", help=about, **kept("study tuned"))
        ready = source is not None and lexicons is not None
        if (
            st.button("Does the lexicon help?", type="primary", icon=":material/science:", disabled=not ready)
            and lexicons
        ):
            with reported():
                data: dict[str, Any] = {"data": source} if isinstance(source, DataFile) else {"dataset": source}
                base = Config(lexicons=lexicons.names, lexicon_format=lexicons.format, **data, **reading)
                with st.spinner("Checking the rows and the lexicon…"):
                    study = start_study(
                        StudyConfig(base, effort=effort, judge=judge, group_column=group, fine_tune=tuned)
                    )
                go_to("study", {"study": study.name}, study_tab="Findings")
