"""Which models Compare shows: a task, a number of training rows, or any others by name."""

from collections.abc import Sequence
from typing import NamedTuple

import streamlit as st

from condattn.classify.prediction import Prediction, labels_to_show
from condattn.classify.stored import StoredModel, by_training_rows
from condattn.ui import address
from condattn.ui.memory import kept
from condattn.ui.messages import plain
from condattn.ui.models import MOST_MODELS, TaskModels, all_tasks, followed, pick_task


class ChosenModels(NamedTuple):
    task: TaskModels
    models: list[StoredModel]
    by_rows: dict[int, list[StoredModel]]  # the same models, trained on other numbers of rows
    news: list[str]  # what has become of those that were asked for


def choose() -> ChosenModels:
    address.follow("task", "shown_task", "models", "identities")
    state = st.session_state
    linked = st.query_params.get_all("models")
    if "models" not in state:
        ids = st.query_params.get("ids", "").split("-")
        state["models"] = linked
        state["identities"] = dict(zip(linked, ids, strict=False))
        if linked and "task" not in st.query_params:  # a link may name models alone
            first = followed(_wanted())[0][:1]
            state["task"] = next((task.name for task in all_tasks().values() if first and first[0] in task.own), "")
    task = pick_task()
    if state.setdefault("shown_task", task.name) != task.name:
        state["shown_task"] = task.name
        state["models"] = []

    models, news = followed(_wanted())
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
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown("Each label has its own attention. Look at", width="content")
        picked = st.pills(
            "Label",
            names,
            format_func=plain,
            label_visibility="collapsed",
            key=f"label {names}",
            default=names[0],
            required=True,
        )
    return str(picked)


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
    names = [model.name for model in choice.models]
    are_shipped = all(m.origin == "shipped" for m in choice.models)
    are_usual = are_shipped and names == choice.task.default_models
    ids = "-".join(model.identity for model in choice.models)
    address.write(
        task=[] if choice.task.is_first else [choice.task.name],
        models=[] if are_usual else names,
        ids=[] if are_shipped else [ids],
    )
