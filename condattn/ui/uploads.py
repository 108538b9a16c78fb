"""Taking a file from a visitor."""

import hashlib
import re
from collections.abc import Callable
from pathlib import Path, PureWindowsPath

import pandas as pd
import streamlit as st

from condattn import paths
from condattn.errors import UserError
from condattn.resources.files.dataset_file import (
    Columns,
    DataFile,
    LabelledRows,
    columns_of,
    read_labelled,
    read_test_file,
)
from condattn.storage import whole
from condattn.ui.frame import plain, read_only

TABLE_TYPES = ["csv", "tsv", "txt", "xlsx", "jsonl", "ndjson", "json"]
LEXICON_TYPES = ["txt", "csv", "tsv", "xlsx", "dic"]
_NO_SPLIT = "(split it for me)"


def upload(label: str, types: list[str] | None, key: str, on_change: Callable[[], None] | None = None) -> Path | None:
    """Kept under its content's hash: a job can read it later, and no two visitors' files clash."""
    file = None if read_only() else st.file_uploader(label, types, key=key, on_change=on_change)
    if file is None:
        return None
    name = PureWindowsPath(file.name)  # which takes both kinds of slash as separators
    stem = re.sub(r"[^\w -]+", "-", name.stem).strip(" -")[:60] or "upload"
    content = file.getvalue()
    path = paths.home() / "uploads" / hashlib.sha256(content).hexdigest()[:16] / stem
    path = path.with_suffix(f".{paths.slug(name.suffix)[:8]}")
    if not path.exists():
        with whole(path) as draft:
            draft.write_bytes(content)
    return path


def upload_labelled(key: str, for_training: bool = True) -> DataFile | None:
    """A table with its columns guessed and changeable, and a preview of how it is read."""
    path = upload("A table with a text and a label in each row", TABLE_TYPES, key)
    if path is None:
        return None
    key, pickers = f"{key} {path}", st.container()
    with st.expander("Encoding, sheet, test file" if for_training else "Encoding, sheet"):
        encoding = st.text_input("Encoding", placeholder="UTF-8, UTF-16 or Windows-1252", key=f"{key} encoding") or None
        sheet = st.text_input("Sheet of a workbook", key=f"{key} sheet") or None
        test = upload("Test rows in a file of their own", TABLE_TYPES, f"{key} test") if for_training else None
    columns = _columns(DataFile(str(path), encoding=encoding, sheet=sheet))
    names, places = list(columns.names), pickers.columns(3 if for_training else 2)

    def pick(place: int, label: str, options: list[str], guess: str | None) -> str | None:
        index = options.index(guess) if guess in options else None
        return places[place].selectbox(label, options, index, key=f"{key} {label} {sheet} {encoding}")

    text, label = pick(0, "Text column", names, columns.text), pick(1, "Label column", names, columns.label)
    split = pick(2, "Split column", [_NO_SPLIT, *names], columns.split or _NO_SPLIT) if for_training else _NO_SPLIT
    split, test_path = "" if split == _NO_SPLIT else split, str(test) if test else None
    file = DataFile(str(path), text, label, split, test_path, encoding, sheet)
    try:
        _preview(_rows(file))
    except UserError:
        st.dataframe(pd.DataFrame(list(columns.sample), columns=names), hide_index=True)
        raise
    if test:
        st.caption("The test file:")
        _preview(read_test_file(file, _rows(file)))
    return file


# An upload's path names its content, so the path is key enough.
@st.cache_resource(max_entries=4, show_spinner="Reading the file…")
def _columns(file: DataFile) -> Columns:
    return columns_of(file)


@st.cache_resource(max_entries=2, show_spinner="Reading the file…")
def _rows(file: DataFile) -> LabelledRows:
    return read_labelled(file)


def _preview(rows: LabelledRows) -> None:
    texts, classes, skipped = st.tabs(
        [f"{len(rows.texts):,} rows", f"{len(rows.classes):,} classes", f"{len(rows.skipped):,} skipped"]
    )
    texts.dataframe(pd.DataFrame({"label": rows.labels[:50], "text": rows.texts[:50]}), hide_index=True, height=180)
    classes.dataframe(pd.DataFrame(rows.counts.items(), columns=["class", "rows"]), hide_index=True, height=180)
    skipped.dataframe(pd.DataFrame(list(rows.skipped), columns=["row", "why"]), hide_index=True, height=180)
    for note in rows.notes:
        st.caption(plain(note))
