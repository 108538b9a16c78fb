"""What Questions and Captions do alike: choosing models, training as a job, and the table of scores."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from html import escape
from pathlib import Path
from typing import Any

import streamlit as st

from condattn import kinds
from condattn.core.checkpoint import RECORD
from condattn.core.model_store import folders_of_kind, identity_of
from condattn.core.progress import Watcher
from condattn.core.storage import to_plain
from condattn.jobs.job import Job, start_once
from condattn.runs.record import METRIC_NAMES, read_scored_run
from condattn.runs.scoreboard import by_dataset, runs_of, table_of
from condattn.ui import choices
from condattn.ui.job_parts import show_jobs
from condattn.ui.memory import kept
from condattn.ui.messages import page_message, plain, reported, warn
from condattn.ui.score_tables import show_table
from condattn.ui.tables import faint
from condattn.ui.visitors import read_only


def identities_of_kind(kind: str) -> dict[str, str]:
    return {name: identity_of(folder / RECORD) for name, folder in folders_of_kind(kind).items()}


def models_made_by(job: Job) -> list[str]:
    """By today's names, and with a line on each that was renamed or deleted."""
    here = identities_of_kind(job.kind)
    names = []
    for name, record in job.records().items():
        same = [each for each, identity in here.items() if identity == identity_of(record)]
        names += [name] if name in same else same[:1]
        if name not in same:
            st.caption(plain(f"{name} has been {f'renamed to {same[0]}' if same else 'deleted'}."))
    return names


def pick_models(kind: str, others: Sequence[str] = ()) -> list[str]:
    """`others` are offered after the stored ones."""
    here = identities_of_kind(kind) | {name: name for name in others}
    key = f"{kind}s"
    news = choices.for_view(key, here, "model", list(here)[:2])
    with st.popover("Models", icon=":material/tune:"):
        names = st.multiselect("One, or two side by side", list(here), max_selections=2, width=460, **kept(key))
    warn(news)
    return names


def opened(folder: Path) -> Any:
    return _load(str(folder), max(file.stat().st_mtime_ns for file in folder.iterdir()))


@st.cache_resource(max_entries=6, show_spinner="Opening a model…")
def _load(folder: str, modified: int) -> Any:
    import torch

    torch.set_num_threads(1)  # a second thread only waits for a core while a job trains
    return kinds.load(folder)


def title_html(name: str, folder: Path, stacked: bool = False) -> str:
    run = read_scored_run(folder / RECORD)
    about = escape(f"One run, measured on {run.rows['test']:,} test rows of {run.dataset}: {run.score_text}.")
    score = f"{name} · test {METRIC_NAMES[run.metric]} {100 * run.scores[run.metric]:.1f}"
    style = f"display:flex;flex-flow:{'column' if stacked else 'wrap'};justify-content:space-between;gap:0 12px"
    return f'<div title="{about}" style="{style}"><b>{escape(run.model)}</b>{faint(score)}</div>'


def start_runs(kind: str, configs: Sequence[Any], runs: int, load: Callable[[Any, Watcher], Any], metric: str) -> None:
    """The data is read first, so that a mistake is shown at once."""
    with st.spinner("Reading the data…"):
        name = load(configs[0], _Notes()).name
    orders = [{"kind": kind, "config": to_plain(replace(each, seed=seed))} for seed in range(runs) for each in configs]
    start_once(name, orders, metric)


class _Notes(Watcher):
    def note(self, text: str) -> None:
        st.caption(page_message(text))

    def warn(self, text: str) -> None:
        warn([text])


def show_training(kind: str, show_form: Callable[[], None], how_long: str, show: Callable[[list[str]], None]) -> None:
    """`show` opens some new models."""
    if read_only():
        st.info("This demo trains nothing. Run condattn on your own machine to train on your data.")
        return
    left, right = st.columns(2, gap="large")
    with left, reported():
        show_form()
    with right:
        how = f"Press **Start**, and the learning curves appear here. {how_long}"
        show_jobs(kind, how, partial(_show_outcome, show))


def _show_outcome(show: Callable[[list[str]], None], job: Job) -> None:
    runs = {name: read_scored_run(file) for name, file in job.records().items()}
    for models in by_dataset(runs.values()):
        show_table(table_of(models))
    here = models_made_by(job)
    if here and st.button("Try them" if len(here) > 1 else "Try it", key=f"try {job.folder.name}", type="primary"):
        show(here[:2])


def show_scores(kind: str, published: str) -> None:
    for table in map(table_of, by_dataset(runs_of(kind))):
        st.markdown(f"**{plain(table.title)}**" + "".join(f"\n- {plain(sentence)}" for sentence in table.remarks))
        show_table(table)
    st.caption(plain(published))
