"""Labelling on the page: one text at a time, with a key for each class."""

from collections.abc import Callable
from html import escape
from itertools import chain, repeat

import streamlit as st

from condattn.core.errors import UserError, plain_message
from condattn.core.wording import counted
from condattn.corpus import prose
from condattn.corpus.config import RANDOM, UNCERTAIN
from condattn.corpus.projects import refitting
from condattn.corpus.projects.folder import Project, coder_name
from condattn.corpus.projects.ledger import CoderCounts, CorpusRow, GivenLabel
from condattn.data.targets import CLASSES, RATING, Cell
from condattn.ui import memory
from condattn.ui.measure import label_files
from condattn.ui.measure.codebook import edit_codebook, show_codebook
from condattn.ui.measure.files import Files
from condattn.ui.measure.precision import show_precision
from condattn.ui.measure.projects import offer_a_project
from condattn.ui.memory import kept
from condattn.ui.messages import page_message, plain, reported

_KEYS = "1234567890ABDEFGHIJKLMNOPQTVWXYZ"  # Streamlit keeps C and R for itself, and S and U are Skip and Undo
_CODER = "measure coder"
_FAILURE = "measure failure"
_PICKS = {RANDOM: "Random rows", UNCERTAIN: "Uncertain rows"}
_CARD = (
    "<style>.to-label {height:190px;overflow-y:auto;box-sizing:border-box;padding:1.1rem 1.4rem;border-radius:.6rem;"
    "border:1px solid #8884;background:#8881;font-size:1.3rem;line-height:1.45;white-space:pre-wrap;"
    "overflow-wrap:anywhere}</style>"
)


def ask(files: Files) -> None:
    if not (project := files.project):
        offer_a_project("Label texts here one at a time, with a key for each class, alone or with a second coder.")
        return
    record = project.record
    is_ready = bool(record.codebook) or record.task == RATING
    if is_ready:
        main, side = st.columns([5, 3], gap="large")
        with main:
            _ask_for_labels(project)
        with side:
            show_codebook(project.codebook)
            show_precision(files)
    else:
        st.info("First name the classes in the table below. Or add labels that you have already, under **Sheets**.")
    with (folded := memory.expander("Edit the codebook", f"measure codebook {is_ready}", not is_ready)), reported():
        if folded.open:
            edit_codebook(project)
    with (folded := memory.expander("Sheets: label in a spreadsheet, or add labels from a file", "measure sheets")):
        if folded.open:
            left, right = st.columns(2, gap="large")
            with left, reported():
                label_files.offer_sheet(project)
            with right, reported():
                label_files.ask_for_labels(project)


def coder_here() -> str:
    """The address keeps the name through a reload."""
    return coder_name(st.query_params.get("coder") or st.session_state.get(_CODER, ""))[:40]


def _set_coder(name: str) -> None:
    st.session_state[_CODER] = name
    st.query_params.pop("coder", None)


def _ask_for_labels(project: Project) -> None:
    if not (coder := coder_here()):
        _ask_for_name(project)
        return
    st.session_state[_CODER] = coder
    if "coder" not in st.query_params:
        st.query_params["coder"] = coder
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"Labelling as **{plain(coder)}**", width="content")
        st.button("Change", type="tertiary", on_click=_set_coder, args=("",))
        st.space("stretch")
        picked = RANDOM
        if project.record.task != RATING:
            picked = st.segmented_control(
                "Pick", _PICKS, default=RANDOM, format_func=_PICKS.__getitem__, required=True,
                label_visibility="collapsed", **kept("measure pick"),
            )  # fmt: skip
    _label(project, coder, picked)


def _ask_for_name(project: Project) -> None:
    with st.form("measure name"):
        st.markdown("**Who is labelling?** Each coder gets rows of their own, and some that another coder has too.")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.text_input("Your name", max_chars=40, key="measure typed name")
            st.form_submit_button(
                "Begin", type="primary", on_click=lambda: _set_coder(st.session_state["measure typed name"])
            )
    with st.container(horizontal=True):
        for name in project.ledger.coders():
            st.button(f"Go on as {plain(name)}", key=f"measure as {name}", on_click=_set_coder, args=(name,))


def saving(change: Callable[..., object], *arguments: object) -> None:
    """For a callback, whose error would otherwise show as a traceback. `show_failure` says it."""
    try:
        change(*arguments)
    except (UserError, OSError) as error:
        st.session_state[_FAILURE] = plain_message(error)


def show_failure() -> None:
    if message := st.session_state.pop(_FAILURE, None):
        st.error(page_message(f"That was not saved. {message}"), icon=":material/error:")


