"""Labels going out of a project in a sheet, and coming in from files."""

from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st

from condattn.core import paths
from condattn.core.settings import declared
from condattn.core.wording import counted
from condattn.corpus.config import RANDOM, LabelledFormat
from condattn.corpus.jobs import Result
from condattn.corpus.projects import sheets
from condattn.corpus.projects.folder import Project, coder_name
from condattn.files.sheets import written
from condattn.ui.measure.files import given
from condattn.ui.measure.work import ask_for_file, offer
from condattn.ui.memory import kept
from condattn.ui.messages import confirm, warn
from condattn.ui.uploads import TABLE_TYPES, TASKS, ask_how_to_read, upload


def offer_sheet(project: Project) -> None:
    st.markdown("**A sheet to fill in**")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        coder = coder_name(st.text_input("For whom", max_chars=40, width=170, live=True, **kept("measure sheet for")))
        rows = st.number_input("Rows", 1, 5_000, 300, 50, width=140, **kept("measure rows"))
        name = ask_for_file(f"{project.name}-{paths.slug(coder)}")
    st.caption("It has that coder's next random rows, which are then kept for them.")
    write = partial(sheets.write_sheet_for, project=project, coder=coder, picked=RANDOM, rows=rows)
    with st.container(horizontal=True):
        offer("Sheet", partial(written, name, write), name, disabled=not coder)
        offer("All labels so far", partial(_all_labels, project), sheets.LABELS_FILE)
        offer("Codebook", partial(sheets.codebook_bytes, project), sheets.CODEBOOK_FILE)


def _all_labels(project: Project) -> bytes:
    return written(sheets.LABELS_FILE, partial(sheets.write_labels, labels=project.ledger.labels()))


def ask_for_labels(project: Project) -> None:
    key = f"measure labels {st.session_state.get('measure additions', 0)}"  # a new key empties the form
    path = upload("A filled sheet, or a random sample of these texts with your labels", TABLE_TYPES, key)
    if not path:
        return
    reading = ask_how_to_read(path, ["text", "label", "coder"], key)
    formats = {name: reading.get(each.name) for name, (each, _) in declared(LabelledFormat).items()}
    values = {"data": [str(path)], "label_column": reading["label_column"], "coder_column": reading["coder_column"]}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        about = "For rows that do not name their coder. A coder's new label of a row replaces their earlier one."
        coder = st.text_input("Whose labels", max_chars=40, placeholder=path.stem, help=about, key=f"{key} coder")
        if not project.codebook.codes and not project.ledger.labelled_rows():
            task = st.selectbox("Each text has", TASKS, None, TASKS.__getitem__, placeholder="Guess", key=f"{key} task")
            values["task"] = task
        wanted = st.button("Add the labels", type="primary")
    if wanted:
        with st.spinner("Finding the texts…"):
            new, warnings = sheets.bring_in(project, given(values | formats), coder.strip() or path.stem)
        _keep_with(project, path)
        st.session_state["measure additions"] = st.session_state.get("measure additions", 0) + 1
        st.session_state["warning"] = "\n".join(warnings)
        confirm(f"Added {counted(new, 'label')}.")


def _keep_with(project: Project, path: Path) -> None:
    """The upload stays for as long as the project does, and goes with it."""
    project.remember({"uploads": [*project.record.config.get("uploads", ()), str(path)]})


def show(result: Result) -> None:
    """Rows to label that a job picked before there were projects."""
    warn(result.warnings)
    offer(f"Download {counted(len(result.found), 'row')}", result.sheet, result.request.file, type="primary")
    st.dataframe(pd.DataFrame(result.found), hide_index=True, height=420)
