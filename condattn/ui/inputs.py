"""Choosing the data and the lexicons, for Study and Train alike. `page` keeps their choices apart."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import streamlit as st

from condattn.files.dataset_file import DataFile
from condattn.files.lexicon_layout import LexiconFormat
from condattn.resources import library
from condattn.resources.catalogue import Resource
from condattn.text.languages import EXACT, LEMMA, NAMES, STEM, name_of
from condattn.ui import choices
from condattn.ui.memory import kept
from condattn.ui.resources import offer
from condattn.ui.uploads import LEXICON_TYPES, ask_how_to_read_lexicons, upload_labelled, upload_several

_NAMED = "A dataset from the library"
_OWN = "Your own file"
_MATCHES = {"as spelled": EXACT, "also by stem": STEM, "also by lemma": LEMMA}


class Lexicons(NamedTuple):
    names: tuple[str, ...]  # uploaded ones first, by their paths
    format: LexiconFormat | None


def ask_for_data(page: str, for_training: bool) -> str | DataFile | None:
    usual = _NAMED if for_training else _OWN
    if st.segmented_control("Data", [_NAMED, _OWN], default=usual, required=True, **kept(f"{page} data")) == _OWN:
        return upload_labelled(f"{page} file", for_training)
    known = {each.name: each for each in library.resources("dataset")}
    key = f"{page} dataset"
    name = st.selectbox(
        "Dataset",
        choices.for_form(key, here := library.identities("dataset"), "dataset"),
        format_func=lambda name: f"{name}: {known[name].about if name in known else 'deleted'}",
        label_visibility="collapsed",
        **kept(key),
    )
    choices.require([name], here, "dataset", "Data")
    return name if offer(known[name]) else None


def wants_a_file(page: str) -> bool:
    """What was chosen in `ask_for_data`, even while no file is there."""
    return bool(st.session_state[f"{page} data"] == _OWN)


def wants_own_file(page: str, only: Resource) -> bool:
    """For a kind of model that the library has one dataset for."""
    if st.segmented_control("Data", [_NAMED, _OWN], default=_NAMED, required=True, **kept(f"{page} data")) == _OWN:
        return True
    st.caption(f"**{only.name}**: {only.about}.")
    return False


def ask_for_budget(page: str, usual_epochs: int) -> tuple[int, int]:
    """The most epochs, and the runs of each model."""
    left, right = st.columns(2)
    about = "One run each cannot tell a real gap from seed noise. Five can."
    return (
        left.number_input("Epochs", 1, 500, usual_epochs, **kept(f"{page} epochs")),
        right.number_input("Runs of each", 1, 5, 1, help=about, **kept(f"{page} runs")),
    )


def pick_lexicons(key: str) -> list[str]:
    options = choices.for_form(key, here := library.identities_here("lexicon"), "lexicon")
    names = st.multiselect("Lexicons", options, placeholder="None from the library", **kept(key))
    choices.require(names, here, "lexicon", "Lexicons")
    return names


def ask_for_lexicons(page: str, usual: Sequence[str]) -> Lexicons:
    key = f"{page} lexicons"

    def make_room(has_own: bool) -> None:  # the question is whether this list helps, not this list with others
        st.session_state[key] = [] if has_own else list(usual)

    st.session_state.setdefault(key, list(usual))
    named = pick_lexicons(key)
    label = "Or your own word list, in one file or several: words alone, or with scores or categories"
    own = upload_several(label, LEXICON_TYPES, f"{page} list", make_room)
    return Lexicons((*map(str, own), *named), ask_how_to_read_lexicons(own, f"{page} list") if own else None)


def ask_for_reading(page: str) -> dict[str, Any]:
    """A run's `language` and `match`."""
    left, right = st.columns(2)
    language = left.selectbox(
        "Language", list(NAMES), None, name_of, placeholder="Guess from the texts", **kept(f"{page} language")
    )
    return {
        "language": language,
        "match": _MATCHES[right.selectbox("Words match entries", _MATCHES, **kept(f"{page} match"))],
    }
