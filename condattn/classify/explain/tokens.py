"""For each token of one text: what the lexicons say, and how much the prediction rests on it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from condattn.classify.explain.gradients import Gradients, gradients_of
from condattn.classify.explain.removals import logits_without_each, reads_one_way
from condattn.classify.objectives.base import Answers
from condattn.classify.prediction import Prediction
from condattn.classify.predictor import Predictor, answers_of, predict_tokenized
from condattn.data.targets import Target
from condattn.text.features import Evidence
from condattn.text.matching import Match
from condattn.text.tokens import Tokenized

_LONG = 50  # tokens. For fewer, it is as quick to read each shortened text whole


@dataclass(frozen=True)
class Explanation:
    prediction: Prediction
    evidence: list[Evidence]
    leave_one_out: tuple[float, ...]
    gradients: Gradients | None = None

    def to_json(self) -> dict[str, Any]:
        prediction = self.prediction
        absent = [None] * len(self.evidence)
        return prediction.to_json() | {
            "typed": [prediction.text[start:end] for start, end in prediction.spans],
            "lexicon": [{name: match.row for name, match in each.items()} for each in self.evidence],
            "entry": [{name: match.entry for name, match in each.items()} for each in self.evidence],
            "negated": [any(match.negated for match in each.values()) for each in self.evidence],
            "gate": prediction.gate or absent,
            "shift": prediction.shift or absent,
            "leave_one_out": self.leave_one_out,
            **(self.gradients.to_json() if self.gradients else {}),
        }


def explain(predictor: Predictor, text: str, gradients: bool = False, label: str | None = None) -> Explanation:
    """`label` is what to explain, if not the answer."""
    tokenized = predictor.reading.tokenizer(text)
    (prediction,) = predict_tokenized(predictor, [tokenized])
    return Explanation(
        prediction.about(label),
        predictor.features.evidence(prediction.tokens),
        leave_one_out(predictor, tokenized, label),
        gradients_of(predictor, tokenized, label) if gradients else None,
    )


def leave_one_out(predictor: Predictor, text: Tokenized, label: str | None = None) -> tuple[float, ...]:
    """Positive where a token supports `label`, which by default is the prediction."""
    text = text.first(predictor.reading.max_tokens)
    if len(text.tokens) >= _LONG and reads_one_way(predictor):
        answers = predictor.model.answers(predictor.target, logits_without_each(predictor, text))
        return tuple(_drops_in(answers, predictor.target, label).tolist())
    return tuple(drops(predictor, text, [{position} for position in range(len(text.tokens))], label).tolist())


def drops(
    predictor: Predictor, text: Tokenized, removals: Sequence[Collection[int]], label: str | None = None
) -> np.ndarray:
    """How far its probability falls, or a rating as a share of its scale, when each set of tokens is removed."""
    without = text.without if predictor.embedder.is_contextual else text.skipping
    return _drops_in(answers_of(predictor, [text, *map(without, removals)]), predictor.target, label)


def _drops_in(answers: Answers, target: Target, label: str | None) -> np.ndarray:
    """From the first answer to each of the others."""
    category = target.categories.index(label) if label else target.focus(*answers)[0]
    support = target.support(answers.values)[:, category]
    return np.asarray(support[0] - support[1:])


def describe(evidence: Evidence) -> str:
    """Such as "afinn (fed up): valence -3; empath (negated): joy, love". A value of 1 reads as membership."""

    def match_text(lexicon: str, match: Match) -> str:
        remarks = []
        if " " in match.entry:
            remarks.append(match.entry)
        if match.negated:
            remarks.append("negated")
        is_member = set(match.row.values()) == {1}
        values = ", ".join(column if is_member else f"{column} {value:.3g}" for column, value in match.row.items())
        return f"{lexicon} ({', '.join(remarks)}): {values}" if remarks else f"{lexicon}: {values}"

    return "; ".join(match_text(lexicon, match) for lexicon, match in evidence.items())
