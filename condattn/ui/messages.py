"""Text on a page: users' text stays text, and the library's messages name controls in place of flags."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import streamlit as st

from condattn.core import escaping, file_names
from condattn.core.errors import UserError, plain_message
from condattn.core.mentions import with_controls
from condattn.ui.visitors import read_only

# Streamlit finds addresses and :icons: after undoing the escapes, but not inside code.
_NOTICED = re.compile(r"(\S*(?:://|www\.|[\w.+-]@[\w-]|:[\w/+-]+:)\S*)", re.IGNORECASE)
_OF_ANY_TABLE = {"encoding": "Encoding", "sheet": "Sheet", "separator": "Separator", "header-row": "Header row"}
_ROLES = ("text", "label", "split", "group", "rationale", "passage", "question", "answer", "file", "caption")
# The label of each setting that a message may `mention`.
CONTROLS = {
    **_OF_ANY_TABLE,
    **{f"lexicon-{setting}": label for setting, label in _OF_ANY_TABLE.items()},
    **{f"{role}-column": f"{role.title()} column" for role in _ROLES},
    'split-column ""': "Split column",
    "data": "Data",
    "task": "Each text has",
    "labels": "Labels in a file of their own",
    "test-data": "Test rows in a file of their own",
    "test-sheet": "Test sheet",
    "test-text-column": "Test text column",
    "test-label-column": "Test label column",
    "lexicon": "Lexicons",
    "lexicon-wildcards": "A * or ? in a word",
    "lexicon-layout": "Layout",
    "lexicon-word-column": "Word column",
    "lexicon-column": "Columns to use",
    "codebook": "Codebook",
    "unlabelled": "Unlabelled texts",
    "unlabelled-text-column": "Text column",
    **{f"unlabelled-{setting}": label for setting, label in _OF_ANY_TABLE.items()},
    "language": "Language",
    "match": "Words match entries",
    "vectors": "Word vectors",
    "encoder": "Encoder",
    "fine-tune": "Fine-tune",
    "tune": "Fine-tune",
    "device": "Device",
    "learning-rate": "Learning rate",
    "seeds": "Runs of each variant",
    "effort": "Effort",
    "judge": "The verdict is about",
    "start": "Start from",
    "confidence": "Least confidence",
    "reverse": "Direction",
    **{f"data-{setting}": label for setting, label in _OF_ANY_TABLE.items()},
    "data-text-column": "Text column",
    "by": "By",
    "every": "Every",
    "date-column": "Date column",
    "date-order": "Date order",
    "date-format": "Date format",
    "model": "Model",
    "pick": "Pick",
    "outcome": "Outcome",
    "on": "Explained by",
    "reference": "Against",
    "coder-column": "Coder column",
    "column": "Columns",
}


def plain(text: object) -> str:
    """For labels, captions and messages, which Streamlit reads as Markdown."""
    parts = _NOTICED.split(" ".join(str(text).split()))
    return " ".join(
        _code(part) if odd % 2 else escaping.markdown(part) for odd, part in enumerate(parts) if part.strip()
    )


def _code(word: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", word)), default=0))
    return f"{fence} {word} {fence}"


def in_page_words(message: str) -> str:
    message = with_controls(message, _control_of)
    return file_names.in_message(message) if read_only() else message


def _control_of(setting: str) -> str:
    if setting == "out":  # a page chooses the folder, and a visitor knows it by what it holds
        return "experiment"
    return f"“{CONTROLS[setting]}”" if setting in CONTROLS else f"--{setting}"


def page_message(message: str) -> str:
    """One of the library's messages, ready for a page."""
    return "  \n".join(map(plain, in_page_words(message).splitlines()))


@contextmanager
def reported() -> Iterator[None]:
    """Shows a user's mistake where it happened, and lets the rest of the page go on."""
    try:
        yield
    except (UserError, OSError) as error:
        st.error(page_message(plain_message(error)), icon=":material/error:")


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        st.warning(page_message(warning), icon=":material/warning:")


def confirm(message: str) -> None:
    """Says what was done, on the page as it is afterwards."""
    st.session_state["confirmation"] = message
    st.rerun()
