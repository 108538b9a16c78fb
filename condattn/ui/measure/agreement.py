"""How well a project's coders agree, and deciding the rows on which they do not."""

from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd
import streamlit as st

from condattn.core.progress import Watcher
from condattn.core.wording import counted
from condattn.corpus import prose, tasks
from condattn.corpus.findings import CoderAgreement
from condattn.corpus.projects.folder import Project
from condattn.corpus.projects.ledger import CorpusRow, GivenLabel
from condattn.corpus.source import Notices
from condattn.data.targets import CLASSES, RATING, Cell
from condattn.files.coding_tools import DISPUTED
from condattn.files.sheets import written as file_bytes
from condattn.ui.measure.files import Files, Settings
from condattn.ui.measure.labelling import coder_here, saving, show_failure, written
from condattn.ui.measure.projects import offer_a_project
from condattn.ui.measure.work import offer
from condattn.ui.memory import kept
from condattn.ui.messages import plain, reported
from condattn.ui.uploads import cached

if TYPE_CHECKING:
    from condattn.corpus.agreement import Dispute

_DISPUTES_SHOWN = 20


def ask(files: Files) -> None:
    if not (project := files.project):
        offer_a_project("See here how well two coders agree, and decide the rows on which they do not.")
        return
    left, right = st.columns([2, 3], gap="large")
    with left:
        figures = st.container()
        _ask_for_share(project)
    if len(project.ledger.coders()) < 2:
        figures.info("Agreement needs a second coder. They open **Label** and give their own name, or fill in a sheet.")
        return
    if not project.ledger.shared_rows():
        figures.info("No row has two coders' labels yet. Go on under **Label**, or raise the share below.")
        return
    values: Settings = {name: files.labels[name] for name in ("data", "task", "codebook") if name in files.labels}
    with figures, reported():
        found, disputes = cached(_agreement, values)
        _show(found)
        with right:
            _show_disputes(project, disputes, values)


def _agreement(values: Settings) -> tuple[CoderAgreement, list["Dispute"]]:
    return tasks.agreement(Notices(Watcher()), values, None)


def _ask_for_share(project: Project) -> None:
    key = "measure shared"
    st.session_state[key] = round(100 * project.record.shared)

    def changed() -> None:
        saving(partial(project.update, shared=st.session_state[key] / 100))

    st.slider(
        "Share of the random rows that goes to two coders", 0, 100, step=5, format="%d%%", key=key, on_change=changed
    )


def _show(found: CoderAgreement) -> None:
    st.info("\n\n".join([f"**{plain(prose.agreement_headline(found))}**", *map(plain, prose.about_agreement(found))]))
    if rows := [(each.label, prose.index(each.alpha), each.rows, each.agreed) for each in found.classes]:
        st.dataframe(pd.DataFrame(rows, columns=["class", "alpha", "given by some", "by all"]), hide_index=True)


def _show_disputes(project: Project, disputes: list["Dispute"], values: Settings) -> None:
    show_failure()
    if not disputes:
        st.markdown("**No row is in dispute.**")
        return
    undecided = [each for each in disputes if each.decision is None]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{counted(len(undecided), 'row')} to decide**", width="stretch")
        shows_decided = st.toggle(f"Show the {len(disputes) - len(undecided):,} decided", **kept("measure decided"))
        name = f"{project.name}-disputes.xlsx"
        offer("Sheet", partial(file_bytes, name, partial(tasks.agreement, Notices(Watcher()), values)), name)
    st.caption("A decision replaces the coders' labels in the results. Their labels stay, and alpha is about them.")
    shown = [each for each in disputes if each.decision is not None] if shows_decided else undecided
    pages = -(-len(shown) // _DISPUTES_SHOWN)
    page = st.number_input("Page", 1, pages, width=140) if pages > 1 else 1
    rows = {str(each.row.number): each.row for each in project.ledger.labels()}
    with st.container(height=440, border=False):
        for each in shown[(page - 1) * _DISPUTES_SHOWN :][:_DISPUTES_SHOWN]:
            with st.container(border=True, gap="xsmall"):
                st.text(each.text)
                st.caption(" · ".join(f"{plain(who)}: **{plain(written(said))}**" for who, said in each.labels.items()))
                _ask_for_decision(project, rows[each.row_id], each.decision)


def _ask_for_decision(project: Project, row: CorpusRow, decided: Cell | None) -> None:
    state = st.session_state
    task = project.record.task
    names = project.codebook.names
    key = f"decision {project.name} {row.number} {decided}"

    def decide(label: Cell) -> None:
        saving(project.ledger.add, [GivenLabel(row, DISPUTED, coder_here(), label)])

    with st.container(horizontal=True, vertical_alignment="center"):
        if task == CLASSES:
            for name in names:
                look: Any = "primary" if name == decided else "secondary"
                st.button(plain(name), key=f"{key} {name}", type=look, on_click=decide, args=(name,))
        elif task == RATING:
            typed = st.number_input(
                "Rating", value=decided, step=1.0, format="%g", label_visibility="collapsed", key=key
            )
            st.button("Decide", key=f"{key} save", disabled=typed is None, on_click=lambda: decide(float(state[key])))
        else:
            looks: dict[str, Any] = {"format_func": plain, "label_visibility": "collapsed"}
            st.pills("Labels", names, selection_mode="multi", default=list(decided or ()), key=key, **looks)
            st.button("Decide", key=f"{key} save", on_click=lambda: decide(tuple(state[key])))
