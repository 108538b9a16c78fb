"""A job's card, whatever its kind."""

from collections.abc import Callable

import joblib
import streamlit as st

from condattn.core.progress import seconds_left
from condattn.core.wording import counted
from condattn.jobs.job import Job, RunProgress, State, all_jobs
from condattn.ui import charts
from condattn.ui.memory import expander, kept
from condattn.ui.messages import in_page_words, plain, reported

_BADGES = {"running": "blue", "done": "green", "failed": "red", "cancelled": "gray"}
_MOST_SHOWN = 8


def show_jobs(kind: str, how_to_start: str, show_outcome: Callable[[Job], None]) -> None:
    jobs = [job for job in all_jobs() if not job.study and job.kind == kind]
    if not jobs:
        st.info(f"{how_to_start} It goes on if you close this tab.", icon=":material/show_chart:")
    states = [job.state() for job in jobs]
    older = sum(state != "running" for state in states[_MOST_SHOWN:])
    cards = st.container()
    show_all = older and st.toggle(f"Show {counted(older, 'older job')}", **kept("older_jobs"))
    for position, (job, state) in enumerate(zip(jobs, states, strict=True)):
        if state == "running" or position < _MOST_SHOWN or show_all:
            with cards.container(border=True, key=f"job-{job.folder.name}"), reported():
                _follow(job) if state == "running" else _show_ended(job, state, show_outcome, position == 0)


def _show_ended(job: Job, state: State, show_outcome: Callable[[Job], None], newest: bool) -> None:
    _show_title(job, state)
    show_outcome(job)
    if state != "done" and not job.experiment and st.button("Resume", key=f"resume {job.folder.name}"):
        job.resume()
        st.rerun()
    if any(run.epochs or run.objectives for run in job.progress()):
        with (folded := expander("Learning curves", f"curves {job.folder.name}", expanded=newest)):
            _show_curves(job, job.progress() if folded.open else [])


def _show_title(job: Job, state: State) -> None:
    """With Cancel or Dismiss, and the log of one that failed."""
    row = st.container(horizontal=True, vertical_alignment="center")
    key = job.folder.name
    row.markdown(f"**{plain(job.title)}** :{_BADGES[state]}-badge[{state}]", width="stretch")
    if state == "running":
        row.button("Cancel", key=f"cancel {key}", on_click=job.cancel)
    else:
        row.button("Dismiss", key=f"dismiss {key}", on_click=job.forget, type="tertiary", help="Its models stay.")
    if state == "failed":
        st.error("This job stopped before it was finished. The end of its log is below.")
        log = in_page_words(job.log()) or "(The log is empty: the process was killed, or the machine was shut down.)"
        st.code(log, None, height=160, wrap_lines=True)


@st.fragment(run_every=1.5)
def _follow(job: Job) -> None:
    if job.state() != "running":
        st.rerun()
    _show_title(job, "running")
    runs = job.progress()
    ended = [run for run in runs if run.ended]
    active = [run for run in runs if not run.ended]
    shares = (run.epochs[-1].epoch / run.epochs[-1].last_epoch for run in active if run.epochs)
    done = f"{len(ended)} of {counted(job.runs, 'run')} done. {_time_left(job, runs)}"
    st.progress(min((len(ended) + sum(shares)) / job.runs, 1.0), done)
    for run in active:
        doing = f"{run.doing} ({run.share:.0%})" if run.share else run.doing
        st.caption(plain(f"{run.model}, seed {run.seed}: {doing.lower()}"))
    _show_curves(job, runs)


def _time_left(job: Job, runs: list[RunProgress]) -> str:
    begun = [run for run in runs if run.epochs]
    if not begun:
        return "" if any(run.objectives for run in runs) else "Getting ready…"
    left = [0.0 if run.ended else seconds_left(run.epochs) for run in begun]
    typical = (sum(left) + sum(report.seconds for run in begun for report in run.epochs)) / len(begun)
    seconds = max((sum(left) + typical * (job.runs - len(begun))) / joblib.cpu_count(), *left)
    amount = f"{seconds / 60:.0f} min" if seconds >= 90 else f"{max(seconds, 1):.0f} s"
    return f"About {amount} left, or more if the scores keep rising."


def _show_curves(job: Job, runs: list[RunProgress]) -> None:
    if drawn := [(run.model, run.seed, run.epochs) for run in runs if run.epochs]:
        charts.show_curves(drawn, job.metric)
    if objectives := [each for run in runs for each in run.objectives]:
        st.altair_chart(charts.objective_curve(objectives))
