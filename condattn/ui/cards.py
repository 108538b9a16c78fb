"""One card a model, and a sentence on how far apart they are."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from condattn.drawing.markup import legend_html, probabilities_html, tokens_html
from condattn.drawing.panel import shared_scale
from condattn.explanations.movement import changes, moved
from condattn.inference.prediction import Prediction, panel_of
from condattn.ui.frame import plain

_MOST_CLASSES_LISTED = 8
_SMALL_MOVE = 0.005


def show_cards(titles: Sequence[str], notes: Sequence[str], predictions: Sequence[Prediction]) -> None:
    panels = [panel_of(prediction, "") for prediction in predictions]
    scale, across = shared_scale(panels), 2 if len(panels) in (1, 2, 4) else 3
    columns = [column for _ in range(0, len(panels), across) for column in st.columns(across)]
    for column, title, note, prediction, panel in zip(columns, titles, notes, predictions, panels, strict=False):
        label, ranked = prediction.label or "", sorted(prediction.probabilities.items(), key=lambda item: -item[1])
        likeliest = dict(ranked[:_MOST_CLASSES_LISTED])
        column.container(border=True, height="stretch").html(
            f'<div class="card" style="overflow-wrap:anywhere"><b>{escape(title)}</b> '
            f'<span style="opacity:.65;font-size:.85rem">{escape(note)}</span>'
            f'<div style="font-size:1.45rem;font-weight:600;margin:2px 0 6px">{escape(label)} '
            f'<span style="opacity:.6;font-weight:400">{likeliest[label]:.0%}</span></div>'
            f'<div style="font-size:1.07rem;margin-bottom:10px;max-height:16rem;overflow-y:auto">'
            f"{tokens_html(panel, scale, prediction.unknown)}</div>"
            f"{probabilities_html({k: v for k, v in prediction.probabilities.items() if k in likeliest})}</div>"
        )
    st.html(legend_html(panels, "Share of attention", any(any(each.unknown) for each in predictions)))
    if longest := max((each for each in predictions if each.tokens_cut), key=lambda e: e.tokens_cut, default=None):
        read, cut = len(longest.tokens), longest.tokens_cut
        st.warning(f"This text is long: the first {read:,} tokens were read, and the last {cut:,} were cut.")


def say_what_moved(first: Prediction, second: Prediction, reseeded: Prediction | None = None) -> None:
    share, gains = moved(first, second), changes(first.attention, second.attention)
    if share < _SMALL_MOVE:
        st.markdown("**Attention hardly moved** from the first card to the second.")
        return
    tokens = max(first.tokens, second.tokens, key=len)
    loser, gainer = (plain(tokens[gains.index(extreme(gains))]) for extreme in (min, max))
    line = f"**{share:.0%} of the attention moved** from the first card to the second: “{loser}” lost most, "
    line += f"and “{gainer}” gained most."
    if reseeded:
        line += f" Another random seed alone moves {moved(first, reseeded):.0%}."
    st.markdown(line)
