"""Which project the page works in, starting a new one, and keeping what is chosen in it."""

from pathlib import Path
from typing import Any

import streamlit as st

from condattn.core import paths
from condattn.corpus import example
from condattn.corpus.projects.folder import Project, all_projects, create_project
from condattn.files.codebook_file import read_codebook
from condattn.ui.inputs import ask_for_reading
from condattn.ui.measure.files import Files, given, preview
from condattn.ui.memory import kept
from condattn.ui.messages import reported, warn
from condattn.ui.uploads import LEXICON_TYPES, TABLE_TYPES, ask_how_to_read, cached, upload
from condattn.ui.visitors import read_only

LABEL_TAB = "Label"
_OPEN = "measure project"
_IS_NEW = "measure new"
_EXAMPLE = "Example: hotel reviews"  # no project's name has a colon
_UPLOADS = "list stored"
# How the keys end of uploaders, buttons, and what one visit keeps for itself.
_NOT_CHOICES = ("list", "held", "remove", "open", "kept", "saved", "identities")


def open_project(name: str | None, **state: Any) -> None:
    st.session_state.update({_OPEN: name, _IS_NEW: False, "measure earlier": None, **state})
    for other_texts in ("measure study", "measure other"):
        st.session_state.pop(other_texts, None)
    st.query_params.pop("project", None)


def choose_project(place: Any) -> Project | None:
    """The one in the address, or else the one that this visit last had open."""
    if read_only():
        return None
    state = st.session_state
    projects = all_projects()
    name = st.query_params.get("project") or state.get(_OPEN)
    if name and name not in projects:
        warn([f"There is no project called “{name}”, so this is the example. It may have been deleted."])
        open_project(name := None)
    state[_OPEN] = name
    if name and "project" not in st.query_params:
        st.query_params["project"] = name

    def chosen() -> None:
        open_project(None if state["measure chooser"] == _EXAMPLE else state["measure chooser"])

    if projects:
        state["measure chooser"] = name or _EXAMPLE
        looks: dict[str, Any] = {"label_visibility": "collapsed", "width": 210}
        place.selectbox("Project", [*projects, _EXAMPLE], key="measure chooser", on_change=chosen, **looks)
    return projects[name] if name else None


def offer_new_project(place: Any) -> None:
    if not read_only() and not is_starting():
        label = "New project" if all_projects() else "Use your own texts"
        place.button(label, icon=":material/add:", on_click=st.session_state.update, args=({_IS_NEW: True},))


def is_starting() -> bool:
    return bool(st.session_state.get(_IS_NEW)) and not read_only()


def ask_for_new_project() -> None:
    key = f"measure start {st.session_state.get('measure starts', 0)}"  # a new key empties the form
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("A new project", anchor=False, width="content")
        st.caption("It keeps your texts, codebook, labels and results on this machine.", width="stretch")
        st.button("Cancel", on_click=st.session_state.update, args=({_IS_NEW: False},), type="tertiary")
    left, right = st.columns(2, gap="large")
    corpus = None
    with left, reported():
        if path := upload(
            "Your texts: a table, or a .txt file with one text on each line", TABLE_TYPES, f"{key} texts"
        ):
            reading = given({"input": str(path)} | ask_how_to_read(path, ["text"], key))
            text_column = preview(reading).text_column
            corpus = reading | {"text_column": text_column} | given(ask_for_reading(key))
    with right, reported():
        about = "A codebook, if you have one: a table of class, keywords and description"
        file = upload(about, LEXICON_TYPES, f"{key} codebook")
        codes = cached(read_codebook, file).codes if file else ()
        st.caption("You can also type the classes later, or bring texts that you have labelled already.")
        suggested = paths.unused(paths.projects(), paths.slug(path.stem)).name if path else ""
        name = st.text_input("Name", placeholder=suggested, max_chars=60, **kept(f"{key} name")).strip() or suggested
        if st.button("Start the project", type="primary", disabled=not corpus) and corpus:
            with st.spinner("Reading the texts…"):
                project = create_project(name, corpus, codes)
            project.remember({"uploads": [str(each) for each in (path, file) if each]})  # so they go when it does
            st.session_state["measure starts"] = st.session_state.get("measure starts", 0) + 1
            _go_on_in(project)


def offer_a_project(why: str) -> None:
    """Where the example has nothing to show."""
    st.info(f"{why} That needs a project, which keeps the labels.")
    with st.container(horizontal=True):
        st.button(
            "Start one with your texts", type="primary", on_click=st.session_state.update, args=({_IS_NEW: True},)
        )
        if st.button("Try it on the hotel reviews"):
            name = paths.unused(paths.projects(), "hotel-reviews").name
            _go_on_in(create_project(name, example.CORPUS, read_codebook(example.CODEBOOK).codes))


def _go_on_in(project: Project) -> None:
    open_project(project.name)
    if project.codebook.codes:
        st.session_state["arriving"] = {"measure_tab": LABEL_TAB}
    st.rerun()


def restore_choices(files: Files) -> None:
    """After a reload, the page's controls are as they were left in this project."""
    if files.project and files.key("saved") not in st.session_state:
        stored = files.project.record.config
        st.session_state[files.key("saved")] = stored
        for name, value in stored.items():
            st.session_state.setdefault(files.key(name), list(map(Path, value)) if name == _UPLOADS else value)


def save_choices(files: Files) -> None:
    """Only those that this browser has changed, so that it does not undo another's."""
    if not files.project:
        return
    state = st.session_state
    prefix = files.key("")
    choices = {
        key.removeprefix(prefix): list(map(str, state[key])) if key == files.key(_UPLOADS) else state[key]
        for key in map(str, state)
        if key.startswith(prefix) and key.split()[-1] not in _NOT_CHOICES
    }
    saved = state[files.key("saved")]
    if changed := {name: value for name, value in choices.items() if value != saved.get(name)}:
        files.project.remember(changed)
        state[files.key("saved")] = saved | changed
