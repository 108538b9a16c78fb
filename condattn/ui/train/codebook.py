"""The Train page's codebook: a table to edit, and unlabelled texts for it to label."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from condattn.data.codebook import NAMES, Codebook
from condattn.data.targets import Target
from condattn.files.codebook_file import (
    codebook_lines,
    read_codebook,
)
from condattn.files.frames import as_codebook
from condattn.files.text_file import UnlabelledFormat, read_texts
from condattn.jobs.dependants import keep_upload
from condattn.ui.codebook_table import edited_codebook
from condattn.ui.memory import expander, kept
from condattn.ui.messages import page_message
from condattn.ui.uploads import LEXICON_TYPES, TABLE_TYPES, ask_how_to_read, cached, upload

_TABLE = "This table"
_NONE = "None"
_KEY = "train codebook"


@dataclass(frozen=True)
class CodebookChoice:
    given: Codebook | None = None  # None while the table holds no more than the names of the data's classes
    is_on: bool = False
    unlabelled: str | None = None
    unlabelled_format: UnlabelledFormat | None = None

    def settings(self, is_experiment: bool) -> dict[str, Any]:
        """An experiment asks about its lexicons, so it has a codebook only if one was written."""
        codebook = NAMES if self.is_on and (self.unlabelled or not is_experiment) else None
        if self.given:
            codebook = str(keep_upload("codebook.csv", "".join(codebook_lines(self.given)).encode()))
        return {"codebook": codebook, "unlabelled": self.unlabelled, "unlabelled_format": self.unlabelled_format}


def switch_codebook(on: bool) -> None:
    st.session_state[_KEY] = _TABLE if on else _NONE


def ask_for_codebook(target: Target | None) -> CodebookChoice:
    """`target` is that of the labelled rows, if there are any. The table then waits folded, to keep Start in sight."""
    with expander("Codebook: say what the classes mean", f"{_KEY} open {target is None}", expanded=target is None):
        return _ask(target)


def _ask(target: Target | None) -> CodebookChoice:
    about = "What each class means. With it, a model needs few labelled rows, or none. The baseline never sees it."
    st.session_state.setdefault(_KEY, _TABLE)
    if st.segmented_control("Codebook", [_TABLE, _NONE], required=True, help=about, **kept(_KEY)) == _NONE:
        return CodebookChoice()
    classes = target.names if target else ()
    table = st.container()
    unlabelled = upload("Unlabelled texts", TABLE_TYPES, "train unlabelled")
    file = upload("Fill the table from a file with class, keywords and description", LEXICON_TYPES, f"{_KEY} file")
    options = None
    if unlabelled:
        options = UnlabelledFormat(**ask_how_to_read(unlabelled, ["text"], "train unlabelled"))
        read = cached(read_texts, unlabelled, options.text_column, options)
        st.caption(page_message(" ".join([f"{unlabelled.name} has {len(read.texts):,} texts.", *read.notes])))

    start = cached(read_codebook, file) if file else Codebook(())
    further = [] if start.is_lexicon and classes else start.beyond(classes)
    with table:
        rows = edited_codebook(start.for_classes([*classes, *further]), f"{_KEY} {classes} {file}")
        st.caption("Type a few keywords for each class, with commas between them. Words close to them count too.")
        for note in start.notes:
            st.caption(page_message(note))
    given = read_codebook(as_codebook(rows)) if len(rows) else None
    if given and given.codes == Codebook.of_names(classes).codes:
        given = None
    return CodebookChoice(given, True, str(unlabelled) if unlabelled else None, options)
