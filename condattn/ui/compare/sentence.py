"""The sentence on Compare, and examples of what a lexicon does."""

import streamlit as st

from condattn.core import limits
from condattn.ui.compare.choice import offer_other_models
from condattn.ui.messages import plain
from condattn.ui.models import Task

LESSONS = FIXES, NEGATION, RARE, MISLEADS = (
    "The lexicon fixes it",
    "A negation",
    "A rare word",
    "The lexicon misleads",
)
# Model-written, and picked because the models that a task opens on show these things. A test holds them to it,
# by the class that each is meant to have.
EXAMPLES = {
    "goemotions": (("I waited all week for this concert and now I am heartbroken", "sadness"),),
    "sst5": (("A dull, lifeless sequel", "very negative"),),
    "psychexp": (("I lied to my sister about the money", "guilt"),),
}


def ask(task: Task) -> str:
    state, examples = st.session_state, EXAMPLES.get(task.dataset, ())
    opening = (examples or EXAMPLES["goemotions"])[0][0]
    if state.get("text") == state.setdefault("opening text", opening) != opening:  # what the visitor typed stays
        state["text"] = opening
    state["opening text"] = opening
    text = st.text_input(
        "Type a sentence", opening, key="text", bind="query-params", live="20ms", placeholder="Type a sentence"
    )
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        for lesson, (example, _) in zip(LESSONS, examples, strict=False):
            st.button(lesson, help=plain(example), on_click=state.update, kwargs={"text": example}, size="small")
        st.space("stretch")
        offer_other_models(task)
    if len(text) > limits.TEXT_CHARACTERS:
        st.warning(f"Only the first {limits.TEXT_CHARACTERS:,} characters are read.")
    return text[: limits.TEXT_CHARACTERS]
