"""One card a model, and a sentence on how they differ."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from condattn.classify.explain.conclusion import conclusion
from condattn.classify.prediction import Prediction, panel_of
from condattn.drawing.markup import legend_html, probabilities_html, tokens_html
from condattn.drawing.panel import shared_scale
from condattn.ui.messages import plain

_CLASSES_LISTED = 3
_FAINT = "opacity:.7;font-size:.8rem"


def show_cards(titles: Sequence[str], notes: Sequence[str], predictions: Sequence[Prediction]) -> None:
    panels = [panel_of(prediction, "") for prediction in predictions]
    scale, across = shared_scale(panels), 2 if len(panels) in (1, 2, 4) else 3
    columns = [column for _ in range(0, len(panels), across) for column in st.columns(across, gap="xsmall")]
    for column, title, note, prediction, panel in zip(columns, titles, notes, predictions, panels, strict=False):
        ranked = sorted(prediction.probabilities.items(), key=lambda item: -item[1])
        label, why = prediction.label or "", prediction.why_not_the_likeliest
        everything = escape(", ".join(f"{label} {probability:.0%}" for label, probability in ranked))
        if members := prediction.members:
            note += f" · {sum(member.label == label for member in members)} of {len(members)} seeds"
        listed = dict(ranked[:_CLASSES_LISTED])
        if label not in listed:
            listed = dict([*ranked[: _CLASSES_LISTED - 1], (label, prediction.probabilities[label])])
        column.container(border=True, height="stretch").html(
            '<div class="card" style="overflow-wrap:anywhere;margin:-6px -3px;line-height:1.3">'
            f'<b style="font-size:.93rem">{escape(title)}</b><div style="{_FAINT}">{escape(note)}</div>'
            f'<div style="font-size:1.35rem;font-weight:600">{escape(label)} '
            f'<span style="opacity:.6;font-weight:400">{prediction.probabilities[label]:.0%}</span></div>'
            '<div style="margin-bottom:6px;max-height:16rem;overflow-y:auto">'
            f"{tokens_html(panel, scale, prediction.unknown)}</div>"
            f'<div title="{everything}">{probabilities_html(listed, label)}</div>'
            f'<div style="{_FAINT}">{escape(why)}</div></div>'
        )
    st.html(legend_html(panels, "Share of attention", any(any(each.unknown) for each in predictions)))
    if len({each.tokens[: min(len(other.tokens) for other in predictions)] for each in predictions}) > 1:
        st.warning("An older model splits this text into other tokens, so the models' columns do not line up.")
    if longest := max((each for each in predictions if each.tokens_cut), key=lambda e: e.tokens_cut, default=None):
        read, cut = len(longest.tokens), longest.tokens_cut
        st.warning(f"This text is long: the first {read:,} tokens were read, and the last {cut:,} were cut.")


def show_conclusion(names: Sequence[str], predictions: Sequence[Prediction], adds_lexicon: bool = False) -> None:
    st.markdown(conclusion(names, predictions, adds_lexicon, lambda text: f"**{plain(text)}**"))
