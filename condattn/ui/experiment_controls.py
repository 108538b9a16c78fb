"""Whether an experiment still runs, and resuming or removing one that does not."""

import streamlit as st

from condattn.classify.experiments.folder import Experiment
from condattn.classify.jobs import resume
from condattn.jobs.dependants import consequences_of_deleting
from condattn.ui.messages import confirm, plain, reported
from condattn.ui.resources import confirm_deletion
from condattn.ui.visitors import read_only


def show_state(experiment: Experiment) -> None:
    left = experiment.unfinished()
    progress = f"{left.done} of {left.planned} runs" if left else "some of its runs"
    if experiment.is_running():
        st.info(plain(f"{experiment.name} is running, with {progress} done."), icon=":material/hourglass_top:")
    elif is_stopped(experiment):
        st.warning(
            plain(f"{experiment.name} was stopped after {progress}. Nothing is running."), icon=":material/pause:"
        )


def is_stopped(experiment: Experiment) -> bool:
    if experiment.unfinished():
        return True
    return not experiment.records()[0] or any(job.state() != "done" for job in experiment.jobs()[:1])


def show_buttons(experiment: Experiment) -> None:
    if read_only() or experiment.is_running():
        return
    name = experiment.name
    if is_stopped(experiment) and st.button("Resume", key=f"resume {name}", icon=":material/play_arrow:"):
        with reported():
            resume(experiment)
            confirm(f"Resumed {name}. The Train page follows it.")
    if st.button("Remove…", key=f"remove experiment {name}", help="Deletes this experiment's records and models."):
        confirm_deletion(f"the experiment {name}", experiment.remove, consequences_of_deleting(experiment.folder))
