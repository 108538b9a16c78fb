import streamlit as st

from condattn.caption.config import CAPTIONER
from condattn.ui import memory
from condattn.ui.captions.describing import show_captions
from condattn.ui.captions.form import show_form
from condattn.ui.frame import go_to, heading
from condattn.ui.scored_runs import show_training

with st.container(gap="xsmall"):
    heading(
        "Captions",
        "Captioners describe a picture, a word at a time. Choose a word of a caption: the brighter a region, the more "
        "that word was drawn from it.",
    )
    describe, train = memory.tabs(["Describe", "Train your own"], "captions_tab")
if describe.open:
    with describe:
        show_captions()
if train.open:
    with train:
        show_training(
            CAPTIONER,
            show_form,
            "For 1,000 pictures, encoding takes about five minutes, once, and a run about three.",
            lambda names: go_to("captions", captioners=names, captions_tab="Describe"),
        )
