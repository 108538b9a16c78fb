"""Texts in, predictions out. Always fp32, on the CPU."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import torch
from torch import Tensor

from condattn.classify.model import Classifier
from condattn.classify.outputs import outputs_of
from condattn.classify.prediction import Prediction
from condattn.core.errors import UserError
from condattn.core.wording import listed, quoted
from condattn.nn.padding import Padding
from condattn.text.corpus import Reading
from condattn.text.embedder import Embedder
from condattn.text.encoding import Batch, encode, scoring_batches
from condattn.text.features import Features
from condattn.text.tokens import Tokenized

TEXTS_PER_CHUNK = 512


@dataclass(frozen=True, repr=False)
class Predictor:
    """Never changes, so that one can serve many threads."""

    model: Classifier
    embedder: Embedder
    features: Features
    reading: Reading
    labels: list[str]

    def inputs(self, texts: Sequence[str]) -> tuple[Tensor, Tensor, Tensor]:
        """What `model` is called with: vectors [B, T, W], lexicon rows [B, T, C] and a mask [B, T]."""
        encoded = encode(list(map(self.reading.tokens, texts)), self.embedder, self.features)
        return _padded(encoded.batch(np.arange(len(texts))))

    def predict(self, texts: Iterable[str]) -> list[Prediction]:
        """One prediction for each text, in order. A missing value, such as NaN, counts as an empty text."""
        return [
            each
            for chunk in in_chunks(texts)
            for each in predict_tokenized(self, [*map(self.reading.tokenizer, chunk)])
        ]


def _each_of(texts: Any) -> Iterable[object]:
    if hasattr(texts, "columns"):  # a data frame would yield its columns' names
        names = list(texts.columns)
        candidates = names if len(names) == 1 else [name for name in names if str(name).casefold() == "text"]
        if len(candidates) != 1:
            raise UserError(
                f"Give one column of the table, as in predict(table[name]). It has: {listed(map(str, names))}."
            )
        return list(texts[candidates[0]])
    return [texts] if isinstance(texts, str | bytes) or not isinstance(texts, Iterable) else texts


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    import pandas as pd

    if isinstance(value, bytes) or not pd.api.types.is_scalar(value):
        raise UserError(f"A text must be a string, and {quoted(repr(value))} is a {type(value).__name__}.")
    return "" if pd.isna(value) else str(value)


def in_chunks(texts: Any) -> Iterator[list[str]]:
    remaining = map(_as_text, _each_of(texts))
    while chunk := list(islice(remaining, TEXTS_PER_CHUNK)):
        yield chunk


def stream_predictions(predictor: Any, texts: Iterable[str]) -> Iterator[Prediction]:
    """From a classifier of either kind."""
    for chunk in in_chunks(texts):
        yield from predictor.predict(chunk)


def probabilities_of(predictor: Predictor, texts: Sequence[Tokenized]) -> np.ndarray:
    """[texts, classes]. A text with no token gets what the model believes before reading anything."""
    read = [text.first(predictor.reading.max_tokens) for text in texts]
    return (
        outputs_of(predictor.model, encode(read, predictor.embedder, predictor.features)).logits.softmax(dim=1).numpy()
    )


@torch.no_grad()
def predict_tokenized(predictor: Predictor, texts: Sequence[Tokenized]) -> list[Prediction]:
    read = [text.first(predictor.reading.max_tokens) for text in texts]
    encoded, labels = encode(read, predictor.embedder, predictor.features), predictor.labels
    in_lexicon = np.split(encoded.lexicon_ids > 0, encoded.corpus.offsets[1:-1])
    unknown, predictions = {word for word in encoded.corpus.words if not predictor.embedder.knows(word)}, {}
    for rows in scoring_batches(encoded.corpus.lengths):
        logits, attended = predictor.model.attend(*_padded(encoded.batch(rows)))
        probabilities, attention = logits.softmax(dim=1).tolist(), attended.weights.tolist()
        gates, shifts = (
            None if each is None else each.mean(dim=2).tolist() for each in (attended.gate, attended.shift)
        )
        for position, row in enumerate(rows.tolist()):
            words = read[row].words
            chances = dict(zip(labels, probabilities[position], strict=True)) if words else {}
            predictions[row] = Prediction(
                text=texts[row].text,
                label=max(chances, key=chances.__getitem__, default=None),
                probabilities=chances,
                tokens=words,
                attention=tuple(attention[position][: len(words)]),
                spans=tuple([token[1:] for token in read[row].tokens]),
                in_lexicon=tuple(in_lexicon[row].tolist()),
                unknown=tuple(map(unknown.__contains__, words)),
                gate=None if gates is None else tuple(gates[position][: len(words)]),
                shift=None if shifts is None else tuple(shifts[position][: len(words)]),
                tokens_cut=len(texts[row].tokens) - len(words),
            )
    return [predictions[row] for row in range(len(texts))]


def _padded(batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
    padding = Padding(batch.lengths)
    return padding.pad(batch.vectors), padding.pad(batch.lexicon), padding.real
