"""Texts in, predictions out. Always fp32, on the CPU."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
import torch
from torch import Tensor

from condattn.errors import UserError
from condattn.inference.checkpoint import Checkpoint
from condattn.inference.prediction import Prediction
from condattn.text.encoding import encode, scoring_batches
from condattn.text.features import Features
from condattn.text.tokenizer import tokenize
from condattn.text.tokens import Tokenized
from condattn.training.outputs import outputs_of
from condattn.wording import listed, quoted

TEXTS_PER_CHUNK = 512


@dataclass(frozen=True, repr=False)
class Predictor:
    """Never changes, so that one can serve many threads."""

    checkpoint: Checkpoint

    def __repr__(self) -> str:
        return f"<Predictor: {self.checkpoint.record.config.variant} on {self.checkpoint.record.dataset}>"

    @property
    def labels(self) -> list[str]:
        return list(self.checkpoint.record.labels)

    def predict(self, texts: Iterable[str]) -> list[Prediction]:
        """One prediction for each text, in order. A missing value, such as NaN, counts as an empty text."""
        return list(stream_predictions(self, map(_as_text, _each_of(texts))))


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


def stream_predictions(predictor: Predictor, texts: Iterable[str]) -> Iterator[Prediction]:
    remaining = iter(texts)
    while chunk := list(islice(remaining, TEXTS_PER_CHUNK)):
        yield from predict_tokenized(predictor, [tokens_for(predictor, text) for text in chunk])


def with_features(predictor: Predictor, features: Features) -> Predictor:
    return Predictor(replace(predictor.checkpoint, features=features))


def tokens_for(predictor: Predictor, text: str) -> Tokenized:
    """By the rules that the model was trained with."""
    return tokenize(text, predictor.checkpoint.features.pipeline)


def as_read(predictor: Predictor, text: Tokenized) -> Tokenized:
    return text.first(predictor.checkpoint.record.config.max_tokens)


def probabilities_of(predictor: Predictor, texts: Sequence[Tokenized]) -> np.ndarray:
    """[texts, classes]. A text with no token gets what the model believes before reading anything."""
    checkpoint = predictor.checkpoint
    encoded = encode([as_read(predictor, text) for text in texts], checkpoint.embedder, checkpoint.features)
    return outputs_of(checkpoint.model, encoded).logits.softmax(dim=1).numpy()


@torch.no_grad()
def predict_tokenized(predictor: Predictor, texts: Sequence[Tokenized]) -> list[Prediction]:
    checkpoint, labels = predictor.checkpoint, predictor.labels
    read = [as_read(predictor, text) for text in texts]
    encoded = encode(read, checkpoint.embedder, checkpoint.features)
    in_lexicon = np.split(encoded.lexicon_ids > 0, encoded.corpus.offsets[1:-1])
    predictions = {}
    for rows in scoring_batches(encoded.corpus.lengths):
        batch = encoded.batch(rows)
        logits, attended = checkpoint.model(*batch)
        probabilities, attention = logits.softmax(dim=1), _by_text(attended.weights, batch.lengths)
        gates, shifts = (
            None if each is None else _by_text(each.mean(dim=1), batch.lengths)
            for each in (attended.gate, attended.shift)
        )
        for position, row in enumerate(rows.tolist()):
            words = read[row].words
            predictions[row] = Prediction(
                text=texts[row].text,
                label=labels[int(probabilities[position].argmax())] if words else None,
                probabilities=dict(zip(labels, probabilities[position].tolist(), strict=True)) if words else {},
                tokens=words,
                attention=attention[position],
                spans=tuple((token.start, token.end) for token in read[row].tokens),
                in_lexicon=tuple(in_lexicon[row].tolist()),
                unknown=tuple(not checkpoint.embedder.knows(word) for word in words),
                gate=None if gates is None else gates[position],
                shift=None if shifts is None else shifts[position],
                tokens_cut=len(texts[row].tokens) - len(words),
            )
    return [predictions[row] for row in range(len(texts))]


def _by_text(values: Tensor, lengths: Tensor) -> list[tuple[float, ...]]:
    return [tuple(part.tolist()) for part in values.split(lengths.tolist())]
