"""Datasets, lexicons and vectors on a page: getting, adding and removing them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st

from condattn.explanations.coverage import lexicons_here, look_up
from condattn.resources import added, library
from condattn.resources.catalogue import Kind, Resource
from condattn.resources.files.dataset_file import DataFile
from condattn.storage import size_on_disk
from condattn.text.matching import TokenLexicon
from condattn.ui.frame import plain, progress_bar, read_only, reported, size_text
from condattn.ui.uploads import LEXICON_TYPES, upload, upload_labelled


def version_of(source: str | DataFile) -> int:
    """For caches' keys: it changes when a name is removed and added again."""
    place = Path(source.path) if isinstance(source, DataFile) else added.folder_of(source)
    return place.stat().st_mtime_ns if place.exists() else 0


def offer(resource: Resource) -> bool:
    """Whether a resource is here. If not, says how to get it."""
    if library.location(resource):
        return True
    with st.container(horizontal=True, vertical_alignment="center"):
        line = f"{resource.name} is not on this machine yet (terms: {resource.terms}). {resource.how_to_get}"
        st.caption(plain(line), width="stretch")
        wanted = resource.source == "download" and not read_only() and st.button(f"Download {resource.name}")
    if wanted:
        with reported():
            with progress_bar(f"Downloading {resource.name}") as progress:
                library.get(resource.name, progress)
            st.rerun()
    return False


def show_resources(kind: Kind) -> None:
    known = {resource.name: resource for resource in library.resources(kind)}
    places = {name: library.location(resource) for name, resource in known.items()}
    table = pd.DataFrame(
        {"name": name, "size": size_text(size_on_disk(place)) if (place := places[name]) else "not here"}
        | {"what": resource.about, "makers": resource.makers, "terms": resource.terms}
        for name, resource in known.items()
    )
    st.dataframe(table, hide_index=True)
    if read_only():
        return
    left, right = st.columns(2, gap="large")
    with left:
        if missing := [name for name, place in places.items() if not place]:
            offer(known[st.selectbox("Get one that is not here", missing, key=f"get {kind}")])
        if own := [name for name in known if name in added.all_added()]:
            name = st.selectbox("Remove one that you added", own, key=f"remove {kind}")
            if st.button("Remove…", key=f"remove button {kind}"):
                confirm_deletion(name, partial(added.remove, name))
    with right, reported():
        _add(kind, [name for name in missing if known[name].source == "manual"])


def _add(kind: Kind, awaited: list[str]) -> None:
    file, key = None, f"add {kind} {len(added.all_added())}"  # a new key empties the form after each addition
    if kind == "dataset":
        file = upload_labelled(key)
    elif kind == "lexicon":
        path = upload("Add a lexicon: a word list, a table of scores, or a LIWC .dic", LEXICON_TYPES, key)
        file = DataFile(str(path)) if path else None
    else:
        path = upload("Add vectors: fastText, word2vec or GloVe, or spaCy's wheel", None, key)
        typed = st.text_input("Or, for a large file, its path on this machine", key=f"{key} path").strip()
        file = DataFile(str(path or typed)) if path or typed else None
    if file is None:
        return
    hint = f"If this is {' or '.join(awaited)}, give it that name." if awaited else None
    name = st.text_input("Name", "spacy-lg" if file.path.endswith(".whl") else Path(file.path).stem, help=hint)
    if st.button("Add to the library", type="primary"):
        with progress_bar("Reading the file") as progress:
            library.add(name, file, kind, progress)
        st.rerun()


@st.dialog("Delete for good?")
def confirm_deletion(name: str, delete: Callable[[], None]) -> None:
    st.markdown(f"**{plain(name)}** will be removed from this machine. That cannot be undone.")
    if st.button("Delete", type="primary"):
        with reported():
            delete()
            st.rerun()


def show_lookup() -> None:
    text = st.text_input("A word or phrase", "wonderful", max_chars=200, live=True, type="search", width=420)
    lexicons = _lexicons(tuple((name, version_of(name)) for name in library.names_here("lexicon")))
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
def _lexicons(versions: tuple[tuple[str, int], ...]) -> list[TokenLexicon]:
    return lexicons_here()
