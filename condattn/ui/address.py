"""The task and the models in the page's address, so that a link, Back and Forward each give their view.

Streamlit's own binding would write them one by one, and each write is a step in the browser's history.
"""

from collections.abc import Sequence

import streamlit as st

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


def write(**values: Sequence[str]) -> None:
    """Not where the view came from the address: Back would then lead forward again."""
    wanted = {name: list(value) for name, value in values.items() if value}
    if wanted != _read() and not st.session_state["address changed"]:
        st.query_params.from_dict(wanted)
        st.session_state["address"] = wanted


def _read() -> dict[str, list[str]]:
    return {name: values for name in _NAMES if (values := st.query_params.get_all(name))}