@st.fragment
def _label(project: Project, coder: str, picked: str) -> None:
    """A key's callback saves the label before this draws the next text. What this calls saved, it reads from disk."""
    show_failure()
    with reported():
        ledger = project.ledger
        row = next(iter(project.take(coder, picked)), None)
        latest = ledger.latest(coder, picked)
        counts = ledger.coders().get(coder, CoderCounts(0, 0))

        def give(label: Cell | None) -> None:
            assert row is not None
            saving(ledger.add, [GivenLabel(row, picked, coder, label)])

        if row:
            st.html(f'{_CARD}<div class="to-label" dir="auto">{escape(row.text)}</div>')
            _ask_for_label(project, row, give)
        elif picked == UNCERTAIN:
            _offer_uncertain_rows(project)
        else:
            st.success("No text is left for you to label. **Shares** has the result.", icon=":material/done_all:")

        # Keys name the row, so that a second press cannot reach a text that has not been shown yet.
        with st.container(horizontal=True, vertical_alignment="center"):
            if row:
                st.button("Skip", key=f"skip {row.number}", shortcut="S", type="tertiary", on_click=give, args=(None,))
            if latest:
                key = f"undo {latest.row.number}"
                st.button("Undo", key=key, shortcut="U", type="tertiary", on_click=saving, args=(ledger.undo, latest))
            st.caption(_about_saved(latest, counts), width="stretch", text_alignment="right")
        if row and row.suggestion:
            st.caption(f"The model suggests **{plain(row.suggestion)}**. {prose.ABOUT_UNCERTAIN}")
        if counts.skipped:
            st.button(
                f"Bring back {counted(counts.skipped, 'skipped text')}",
                help="Skipping the hard texts makes the sample less random.",
                type="tertiary",
                on_click=saving,
                args=(ledger.bring_back_skipped, coder),
            )


def written(label: Cell) -> str:
    if isinstance(label, tuple):
        return ", ".join(label) or "no label"
    return f"{label:g}" if isinstance(label, float) else str(label)


def _about_saved(latest: GivenLabel | None, counts: CoderCounts) -> str:
    if latest is None:
        return "Press a key or click. Each label is saved at once."
    what = "Skipped" if latest.label is None else f"Saved **{plain(written(latest.label))}** for"
    return f"{what} row {latest.row.number}. You have labelled {counted(counts.labelled, 'text')}."


def _ask_for_label(project: Project, row: CorpusRow, give: Callable[[Cell], None]) -> None:
    state = st.session_state
    task = project.record.task
    if task == RATING:

        def rated() -> None:
            if state["measure rating"] is not None:
                give(float(state["measure rating"]))

        with st.form("measure rate", clear_on_submit=True, border=False):
            line = st.container(horizontal=True, vertical_alignment="bottom")
            line.number_input("Rating", value=None, step=1.0, format="%g", width=200, key="measure rating")
            line.form_submit_button("Save", type="primary", on_click=rated)
        return

    if state.get("measure ticks for") != (project.name, row.number):
        state.update({"measure ticks for": (project.name, row.number), "measure ticks": set()})
    ticks = state["measure ticks"]
    names = project.codebook.names
    with st.container(horizontal=True):
        for name, key in zip(names, chain(_KEYS, repeat(None)), strict=False):
            st.button(
                plain(name),
                key=f"label {row.number} {name}",
                shortcut=key,
                type="primary" if name in ticks else "secondary",
                width="stretch",
                on_click=give if task == CLASSES else ticks.symmetric_difference_update,
                args=(name if task == CLASSES else {name},),
            )
        if task != CLASSES:
            st.button(
                "Save" if ticks else "None applies",
                key=f"save {row.number}",
                shortcut="Enter",
                on_click=lambda: give(tuple(name for name in names if name in ticks)),
            )


def _offer_uncertain_rows(project: Project) -> None:
    job = refitting.job_for(project, UNCERTAIN)
    if job and job.state() == "running":
        _wait_for_uncertain_rows(project)
        return
    if job and job.state() == "failed":
        st.error(page_message(job.log()) or "The job was killed.", icon=":material/error:")
    st.info(f"The model can pick the texts that it is least sure of. {prose.ABOUT_UNCERTAIN}")
    st.button(
        f"Pick {refitting.UNCERTAIN_ROWS} rows",
        type="primary",
        on_click=saving,
        args=(refitting.start, project, UNCERTAIN),
    )


@st.fragment(run_every=1)
def _wait_for_uncertain_rows(project: Project) -> None:
    if not (job := refitting.job_for(project, UNCERTAIN)) or job.state() != "running":
        st.rerun()
    share = next((run.share for run in job.progress()), 0.0)
    st.progress(min(share, 1.0), "The model is reading the texts. You can label random rows meanwhile.")
