"""The jobs on the Train page."""

import streamlit as st

from condattn.classify.config import MAIN
from condattn.classify.experiments.folder import Experiment
from condattn.classify.experiments.results import Results
from condattn.classify.record import read_record
from condattn.classify.stored import StoredModel
from condattn.core.checkpoint import CLASSIFIER
from condattn.jobs.job import Job
from condattn.ui import experiment_controls
from condattn.ui.frame import go_to
from condattn.ui.job_parts import show_jobs
from condattn.ui.messages import plain
from condattn.ui.models import followed, models_of, open_in_compare
from condattn.ui.score_tables import show_table, show_verdicts


def show_training_jobs() -> None:
    how = "Press **Start**, and the learning curves appear here. On `starter` training takes about a minute."
    show_jobs(CLASSIFIER, how, _show_outcome)


def _show_outcome(job: Job) -> None:
    experiment = Experiment(job.works_on) if job.works_on else None
    key = job.folder.name
    models, news = _show_experiment(experiment) if experiment else _show_models(job)
    for line in news:
        st.caption(plain(line))
    with st.container(horizontal=True):
        if models and st.button("Compare these", key=f"compare {key}", type="primary"):
            open_in_compare([model.folder for model in models])
        if experiment and experiment.manifest.exists() and st.button("See the results", key=f"results {key}"):
            go_to("results", experiments=[job.experiment], results_tab="Classifiers")
        if experiment and experiment.folder.exists() and job.state() != "done":
            experiment_controls.show_buttons(experiment)


def _show_models(job: Job) -> tuple[list[StoredModel], list[str]]:
    """This and the next give the models that are worth comparing, as `followed` does."""
    if records := {name: read_record(file) for name, file in job.records().items()}:
        show_table(Results.of(job.folder, list(records.values())).table)
    return followed({name: record.identity for name, record in records.items()})


def _show_experiment(experiment: Experiment) -> tuple[list[StoredModel], list[str]]:
    if not experiment.folder.exists():
        return [], ["This experiment's folder has been removed."]
    experiment_controls.show_state(experiment)
    if not (records := experiment.records()[0]):
        return [], []
    results = Results.of(experiment.folder, records)
    show_verdicts(results.on_lexicons)
    show_table(results.table)
    return models_of(experiment, [cell for cell in results.cells if cell.arm == MAIN])
