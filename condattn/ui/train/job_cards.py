"""The jobs on the Train page."""

from pathlib import Path

import joblib
import streamlit as st

from condattn.classify.config import MAIN
from condattn.classify.experiments.folder import Experiment
from condattn.classify.experiments.table import cells_of, warnings_of
from condattn.classify.record import read_record
from condattn.core import paths
from condattn.core.checkpoint import CLASSIFIER
from condattn.core.progress import seconds_left
from condattn.core.wording import counted
from condattn.jobs.job import Job, RunProgress, all_jobs
from condattn.ui import charts, experiment_controls
from condattn.ui.frame import go_to
from condattn.ui.job_parts import show_title
from condattn.ui.memory import expander, kept
from condattn.ui.messages import plain, reported, warn
from condattn.ui.models import followed, models_of, open_in_compare
from condattn.ui.score_tables import show_table, show_verdicts

_MOST_SHOWN = 8


def show_jobs() -> None:
    jobs = [job for job in all_jobs() if not job.study and job.kind == CLASSIFIER]
    if not jobs:
        st.info(
            "Press **Start**, and the learning curves appear here. On `starter` they take about a minute. "
            "Training goes on if you close this tab.",
            icon=":material/show_chart:",
        )
    states = [job.state() for job in jobs]
    older = sum(state != "running" for state in states[_MOST_SHOWN:])
    cards = st.container()
    show_all = older and st.toggle(f"Show {counted(older, 'older job')}", **kept("older_jobs"))
    for position, (job, state) in enumerate(zip(jobs, states, strict=True)):
        if state == "running" or position < _MOST_SHOWN or show_all:
            with cards.container(border=True, key=f"job-{job.folder.name}"):
                if state == "running":
                    _follow(job)
                else:
                    _show_ended(job, newest=position == 0)


@st.fragment(run_every=1.5)
def _follow(job: Job) -> None:
    if job.state() != "running":
        st.rerun()
    show_title(job, "running")
    runs = job.progress()
    ended, active = [run for run in runs if run.ended], [run for run in runs if not run.ended]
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
        return "Getting ready…"
    left = [0.0 if run.ended else seconds_left(run.epochs) for run in begun]
    typical = (sum(left) + sum(report.seconds for run in begun for report in run.epochs)) / len(begun)
    seconds = max((sum(left) + typical * (job.runs - len(begun))) / joblib.cpu_count(), *left)
    amount = f"{seconds / 60:.0f} min" if seconds >= 90 else f"{max(seconds, 1):.0f} s"
    return f"About {amount} left, or more if the scores keep rising."


def _show_curves(job: Job, runs: list[RunProgress]) -> None:
    if drawn := [(run.model, run.seed, run.epochs) for run in runs if run.epochs]:
        charts.show_curves(drawn, job.metric)


def _show_ended(job: Job, newest: bool) -> None:
    state, key, runs = job.state(), job.folder.name, job.progress()
    show_title(job, state)
    with reported():
        experiment = Experiment(paths.home() / "experiments" / job.experiment) if job.experiment else None
        models = _show_experiment(experiment) if experiment else _show_models(job)
        with st.container(horizontal=True):
            if models and st.button("Compare these", key=f"compare {key}", type="primary"):
                open_in_compare(models)
            if experiment and experiment.manifest.exists() and st.button("See the results", key=f"results {key}"):
                go_to("results", experiments=[job.experiment])
            if experiment and experiment.folder.exists() and state != "done":
                experiment_controls.show_buttons(experiment)
        if any(run.epochs for run in runs):
            folded = expander("Learning curves", f"curves {key}", expanded=newest)
            with folded:
                _show_curves(job, runs if folded.open else [])


def _show_models(job: Job) -> list[Path]:
    """Gives those that are still here."""
    if not (records := {name: read_record(file) for name, file in job.records().items()}):
        return []
    show_table(cells := cells_of("", records.values()))
    st.caption("Test scores in percent. One run each cannot tell a real gap from seed noise.")
    models, news = followed({name: record.identity for name, record in records.items()})
    warn(warnings_of(cells))
    for line in news:
        st.caption(plain(line))
    return [model.folder for model in models]


def _show_experiment(experiment: Experiment) -> list[Path]:
    """Gives the models that are worth comparing."""
    if not experiment.folder.exists():
        st.caption("This experiment's folder has been removed.")
        return []
    experiment_controls.show_state(experiment)
    if not (cells := cells_of(experiment.name, experiment.records()[0])):
        return []
    show_verdicts(experiment, cells)
    show_table(cells)
    models, news = models_of(experiment, [cell for cell in cells if cell.arm == MAIN])
    for line in news:
        st.caption(plain(line))
    return [model.folder for model in models]
