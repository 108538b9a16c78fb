"""Taking a file from a visitor, with a control for every guess and a preview of how it is read."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from condattn.core import paths
from condattn.core.wording import counted
from condattn.data.targets import CLASSES, LABELS, RATING
from condattn.files.column_names import as_one_setting
from condattn.files.dataset_file import DataFile, LabelledRows, columns_of, read_labelled, read_test_file
from condattn.files.delimited import SEPARATORS
from condattn.files.lexicon_file import lexicon_columns, read_lexicon
from condattn.files.lexicon_layout import LAYOUTS, LexiconFormat
from condattn.jobs.dependants import keep_upload
from condattn.text.entries import notes_on
from condattn.text.tokenizer import Tokenizer
from condattn.ui.memory import expander, kept
from condattn.ui.messages import page_message, plain, warn
from condattn.ui.visitors import read_only

TABLE_TYPES = ["csv", "tsv", "txt", "text", "xlsx", "jsonl", "ndjson", "json", "gz"]
LEXICON_TYPES = ["txt", "csv", "tsv", "xlsx", "dic", "dicx", "yml", "yaml", "cat", "gz"]
_NO_SPLIT = "(split it for me)"
TASKS = {CLASSES: "one class", LABELS: "several labels", RATING: "a rating"}
_WILDCARDS = {"guess": None, "is a wildcard": True, "is as typed": False}
_GONE = "The upload {} was deleted with what was made from it. Upload it again."
_PREVIEW: dict[str, Any] = {"hide_index": True, "height": 180}


def upload(label: str, types: list[str] | None, key: str) -> Path | None:
    """The uploader comes back empty after another page, so the stored file is then shown in its place."""
    state = st.session_state
    stored = f"{key} stored"

    def changed() -> None:
        state.pop(stored, None)

    if read_only():
        return None
    if stored in state and not state[stored].exists():
        name = state.pop(stored).name  # an uploader that still holds it stores it again
        warn([] if state.get(key) else [_GONE.format(name)])
    if stored in state and not state.get(key):
        _show_stored(state[stored], label, key, changed)
    elif file := st.file_uploader(label, types, key=key, on_change=changed):
        state[stored] = state.get(stored) or _store(file)
    return state.get(stored)


def upload_several(label: str, types: list[str], key: str, on_change: Callable[[bool], None]) -> list[Path]:
    """Files from before another page stand below the uploader. `on_change` hears of the first and of the last to go."""
    state = st.session_state
    stored = f"{key} stored"
    in_uploader = f"{key} held"

    def change(gone: list[Path], come: list[Path]) -> None:
        before = state[stored]
        state[stored] = list(dict.fromkeys([path for path in before if path not in gone] + come))
        if bool(before) != bool(state[stored]):
            on_change(not before)

    def uploaded() -> None:
        held = list(map(_store, state[key]))
        change(state[in_uploader], held)
        state[in_uploader] = held

    if read_only():
        return []
    held = st.file_uploader(label, types, accept_multiple_files=True, key=key, on_change=uploaded)
    state[in_uploader] = list(map(_store, held)) if held else []  # again, if one was deleted
    gone = [path for path in state.setdefault(stored, []) if not path.exists()]
    warn([_GONE.format(path.name) for path in gone])
    state[stored] = [path for path in state[stored] if path not in gone]
    for path in state[stored]:
        if path not in state[in_uploader]:
            _show_stored(path, None, f"{key} {path}", partial(change, [path], []))
    return list(state[stored])


def _show_stored(path: Path, about: str | None, key: str, remove: Callable[[], None]) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(f":material/description: {plain(path.name)}", width="stretch", help=about)
        st.button("Remove", key=f"{key} remove", on_click=remove, type="tertiary")


def _store(file: UploadedFile) -> Path:
    name = PureWindowsPath(file.name)  # which takes both kinds of slash as separators
    stem = re.sub(r"[^\w -]+", "-", name.stem).strip(" -")[:60] or "upload"
    return keep_upload(f"{stem}.{paths.slug(name.suffix)[:8]}", file.getvalue())


@st.cache_resource(max_entries=8, show_spinner="Reading the file…")
def _read(_reader: Callable[..., Any], request: str, _arguments: tuple[Any, ...]) -> Any:
    return _reader(*_arguments)


def cached(reader: Callable[..., Any], *arguments: Any) -> Any:
    """An upload's path names its content, so the arguments are key enough."""
    return _read(reader, repr((reader.__name__, arguments)), arguments)


