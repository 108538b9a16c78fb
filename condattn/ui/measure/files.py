"""Which texts are measured, with which labels, lexicons and model. All are given as a command's settings."""

from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import streamlit as st

from condattn.classify.linear import LINEAR
from condattn.core.checkpoint import CLASSIFIER, RECORD
from condattn.core.errors import UserError
from condattn.core.model_store import folders_of_kind, identity_of
from condattn.core.settings import built, declared
from condattn.core.wording import counted
from condattn.corpus import example
from condattn.corpus.config import CorpusFile, LabelledFormat
from condattn.files.text_stream import TextStream
from condattn.ui import choices, memory
from condattn.ui.inputs import ask_for_lexicons, ask_for_reading
from condattn.ui.memory import kept
from condattn.ui.messages import page_message, plain, reported
from condattn.ui.resources import version_of
from condattn.ui.uploads import TABLE_TYPES, ask_how_to_read, cached, upload, upload_labelled, upload_several
from condattn.ui.visitors import may_look_up, read_only

Settings = dict[str, Any]


class Files(NamedTuple):
    corpus: Settings
    labels: Settings  # empty without a labelled file
    stream: TextStream
    row_numbers: list[int] | None = None  # of a study's rows, in the file that they came from

    @property
    def is_example(self) -> bool:
        return self.corpus == example.CORPUS


def choose_files() -> Files | None:
    """None if the visitor's own cannot be read."""
    state = st.session_state
    if (study := state.get("measure study")) and Path(study["input"]).exists():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"Texts: the rows of the study **{plain(study['name'])}**", width="content")
            st.button("Use other texts", on_click=state.pop, args=("measure study",), type="tertiary")
        corpus = {"input": study["input"], "text_column": "text", **study["reading"]}
        return Files(corpus, {}, _stream(corpus), study["numbers"])
    of_example = Files(example.CORPUS, example.LABELS, _stream(example.CORPUS))
    if read_only():
        st.caption("Texts: model-written reviews of four hotels. Run condattn on your own machine to measure yours.")
        return of_example
    has_own = bool("measure texts stored" in state or state.get("measure texts"))
    label = "Your texts and labels" if has_own else "Texts: model-written reviews of four hotels. **Use your own**"
    with memory.expander(label, f"measure files {has_own}", expanded=has_own):  # a new label would shut it
        left, right = st.columns(2, gap="large")
        with left, reported():
            path = upload("Your texts: a table, or a .txt file with one text a line", TABLE_TYPES, "measure texts")
            if not path:
                return of_example
            corpus = given({"input": str(path)} | ask_how_to_read(path, ["text"], "measure"))
            stream = _preview(corpus)
            corpus |= given(ask_for_reading("measure"))
            with right, reported():
                return Files(corpus, _ask_for_labels(), stream)
            return Files(corpus, {}, stream)
    return None


def given(values: Settings) -> Settings:
    return {
        name: list(value) if isinstance(value, tuple) else value for name, value in values.items() if value is not None
    }


def _stream(corpus: Settings) -> TextStream:
    file = built(CorpusFile, corpus)
    stream: TextStream = cached(TextStream, Path(file.path), file.text_column, file)
    return stream


def _preview(corpus: Settings) -> TextStream:
    top = (stream := _stream(corpus)).top
    cells = [list(map(row.cell, range(len(top.names)))) for row in top.rows[:50]]
    st.dataframe(pd.DataFrame(cells, columns=top.names), hide_index=True, height=145)
    for note in stream.notes:
        st.caption(page_message(note))
    return stream


def _ask_for_labels() -> Settings:
    st.caption("Only for shares: a few hundred of the texts, **drawn at random**, with your labels.")
    file = upload_labelled("measure labels", for_training=False)
    sheets = upload_several("Filled sheets from “What to label”", TABLE_TYPES, "measure sheets", lambda _: None)
    if not file:
        return {"data": list(map(str, sheets))} if sheets else {}
    reading = {name: getattr(file, each.name) for name, (each, _) in declared(LabelledFormat).items()}
    own = {"data": [file.path, *map(str, sheets)], "label_column": file.label_column, "labels": file.labels_path}
    return given(own | reading | {"task": file.task})


def ask_for_word_lists() -> tuple[Settings, list[Any]]:
    """Also gives their versions."""
    names, format = ask_for_lexicons("measure", ("afinn",))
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
