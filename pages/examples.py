import streamlit as st

from condattn.classify.explain.panels import short_names
from condattn.ui import memory
from condattn.ui.examples import form, view
from condattn.ui.frame import heading

heading("Examples", "Two models on a whole test set: which texts did the second fix, and which did it break?")
choice = form.ask()
if choice is None:
    st.stop()

growing = form.comparison_of(choice)
comparison = growing.so_far
is_whole = len(comparison.examples) == len(growing.rows)
names = short_names(choice.predictors)
view.show_counts(comparison, is_whole)
verdict = st.container()
texts, classes, words, trust = memory.tabs(
    ["Texts", comparison.target.SCORES_TITLE, "Words", "Can attention be believed?"],
    "examples_tab",
)
with texts:
    if texts.open:
        view.show_texts(choice, comparison, names)
with verdict:
    if not is_whole:  # the first texts can be looked at meanwhile
        view.read_the_rest(growing)
        st.rerun()
    view.show_verdict(comparison)
with classes:
    if classes.open:
        view.show_classes(comparison, names)
with words:
    if words.open:
        view.show_words(comparison)
with trust:
    if trust.open:
        view.show_faithfulness(choice, comparison, names)