def _ask_for_format(path: Path, key: str) -> dict[str, Any]:
    first, second, third = st.columns(3)
    guess: dict[str, Any] = {"placeholder": "Guess"}
    row = first.number_input("Header row", 0, 1000, None, help="From 1, or 0 for none.", **guess, **kept(f"{key} row"))
    if path.suffix == ".xlsx":
        return {"header_row": row, "sheet": second.text_input("Sheet", **guess, **kept(f"{key} sheet")) or None}
    separator = second.selectbox("Separator", SEPARATORS, None, accept_new_options=True, **guess, **kept(f"{key} cut"))
    encoding = third.text_input("Encoding", help="Such as cp1251 or shift_jis.", **guess, **kept(f"{key} encoding"))
    return {"header_row": row, "separator": separator, "encoding": encoding.strip() or None}


def ask_how_to_read(path: Path, roles: list[str], key: str) -> dict[str, Any]:
    """A table's format, and the column of each role."""
    with expander("If the file is a table, and is misread", f"{key} reading"):
        columns = {
            f"{role}_column": place.text_input(f"{role.title()} column", placeholder="Guess", **kept(f"{path} {role}"))
            for role, place in zip(roles, st.columns(len(roles)), strict=True)
        }
        return {name: typed.strip() or None for name, typed in columns.items()} | _ask_for_format(path, f"{key} {path}")


def _pick(place: Any, label: str, options: list[str], guess: str | None, key: str) -> str | None:
    return place.selectbox(label, options, options.index(guess) if guess in options else None, **kept(f"{key} {label}"))


def _show_notes(notes: list[str] | tuple[str, ...]) -> None:
    for note in notes:
        st.caption(page_message(note))


def upload_labelled(key: str, for_training: bool = True, with_rationales: bool = False) -> DataFile | None:
    path = upload("A table with a text and a label in each row", TABLE_TYPES, key)
    if path is None:
        return None
    key = f"{key} {path}"
    pickers = st.container()
    file = DataFile(str(path), **_ask_for_format(path, key))
    with expander("Labels or test rows in other files" if for_training else "Labels in another file", f"{key} more"):
        labels = upload("Labels in a file of their own", TABLE_TYPES, f"{key} labels")
        file = replace(file, labels_path=str(labels) if labels else None)
        file = _with_test_file(file, key) if for_training else file
    key = f"{key} {file.sheet, file.encoding, file.separator, file.header_row, labels}"
    file = replace(file, task=st.session_state.get(f"{key} task"))  # whose control is by the preview
    columns = cached(columns_of, file)
    names = list(columns.names)
    places = pickers.columns(3 if for_training else 2)
    text = _pick(places[0], "Text column", names, columns.text, key)
    if file.task == LABELS or len(columns.labels) > 1:
        about = "Choose one column that lists a text's labels, or a column of 0 and 1 for each label."
        chosen = places[1].multiselect("Label column", names, columns.labels, help=about, **kept(f"{key} columns"))
    else:
        chosen = list(filter(None, [_pick(places[1], "Label column", names, next(iter(columns.labels), None), key)]))
    label = as_one_setting(chosen) or None
    split = (
        _pick(places[2], "Split column", [_NO_SPLIT, *names], columns.split or _NO_SPLIT, key) if for_training else ""
    )
    file = replace(file, text_column=text, label_column=label, split_column="" if split == _NO_SPLIT else split)
    if (for_training or with_rationales) and (others := [name for name in names if name not in (text, *chosen, split)]):
        about = "The words that a person marked as the reason for the label. Examples compares attention with them."
        marked = pickers.selectbox(
            "Rationale column", others, None, help=about, placeholder="None", **kept(f"{key} why")
        )
        file = replace(file, rationale_column=marked)
    rows = None
    try:
        rows = cached(read_labelled, file)
    finally:
        guess = f"{TASKS[rows.target.TASK]} (a guess)" if rows else "Guess"
        st.selectbox(
            "Each text has", TASKS, None, TASKS.__getitem__, placeholder=guess, width=260, **kept(f"{key} task")
        )
        if not rows:
            st.dataframe(pd.DataFrame(list(columns.sample), columns=names), **_PREVIEW)
    _preview(rows)
    if file.test_path:
        st.caption("The test file:")
        _preview(read_test_file(file, rows))
    return file


