"""Getting a request's result: at once, or from a job that the visitor starts."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from condattn.corpus import jobs
from condattn.corpus.jobs import Request, Result
from condattn.corpus.projects.folder import Project
from condattn.jobs.dependants import consequences_of_deleting, delete_for_good
from condattn.jobs.job import Job
from condattn.ui.memory import kept
from condattn.ui.messages import page_message, plain
from condattn.ui.resources import confirm_deletion
from condattn.ui.visitors import read_only

FILE_TYPES = {"Workbook": ".xlsx", "CSV": ".csv"}
DOWNLOAD: dict[str, Any] = {"on_click": "ignore", "icon": ":material/download:"}


def result_of(request: Request, button: str, is_quick: bool) -> Result | None:
    if is_quick or read_only():
        return _at_once(repr((request, request.project and request.project.record.seed)), request)
    job = jobs.job_of(request)
    if request.folder.exists():
        if job and job.state() == "done":
            job.forget()
        return jobs.read_result(request.folder)
    if job and job.state() == "running":
        st.session_state["measure followed"] = job.folder
        _follow(job)
        return None
    if job and job.state() == "failed":
        st.error(
            page_message(job.log()) or "The job was killed, or the machine was shut down.", icon=":material/error:"
        )
    if st.button(button, type="primary", icon=":material/play_arrow:"):
        if job:
            job.forget()
        jobs.start(request)
        st.rerun()
    return None


@st.cache_resource(max_entries=16, show_spinner="Reading the texts…")
def _at_once(key: str, _request: Request) -> Result:
    return jobs.at_once(_request)


@st.fragment(run_every=1)
def _follow(job: Job) -> None:
    if job.state() != "running":
        st.rerun()
    doing, share = next(((run.doing, run.share) for run in job.progress()), ("Starting", 0.0))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(min(share, 1.0), plain(f"{job.title}: {doing.lower()}. It goes on if you close this tab."))
        st.button("Cancel", key=f"cancel {job.folder.name}", on_click=job.cancel)


def show_other_jobs() -> None:
    """Those that the open tab did not ask for, as after a reload."""
    followed = st.session_state.pop("measure followed", None)
    for job in jobs.corpus_jobs() if not read_only() else ():
        if job.folder != followed and job.state() == "running":
            _follow(job)


def earlier_result(place: Any, project: Project | None) -> Result | None:
    """What jobs have made stays until it is deleted."""
    made = {} if read_only() else jobs.kept_results(project)
    if not (results := {folder.name: (folder, each) for folder, each in made.items()}):
        return None
    titles = {name: f"{result.request.title}, {result.made}" for name, (_, result) in results.items()}
    looks: dict[str, Any] = {"placeholder": "Open an earlier result", "label_visibility": "collapsed", "width": 210}
    if not (name := place.selectbox("Earlier results", titles, None, titles.get, **looks, **kept("measure earlier"))):
        return None
    folder, result = results[name]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(plain(titles[name]), anchor=False, width="content")
        st.button("Back to measuring", on_click=st.session_state.update, args=({"measure earlier": None},))
        if st.button("Delete…", type="tertiary"):
            confirm_deletion(titles[name], partial(delete_for_good, folder), consequences_of_deleting(folder))
    st.caption(plain(" · ".join(f"{what}: {', '.join(names)}" for what, names in result.request.inputs.items())))
    return result


def ask_for_file(stem: str) -> str:
    about = "In CSV, a text that starts with =, +, - or @ gets an apostrophe, so that it cannot run as a formula."
    chosen = st.segmented_control(
        "File", FILE_TYPES, default="Workbook", required=True, help=about, **kept("measure file")
    )
    return stem + FILE_TYPES[chosen]


def offer(label: str, content: Callable[[], bytes], name: str, **looks: Any) -> None:
    st.download_button(label, content, name, **DOWNLOAD, **looks)
