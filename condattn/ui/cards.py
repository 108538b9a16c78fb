"""One card a model, and a sentence on how far apart they are."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from condattn.classify.explain.movement import changes, moved, moved_between_seeds
from condattn.classify.prediction import Prediction, panel_of
from condattn.classify.record import RunRecord
from condattn.classify.scores import METRIC_NAMES
from condattn.drawing.markup import legend_html, probabilities_html, tokens_html
from condattn.drawing.panel import shared_scale
from condattn.ui.messages import plain

_CLASSES_LISTED = 3
_SMALL_MOVE = 0.005
_FAINT = "opacity:.7;font-size:.85rem"


def show_cards(
    titles: Sequence[str], notes: Sequence[str], predictions: Sequence[Prediction], records: Sequence[RunRecord] = ()
) -> None:
    """With `records`, each card ends on its test set's figures, since one sentence is no evidence."""
    panels = [panel_of(prediction, "") for prediction in predictions]
    scale, across = shared_scale(panels), 2 if len(panels) in (1, 2, 4) else 3
    columns = [column for _ in range(0, len(panels), across) for column in st.columns(across, gap="xsmall")]
    footers = [_test_figures(record) for record in records] or [""] * len(panels)
    cards = zip(columns, titles, notes, predictions, panels, footers, strict=False)
    for column, title, note, prediction, panel, footer in cards:
        ranked = sorted(prediction.probabilities.items(), key=lambda item: -item[1])
        label, why = prediction.label or "", prediction.why_not_the_likeliest
        everything = escape(", ".join(f"{label} {chance:.0%}" for label, chance in ranked))
        listed = dict(ranked[:_CLASSES_LISTED])
        if label not in listed:
            listed = dict([*ranked[: _CLASSES_LISTED - 1], (label, prediction.probabilities[label])])
        column.container(border=True, height="stretch").html(
            f'<div class="card" style="overflow-wrap:anywhere;margin:-5px 0"><b>{escape(title)}</b>'
            '<div style="display:flex;flex-wrap:wrap;justify-content:space-between;align-items:baseline;gap:0 8px">'
            f'<span style="font-size:1.35rem;font-weight:600">{escape(label)} '
            f'<span style="opacity:.6;font-weight:400">{prediction.probabilities[label]:.0%}</span></span>'
            f'<span style="{_FAINT}">{escape(note)}</span></div>'
            '<div style="margin-bottom:6px;max-height:16rem;overflow-y:auto">'
            f"{tokens_html(panel, scale, prediction.unknown)}</div>"
            f'<div title="{everything}">{probabilities_html(listed, label)}</div>'
            f'<div style="{_FAINT}">{escape(why)}</div>{footer}</div>'
        )
    st.html(legend_html(panels, "Share of attention", any(any(each.unknown) for each in predictions)))
    if len({each.tokens[: min(len(other.tokens) for other in predictions)] for each in predictions}) > 1:
        st.warning("An older model splits this text into other tokens, so the models' columns do not line up.")
    if longest := max((each for each in predictions if each.tokens_cut), key=lambda e: e.tokens_cut, default=None):
        read, cut = len(longest.tokens), longest.tokens_cut
        st.warning(f"This text is long: the first {read:,} tokens were read, and the last {cut:,} were cut.")


def _test_figures(record: RunRecord) -> str:
    trained = "sentences and phrases" if record.config.phrases else f"{record.rows['train']:,} rows"
    figures = f"Test {METRIC_NAMES[record.metric]} <b>{record.score:.1%}</b> · trained on {trained}"
    runs = f"The mean of {len(record.members)} seeds" if record.members else "One run"
    about = f"{runs}, measured on {record.rows['test']:,} test texts."
    if record.cross_validated:
        figures, about = (
            figures.replace("Test", "Cross-validated", 1),
            "From a study, which then fitted it on all rows.",
        )
    elif not record.rows["test"]:
        figures, about = figures.replace("Test", "Validation", 1), "From Python. The same rows chose its epoch."
    if words := record.lexicon_words:
        figures += f"<br><b>{words.attention:.0%}</b> of test attention on lexicon words ({words.tokens:.0%} of tokens)"
        about += f" Lexicon words: those in {', '.join(words.lexicons)}."
    style = "font-size:.85rem;line-height:1.35;margin-top:6px;padding-top:5px;border-top:1px solid #8883"
    return f'<div class="test-figures" title="{escape(about)}" style="{style}">{figures}</div>'


def say_what_moved(predictions: Sequence[Prediction], reseeded: Prediction | None = None) -> None:
    first, second = predictions[0], predictions[-1]
    where = f"from the first card to the {'second' if len(predictions) == 2 else 'last'}"
    share, gains = moved(first, second), changes(first.attention, second.attention)
    if share < _SMALL_MOVE:
        st.markdown(f"**Attention hardly moved** {where}.")
        return
    tokens = max(first.tokens, second.tokens, key=len)
    loser, gainer = (plain(tokens[gains.index(extreme(gains))]) for extreme in (min, max))
    line = f"**{share:.0%} of the attention moved** {where}: “{loser}” lost most, "
    line += f"and “{gainer}” gained most."
    if first.members:
        line += f" Two seeds of the first differ by {moved_between_seeds(first):.0%}."
    elif reseeded:
        line += f" Another random seed alone moves {moved(first, reseeded):.0%}."
    st.markdown(line)
