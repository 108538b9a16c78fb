"""The sentence on Compare, and examples of what a lexicon does."""

import streamlit as st

from condattn.core import limits
from condattn.ui.messages import plain
from condattn.ui.models import TaskModels

# Model-written, each with the class that it is meant to have. A button names its sentence and promises no outcome,
# since that goes by the models. A task opens on its first, which was picked because the models differ on it or get it
# right.
EXAMPLES = {
    "goemotions": {
        "Mixed signals": ("They laughed at me, and I was in tears", "sadness"),
        "A rare word": ("I was elated all week", "joy"),
        "A negation": ("I am not happy at all", "sadness"),
        "A misleading word": ("The Great Wall is in China", "neutral"),
    },
    "psychexp": {
        "A rare word": ("When I felt livid", "anger"),
        "A negation": ("When my friend was not lucky", "sadness"),
        "A misleading word": ("When I passed my dreaded exam", "joy"),
    },
    "sst5": {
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


def opening_of(task: TaskModels) -> str:
    """It takes the place of the last task's, but what the visitor typed stays."""
    state = st.session_state
    opening, _ = next(iter(EXAMPLES.get(task.dataset, EXAMPLES["goemotions"]).values()))
    if state.get("text") == state.setdefault("opening text", opening) != opening:
        state["text"] = opening
    state["opening text"] = opening
    return opening


def ask(opening: str) -> str:
    text = st.text_input(
        "Type a sentence", opening, key="text", bind="query-params", live="0ms", placeholder="Type a sentence"
    )
    if len(text) > limits.TEXT_CHARACTERS:
        st.warning(f"Only the first {limits.TEXT_CHARACTERS:,} characters are read.")
    return text[: limits.TEXT_CHARACTERS]


def offer_examples(task: TaskModels) -> None:
    for kind, (example, truth) in EXAMPLES.get(task.dataset, {}).items():
        about = plain(f"“{example}”, which should be {truth}")
        st.button(kind, help=about, on_click=st.session_state.update, kwargs={"text": example}, size="small")
