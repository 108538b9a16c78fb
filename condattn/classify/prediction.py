"""One model's answer for one text."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from condattn.data.targets import CLASSES, Cell, Target
from condattn.drawing.markup import figure_html
from condattn.drawing.panel import Panel


class Member(NamedTuple):
    """What one seed of an ensemble says."""

    answer: Cell
    values: dict[str, float]
    attention: tuple[float, ...]


@dataclass(frozen=True)
class Prediction:
    """The tuples are parallel to `tokens`. A text with no token has no answer and no values."""

    text: str
    target: Target
    answer: Cell  # a class, a tuple of labels, or a rating
    values: dict[str, float]  # by the target's names
    focus: str | None  # the category that explanations are about
    tokens: tuple[str, ...]
    attention: tuple[float, ...]  # that of `focus`, if each label has its own
    spans: tuple[tuple[int, int], ...]  # in `text`; empty for an inserted tag
    in_lexicon: tuple[bool, ...]
    unknown: tuple[bool, ...]  # has no word vector
    gate: tuple[float, ...] | None  # the gate's mean opening, or for "affine" the mean scale
    shift: tuple[float, ...] | None  # for "affine": the mean shift
    tokens_cut: int  # how many at the end of a long text the model did not read
    members: tuple[Member, ...] = ()  # of an ensemble, whose values and attention are their means
    # [1 + members, tokens, labels], if each label has its own attention
    by_label: np.ndarray | None = field(default=None, repr=False, compare=False)

    @property
    def label(self) -> str | None:
        """The class. Several labels and a rating are written out."""
        return None if self.answer is None else self.target.written(self.answer)

    @property
    def labels(self) -> tuple[str, ...]:
        return () if self.answer is None else self.target.categories_of(self.answer)

    @property
    def rating(self) -> float | None:
        return self.answer if isinstance(self.answer, float) else None

    @property
    def probabilities(self) -> dict[str, float]:
        return self.target.probabilities(self.values)

    @property
    def likeliest(self) -> str | None:
        """A class is chosen for the metric, and so `label` may be another."""
        return max(self.probabilities, key=self.probabilities.__getitem__, default=None)

    @property
    def why_not_the_likeliest(self) -> str:
        return self.target.why_not_the_likeliest(self.answer, self.probabilities)

    @property
    def summary(self) -> str:
        answer = panel_of(self, "").subtitle
        why = self.why_not_the_likeliest
        return f"{answer} ({why})" if why else answer

    def with_the_likeliest(self) -> "Prediction":
        """With the likeliest class as its answer, and as each member's. Labels and ratings stay as they are."""
        if self.target.TASK != CLASSES or self.answer is None:
            return self
        members = tuple(each._replace(answer=max(each.values, key=each.values.__getitem__)) for each in self.members)
        return replace(self, answer=self.likeliest, focus=self.likeliest, members=members)

    def about(self, focus: str | None) -> "Prediction":
        """With another label's attention."""
        if self.by_label is None or focus is None or focus == self.focus:
            return self
        whole, *own = map(tuple, self.by_label[..., self.target.names.index(focus)].tolist())
        members = tuple(member._replace(attention=each) for member, each in zip(self.members, own, strict=True))
        return replace(self, focus=focus, attention=whole, members=members)

    def to_json(self) -> dict[str, Any]:
        def answer_json(each: "Member | Prediction") -> dict[str, Any]:
            return self.target.answer_json(each.answer, each.values) | {"attention": each.attention}

        found = {"text": self.text, **answer_json(self)} | {name: getattr(self, name) for name in _JSON_FIELDS}
        if self.target.ATTENDS_BY_LABEL:
            found["attention_by_label"] = {name: self.about(name).attention for name in self.labels}
        return found | {"members": list(map(answer_json, self.members or [self]))}

    def _repr_html_(self) -> str:
        names = labels_to_show([self], least=1) if self.by_label is not None and self.tokens else [""]
        return figure_html([panel_of(self.about(name or None), name) for name in names])


_JSON_FIELDS = ("likeliest", "focus", "tokens", "unknown", "tokens_cut")


def labels_to_show(predictions: Sequence[Prediction], least: int = 2, most: int = 6) -> list[str]:
    """Those that some model gives, the likeliest first; and then the likeliest others, until there are `least`."""
    given = {name for each in predictions for name in each.labels}
    ranked = sorted(
        predictions[0].values, key=lambda name: (name not in given, -sum(e.values[name] for e in predictions))
    )
    return ranked[: min(max(len(given), least), most)]


def panel_of(prediction: Prediction, title: str) -> Panel:
    answer = prediction.answer
    summary = "no words to read" if answer is None else prediction.target.summary(answer, prediction.values)
    if prediction.tokens_cut:
        summary += f" (the last {prediction.tokens_cut:,} tokens were not read)"
    return Panel(title, summary, prediction.tokens, prediction.attention, prediction.in_lexicon)
