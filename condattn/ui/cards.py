"""One card a model, and a sentence on how they differ."""

from collections.abc import Sequence
from html import escape
from typing import cast

import streamlit as st

from condattn.classify.explain.conclusion import conclusion
from condattn.classify.prediction import Prediction, labels_to_show, panel_of
from condattn.data.targets import Rating
from condattn.drawing.markup import legend_html, probabilities_html, rating_html, tokens_html
from condattn.drawing.panel import shared_scale
from condattn.ui.messages import plain

_CLASSES_LISTED = 3
_LABELS_DRAWN = 3
_CARD = "border:1px solid #8885;border-radius:.6rem;padding:7px 11px;overflow-wrap:anywhere;line-height:1.3"
_FAINT = "opacity:.7;font-size:.8rem"


def show_cards(titles: Sequence[str], notes: Sequence[str], predictions: Sequence[Prediction]) -> None:
    first = predictions[0]
    across = 2 if len(predictions) in (1, 2, 4) else 3
    labels = [] if first.by_label is None else labels_to_show(predictions)[:_LABELS_DRAWN]
    if labels and first.focus not in labels:
        labels[-1] = first.focus or ""
    panels = [panel_of(each.about(label or None), "") for each in predictions for label in labels or [""]]
    cards = []
    for title, note, prediction in zip(titles, notes, predictions, strict=True):
        if labels:
            seeds, body = _labels(labels, prediction, shared_scale(panels))
        elif prediction.probabilities:
            seeds, body = _class(prediction, shared_scale(panels))
        else:
            seeds, body = _rating(prediction, shared_scale(panels))
        if prediction.members and seeds:
            note += f" · {seeds}"
        cards.append(
            f'<div class="card" style="{_CARD}"><b style="font-size:.93rem">{escape(title)}</b>'
            f'<div style="{_FAINT}">{escape(note)}</div>{body}</div>'
        )
    # As one element, which Streamlit redraws sooner than columns. On a phone there is room for one card across.
    columns = f"repeat(auto-fill,minmax(max(200px,100% / {across} - 8px),1fr))"
    grid = f"display:grid;grid-template-columns:{columns};gap:8px;margin-bottom:6px"
    legend = legend_html(panels, "Share of attention", any(any(each.unknown) for each in predictions))
    st.html(f'<div style="{grid}">{"".join(cards)}</div>{legend}')
    if len({each.tokens[: min(len(other.tokens) for other in predictions)] for each in predictions}) > 1:
        st.warning("An older model splits this text into other tokens, so the models' columns do not line up.")
    if longest := max((each for each in predictions if each.tokens_cut), key=lambda e: e.tokens_cut, default=None):
        read = len(longest.tokens)
        cut = longest.tokens_cut
        st.warning(f"This text is long: the first {read:,} tokens were read, and the last {cut:,} were cut.")


def _class(prediction: Prediction, scale: float) -> tuple[str, str]:
    """This and the next two give what the seeds say, and the card's body."""
    ranked = sorted(prediction.probabilities.items(), key=lambda item: -item[1])
    label = prediction.answer
    everything = escape(", ".join(f"{label} {probability:.0%}" for label, probability in ranked))
    listed = dict(ranked[:_CLASSES_LISTED])
    if label not in listed:
        listed = dict([*ranked[: _CLASSES_LISTED - 1], (label, prediction.probabilities[label])])
    agreeing = sum(member.answer == label for member in prediction.members)
    body = (
        _headline(label, f"{prediction.probabilities[label]:.0%}")
        + _tokens(prediction, scale)
        + f'<div title="{everything}">{probabilities_html(listed, label)}</div>'
        f'<div style="{_FAINT}">{escape(prediction.why_not_the_likeliest)}</div>'
    )
    return f"{agreeing} of {len(prediction.members)} seeds say so", body


def _labels(labels: Sequence[str], prediction: Prediction, scale: float) -> tuple[str, str]:
    body = _headline(", ".join(sorted(prediction.labels, key=lambda name: -prediction.values[name])) or "no label", "")
    for label in labels:
        is_given = label in prediction.labels
        members = prediction.members
        agreeing = sum(label in member.answer for member in members)
        seeds = f" · {agreeing} of {len(members)} seeds" if members else ""
        body += (
            f'<div style="font-size:.85rem;opacity:{1 if is_given else 0.65}"><b>{escape(label)}</b> '
            f"{prediction.values[label]:.0%}{'' if is_given else ', not given'}{seeds}</div>"
            + _tokens(prediction.about(label), scale)
        )
    return "", body


def _rating(prediction: Prediction, scale: float) -> tuple[str, str]:
    target = cast(Rating, prediction.target)
    seeds = [member.answer for member in prediction.members] or [prediction.answer]
    body = (
        _headline(prediction.label or "", target.names[0])
        + _tokens(prediction, scale)
        + rating_html(prediction.answer, seeds, target.scale.low, target.scale.high, target.scale.mean)
    )
    return f"seeds say {target.written(min(seeds))} to {target.written(max(seeds))}", body


def _headline(answer: str, beside: str) -> str:
    faint = f'<span style="opacity:.6;font-weight:400">{escape(beside)}</span>'
    return f'<div style="font-size:1.35rem;font-weight:600">{escape(answer)} {faint}</div>'


def _tokens(prediction: Prediction, scale: float) -> str:
    tokens = tokens_html(panel_of(prediction, ""), scale, prediction.unknown)
    return f'<div style="margin-bottom:6px;max-height:16rem;overflow-y:auto">{tokens}</div>'


def show_conclusion(names: Sequence[str], predictions: Sequence[Prediction], adds_lexicon: bool = False) -> None:
    st.markdown(conclusion(names, predictions, adds_lexicon, stress=lambda text: f"**{plain(text)}**", escape=plain))
