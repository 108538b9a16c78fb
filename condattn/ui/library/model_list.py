"""The Library's models: export, import, rename and delete."""

import io
from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st

from condattn import archive
from condattn.core import model_store, paths
from condattn.core.storage import size_on_disk
from condattn.kinds import summaries
from condattn.ui.frame import may_share, read_only, size_text
from condattn.ui.memory import kept
from condattn.ui.messages import confirm, plain, reported, warn
from condattn.ui.resources import confirm_deletion


def show_models() -> None:
    models, broken = summaries()
    table = pd.DataFrame(
        {
            "name": model.name,
            "from": model.origin,
            "variant": summary.variant,
            "test score": summary.score_text,
            "lexicons": ", ".join(summary.lexicons),
            "size": size_text(size_on_disk(model.folder)),
            "its data's terms": summary.terms,
        }
        for model, summary in models.items()
    )
    st.dataframe(table, hide_index=True)
    warn(broken.values())
    if read_only() and not may_share("MODELS"):
        return
    left, right = st.columns(2, gap="large")
    folders = {model.name: model.folder for model in models} | {f"{each.name} (damaged)": each for each in broken}
    if name := st.session_state.pop("pick next", None):
        st.session_state["picked model"] = name
    with left:
        label = "Export" if read_only() else "Export, rename or delete"
        if name := st.selectbox(label, list(folders), None, placeholder="Choose a model", **kept("picked model")):
            with reported():
                _export(name, folders[name])
            if not read_only() and name not in model_store.SHIPPED:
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
        new_name = st.text_input("New name", live=True, **kept(f"rename {name}"))
        renaming, deleting = st.button("Rename", disabled=not new_name.strip()), st.button("Delete…")
    if deleting:
        confirm_deletion(name, partial(model_store.delete, folder))
    if renaming:
        with reported():
            st.session_state["pick next"] = renamed = model_store.rename(folder, new_name).name
            confirm(f"Renamed {name} to {renamed}.")


def _import() -> None:
    imports = st.session_state.get("imports", 0)  # a new key empties the uploader
    if file := None if read_only() else st.file_uploader("Import a model's zip", ["zip"], key=f"import {imports}"):
        name = archive.import_model(file, Path(file.name).stem).name
        st.session_state.update({"imports": imports + 1, "pick next": name})
        confirm(f"Imported as {name}.")