def _with_test_file(file: DataFile, key: str) -> DataFile:
    if not (test := upload("Test rows in a file of their own", TABLE_TYPES, f"{key} test")):
        return file
    labels = upload("Their labels, if in a file of their own", TABLE_TYPES, f"{key} test labels")
    sheet, text, label = (
        place.text_input(name, placeholder="Guess", **kept(f"{key} {name}")) or None
        for place, name in zip(st.columns(3), ("Test sheet", "Test text column", "Test label column"), strict=True)
    )
    return replace(
        file,
        test_path=str(test),
        test_labels_path=str(labels) if labels else None,
        test_sheet=sheet,
        test_text_column=text,
        test_label_column=label,
    )


def _preview(rows: LabelledRows) -> None:
    target = rows.target
    texts, classes, skipped = st.tabs([counted(len(rows.texts), "row"), target.size, f"{len(rows.skipped):,} skipped"])
    texts.dataframe(
        pd.DataFrame({target.KEY: map(target.written, rows.labels[:50]), "text": rows.texts[:50]}), **_PREVIEW
    )
    classes.dataframe(pd.DataFrame(rows.counts.items(), columns=[target.NOUN, "rows"]), **_PREVIEW)
    skipped.dataframe(pd.DataFrame(list(rows.skipped), columns=["row", "why"]), **_PREVIEW)
    _show_notes(rows.notes)


def upload_lexicon(label: str, key: str) -> tuple[Path, LexiconFormat] | None:
    path = upload(label, LEXICON_TYPES, key)
    return (path, ask_how_to_read_lexicons([path], key)) if path else None


def ask_how_to_read_lexicons(files: list[Path], key: str) -> LexiconFormat:
    """One format holds for them all, as on the command line. The columns on offer are the first file's."""
    path = files[0]
    key = f"{key} {files[0]}"
    with expander(f"How the word {'lists are' if files[1:] else 'list is'} read", f"{key} open", expanded=True):
        table = _ask_for_format(path, key)
        left, right = st.columns(2)
        layout = left.selectbox(
            "Layout",
            LAYOUTS,
            None,
            lambda name: f"{name}: {LAYOUTS[name]}",
            placeholder="Guess",
            **kept(f"{key} layout"),
        )
        wildcards = _WILDCARDS[right.selectbox("A * or ? in a word", _WILDCARDS, **kept(f"{key} wildcards"))]
        format = LexiconFormat(layout=layout, wildcards=wildcards, **table)
        if len(names := cached(lexicon_columns, path, format)) > 1:
            word = left.selectbox("Word column", names, None, placeholder="Guess", **kept(f"{key} word {names}"))
            columns = right.multiselect("Columns to use", names, placeholder="Guess", **kept(f"{key} columns {names}"))
            format = replace(format, word_column=word, columns=tuple(columns))
        places = st.tabs([plain(file.name) for file in files]) if files[1:] else [st.container()]
        for place, file in zip(places, files, strict=True):
            preview, notes = cached(_lexicon_preview, file, format)
            with place:
                st.dataframe(preview, hide_index=True, height=145)
                _show_notes(notes)
    return format


def _lexicon_preview(path: Path, format: LexiconFormat) -> tuple[pd.DataFrame, list[str]]:
    lexicon = read_lexicon(path, format)
    entries = pd.Series(lexicon.words[:50], name=f"entry ({len(lexicon.words):,} in all)")
    return pd.concat([entries, pd.DataFrame(lexicon.values[:50], columns=lexicon.columns)], axis=1), notes_on(
        lexicon, Tokenizer()
    )
