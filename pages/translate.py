import streamlit as st

from condattn.ui import memory
from condattn.ui.frame import heading
from condattn.ui.messages import reported
from condattn.ui.translate import choice, form
from condattn.ui.translate.lookup import show_lookup
from condattn.ui.translate.review import show_review
from condattn.ui.visitors import read_only

heading("Translate", "Most word lists are English. Put two languages' words in one space, and translate a list.")
lookup, review, new = memory.tabs(
    ["Look up a word", "Translate a lexicon", "Align your own"], "translate_tab", in_address=True
)
for tab, show in ((lookup, show_lookup), (review, show_review)):
    with tab, reported():
        if tab.open and (chosen := choice.ask()):
            show(chosen)
with new:
    if new.open and read_only():
        st.info("This demo aligns nothing. Run condattn on your own machine to align your vectors.")
    elif new.open:
        left, right = st.columns(2, gap="large")
        with left:
            form.show_form()
        with right:
            form.show_alignment_jobs()
