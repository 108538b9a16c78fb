"""Words in context."""

from html import escape
from typing import Any

import streamlit as st

from condattn.core.settings import built, declared
from condattn.core.wording import counted
from condattn.corpus.config import CorpusFile
from condattn.corpus.jobs import Request, Result
from condattn.files.lexicon_layout import LexiconFormat
from condattn.resources import library
from condattn.ui.measure.files import Files, Settings, ask_for_word_lists, scope_of
from condattn.ui.measure.work import offer, result_of
from condattn.ui.memory import kept
from condattn.ui.messages import warn
from condattn.ui.uploads import cached

TAB = "Words in context"
WORDS = "Words"
LEXICON = "A lexicon"
_STYLE = (
    "<style>.hits {border-collapse:collapse;width:100%;font-size:.9rem} .hits th {font-weight:400;opacity:.65}"
    ".hits td, .hits th {padding:3px 5px;border-bottom:1px solid #8883;text-align:left;overflow-wrap:anywhere}"
    ".hits .left {text-align:right} .hits .match {text-align:center;white-space:nowrap} .hits .row {white-space:nowrap}"
    ".hits mark {background:#e69f0055;color:inherit;border-radius:4px;padding:0 3px}</style>"
)


def state_for(word: str, scope: str = "measure") -> dict[str, Any]:
    return {"measure_tab": TAB, f"{scope} find": WORDS, f"{scope} find words": word, "measure earlier": None}


def look_for(word: str, request: Request) -> None:
    """In the texts that the request was about."""
    state = st.session_state
    if state.get("measure earlier"):
        state.pop("measure study", None)
        state.pop("measure other", None)
        if not request.project:
            state["measure other"] = {
                name: value for name, value in request.config.items() if name in declared(CorpusFile)
            }
    state.update(state_for(word, scope_of(request.project)))


def ask_for_words(files: Files, name: str, label: str, usual: str, about: str) -> tuple[list[str], Settings, list[Any]]:
    """Typed words, or else the settings of lexicons and their versions."""
    key = files.key(name)
    st.session_state.setdefault(key, WORDS)
    if st.segmented_control(label, [WORDS, LEXICON], required=True, **kept(key)) == WORDS:
        st.session_state.setdefault(f"{key} words", usual)
        typed = st.text_input("Words, with commas between", max_chars=500, **kept(f"{key} words"))
        st.caption(about)
        return split(typed), {}, []
    lexicons, versions = ask_for_word_lists(files)
    if len(names := cached(_columns, lexicons, versions)) > 1:
        lexicons["columns"] = st.multiselect("Columns", names, placeholder="All", **kept(f"{key} {names[:3]}"))
    return [], lexicons if lexicons["lexicons"] else {}, versions


def split(typed: str) -> list[str]:
    return [word.strip() for word in typed.split(",") if word.strip()]


def _columns(values: Settings, versions: list[Any]) -> list[str]:
    lexicons = (library.load_lexicon(name, built(LexiconFormat, values)) for name in values["lexicons"])
    return list(dict.fromkeys(column for lexicon in lexicons for column in lexicon.columns))


def ask(files: Files) -> None:
    side, main = st.columns([1, 2.6], gap="large")
    with side:
        about = "A * stands for any letters, as in delay*. A phrase is found as a whole, and US only in capitals."
        usual = "friendly, clean" if files.is_example else ""
        words, lexicons, versions = ask_for_words(files, "find", "Find", usual, about)
    with main:
        if not words and not lexicons:
            st.info("Type a word, or choose a lexicon, to see each place where it is used.")
            return
        request = Request(
            "find", files.corpus | (lexicons or {"patterns": words}) | {"width": 50}, "hits.csv", versions
        )
        if result := result_of(request, "Find the hits", request.is_small):
            show(result, files.row_numbers)


def show(result: Result, row_numbers: list[int] | None = None) -> None:
    found = result.found
    warn(result.warnings)
    if not found["hits"]:
        st.info("No text has that. Try another spelling, or a * in place of the ending.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        part = f" These are the first {len(found['first'])}." if found["hits"] > len(found["first"]) else ""
        st.markdown(
            f"**{counted(found['hits'], 'hit')}, {found['negated']:,} of them negated.**{part}", width="stretch"
        )
        if not row_numbers:
            offer("Download all", result.sheet, result.request.file)
    lines = "".join(
        f'<tr><td class="row">{row_numbers[hit["row"] - 1] if row_numbers else hit["row"]}</td>'
        f'<td class="left">{escape(hit["left"])}</td><td class="match"><mark>{escape(hit["match"])}</mark></td>'
        f'<td>{escape(hit["right"])}</td><td class="row">{"negated" if hit["negated"] else ""}</td></tr>'
        for hit in found["first"]
    )
    head = (
        '<tr><th class="row">row</th><th class="left">before</th><th class="match">hit</th><th>after</th><th></th></tr>'
    )
    st.container(height=440, border=False).html(f'{_STYLE}<table class="hits">{head}{lines}</table>')
