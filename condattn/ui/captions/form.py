"""Starting to train captioners."""

from typing import Any

import streamlit as st

from condattn.caption.config import CAPTIONER, DECODERS, ENCODERS, UCM, CaptionConfig
from condattn.caption.data import load_pictures
from condattn.resources.catalogue import CATALOGUE
from condattn.resources.encoders import require_transformers
from condattn.ui.inputs import ask_for_budget, wants_own_file
from condattn.ui.memory import kept
from condattn.ui.resources import offer
from condattn.ui.scored_runs import start_runs
from condattn.ui.uploads import TABLE_TYPES, ask_how_to_read, upload


def show_form() -> None:
    require_transformers()
    data: dict[str, Any] = {}
    if wants_own_file("caption", CATALOGUE[UCM]):
        packed = upload("Pictures, as a zip", ["zip"], "caption pictures")
        pictures = packed or st.text_input("Or their folder on this machine", **kept("caption folder")).strip()
        file = upload(
            "Captions: COCO JSON, Flickr8k's file, or a table of file and caption", TABLE_TYPES, "caption file"
        )
        if file:
            data = {
                "pictures": str(pictures),
                "captions": str(file),
                **ask_how_to_read(file, ["file", "caption"], "caption"),
            }
        is_ready = bool(pictures and file)
    else:
        is_ready = offer(CATALOGUE[UCM])
    left, right = st.columns(2)
    decoders = left.pills(
        "Decoders", DECODERS, selection_mode="multi", default=list(DECODERS), format_func=DECODERS.__getitem__,
        **kept("decoders"),
    )  # fmt: skip
    encoder = right.selectbox("Encoder", ENCODERS, format_func=ENCODERS.__getitem__, **kept("caption encoder"))
    epochs, runs = ask_for_budget("caption", CaptionConfig.epochs)
    if st.button("Start", type="primary", icon=":material/play_arrow:", disabled=not (is_ready and decoders)):
        configs = [CaptionConfig(**data, encoder=encoder, decoder=each, epochs=epochs) for each in sorted(decoders)]
        start_runs(CAPTIONER, configs, runs, load_pictures, "bleu_4")
