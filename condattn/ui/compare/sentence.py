"""The Compare page's controls: the task, the sentence and the models."""

import streamlit as st

from condattn.classify.stored import StoredModel
from condattn.core import limits
from condattn.ui.messages import plain, warn
from condattn.ui.models import MOST_MODELS, Task, all_tasks, followed, pick_task

# Model-written. Chosen for what they show (negation, contrast, an unspoken feeling), not for what the models answer.
_EMOTIONS = (
    "I waited all week for this concert and now I am heartbroken that it was cancelled",
    "Wow, I never expected that ending!",
    "The fridge smells absolutely revolting",
    "Thanks sooo much, you made my day :)",
)
EXAMPLES = {
    "goemotions": _EMOTIONS,
    "starter": _EMOTIONS,
    "sst5": (
        "The plot is thin, but the acting is warm, funny and quietly moving",
        "A dull, lifeless sequel",
        "Not as bad as I feared",
        "This blender is a superb little machine",
    ),
    "psychexp": (
        "When I heard footsteps behind me in the dark car park and panicked",
        "I lied to my sister about the money",
        "The day I passed my driving test",
        "A colleague took credit for my work",
    ),
}


def ask() -> tuple[Task, str, list[StoredModel]]:
    state = st.session_state
    if "task" not in state and "task" not in st.query_params:  # a link may name models alone
        linked = set(st.query_params.get_all("models")[:1])
        state["task"] = next((name for name, each in all_tasks().items() if linked & {m.name for m in each.own}), "")
    task_column, text_column = st.columns([1, 3], vertical_alignment="bottom")
    with task_column:
        task = pick_task()
    examples = EXAMPLES.get(task.dataset, _EMOTIONS[:1])
    if state.setdefault("shown_task", task.name) != task.name:
        state["shown_task"], state["models"] = task.name, task.default_models
        if any(state.get("text") in each for each in EXAMPLES.values()):  # what the visitor typed stays
            state["text"] = examples[0]
    if "text" not in state and "text" not in st.query_params:
        state["text"] = examples[0]
    news = _follow_models(task)
    text = text_column.text_input(
        "Type a sentence", key="text", bind="query-params", live="20ms", placeholder="Type a sentence"
    )

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        for example in EXAMPLES.get(task.dataset, ())[1:]:
            st.button(plain(example), on_click=state.update, kwargs={"text": example}, size="small")
        st.space("stretch")
        with st.popover("Models", icon=":material/tune:"):
            names = st.multiselect(
                f"Two to {MOST_MODELS} models with the same classes",
                [model.name for model in task.comparable],
                key="models",
                bind="query-params",
                max_selections=MOST_MODELS,
                width=520,
            )
    warn(news)
    chosen = task.named(names or task.default_models)
    _put_in_address(chosen)
    if len(text) > limits.TEXT_CHARACTERS:
        st.warning(f"Only the first {limits.TEXT_CHARACTERS:,} characters are read.")
    return task, text[: limits.TEXT_CHARACTERS], chosen


def _follow_models(task: Task) -> list[str]:
    """Keeps the choice on the same models through renaming, and says which have gone."""
    state = st.session_state
    names = state["models"] if "models" in state else st.query_params.get_all("models")
    linked = st.query_params.get("ids", "").split("-")
    known = state.get("identities", dict(zip(names, linked, strict=True)) if len(names) == len(linked) else {})
    models, news = followed({name: known.get(name) for name in names})
    comparable = {model.name for model in task.comparable}
    found = list(dict.fromkeys(model.name for model in models if model.name in comparable))
    news += [f"{model.name} has other classes than {task.name}." for model in models if model.name not in comparable]
    if "models" not in state or found != names:
        state["models"] = found or task.default_models
    return news + [f"These are the usual models of {task.name} instead."] * bool(news and not found)


def _put_in_address(models: list[StoredModel]) -> None:
    st.session_state["identities"] = identities = {model.name: model.record.identity for model in models}
    ids = "-".join(identities.values()) if any(model.origin != "shipped" for model in models) else None
    if ids is None:
        st.query_params.pop("ids", None)
    elif st.query_params.get("ids") != ids:
        st.query_params["ids"] = ids
