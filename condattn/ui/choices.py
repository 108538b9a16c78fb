"""Choices among things that can be renamed or deleted. Streamlit would swap one that has gone in silence.

`here` gives each option's identity by its name. Call these before the widget of that key is drawn.
"""

from collections.abc import Iterable, Mapping

import streamlit as st

from condattn.core.errors import UserError
from condattn.resources.catalogue import CATALOGUE
from condattn.ui.messages import warn

Here = Mapping[str, str]


def for_form(key: str, here: Here, noun: str) -> list[str]:
    """The widget's options. What was deleted stays chosen, and `require` stops the form until it is changed."""
    names, news = _followed(key, here, noun)
    warn(news)
    return list(dict.fromkeys([*here, *names]))


def require(names: Iterable[str], here: Here, noun: str, control: str) -> None:
    for name in names:
        if name in here:
            continue
        if name in CATALOGUE:
            remedy = CATALOGUE[name].how_to_get.rstrip(".")
            raise UserError(f"{name!r} is not on this machine yet. {remedy}. Or change “{control}”.")
        raise UserError(f"{_deleted(noun, name)} Change “{control}”, or add it again in the Library.")


def from_options(key: str) -> list[str]:
    """The choice of a selectbox that also takes typed text, unless it was typed."""
    return [name for name in st.session_state[f"{key} identities"] if name == st.session_state.get(key)]


def for_view(key: str, here: Here, noun: str, usual: list[str]) -> list[str]:
    """For a multiselect. Leaves out what was deleted, and gives what there is to say."""
    st.session_state.setdefault(key, usual)
    names, news = _followed(key, here, noun)
    st.session_state[key] = [name for name in names if name in here]
    return news + [_deleted(noun, name) for name in names if name not in here]


def one_for_view(key: str, here: Here, noun: str, usual: str) -> list[str]:
    """The same for a selectbox, whose choice is also kept in the address, for a reload."""
    state = st.session_state
    state.setdefault(key, st.query_params.get(key, usual))
    was_seen = state[key] in state.get(f"{key} identities", ())
    (name,), news = _followed(key, here, noun)
    if name not in here:
        state[key] = usual
        fate = "deleted" if was_seen else "renamed or deleted"
        news.append(f"The {noun} {name} has been {fate}, so this is {usual}.")
    if st.query_params.get(key, usual) != state[key]:
        st.query_params[key] = state[key]
    return news


def _followed(key: str, here: Here, noun: str) -> tuple[list[str], list[str]]:
    """The chosen names, with new ones for old, and the news of those that were renamed or replaced."""
    state = st.session_state
    chosen = state.get(key)
    known = state.get(f"{key} identities", {})
    now = {identity: name for name, identity in here.items()}
    names = []
    news = []
    for name in [chosen] if isinstance(chosen, str) else chosen or []:
        identity = known.get(name)
        if identity in now and identity != here.get(name):
            news.append(f"The {noun} {name} has been renamed to {now[identity]}.")
            name = now[identity]
        elif identity and identity != here.get(name, identity):
            news.append(f"The {noun} that was called {name} has been deleted, and another now has its name.")
        names.append(name)
    if names:  # also when nothing changed, so that the browser's label follows the options
        state[key] = names[0] if isinstance(chosen, str) else list(dict.fromkeys(names))
    state[f"{key} identities"] = known | dict(here)
    return names, news


def _deleted(noun: str, name: str) -> str:
    return f"The {noun} {name} has been deleted."
