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
from condattn.ui.measure.files import Files, Settings, scope_of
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
        words, chosen, versions = ask_for_words(files, "grow", "Start from", example, about)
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
    scope = scope_of(result.request.project)
    # By lexicon, and not by seeds, so that ticks outlast a change of those.
    key = f"{scope} ticked {lexicon.name if result.request.config.get('lexicon') else 'words'}"
    earlier = st.session_state.setdefault(key, [])
    suggested = {(each["word"], each["column"]): each for each in result.found}
    # A ticked word that has become a seed is in the list already.
    others = [each for each in earlier if (each["word"], each["column"]) not in suggested]
    others = [each for each in others if each["word"] not in lexicon.words and each["column"] in lexicon.columns]
    was_ticked = {(each["word"], each["column"]) for each in earlier}

    def toggle(found: dict[str, Any]) -> None:
        now = st.session_state[key]
        rest = [each for each in now if (each["word"], each["column"]) != (found["word"], found["column"])]
        st.session_state[key] = rest if len(rest) < len(now) else [*rest, found]

    ticked = []
    with st.container(height=370, gap="xsmall"):
        for found in (*suggested.values(), *others):
            each = Candidate(**found)
            value = f" · {plain(each.column)} {each.value:g}".replace(" · listed 1", "")
            label = f"**{plain(each.word)}** :gray[· {counted(each.count, 'time')}{value}]"
            tick, examples = st.columns([1, 2.4], vertical_alignment="center")
            box = f"grow {key} {each.column} {each.word}"
            st.session_state[box] = (each.word, each.column) in was_ticked
            if tick.checkbox(label, wrap=True, key=box, on_change=toggle, args=(found,)):
                ticked.append(each)
            examples.caption("  \n".join(map(plain, each.examples[:2])))
    if others:
        st.caption(f"The list ends with {counted(len(others), 'word')} that you ticked before.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        about = "If the list has scores or several columns: rebook=-2, rebook:anger or rebook:valence=-2."
        typed = st.text_input("Words of your own, with commas between", help=about, **kept(f"{scope} grow own"))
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
