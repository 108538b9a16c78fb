"""Growing a word list: ticking the corpus's own words, and typing others."""

from functools import partial
from typing import Any

import streamlit as st

from condattn.core import paths
from condattn.core.errors import UserError
from condattn.core.wording import counted
from condattn.corpus import tasks
from condattn.corpus.jobs import Request, Result
from condattn.data.records import Lexicon
from condattn.files.sheets import written
from condattn.files.typed_entries import TypedEntry, typed_entry
from condattn.ui.measure.files import Files, Settings
from condattn.ui.measure.hits import ask_for_words, split
from condattn.ui.measure.work import offer, result_of
from condattn.ui.memory import kept
from condattn.ui.messages import plain, warn
from condattn.ui.uploads import cached

_SUGGESTED = 30


def ask(files: Files) -> None:
    side, main = st.columns([1, 2.6], gap="large")
    with side:
        about = "Three to ten words that mean much the same."
        example = "rude, unhelpful, careless" if files.is_example else ""
        words, chosen, versions = ask_for_words("measure grow", "Start from", example, about)
    with main:
        if not words and not chosen:
            st.info("Type a few words, or choose a lexicon, to get the words of these texts that belong with them.")
            return
        lexicon, *others = chosen.pop("lexicons", [None])
        if others:
            raise UserError("One list grows at a time. Leave one under “Lexicons”.")
        config = files.corpus | (chosen | {"lexicon": lexicon} if lexicon else {"seeds": words}) | {"top": _SUGGESTED}
        request = Request("grow", config, versions=versions)
        if result := result_of(request, "Suggest words", request.is_small):
            show(result)


def _lexicon(config: Settings, versions: list[Any]) -> Lexicon:
    return tasks.lexicon_to_grow(config)


def show(result: Result) -> None:
    from condattn.corpus.growing import Candidate, grown, write_lexicon  # here, for the sake of the other tabs

    lexicon: Lexicon = cached(_lexicon, result.request.config, result.request.versions)
    warn(result.warnings)
    st.markdown("**These words lie closest to yours. Tick those that belong, as the texts use them.**")
    ticked = []
    with st.container(height=370, gap="xsmall"):
        for each in (Candidate(**found) for found in result.found):
            value = f" · {plain(each.column)} {each.value:g}".replace(" · listed 1", "")
            label = f"**{plain(each.word)}** :gray[· {counted(each.count, 'time')}{value}]"
            tick, examples = st.columns([1, 2.4], vertical_alignment="center")
            if tick.checkbox(label, wrap=True, **kept(f"grow {lexicon.name} {each.column} {each.word}")):
                ticked.append(each)
            examples.caption("  \n".join(map(plain, each.examples[:2])))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        about = "If the list has scores or several columns: rebook=-2, rebook:anger or rebook:valence=-2."
        typed = st.text_input("Words of your own, with commas between", help=about, **kept("grow own"))
        new: list[Candidate | TypedEntry] = [*ticked, *(typed_entry(each, [lexicon]) for each in split(typed))]
        name = f"{paths.slug(lexicon.name)}-grown.xlsx"
        content = partial(written, name, partial(write_lexicon, lexicon=grown(lexicon, new)))
        about = "" if lexicon.shareable else "Its terms forbid passing it on."
        offer(
            f"Download with {counted(len(new), 'new word')}",
            content,
            name,
            type="primary",
            help=about or None,
            disabled=not new,
        )
