"""What every job's card has, whatever its kind."""

import streamlit as st

from condattn.jobs.job import Job, State
from condattn.ui.messages import in_page_words, plain

_BADGES = {"running": "blue", "done": "green", "failed": "red", "cancelled": "gray"}


def show_title(job: Job, state: State) -> None:
    """With Cancel or Dismiss, and the log of one that failed."""
    row, key = st.container(horizontal=True, vertical_alignment="center"), job.folder.name
    row.markdown(f"**{plain(job.title)}** :{_BADGES[state]}-badge[{state}]", width="stretch")
    if state == "running":
        row.button("Cancel", key=f"cancel {key}", on_click=job.cancel)
    else:
        row.button("Dismiss", key=f"dismiss {key}", on_click=job.forget, type="tertiary", help="Its models stay.")
    if state == "failed":
        st.error("This job stopped before it was finished. The end of its log is below.")
        log = in_page_words(job.log()) or "(The log is empty: the process was killed, or the machine was shut down.)"
        st.code(log, None, height=160, wrap_lines=True)
