"""Datasets, lexicons and vectors on a page: getting, adding, renaming and removing them."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st

from condattn.classify.explain.coverage import lexicons_here, look_up
from condattn.core import paths
from condattn.core.storage import size_on_disk
from condattn.core.wording import counted
from condattn.files.dataset_file import DataFile
from condattn.files.lexicon_layout import LexiconFormat
from condattn.jobs.dependants import consequences_of_removing, remove_resource
from condattn.resources import added, downloads, library
from condattn.resources.catalogue import OTHER_DATA, Kind, Resource
from condattn.text.matching import TokenLexicon
from condattn.ui.frame import progress_bar, size_text
from condattn.ui.memory import kept
from condattn.ui.messages import confirm, page_message, plain, reported, warn
from condattn.ui.uploads import upload, upload_labelled, upload_lexicon
from condattn.ui.visitors import may_look_up, read_only


def version_of(source: str | DataFile) -> int:
    """For caches' keys: it changes when a file is replaced or fetched, or a name is removed and added again."""
    if isinstance(source, DataFile):
        places = [Path(each) for each in (source.path, source.labels_path, source.test_path) if each]
    else:
        places = [added.folder_of(added.current_name(source)), *downloads.folder_of(paths.slug(source)).rglob("*")]
    return max((place.stat().st_mtime_ns for place in places if place.exists()), default=0)


def offer(resource: Resource) -> bool:
    """Whether a resource is here and whole. If not, says how to get it."""
    if (state := _state(resource)) is None:
        return True
    can_download = resource.source == "download" and not read_only()
    with st.container(horizontal=True, vertical_alignment="center"):
        how = resource.how_to_get if resource.source == "manual" and not read_only() else ""
        st.caption(page_message(f"{resource.name} is {state} (terms: {resource.terms}). {how}"), width="stretch")
        wanted = can_download and st.button(f"Download {resource.name}")
    if wanted:
        with reported():
            with progress_bar(f"Downloading {resource.name}") as progress:
                library.get(resource.name, progress)
            confirm(f"Downloaded {resource.name}.")
    return False


def _state(resource: Resource) -> str | None:
    if not library.location(resource):
        return "not here yet"
    return (
        "damaged" if resource.source == "download" and _is_damaged(resource.name, version_of(resource.name)) else None
    )


@st.cache_resource(max_entries=64, show_spinner=False)
def _is_damaged(name: str, version: int) -> bool:
    return bool(downloads.lacking(name))


def show_resources(kind: Kind) -> None:
    kinds = (kind, *OTHER_DATA) if kind == "dataset" else (kind,)
    known = {resource.name: resource for resource in library.resources() if resource.kind in kinds}
    places = {name: library.location(resource) for name, resource in known.items()}
    states = {name: _state(resource) for name, resource in known.items()}
    table = pd.DataFrame(
        {"name": name, "size": states[name] or size_text(size_on_disk(places[name] or Path()))}
        | {"what": resource.about, "makers": resource.makers, "terms": resource.terms}
        for name, resource in known.items()
    )
    st.dataframe(table, hide_index=True)
    if read_only():
        return
    left, right = st.columns(2, gap="large")
    with left:
        if missing := [name for name in known if states[name]]:
            offer(known[st.selectbox("Get one that is not here", missing, **kept(f"get {kind}"))])
        if own := [name for name in known if name in added.all_added()]:
            _manage(kind, own)
    with right, reported():
        _add(kind, [name for name in missing if known[name].source == "manual"])


def _manage(kind: Kind, own: list[str]) -> None:
    key = f"picked {kind}"
    if name := pick_own("Rename or delete one that you added", own, "Choose one", key):
        consequences = partial(consequences_of_removing, name)
        rename_or_delete(name, key, partial(library.rename, name), partial(remove_resource, name), consequences)


