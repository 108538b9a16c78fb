"""The Library's projects: open and delete."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from condattn.core.errors import UserError, plain_message
from condattn.core.storage import size_on_disk
from condattn.core.wording import counted
from condattn.corpus.projects.folder import all_projects
from condattn.corpus.projects.refitting import delete_project
from condattn.jobs.dependants import consequences_of_deleting
from condattn.ui.frame import go_to, size_text
from condattn.ui.messages import warn
from condattn.ui.resources import confirm_deletion, pick_own
from condattn.ui.visitors import read_only


def show_projects() -> None:
    if read_only():
        st.info("This demo shows no projects. Run condattn on your own machine to label and measure your texts.")
        return
    if not (projects := all_projects()):
        st.info("A project keeps a corpus with its codebook, labels and results. Start one in **Measure**.")
        return
    rows: dict[str, dict[str, Any]] = {}
    for name, project in projects.items():
        try:
            record = project.record
            rows[name] = {
                "name": name,
                "corpus": record.corpus,
                "texts": record.texts,
                "labelled": project.ledger.labelled_rows(),
                "coders": ", ".join(project.ledger.coders()),
                "started": record.made,
                "size": size_text(size_on_disk(project.folder)),
            }
        except UserError as error:
            warn([plain_message(error)])
    st.dataframe(pd.DataFrame(rows.values()), hide_index=True)
    left, _ = st.columns(2, gap="large")
    with left:
        if not (chosen := pick_own("Open or delete", list(projects), "Choose a project", "picked project")):
            return
        with st.container(horizontal=True):
            if st.button("Open in Measure"):
                go_to("measure", {"project": chosen})
            if st.button("Delete…"):
                labels = (
                    f"the labels of {counted(rows[chosen]['labelled'], 'text')}" if chosen in rows else "its labels"
                )
                lost = [f"This also deletes its copy of the corpus, its results, and {labels}."]
                project = projects[chosen]
                confirm_deletion(
                    chosen, partial(delete_project, project), lost + consequences_of_deleting(project.folder)
                )
