import streamlit as st

from condattn.qa.config import READER
from condattn.ui import memory
from condattn.ui.frame import go_to, heading
from condattn.ui.questions.asking import show_answers
from condattn.ui.questions.form import show_form
from condattn.ui.scored_runs import show_training

with st.container(gap="xsmall"):
    heading(
        "Questions",
        "A reader always picks some words of the passage, even if the answer is not there. The conditioned one is "
        "told which words the question has, and which look like numbers, names or dates.",
    )
    ask, train = memory.tabs(["Ask", "Train your own"], "questions_tab")
if ask.open:
    with ask, st.container(gap="xsmall"):
        show_answers()
if train.open:
    with train:
        show_training(
            READER,
            show_form,
            "On `squad`, a run takes about 20 minutes.",
            lambda names: go_to("questions", readers=names, questions_tab="Ask"),
        )
