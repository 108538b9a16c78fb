"""Two captioners on one picture."""

from functools import partial
from pathlib import Path

import streamlit as st
from PIL import Image

from condattn.caption.captioner import FAR_FROM_TRAINING, Description
from condattn.caption.config import CAPTIONER, UCM
from condattn.caption.regions import EXAMPLES
from condattn.core.checkpoint import RECORD
from condattn.core.model_store import folders_of_kind
from condattn.core.storage import fingerprint
from condattn.drawing.pictures import fitted, lit, strip
from condattn.files.picture_file import SUFFIXES, decoded_picture, picture_bytes
from condattn.runs.record import read_scored_run
from condattn.ui.memory import kept
from condattn.ui.messages import plain, reported, warn
from condattn.ui.scored_runs import opened, pick_models, title_html
from condattn.ui.uploads import upload

_SHOWN_PIXELS = 330


def show_captions() -> None:
    left, right = st.columns([1, 3], gap="medium")
    with left:
        examples = {file.stem.replace("-", " "): file for file in sorted(EXAMPLES.glob("*.jpg"))}
        place = st.container()
        own = upload("Or your own picture", [suffix[1:] for suffix in SUFFIXES], "picture")
        name = place.pills(
            "Picture", examples, default=next(iter(examples)), required=True, disabled=bool(own), **kept("example")
        )
        file = own or examples[name]
        names = pick_models(CAPTIONER)
        picture = decoded_picture(picture_bytes(file), file.name)
        place.image(fitted(picture, 200))
    if not names:
        right.info("Choose a model under **Models**.")
        return
    folders = folders_of_kind(CAPTIONER)
    if any(read_scored_run(folders[name] / RECORD).dataset == UCM for name in names):
        right.markdown("The shipped models, and any other trained on `ucm`, know **aerial views only**.")
    for column, name in zip(right.columns(len(names), gap="xsmall"), names, strict=True):
        with column.container(border=True, height="stretch"), reported():
            st.html(title_html(name, folders[name], stacked=True))
            _show_card(name, _described(file, folders[name]), picture, f"{fingerprint(str(file))} {name}")


def _described(file: Path, folder: Path) -> Description:
    """Kept, since choosing a word runs the page again."""
    captioner = opened(folder)
    kept_here = st.session_state.setdefault("described", {})
    if kept_here.get(folder, (None, None))[:2] != (file, id(captioner)):
        with st.spinner("Looking at the picture. The first time, that downloads the encoder…"):
            kept_here[folder] = file, id(captioner), captioner.describe(file)[0]
    found: Description = kept_here[folder][2]
    return found


def _show_card(name: str, found: Description, picture: Image.Image, key: str) -> None:
    words = found.tokens
    telling = max(range(len(words)), key=lambda at: min(len(words[at]), 6))  # the first long word is mostly a thing
    image = st.container(horizontal_alignment="center")
    caption = st.container()
    chosen = caption.pills(
        "Caption", range(len(words)), default=telling, required=True, label_visibility="collapsed",
        format_func=lambda at: plain(words[at]), **kept(f"word {key} {words}"),
    )  # fmt: skip
    image.image(lit(fitted(picture, _SHOWN_PIXELS), found.attention[chosen]))
    if found.far_from_training:
        warn([FAR_FROM_TRAINING])
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        for file_type in ("png", "pdf"):
            figure = partial(strip, picture, words, found.attention, file_type)
            label = "Every word, as PNG" if file_type == "png" else "PDF"
            st.download_button(
                label, figure, f"caption.{file_type}", key=f"{file_type} {name}", on_click="ignore",
                icon=":material/download:", type="tertiary",
            )  # fmt: skip
