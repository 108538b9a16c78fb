"""The task and the models in the page's address, so that a link, Back and Forward each give their view.

Streamlit's own binding would write them one by one, and each write is a step in the browser's history.
"""

from collections.abc import Sequence

import streamlit as st

from condattn.classify.stored import StoredModel
from condattn.ui.models import TaskModels

LABEL = "label"  # the one that is looked at, where each has its own attention
_NAMES = ("task", "models", "ids")


def follow(*keys: str) -> None:
    """If the address has changed since this page last ran, the state under these keys gives way to it."""
    state = st.session_state
    address = _read()
    state["address changed"] = address != state.get("address", {})
    state["address"] = address
    if state["address changed"]:
        for key in keys:
            state.pop(key, None)


def linked_models() -> dict[str, str | None]:
    """Each one's identity by its name. Shipped models need none."""
    names = st.query_params.get_all("models")
    identities = st.query_params.get("ids", "").split("-")
    return dict.fromkeys(names) | dict(zip(names, identities, strict=False))


def write(task: TaskModels, models: Sequence[StoredModel], usual: Sequence[str]) -> None:
    """Not where the view came from the address: Back would then lead forward again."""
    names = [model.name for model in models]
    are_shipped = all(model.origin == "shipped" for model in models)
    wanted = {} if task.is_first else {"task": [task.name]}
    if names != list(usual) or not are_shipped:
        wanted["models"] = names
    if not are_shipped:
        wanted["ids"] = ["-".join(model.identity for model in models)]
    if wanted != _read() and not st.session_state["address changed"]:
        labels = [name for name in st.query_params.get_all(LABEL) if name in models[0].record.labels]
        st.query_params.from_dict(wanted | {LABEL: labels} if labels else wanted)
        st.session_state["address"] = wanted


def _read() -> dict[str, list[str]]:
    return {name: values for name in _NAMES if (values := st.query_params.get_all(name))}
