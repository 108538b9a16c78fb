"""Translating a lexicon, reviewing it, and keeping it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from condattn.align.translation import LEAST_CONFIDENCE, TranslatedLexicon, translate_lexicon, warnings_on
from condattn.core import paths
from condattn.core.wording import counted
from condattn.files.dataset_file import DataFile
from condattn.files.lexicon_layout import LexiconFormat
from condattn.jobs.dependants import keep_upload
from condattn.resources import library, reviews
from condattn.ui import choices
from condattn.ui.memory import kept
from condattn.ui.messages import confirm, plain, warn
from condattn.ui.resources import version_of
from condattn.ui.translate.choice import Chosen
from condattn.ui.visitors import may_share, read_only

_KEEP = "keep"


def show_review(chosen: Chosen) -> None:
    # A translated lexicon gives away the one that it came from.
    offered = [each.name for each in library.resources("lexicon") if may_share("MODELS") or each.source == "included"]
    here = {name: identity for name, identity in library.identities_here("lexicon").items() if name in offered}
    warn(choices.one_for_view("translated lexicon", here, "lexicon", "vader"))
    left, right = st.columns([1, 3], gap="medium")
    name = left.selectbox("Lexicon", list(here), help="Add your own in the Library.", **kept("translated lexicon"))
    about = "How far a word's nearest words in the other language agree. Higher gives fewer and safer entries."
    least = left.slider(
        "Least confidence", 0.0, 1.0, LEAST_CONFIDENCE, 0.05, help=about, bind="query-params", **kept("confidence")
    )
    key = f"{chosen.identity} {name} {version_of(name)}"
    translated, warnings = _translated(key, name, chosen)
    with right:
        warn(warnings)
        translated = _reviewed(translated.above(least), reviews.file_of(here[name], chosen.identity))
    left.caption(plain(f"{translated.summary} Its terms: {translated.terms}."))
    suggested = f"{name}-{chosen.languages[1] or 'translated'}"
    new_name = (
        left.text_input("Name", suggested, live="120ms", placeholder=suggested, **kept(f"name of {key}")).strip()
        or suggested
    )
    file_name = f"{paths.slug(new_name)}.csv"
    if not read_only() and left.button("Add to the library", type="primary", width="stretch"):
        file = keep_upload(file_name, translated.csv_bytes())
        library.add(new_name, DataFile(str(file)), LexiconFormat(), "lexicon")
        confirm(f"Added the lexicon {new_name}. Try it on the Study page.")
    download: dict[str, Any] = {"on_click": "ignore", "icon": ":material/download:", "width": "stretch"}
    left.download_button("Download as CSV", translated.csv_bytes, file_name, "text/csv", **download)


@st.cache_resource(max_entries=4, show_spinner="Asking each word's neighbours…")
def _translated(key: str, name: str, _chosen: Chosen) -> tuple[TranslatedLexicon, list[str]]:
    lexicon = library.load_lexicon(name)
    return translate_lexicon(_chosen.alignment, lexicon, _chosen.languages), warnings_on(lexicon, _chosen.languages[0])


def _reviewed(translated: TranslatedLexicon, file: Path) -> TranslatedLexicon:
    """Edits are kept by word, so that they outlast another confidence and a search. A visitor's are never stored."""
    state = st.session_state
    key = f"{file.parent.name} {file.stem}"
    edits: reviews.Edits = state.setdefault(f"edits {key}", {} if read_only() else reviews.read(file))
    columns = [str(position) for position in range(len(translated.lexicon.columns))]  # their names may be ours too
    table = pd.DataFrame(translated.values.astype(float).round(6), pd.Index(translated.words, name="word"), columns)
    for name, cells in (("confidence", translated.confidences), ("source", translated.sources), (_KEEP, True)):
        table.insert(0, name, cells)
    for word in edits.keys() & set(translated.words):
        for column, value in edits[word].items():
            table.loc[word, column] = value if column == _KEEP else value or 0.0

    row = st.container(horizontal=True, vertical_alignment="center")
    about = "The commonest words come first, and matter most. Untick a wrong one, or change a value."
    if read_only():
        about += " This demo forgets your edits when you reload."
    row.caption(about, width="stretch")

    def undo() -> None:
        edits.clear()
        state["undoings"] = state.get("undoings", 0) + 1  # a new key empties the editor
        if not read_only():
            file.unlink(missing_ok=True)

    if edits:
        row.button(f"Undo edits to {counted(len(edits), 'word')}", on_click=undo, type="tertiary")
    box: dict[str, Any] = {"type": "search", "live": True, "label_visibility": "collapsed", "width": 220}
    sought = row.text_input("Find", placeholder="Find a word", **box, **kept("find")).strip().lower()
    shown = table[
        [sought in word or sought in source for word, source in zip(translated.words, translated.sources, strict=True)]
    ]
    editor = f"editor {key} {sought} {len(table)} {state.get('undoings')}"

    def remember() -> None:
        changes = {shown.index[int(row)]: cells for row, cells in state[editor]["edited_rows"].items()}
        for word, cells in changes.items():
            edits.setdefault(word, {}).update(cells)
        if not read_only():
            reviews.add(file, changes)

    config: dict[str, Any] = dict(zip(columns, translated.lexicon.columns, strict=True))
    config["confidence"] = st.column_config.ProgressColumn(format="%.2f", max_value=1, color="#e69f00")
    config["_index"] = st.column_config.TextColumn("word", width="medium")  # or the first, short words would set it
    locked = ["_index", "source", "confidence"]
    st.data_editor(shown, height=420, column_config=config, disabled=locked, key=editor, on_change=remember)
    return replace(translated, values=table[columns].to_numpy()).only(table[_KEEP].to_numpy(bool))
