"""Predictions for a file of texts, as CSV."""

from collections.abc import Iterable, Iterator, Mapping

from condattn.classify.prediction import Prediction
from condattn.core.escaping import csv_line


def csv_lines(labels: list[str], predictions: Iterable[Prediction], others: Mapping[str, list[str]]) -> Iterator[str]:
    """The file's `others` columns come last, so that ours keep their places."""
    ours = ["text", "label", *(f"p({label})" for label in labels), "tokens_cut"]
    yield csv_line([*ours, *(f"{name} (input)" if name.casefold() in ours else name for name in others)])
    for row, each in enumerate(predictions):
        probabilities = (round(each.probabilities[label], 4) if each.label is not None else None for label in labels)
        yield csv_line([each.text, each.label, *probabilities, each.tokens_cut, *(c[row] for c in others.values())])
