"""Predictions for a file of texts, as CSV."""

from collections.abc import Iterable, Iterator

from condattn.escaping import csv_line
from condattn.inference.prediction import Prediction


def csv_lines(labels: list[str], predictions: Iterable[Prediction]) -> Iterator[str]:
    yield csv_line(["text", "label", *(f"p({label})" for label in labels), "tokens_cut"])
    for each in predictions:
        probabilities = (round(each.probabilities[label], 4) if each.label is not None else None for label in labels)
        yield csv_line([each.text, each.label, *probabilities, each.tokens_cut])
