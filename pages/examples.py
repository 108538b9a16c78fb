import streamlit as st

from condattn.explanations.panels import short_names
from condattn.ui import examples_form, examples_view, memory
from condattn.ui.frame import heading

heading("Examples", "Two models on a whole test set: which texts did the second fix, and which did it break?")
choice = examples_form.ask()
if choice is None:
    st.stop()

comparison, names = examples_form.comparison_of(choice), short_names(choice.predictors)
examples_view.show_counts(comparison)
texts, classes, words, trust = memory.tabs(["Texts", "Classes", "Words", "Can attention be believed?"], "examples_tab")
with texts:
    if texts.open:
        examples_view.show_texts(choice, comparison, names)
with classes:
    if classes.open:
        examples_view.show_classes(comparison, names)
with words:
    if words.open:
        examples_view.show_words(comparison)
with trust:
    if trust.open:
        examples_view.show_faithfulness(choice, comparison, names)