def _add(kind: Kind, awaited: list[str]) -> None:
    file = None
    key = f"add {kind} {st.session_state.get('additions', 0)}"  # a new key empties the form
    format = LexiconFormat()
    if kind == "dataset":
        file = upload_labelled(key)
    elif kind == "lexicon":
        if uploaded := upload_lexicon("Add a lexicon: a word list, a table of scores, or a LIWC dictionary", key):
            file = DataFile(str(uploaded[0]))
            format = uploaded[1]
    else:
        path = upload("Add vectors: fastText, word2vec or GloVe, or a spaCy model's wheel", None, key)
        typed = st.text_input("Or, for a large file, its path on this machine", **kept(f"{key} path")).strip()
        file = DataFile(str(path or typed)) if path or typed else None
    if file is None:
        return
    hint = f"If this is {' or '.join(awaited)}, give it that name." if awaited else None
    stem = Path(file.path).stem
    suggested = "spacy-lg" if stem.startswith("en_core_web_lg") and "spacy-lg" in awaited else stem
    name = st.text_input("Name", suggested, help=hint, **kept(f"{key} {file.path} name"))
    if st.button("Add to the library", type="primary"):
        with progress_bar("Reading the file") as progress:
            library.add(name, file, format, kind, progress)
        st.session_state["additions"] = st.session_state.get("additions", 0) + 1
        confirm(f"Added the {kind} {name.strip()}.")


@st.dialog("Delete for good?")
def confirm_deletion(name: str, delete: Callable[[], None], consequences: Sequence[str] = ()) -> None:
    st.markdown(f"This removes **{plain(name)}** from this machine. That cannot be undone.")
    if consequences:
        st.markdown("\n".join(f"- {plain(line)}" for line in consequences))
    if st.button("Delete", type="primary"):
        with reported():
            delete()
            confirm(f"Deleted {name}.")


def rename_or_delete(
    name: str, key: str, rename: Callable[[str], str], delete: Callable[[], None], consequences: Callable[[], list[str]]
) -> None:
    """`key` is that of `pick_own`, which then moves on to the new name."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        new_name = st.text_input("New name", live=True, **kept(f"rename {name}"))
        renaming = st.button("Rename", disabled=not new_name.strip())
        deleting = st.button("Delete…")
    with reported():
        if deleting:
            confirm_deletion(name, delete, consequences())
        if renaming:
            st.session_state[f"{key} next"] = renamed = rename(new_name)
            confirm(f"Renamed {name} to {renamed}.")


def pick_own(label: str, names: list[str], placeholder: str, key: str) -> str | None:
    if name := st.session_state.pop(f"{key} next", None):
        st.session_state[key] = name
    return st.selectbox(label, names, None, placeholder=placeholder, **kept(key))


def show_lookup() -> None:
    text = st.text_input(
        "A word or phrase", "wonderful", max_chars=200, live=True, type="search", width=420, **kept("lookup")
    )
    lexicons, problems = _lexicons(tuple((name, version_of(name)) for name in library.names_here("lexicon")))
    if withheld := sum(not may_look_up(name) for name in library.names_here("lexicon")):
        st.caption(f"This demo leaves out {counted(withheld, 'private lexicon')}.")
    lexicons = [lexicon for lexicon in lexicons if may_look_up(lexicon.name)]
    warn([] if withheld else problems)  # which may quote an entry
    rows = [
        (match.entry, lexicon, column, value)
        for evidence in look_up(text, lexicons).values()
        for lexicon, match in evidence.items()
        for column, value in match.row.items()
    ]
    if rows:
        table = pd.DataFrame(rows, columns=["entry", "lexicon", "column", "value"])
        st.dataframe(table.drop_duplicates(), hide_index=True)
    else:
        st.info("No lexicon here knows that. Try another word, or its base form.")


@st.cache_resource(max_entries=1, show_spinner="Reading the lexicons…")
def _lexicons(versions: tuple[tuple[str, int], ...]) -> tuple[list[TokenLexicon], list[str]]:
    return lexicons_here()
