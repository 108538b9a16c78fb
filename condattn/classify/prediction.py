"""One model's answer for one text."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from condattn.drawing.markup import figure_html
from condattn.drawing.panel import Panel


class Member(NamedTuple):
    """What one seed of an ensemble says."""

    label: str | None
    probabilities: dict[str, float]
    attention: tuple[float, ...]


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
    members: tuple[Member, ...] = ()  # of an ensemble, whose probabilities and attention are their means

    @property
    def likeliest(self) -> str | None:
        """`label` is chosen for the metric, and so may be another class."""
        return max(self.probabilities, key=self.probabilities.__getitem__, default=None)

    @property
    def why_not_the_likeliest(self) -> str:
        if self.label == self.likeliest:
            return ""
        chance = self.probabilities[self.likeliest or ""]
        return f"{self.likeliest} is likelier, at {chance:.0%}, but the model would then miss {self.label} too often"

    @property
    def summary(self) -> str:
        why = self.why_not_the_likeliest
        return panel_of(self, "").subtitle + f" ({why})" * bool(why)

    def to_json(self) -> dict[str, Any]:
        members = [each._asdict() for each in self.members or [Member(self.label, self.probabilities, self.attention)]]
        return {field: getattr(self, field) for field in _JSON_FIELDS} | {"members": members}

    def _repr_html_(self) -> str:
        return figure_html([panel_of(self, "")])


_JSON_FIELDS = ("text", "label", "likeliest", "probabilities", "tokens", "attention", "unknown", "tokens_cut")


def panel_of(prediction: Prediction, title: str) -> Panel:
    label = prediction.label
    answer = "no words to read" if label is None else f"{label}, {prediction.probabilities[label]:.0%}"
    if prediction.tokens_cut:
        answer += f" (the last {prediction.tokens_cut:,} tokens were not read)"
    return Panel(title, answer, prediction.tokens, prediction.attention, prediction.in_lexicon)
