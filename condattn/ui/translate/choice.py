"""Choosing an alignment, and which way to read it."""

from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from condattn.align.alignment import Alignment
from condattn.align.checkpoint import load_alignment
from condattn.align.record import ALIGNMENT, AlignRecord, read_align_record
from condattn.core.checkpoint import RECORD
from condattn.core.model_store import folders_of_kind
from condattn.text.languages import name_of
from condattn.ui import choices
from condattn.ui.memory import kept
from condattn.ui.messages import page_message, plain, warn
from condattn.ui.scored_runs import identities_of_kind


@dataclass(frozen=True)
class Chosen:
    identity: str  # of the alignment and the direction
    alignment: Alignment
    languages: list[str | None]  # this and the next are in the chosen direction
    names: list[str]


def ask() -> Chosen | None:
    folders, here = folders_of_kind(ALIGNMENT), identities_of_kind(ALIGNMENT)
    if not here:
        st.info("There is no alignment yet. Make one under **Align your own**.")
        return None
    warn(choices.one_for_view("alignment", here, "alignment", next(iter(here))))
    row = st.container(horizontal=True, vertical_alignment="center")
    name = row.selectbox("Alignment", list(here), label_visibility="collapsed", width=220, **kept("alignment"))
    folder = folders[name]
    record = read_align_record(folders[name] / RECORD)
    names = _names_of(record)
    step = row.segmented_control(
        "Direction",
        [1, -1],
        default=1,
        required=True,
        format_func=lambda step: plain(" → ".join(names[::step])),
        label_visibility="collapsed",
        bind="query-params",
        **kept(f"direction-{here[name]}"),
    )
    about = f"{record.words[0]:,} and {record.words[1]:,} words, aligned from {record.config.start_in_words}."
    details = record.verdict
    if record.coverage is not None:
        about += f" First choice right: {record.precision_at_1:.0%}."
        details += f" That score is from {names[0]}, on the {record.coverage:.0%} of the test words that it holds."
    row.caption(plain(about), help=page_message(details), width="content")
    warn([] if record.converged else [record.verdict])
    version = max(file.stat().st_mtime_ns for file in folder.iterdir())
    alignment = _load(str(folder), version)
    turned = alignment if step == 1 else alignment.reversed()
    return Chosen(f"{here[name]}{step:+}", turned, record.languages[::step], names[::step])


def _names_of(record: AlignRecord) -> list[str]:
    names = [name_of(code) if code else name for code, name in zip(record.languages, record.config.names, strict=True)]
    return names if names[0] != names[1] else [f"{names[0]} (source)", f"{names[1]} (target)"]


@st.cache_resource(max_entries=2, show_spinner="Opening the alignment…")
def _load(folder: str, version: int) -> Alignment:
    return load_alignment(Path(folder))
