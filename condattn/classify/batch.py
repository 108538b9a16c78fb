"""Predictions for a file of texts, as CSV."""

from collections.abc import Iterable, Iterator, Mapping

from condattn.classify.prediction import Prediction
from condattn.core.escaping import csv_line
from condattn.data.targets import Target


def csv_lines(target: Target, predictions: Iterable[Prediction], others: Mapping[str, list[str]]) -> Iterator[str]:
    """The file's `others` columns come last, so that ours keep their places."""
    ours = ["text", *target.columns, "tokens_cut"]
    yield csv_line([*ours, *(f"{name} (input)" if name.casefold() in ours else name for name in others)])
    for row, each in enumerate(predictions):
        cells = target.row(each.answer, list(each.values.values()))
        yield csv_line([each.text, *cells, each.tokens_cut, *(column[row] for column in others.values())])
