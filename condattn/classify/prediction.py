"""One model's answer for one text."""

from dataclasses import dataclass
from typing import Any

from condattn.drawing.markup import figure_html
from condattn.drawing.panel import Panel


@dataclass(frozen=True)
class Prediction:
    """The tuples are parallel to `tokens`. A text with no token has no label and no probabilities."""

    text: str
    label: str | None
    probabilities: dict[str, float]
    tokens: tuple[str, ...]
    attention: tuple[float, ...]
    spans: tuple[tuple[int, int], ...]  # in `text`; empty for an inserted tag
    in_lexicon: tuple[bool, ...]
    unknown: tuple[bool, ...]  # has no word vector
    gate: tuple[float, ...] | None  # the gate's mean opening, or for "affine" the mean scale
    shift: tuple[float, ...] | None  # for "affine": the mean shift
    tokens_cut: int  # how many at the end of a long text the model did not read

    def to_json(self) -> dict[str, Any]:
        return {field: getattr(self, field) for field in _JSON_FIELDS}

    def _repr_html_(self) -> str:
        return figure_html([panel_of(self, "")])


_JSON_FIELDS = ("text", "label", "probabilities", "tokens", "attention", "unknown", "tokens_cut")


def panel_of(prediction: Prediction, title: str) -> Panel:
    label = prediction.label
    answer = "no words to read" if label is None else f"{label}, {prediction.probabilities[label]:.0%}"
    if prediction.tokens_cut:
        answer += f" (the last {prediction.tokens_cut:,} tokens were not read)"
    return Panel(title, answer, prediction.tokens, prediction.attention, prediction.in_lexicon)
