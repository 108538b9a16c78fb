"""A word's neighbours in the other language, and the two spaces before and after."""

from typing import Any

import altair as alt
import pandas as pd
import streamlit as st

from condattn.align.alignment import neighbours_of
from condattn.align.plot import PLOTTED_WORDS, PlottedPair, plotted_pairs
from condattn.align.spaces import folded_word
from condattn.ui.memory import kept
from condattn.ui.messages import plain
from condattn.ui.translate.choice import Chosen

_EXAMPLES = {"en": "wonderful", "de": "wunderbar"}
_NEIGHBOURS = 10
_PAIRS = 150


def show_lookup(chosen: Chosen) -> None:
    source = chosen.alignment.source
    left, right = st.columns([1, 3], gap="medium")
    example = _EXAMPLES.get(chosen.languages[0] or "", "")
    typed = left.text_input(
        plain(f"A word in {chosen.names[0]}"),
        example if example in source.rows else source.words[len(source.words) // 50],
        max_chars=100,
        live="120ms",
        **kept(f"word in {chosen.names[0]}"),
    )
    (found,) = neighbours_of(chosen.alignment, [typed], _NEIGHBOURS)
    if found:
        bars = st.column_config.ProgressColumn("closeness", format="%.2f", max_value=1, color="#e69f00")
        words = st.column_config.TextColumn(chosen.names[1])
        left.dataframe(pd.DataFrame(found), hide_index=True, column_config={"word": words, "similarity": bars})
    else:
        left.info(f"Type one of the {len(source.words):,} commonest words of that language.")
    with right:
        _show_spaces(chosen, folded_word(typed))


def _show_spaces(chosen: Chosen, word: str) -> None:
    pairs = plotted_pairs(chosen.alignment, _PAIRS, word)
    for column, when in zip(st.columns(2), ("before", "after"), strict=True):
        column.markdown(f"**{when.capitalize()} aligning**")
        column.altair_chart(_chart(pairs, when, chosen.names, word))
    st.caption(
        f"A line joins each of {len(pairs)} common words to its translation. Point at a dot to read it. The plane "
        f"shows only the two main directions of many. "
        f"Your word is named if it is among the {PLOTTED_WORDS:,} commonest."
    )


def _chart(pairs: list[PlottedPair], when: str, names: list[str], word: str) -> alt.LayerChart:
    table = pd.DataFrame(
        {"pair": at, "language": names[side], "word": pair.words[side], "translation": pair.words[1 - side]}
        | dict(zip("xy", getattr(pair, when)[side], strict=True))
        | {"side": side, "asked": pair.words[0] == word}
        for at, pair in enumerate(pairs)
        for side in (0, 1)
    )
    scale = alt.Scale(zero=False, nice=False, padding=30)
    base = alt.Chart(table).encode(alt.X("x:Q", axis=None, scale=scale), alt.Y("y:Q", axis=None, scale=scale))
    colours = alt.Scale(domain=names, range=["#2f7fc1", "#e69f00"])
    language = alt.Color("language:N", scale=colours, legend=alt.Legend(orient="bottom", title=None))
    lines = base.mark_line(color="#888", strokeWidth=0.7, opacity=0.35).encode(detail="pair:N")
    dots = base.mark_circle(size=36, opacity=0.75).encode(language, tooltip=["word:N", "translation:N"])
    asked = base.transform_filter(alt.datum.asked)
    halo: dict[str, Any] = {"stroke": "white", "strokeWidth": 5, "strokeJoin": "round"}
    labels = [
        asked.transform_filter(alt.datum.side == side)
        .mark_text(dy=dy, fontSize=14, fontWeight="bold", color="#111", **outline)
        .encode(text="word:N")
        for side, dy in enumerate((-18, 19))
        for outline in (halo, {})
    ]
    layers = [
        lines,
        dots,
        asked.mark_line(color="#888", strokeWidth=2.5),
        asked.mark_circle(size=190, opacity=1).encode(language),
    ]
    return alt.LayerChart(layer=[*layers, *labels], height=385)
