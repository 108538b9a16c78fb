"""For each token of one text: what the lexicons say, and how much the prediction rests on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from condattn.inference.prediction import Prediction
from condattn.inference.predictor import Predictor, as_read, predict_tokenized, probabilities_of
from condattn.text.features import Row
from condattn.text.tokenizer import tokenize
from condattn.text.tokens import Tokenized


@dataclass(frozen=True)
class Explanation:
    prediction: Prediction
    lexicon: tuple[dict[str, Row], ...]  # lexicon, column, value
    leave_one_out: tuple[float, ...]

    def to_json(self) -> dict[str, Any]:
        prediction, absent = self.prediction, [None] * len(self.lexicon)
        return prediction.to_json() | {
            "typed": [prediction.text[start:end] for start, end in prediction.spans],
            "lexicon": self.lexicon,
            "gate": prediction.gate or absent,
            "shift": prediction.shift or absent,
            "leave_one_out": self.leave_one_out,
        }


def explain(predictor: Predictor, text: str) -> Explanation:
    tokenized = tokenize(text)
    (prediction,) = predict_tokenized(predictor, [tokenized])
    evidence = tuple(map(predictor.checkpoint.features.evidence, prediction.tokens))
    return Explanation(prediction, evidence, leave_one_out(predictor, tokenized))


def leave_one_out(predictor: Predictor, text: Tokenized) -> tuple[float, ...]:
    """Positive where a token supports the prediction."""
    text = as_read(predictor, text)
    return tuple(drops(predictor, text, [{position} for position in range(len(text.tokens))]).tolist())


def drops(predictor: Predictor, text: Tokenized, removals: Sequence[set[int]]) -> np.ndarray:
    """How far the predicted class's probability falls when each set of tokens is removed."""
    probabilities = probabilities_of(predictor, [text, *map(text.without, removals)])
    predicted = probabilities[:, probabilities[0].argmax()]
    return predicted[0] - predicted[1:]


def describe(evidence: dict[str, Row]) -> str:
    """Such as "afinn: valence 3; empath: joy, love". A value of 1 reads as membership."""

    def row_text(row: Row) -> str:
        return ", ".join(
            column if set(row.values()) == {1} else f"{column} {value:.3g}" for column, value in row.items()
        )

    return "; ".join(f"{lexicon}: {row_text(row)}" for lexicon, row in evidence.items())
