"""An answer in its passage, as HTML with inline styles."""

from collections.abc import Sequence
from html import escape

from condattn.drawing.markup import colour

_ANSWER = (
    "color:inherit;background:none;font-weight:700;margin:0 4px;"
    "outline:2px solid #009e73;outline-offset:2px;border-radius:3px"
)
_FAINTEST = 0.005
_AROUND = 450  # characters on either side of the answer, in a passage too long to show


def passage_html(
    passage: str,
    spans: Sequence[tuple[int, int]],
    starts: Sequence[float],
    ends: Sequence[float],
    answer: tuple[int, int],
) -> str:
    """`spans` are the tokens', and `starts` and `ends` their probabilities."""
    first, last = (0, len(passage)) if len(passage) < 4 * _AROUND else (answer[0] - _AROUND, answer[1] + _AROUND)
    shown = [each for each in zip(spans, starts, ends, strict=True) if first <= each[0][0] < last]
    parts = ["… "] if shown[0][0] != spans[0] else []
    cursor = shown[0][0][0]
    for (left, right), start, end in shown:
        word = escape(passage[max(left, cursor) : right])
        if max(start, end) >= _FAINTEST:
            word = f'<span title="start {start:.0%}, end {end:.0%}" style="{_style(start, end)}">{word}</span>'
        parts.append(escape(passage[cursor:left]))
        if left == answer[0] and left >= cursor:
            parts.append(f'<mark style="{_ANSWER}">')
        parts.append(word)
        if right == answer[1] and right > cursor:
            parts.append("</mark>")
        cursor = max(cursor, right)  # a ready reader's pieces may share a character
    if shown[-1][0] != spans[-1]:
        parts.append(" …")
    return f'<div class="passage" style="line-height:1.7;overflow-wrap:anywhere">{"".join(parts)}</div>'


def _style(start: float, end: float) -> str:
    """The root lets a runner-up be seen."""
    return f"background:{colour(0.75 * start**0.5, 1)};border-bottom:4px solid {colour(-(end**0.5), 1)}"


def passage_legend_html() -> str:
    keys = [
        f'<mark style="{_ANSWER}">the answer</mark>',
        f'<span style="{_style(0.7, 0)}">may start here</span>',
        f'<span style="{_style(0, 1)}">may end here</span>',
        "The stronger, the likelier. Point at a word for its figures.",
    ]
    items = "".join(f"<span>{key}</span>" for key in keys)
    return f'<div style="display:flex;flex-wrap:wrap;gap:4px 24px;font-size:.85rem;padding:4px">{items}</div>'
