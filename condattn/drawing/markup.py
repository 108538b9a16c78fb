"""Attention as HTML with inline styles, which needs no stylesheet, script or network."""

from collections.abc import Mapping, Sequence
from html import escape
from itertools import groupby

from condattn.drawing.panel import Panel, shared_scale, tint

_TOKEN = (
    "display:inline-block;max-width:100%;box-sizing:border-box;overflow-wrap:anywhere;unicode-bidi:isolate;"
    "margin:2px 2px 2px 0;padding:1px 6px;border-radius:6px;"
)
_UNDERLINE = "text-decoration:underline;text-decoration-thickness:2px;text-underline-offset:3px;"
_NO_VECTOR = "outline:1px dashed currentColor;outline-offset:-1px;"
_DARK_TEXT_FROM = 0.6  # a strong tint is bright on any page, so light text would be lost on it


def tokens_html(panel: Panel, scale: float, unknown: Sequence[bool] = ()) -> str:
    spans = []
    for position, (token, weight) in enumerate(zip(panel.tokens, panel.weights, strict=True)):
        style = f"{_TOKEN}background:{colour(weight, scale)};"
        style += "color:#111;" if abs(weight) / scale >= _DARK_TEXT_FROM else ""
        style += _UNDERLINE if panel.in_lexicon[position] else ""
        style += _NO_VECTOR if unknown and unknown[position] else ""
        spans.append(f'<span class="token" title="{panel.written(weight, 1)}" style="{style}">{escape(token)}</span>')
    return f'<div class="tokens" style="line-height:1.55">{" ".join(spans)}</div>'


def marked_html(text: str, marks: Sequence[tuple[int, int]]) -> str:
    """A text with what people marked in it."""
    style = "background:#009e7344;color:inherit;border-bottom:2px solid #009e73;border-radius:3px"
    runs = groupby(enumerate(text), lambda each: any(start <= each[0] < end for start, end in marks))
    parts = ((is_marked, escape("".join(character for _, character in run))) for is_marked, run in runs)
    shown = "".join(f'<mark style="{style}">{part}</mark>' if is_marked else part for is_marked, part in parts)
    return f'<div style="overflow-wrap:anywhere"><span style="opacity:.7">People marked:</span> {shown}</div>'


def legend_html(panels: Sequence[Panel], measure: str, any_unknown: bool = False) -> str:
    scale = shared_scale(panels)
    low = -scale if any(weight < 0 for panel in panels for weight in panel.weights) else 0.0
    stops = ",".join(colour(weight, scale) for weight in ((low, 0, scale) if low else (0, scale)))
    bar = f"width:110px;height:10px;border-radius:5px;border:1px solid #8884;background:linear-gradient(90deg,{stops})"
    ends = [panels[0].written(each) for each in (low, scale)]
    parts = [f'{escape(measure)}: {ends[0]} <span style="display:inline-block;{bar}"></span> {ends[1]}']
    if any(any(panel.in_lexicon) for panel in panels):
        parts.append(f'<span style="{_UNDERLINE}">underlined</span>: a lexicon knows the word')
    if any_unknown:
        parts.append(f'<span style="{_TOKEN}{_NO_VECTOR}">dashed</span>: has no word vector')
    items = "".join(f"<span>{part}</span>" for part in parts)
    return f'<div style="display:flex;flex-wrap:wrap;gap:4px 28px;font-size:.85rem">{items}</div>'


def probabilities_html(probabilities: Mapping[str, float], chosen: str) -> str:
    cut = "overflow:hidden;text-overflow:ellipsis;white-space:nowrap"
    rows = "".join(
        f'<span title="{escape(label)}" style="{cut};font-weight:{600 if label == chosen else 400}">'
        f"{escape(label)}</span>"
        f'<span style="background:#8882;border-radius:4px"><span style="display:block;height:8px;border-radius:4px;'
        f'width:{value:.1%};background:{"#2f7fc1" if label == chosen else "#8889"}"></span></span>'
        f'<span style="text-align:right">{value:.0%}</span>'
        for label, value in probabilities.items()
    )
    grid = "display:grid;grid-template-columns:fit-content(40%) 1fr 2.6em;gap:0 10px;align-items:center"
    return f'<div style="{grid};font-size:.85rem;line-height:1.45">{rows}</div>'


def rating_html(rating: float, seeds: Sequence[float], low: float, high: float, mean: float) -> str:
    """A dot on its scale, with a band for the seeds' range and a tick at the training texts' mean."""

    def at(value: float) -> str:
        return f"position:absolute;left:{(value - low) / (high - low):.1%}"

    band = f"{at(min(seeds))};width:{(max(seeds) - min(seeds)) / (high - low):.1%};height:8px;background:#2f7fc166"
    dot = f"{at(rating)};top:-3px;margin-left:-7px;width:14px;height:14px;border-radius:50%;background:#2f7fc1"
    marks = "".join(
        f'<span style="{at(value)};top:11px;transform:translateX(-50%);white-space:nowrap;opacity:.7">{text}</span>'
        for value, text in ((low, f"{low:g}"), (mean, "mean"), (high, f"{high:g}"))
    )
    return (
        '<div class="rating" style="position:relative;height:8px;margin:14px 10px 22px;border-radius:4px;'
        f'background:#8883;font-size:.8rem"><span style="{at(mean)};top:-2px;width:2px;height:12px;background:#888">'
        f'</span><span style="{band}"></span><span style="{dot}"></span>{marks}</div>'
    )


def figure_html(panels: Sequence[Panel], measure: str = "Attention") -> str:
    scale = shared_scale(panels)
    sections = "".join(
        f'<div style="margin-bottom:14px;overflow-wrap:anywhere"><b>{escape(panel.title)}</b> '
        f'<span style="opacity:.7">{escape(panel.subtitle)}</span>{tokens_html(panel, scale)}</div>'
        for panel in panels
    )
    return f"<div>{sections}{legend_html(panels, measure)}</div>"


def page_html(body: str, title: str) -> str:
    style = (
        "font-family:system-ui,sans-serif;max-width:52rem;margin:2rem auto;padding:0 1rem;background:#fff;color:#111"
    )
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{escape(title)}</title>'
        '<meta name="viewport" content="width=device-width,initial-scale=1"></head>'
        f'<body style="{style}">{body}</body></html>\n'
    )


def colour(weight: float, scale: float) -> str:
    red, green, blue, opacity = tint(weight, scale)
    return f"rgba({red},{green},{blue},{opacity:.3f})"
