"""The sentence on Compare, and examples of what a lexicon does."""

import streamlit as st

from condattn.core import limits
from condattn.ui.compare.choice import offer_other_models
from condattn.ui.messages import plain
from condattn.ui.models import TaskModels

FIXES = "The lexicon fixes it"
NEGATION = "A negation"
RARE = "A rare word"
MISLEADS = "The lexicon misleads"
# Model-written, each with the class that it is meant to have, and picked because the models that a task opens on show
# these things. A test holds them to it.
EXAMPLES = {
    "goemotions": {
        FIXES: ("I was elated all week", "joy"),
        NEGATION: ("You are not being funny", "anger"),
        RARE: ("The concert was exhilarating", "joy"),
        MISLEADS: ("The Nobel Peace Prize is in October", "neutral"),
    },
    "psychexp": {
        FIXES: ("When I felt livid", "anger"),
        NEGATION: ("When my friend was not lucky", "sadness"),
        RARE: ("I was gleeful after the phone call", "joy"),
        MISLEADS: ("When I passed my dreaded exam", "joy"),
    },
    "sst5": {  # with its 120,000 rows, we found no sentence that the lexicon fixes
        "A mixed review": ("The plot is thin, but the acting is warm and moving", "positive"),
        "A bad review": ("A dull, lifeless sequel", "very negative"),
        "Not about a film": ("This blender is a superb little machine", "positive"),
    },
    "goemotions-28": {
        "Anger and fear": ("I am furious and scared", "anger, fear"),
        "Thanks and an apology": ("Sorry about that, and thank you", "gratitude, remorse"),
        "One label": ("That is hilarious", "amusement"),
    },
    "emobank": {
        "Pleasant": ("What a wonderful morning with friends", "rated high"),
        "Unpleasant": ("The storm killed three people", "rated low"),
        "Negated": ("The film was not good", "rated low"),
    },
}


def ask(task: TaskModels) -> str:
    state = st.session_state
    examples = EXAMPLES.get(task.dataset, {})
    opening, _ = next(iter((examples or EXAMPLES["goemotions"]).values()))
    if state.get("text") == state.setdefault("opening text", opening) != opening:  # what the visitor typed stays
        state["text"] = opening
    state["opening text"] = opening
    text = st.text_input(
        "Type a sentence", opening, key="text", bind="query-params", live="20ms", placeholder="Type a sentence"
    )
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        for lesson, (example, truth) in examples.items():
            about = plain(f"“{example}”, which should be {truth}")
            st.button(lesson, help=about, on_click=state.update, kwargs={"text": example}, size="small")
        st.space("stretch")
        offer_other_models(task)
    if len(text) > limits.TEXT_CHARACTERS:
        st.warning(f"Only the first {limits.TEXT_CHARACTERS:,} characters are read.")
    return text[: limits.TEXT_CHARACTERS]
