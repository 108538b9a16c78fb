"""The jobs on the Train page."""

from pathlib import Path

import streamlit as st

from condattn.classify.config import MAIN
from condattn.classify.experiments.folder import Experiment
from condattn.classify.experiments.table import cells_of, warnings_of
from condattn.classify.record import read_record
from condattn.core import paths
from condattn.core.checkpoint import CLASSIFIER
from condattn.core.wording import counted
from condattn.jobs.job import Job, all_jobs
from condattn.ui import experiment_controls
from condattn.ui.frame import go_to
from condattn.ui.job_parts import follow, show_curves, show_title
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
                    follow(job)
                else:
                    _show_ended(job, newest=position == 0)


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
                go_to("results", experiments=[job.experiment], results_tab="Classifiers")
            if experiment and experiment.folder.exists() and state != "done":
                experiment_controls.show_buttons(experiment)
        if any(run.epochs for run in runs):
            folded = expander("Learning curves", f"curves {key}", expanded=newest)
            with folded:
                show_curves(job, runs if folded.open else [])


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
