"""Which models Compare shows: a task, a number of training rows, or any others by name."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import streamlit as st

from condattn.classify.prediction import Prediction, labels_to_show
from condattn.classify.stored import StoredModel, by_training_rows
from condattn.ui import address
from condattn.ui.frame import go_to
from condattn.ui.memory import kept
from condattn.ui.messages import plain
from condattn.ui.models import MOST_MODELS, TaskModels, all_tasks, followed, pick_task
from condattn.ui.visitors import read_only


class ChosenModels(NamedTuple):
    task: TaskModels
    models: list[StoredModel]
    by_rows: dict[int, list[StoredModel]]  # the same models, trained on other numbers of rows
    news: list[str]  # what has become of those that were asked for


def choose() -> ChosenModels:
    address.follow("task", "shown_task", "models", "identities")
    state = st.session_state
    is_cleared = state.get("models") == []
    if "models" not in state:
        linked = address.linked_models()
        state["models"] = list(linked)
        state["identities"] = linked
        if linked and "task" not in st.query_params:  # a link may name models alone
            first = followed(_wanted())[0][:1]
            state["task"] = next((task.name for task in all_tasks().values() if first and first[0] in task.own), "")
    task = pick_task()
    if state.setdefault("shown_task", task.name) != task.name:
        state["shown_task"] = task.name
        state["models"] = []
    elif is_cleared:  # on the way to choosing others
        return ChosenModels(task, models=[], by_rows={}, news=[])

    models, news = followed(_wanted(), task.stored)
    found = list(dict.fromkeys(model.name for model in models if model in task.comparable))
    news += [f"{model.name} has other classes than {task.name}." for model in models if model.name not in found]
    if news and not found:
        news.append(f"These are the usual models of {task.name} instead.")
    state["models"] = found[:MOST_MODELS] or task.default_models
    models = task.named(state["models"])
    state["identities"] = {model.name: model.identity for model in models}

    if len(by_rows := by_training_rows(models, task.own)) > 1:
        _slide(by_rows, models[0].record.rows["train"])
    return ChosenModels(task, models, by_rows, news)


def _wanted() -> dict[str, str | None]:
    return {name: st.session_state.get("identities", {}).get(name) for name in st.session_state["models"]}


def _slide(by_rows: dict[int, list[StoredModel]], rows: int) -> None:
    def move() -> None:
        st.session_state["models"] = [model.name for model in by_rows[st.session_state["rows"]]]

    st.session_state["rows"] = rows
    st.select_slider("Training rows", list(by_rows), format_func="{:,}".format, key="rows", on_change=move)


def ask_for_label(predictions: Sequence[Prediction]) -> str | None:
    """Where each label has its own attention: the one to look at."""
    if predictions[0].by_label is None:
        return None
    names = labels_to_show(predictions)
    wanted = st.query_params.get(address.LABEL)
    if wanted not in predictions[0].values:
        wanted = names[0]
    st.session_state["looked at"] = wanted

    def put_label_in_address() -> None:
        st.query_params[address.LABEL] = st.session_state["looked at"]

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown("Each label has its own attention. Look at", width="content")
        st.pills(
            "Label",
            list(dict.fromkeys([*names, wanted])),
            format_func=plain,
            label_visibility="collapsed",
            key="looked at",
            on_change=put_label_in_address,
            required=True,
        )
    return wanted


def offer_to_classify(choice: ChosenModels) -> None:
    if read_only() or not choice.models:
        return
    name = choice.models[-1].name
    about = plain(f"Opens Measure, where {name} answers for every text of a file.")
    if st.button("Classify a file", help=about, type="tertiary", icon=":material/upload_file:", size="small"):
        state: dict[str, Any] = {"measure_tab": "Scores", "score model": name, "measure new": True}
        go_to("measure", None, **state)


def offer_other_models(task: TaskModels) -> None:
    with st.popover("Models", icon=":material/tune:"):
        st.multiselect(
            f"Two to {MOST_MODELS} models with the same classes",
            [model.name for model in task.comparable],
            max_selections=MOST_MODELS,
            width=520,
            **kept("models"),
        )


def put_in_address(choice: ChosenModels) -> None:
    if choice.models:
        address.write(choice.task, choice.models, usual=choice.task.default_models)
