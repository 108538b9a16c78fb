"""Which texts are measured, with which labels, lexicons and model. All are given as a command's settings."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from condattn.classify.linear import LINEAR
from condattn.core.checkpoint import CLASSIFIER, RECORD
from condattn.core.errors import UserError
from condattn.core.model_store import folders_of_kind, identity_of
from condattn.core.settings import built, declared
from condattn.core.wording import counted
from condattn.corpus import example
from condattn.corpus.config import CorpusFile
from condattn.corpus.projects.folder import Project
from condattn.corpus.projects.sheets import label_settings
from condattn.files.text_stream import TextStream
from condattn.ui import choices
from condattn.ui.inputs import ask_for_lexicons
from condattn.ui.memory import kept
from condattn.ui.messages import page_message, plain
from condattn.ui.resources import version_of
from condattn.ui.visitors import may_look_up, read_only

Settings = dict[str, Any]


@dataclass(frozen=True)
class Files:
    corpus: Settings
    project: Project | None = None
    row_numbers: list[int] | None = None  # of a study's rows, in the file that they came from

    @property
    def is_example(self) -> bool:
        return self.corpus == example.CORPUS

    @property
    def stream(self) -> TextStream:
        return _stream(self.corpus)

    @cached_property
    def labels(self) -> Settings:
        """Empty if there are none."""
        if self.project:
            return label_settings(self.project)
        return example.LABELS if self.is_example else {}

    @cached_property
    def scope(self) -> str:
        return scope_of(self.project)

    def key(self, name: str) -> str:
        """Of a control whose value a project keeps."""
        return f"{self.scope} {name}"


def scope_of(project: Project | None) -> str:
    """How its controls' keys start. The seed tells it from an earlier project of the same name."""
    return f"measure:{project.record.seed}" if project else "measure"


def choose_files(project: Project | None) -> Files:
    """The project's or the example's, unless a study or an earlier result has led here with its own."""
    state = st.session_state
    if (study := state.get("measure study")) and Path(study["input"]).exists():
        _say_whose(f"the rows of the study **{plain(study['name'])}**", "measure study")
        return Files({"input": study["input"], "text_column": "text", **study["reading"]}, None, study["numbers"])
    if (corpus := state.get("measure other")) and not read_only():
        _say_whose(f"**{plain(Path(corpus['input']).name)}**, from an earlier result", "measure other")
        return Files(corpus)
    if project:
        return Files(project.corpus, project)
    own = " Run condattn on your own machine to measure yours." if read_only() else ""
    st.caption(f"Texts: model-written reviews of four hotels.{own}")
    return Files(example.CORPUS)


def _say_whose(texts: str, key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"Texts: {texts}", width="content")
        st.button("Use other texts", on_click=st.session_state.pop, args=(key,), type="tertiary")


def given(values: Settings) -> Settings:
    return {
        name: list(value) if isinstance(value, tuple) else value for name, value in values.items() if value is not None
    }


def _stream(corpus: Settings) -> TextStream:
    file = built(CorpusFile, corpus)
    return _opened(file, Path(file.path).stat().st_mtime_ns)


@st.cache_resource(max_entries=4, show_spinner="Reading the file…")
def _opened(file: CorpusFile, version: int) -> TextStream:
    return TextStream(file.path, file.text_column, file)


def preview(corpus: Settings) -> TextStream:
    top = (stream := _stream(corpus)).top
    cells = [list(map(row.cell, range(len(top.names)))) for row in top.rows[:50]]
    st.dataframe(pd.DataFrame(cells, columns=top.names), hide_index=True, height=145)
    for note in stream.notes:
        st.caption(page_message(note))
    return stream


def ask_for_word_lists(files: Files) -> tuple[Settings, list[Any]]:
    """Also gives their versions."""
    names, format = ask_for_lexicons(files.scope, ("afinn",))
    if private := [name for name in names if not may_look_up(name)]:
        raise UserError(f"This demo leaves out {counted(len(private), 'private lexicon')}. Change “Lexicons”.")
    reading = {name: getattr(format, each.name) for name, (each, _) in declared(format).items()} if format else {}
    return given({"lexicons": names} | reading), list(map(version_of, names))


def ask_for_model(key: str, placeholder: str, about: str) -> tuple[Settings, list[Any]]:
    """Also gives its version."""
    if read_only():
        return {}, []
    folders = folders_of_kind(CLASSIFIER) | folders_of_kind(LINEAR)
    here = {name: identity_of(folder / RECORD) for name, folder in folders.items()}
    name = st.selectbox(
        "Model", choices.for_form(key, here, "model"), None, placeholder=placeholder, help=about, **kept(key)
    )
    choices.require([name] if name else [], here, "model", "Model")
    return ({"model": name}, [here[name]]) if name else ({}, [])
