"""The Library's models: export, import, rename and delete."""

import io
from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st

from condattn import archive
from condattn.core import model_store, paths
from condattn.core.storage import size_on_disk
from condattn.jobs.dependants import consequences_of_deleting, delete_model
from condattn.kinds import kind_at, summaries
from condattn.ui.frame import size_text
from condattn.ui.messages import confirm, reported, warn
from condattn.ui.resources import pick_own, rename_or_delete
from condattn.ui.visitors import may_share, read_only

_PICKED = "picked model"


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
    if not may_share("MODELS"):
        return
    left, right = st.columns(2, gap="large")
    folders = {model.name: model.folder for model in models} | {f"{each.name} (damaged)": each for each in broken}
    with left:
        label = "Export" if read_only() else "Export, rename or delete"
        names = sorted(folders, key=lambda name: name in model_store.SHIPPED)  # one's own first: the shipped are many
        if name := pick_own(label, names, "Choose a model", _PICKED):
            with reported():
                _export(name, folders[name])
            if not read_only() and name not in model_store.SHIPPED:
                _manage(name, folders[name])
    with right, reported():
        _import()


def _export(name: str, folder: Path) -> None:
    def packed() -> bytes:
        buffer = io.BytesIO()
        archive.export_model(folder, buffer, confirmed=True)
        return buffer.getvalue()

    licence, contents = archive.export_warning(folder), archive.private_contents(folder)
    if read_only():
        if licence or (kind_at(folder).words_of_rows(folder) and not may_share("ROWS")):
            warn([licence or "This model holds words of its owner's rows, so this demo does not export it."])
            return
    elif licence or contents:
        warn(["\n".join([*contents, *filter(None, [licence])])])
        if not st.checkbox("I will not pass it on" if licence else "Export it all the same", key=f"export {name}"):
            return
    st.download_button("Export as a zip", packed, f"{paths.slug(name)}.zip", icon=":material/download:")


def _manage(name: str, folder: Path) -> None:
    def rename(new_name: str) -> str:
        return model_store.rename(folder, new_name).name

    rename_or_delete(name, _PICKED, rename, partial(delete_model, folder), partial(consequences_of_deleting, folder))


def _import() -> None:
    imports = st.session_state.get("imports", 0)  # a new key empties the uploader
    if read_only() or not (file := st.file_uploader("Import a model's zip", ["zip"], key=f"import {imports}")):
        return
    key = f"import {imports} encoder"
    encoder = st.session_state.get(key, "").strip()
    try:
        name = archive.import_model(file, Path(file.name).stem, Path(encoder) if encoder else None).name
    except archive.EncoderNeeded:
        st.text_input("Encoder", placeholder="Its folder on this machine", key=key)
        raise
    st.session_state.update({"imports": imports + 1, f"{_PICKED} next": name})
    confirm(f"Imported as {name}.")
