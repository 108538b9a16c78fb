"""What Questions and Captions do alike: choosing models, training as a job, and the table of scores."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from html import escape
from pathlib import Path
from typing import Any

import streamlit as st

from condattn import kinds
from condattn.core import file_names
from condattn.core.checkpoint import RECORD
from condattn.core.model_store import folders_of_kind, identity_of
from condattn.core.progress import Watcher
from condattn.core.scoreboard import KEY, Board, boards_of, runs_of
from condattn.core.scored_run import SCORE_NAMES, read_scored_run
from condattn.jobs.job import Job, all_jobs, start_once
from condattn.ui import choices
from condattn.ui.job_parts import follow, show_curves, show_title
from condattn.ui.memory import kept
from condattn.ui.messages import plain, reported, said, warn
from condattn.ui.tables import faint, show_rows
from condattn.ui.visitors import read_only


def identities_of_kind(kind: str) -> dict[str, str]:
    return {name: identity_of(folder / RECORD) for name, folder in folders_of_kind(kind).items()}


def models_made_by(job: Job) -> list[str]:
    """By today's names, and with a line on each that was renamed or deleted."""
    here, names = identities_of_kind(job.kind), []
    for name, record in job.records().items():
        same = [each for each, identity in here.items() if identity == identity_of(record)]
        names += [name] if name in same else same[:1]
        if name not in same:
            st.caption(plain(f"{name} has been {f'renamed to {same[0]}' if same else 'deleted'}."))
    return names


def pick_models(kind: str, others: Sequence[str] = ()) -> list[str]:
    """`others` are offered after the stored ones."""
    here, key = identities_of_kind(kind) | {name: name for name in others}, f"{kind}s"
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
    score = f"{name} · test {SCORE_NAMES[run.metric]} {100 * run.scores[run.metric]:.1f}"
    style = f"display:flex;flex-flow:{'column' if stacked else 'wrap'};justify-content:space-between;gap:0 12px"
    return f'<div title="{about}" style="{style}"><b>{escape(run.model)}</b>{faint(score)}</div>'


def start_runs(kind: str, configs: Sequence[Any], runs: int, load: Callable[[Any, Watcher], Any], metric: str) -> None:
    """The data is read first, so that a mistake is shown at once."""
    with st.spinner("Reading the data…"):
        name = load(configs[0], _Notes()).name
    orders = [{"kind": kind, "config": asdict(replace(each, seed=seed))} for seed in range(runs) for each in configs]
    start_once(name, orders, metric)


class _Notes(Watcher):
    def note(self, text: str) -> None:
        st.caption(said(text))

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
        _show_jobs(kind, how_long, show)


def _show_jobs(kind: str, how_long: str, show: Callable[[list[str]], None]) -> None:
    if not (jobs := [job for job in all_jobs() if job.kind == kind]):
        st.info(
            f"Press **Start**, and the learning curves appear here. {how_long} Training goes on if you close this tab.",
            icon=":material/show_chart:",
        )
    for job in jobs:
        with st.container(border=True), reported():
            follow(job) if job.state() == "running" else _show_ended(job, show)


def _show_ended(job: Job, show: Callable[[list[str]], None]) -> None:
    show_title(job, state := job.state())
    runs = {name: read_scored_run(file) for name, file in job.records().items()}
    for board in boards_of(runs.values()):
        _show_board(board)
    here = models_made_by(job)
    if here and st.button("Try them" if len(here) > 1 else "Try it", key=f"try {job.folder.name}", type="primary"):
        show(here[:2])
    if state != "done" and st.button("Resume", key=f"resume {job.folder.name}"):
        start_once(job.title, job.unfinished_orders(), job.metric)
        st.rerun()
    show_curves(job, job.progress())


def show_scores(kind: str, published: str) -> None:
    for board in boards_of(replace(run, recipe=file_names.in_settings(run.recipe)) for run in runs_of(kind)):
        st.markdown(f"**{plain(board.title)}**")
        _show_board(board)
    st.caption(f"{KEY} It takes five runs of each.")
    st.caption(plain(published))


def _show_board(board: Board) -> None:
    warn(board.warnings)
    header, *rows = board.table()
    ours, yardsticks = rows[: len(board.lines)], rows[len(board.lines) :]
    cells = [list(map(escape, row)) for row in ours] + [list(map(faint, row)) for row in yardsticks]
    show_rows([[f"<b>{name}</b>" for name in header], *cells])
