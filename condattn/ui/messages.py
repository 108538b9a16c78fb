"""Text on a page: users' text stays text, and the library's messages name controls in place of flags."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import streamlit as st

from condattn.core import escaping, file_names
from condattn.core.errors import UserError, plain_message
from condattn.ui.visitors import read_only

# Streamlit finds addresses and :icons: after undoing the escapes, but not inside code.
_NOTICED = re.compile(r"(\S*(?:://|www\.|[\w.+-]@[\w-]|:[\w/+-]+:)\S*)", re.IGNORECASE)
CONTROLS = {
    "encoding": "“Encoding”",
    "sheet": "“Sheet”",
    "separator": "“Separator”",
    "header-row": "“Header row”",
    "text-column": "“Text column”",
    "label-column": "“Label column”",
    'split-column ""': "“Split column”",
    "split-column": "“Split column”",
    "group-column": "“Group column”",
    "rationale-column": "“Rationale column”",
    **{f"{role}-column": f"“{role.title()} column”" for role in ("passage", "question", "answer", "file", "caption")},
    "fine-tune": "“Fine-tune”",
    "tune": "“Fine-tune”",
    "encoder": "“Encoder”",
    "effort": "“Effort”",
    "start": "“Start from”",
    "confidence": "“Least confidence”",
    "reverse": "“Direction”",
    "judge": "“The verdict is about”",
    "labels": "“Labels in a file of their own”",
    "test-data": "the test file",
    "test-sheet": "“Test sheet”",
    "test-text-column": "“Test text column”",
    "test-label-column": "“Test label column”",
    "wildcards": "“A * or ? in a word”",
    "layout": "“Layout”",
    "word-column": "“Word column”",
    "column": "“Columns to use”",
    "lexicon": "“Lexicons”",
    "language": "“Language”",
    "match": "“Words match entries”",
    "vectors": "“Word vectors”",
    "device": "“Device”",
    "learning-rate": "“Learning rate”",
    "seeds": "“Runs of each variant”",
    "out": "experiment",
}
_FLAG = re.compile(rf"(?<![\w'-])--(?:lexicon-)?({'|'.join(CONTROLS)})(?![\w-])")
_COMMANDS = {
    r"Run: condattn resources get \S+": "Download it in the Library.",
    r"then run: condattn resources add (\S+) PATH": r"then add it in the Library under the name \1.",
    r"with condattn translate": "on the Translate page",
    r"See: condattn \w+ list": "The Library lists them.",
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
    message = file_names.in_message(message) if read_only() else message
    for command, words in _COMMANDS.items():
        message = re.sub(command, words, message)
    return _FLAG.sub(lambda flag: CONTROLS[flag[1]], message)


def said(message: str) -> str:
    """One of the library's messages, ready for a page."""
    return "  \n".join(map(plain, in_page_words(message).splitlines()))


@contextmanager
def reported() -> Iterator[None]:
    """Shows a user's mistake where it happened, and lets the rest of the page go on."""
    try:
        yield
    except (UserError, OSError) as error:
        st.error(said(plain_message(error)), icon=":material/error:")


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        st.warning(said(warning), icon=":material/warning:")


def confirm(message: str) -> None:
    """Says what was done, on the page as it is afterwards."""
    st.session_state["confirmation"] = message
    st.rerun()
