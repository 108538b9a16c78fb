"""Streamlit forgets a widget that is not drawn. These keep what a person has set, from tab to tab and page to page."""

from collections.abc import Sequence
from typing import Any

import streamlit as st


def kept(key: str) -> dict[str, Any]:
    """The arguments that make a widget keep its value."""
    return {"key": key, "persist_state": "session"}


def tabs(labels: Sequence[str], key: str, in_address: bool = False) -> Sequence[Any]:
    _restore(key)
    drawn = st.tabs(labels, key=key, on_change="rerun", bind="query-params" if in_address else None)
    _remember(key)
    return drawn


def expander(label: str, key: str, expanded: bool = False) -> Any:
    _restore(key)
    drawn = st.expander(label, expanded, key=key, on_change="rerun")
    _remember(key)
    return drawn


def _restore(key: str) -> None:
    if key not in st.session_state and f"{key} kept" in st.session_state:
        st.session_state[key] = st.session_state[f"{key} kept"]


def _remember(key: str) -> None:
    st.session_state[f"{key} kept"] = st.session_state[key]
