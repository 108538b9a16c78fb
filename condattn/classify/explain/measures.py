"""The ways to say how much each token of a text matters."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from condattn.classify.explain.gradients import Gradients, gradients_of
from condattn.classify.explain.tokens import leave_one_out
from condattn.classify.prediction import Prediction
from condattn.classify.predictor import Predictor, predict_tokenized
from condattn.text.tokens import Tokenized

ATTENTION = "Attention"
LEAVE_ONE_OUT = "Leave-one-out"
INTEGRATED = "Integrated gradients"
TIMES_INPUT = "Gradient × input"
MEASURES = (ATTENTION, LEAVE_ONE_OUT, INTEGRATED, TIMES_INPUT)
IN_LOGITS = (INTEGRATED, TIMES_INPUT)  # the others are shares
WHOLE, VECTOR, LEXICON = PARTS = ("total", "vector", "lexicon")  # of those in logits


@dataclass(frozen=True, eq=False)
class Measured:
    """One model on one text. A measure is worked out when it is first asked for."""

    predictor: Predictor
    text: Tokenized
    label: str | None = None  # the class to explain, if not the model's own answer

    @cached_property
    def prediction(self) -> Prediction:
        return predict_tokenized(self.predictor, [self.text])[0].about(self.label)

    @cached_property
    def gradients(self) -> Gradients:
        return gradients_of(self.predictor, self.text, self.label)

    def weights(self, measure: str, part: str = WHOLE) -> Sequence[float]:
        if measure == ATTENTION:
            return self.prediction.attention
        if measure not in IN_LOGITS:
            return leave_one_out(self.predictor, self.text, self.label)
        attribution = self.gradients.integrated if measure == INTEGRATED else self.gradients.times_input
        return tuple(getattr(attribution, part))


def title_of(measure: str, part: str) -> str:
    return measure if part == WHOLE else f"{measure}, through the {part}"
