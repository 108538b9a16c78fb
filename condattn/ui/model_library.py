"""The Library's models: export, import, rename and delete."""

import io
from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st

from condattn import paths
from condattn.inference import archive, shelf
from condattn.resources.catalogue import CATALOGUE
from condattn.storage import size_on_disk
from condattn.ui.frame import plain, read_only, reported, size_text
from condattn.ui.resources import confirm_deletion


def show_models() -> None:
    models, broken = shelf.stored_models()
    table = pd.DataFrame(
        {
            "name": model.name,
            "from": model.origin,
            "variant": model.record.config.variant,
            "test score": model.record.score_text,
            "lexicons": ", ".join(model.record.lexicons),
            "size": size_text(size_on_disk(model.folder)),
            "its data's terms": known.terms
            if (known := CATALOGUE.get(model.record.config.dataset or ""))
            else "your own",
        }
        for model in models
    )
    st.dataframe(table, hide_index=True)
    for problem in broken.values():
        st.warning(plain(problem))
    left, right = st.columns(2, gap="large")
    folders = {model.name: model.folder for model in models} | {f"{each.name} (damaged)": each for each in broken}
    with left:
        if name := st.selectbox("Export, rename or delete", list(folders)):
            with reported():
                _export(name, folders[name])
            if not read_only() and name not in shelf.SHIPPED:
                _manage(name, folders[name])
    with right, reported():
        _import()


def _export(name: str, folder: Path) -> None:
    def packed() -> bytes:
        buffer = io.BytesIO()
        archive.export_model(folder, buffer)
        return buffer.getvalue()

    if warning := archive.export_warning(folder):
        st.warning(plain(warning))
    blocked = bool(warning) and (read_only() or not st.checkbox("I will not pass it on"))
    if not blocked:
        st.download_button("Export as a zip", packed, f"{paths.slug(name)}.zip", icon=":material/download:")


def _manage(name: str, folder: Path) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        new_name = st.text_input("New name", key=f"rename {name}", live=True)
        renaming, deleting = st.button("Rename", disabled=not new_name.strip()), st.button("Delete…")
    if deleting:
        confirm_deletion(name, partial(shelf.delete, folder))
    if renaming:
        with reported():
            shelf.rename(folder, new_name)
            st.rerun()


def _import() -> None:
    imported = st.session_state.setdefault("imported", [])
    file = None if read_only() else st.file_uploader("Import a model's zip", ["zip"], key=f"import {len(imported)}")
    if file:
        imported.append(archive.import_model(file, Path(file.name).stem).name)
        st.rerun()
    if imported:
        st.success(plain(f"Imported as {imported[-1]}."))
