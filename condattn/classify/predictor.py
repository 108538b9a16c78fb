"""Texts in, predictions out. Always fp32, on the CPU."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any

import numpy as np
from torch import Tensor

from condattn.classify.ensemble import Model, members_of
from condattn.classify.objectives.base import Answers, Decision
from condattn.classify.outputs import Outputs, outputs_of
from condattn.classify.prediction import Member, Prediction
from condattn.core.errors import UserError
from condattn.core.wording import listed, quoted
from condattn.data.targets import Target
from condattn.nn.padding import Padding
from condattn.text.corpus import Reading
from condattn.text.embedder import Embedder
from condattn.text.encoding import encode
from condattn.text.features import Features
from condattn.text.tokens import Tokenized

TEXTS_PER_CHUNK = 512


@dataclass(frozen=True, repr=False)
class Predictor:
    """Never changes, so that one can serve many threads."""

    model: Model
    embedder: Embedder
    features: Features
    reading: Reading
    target: Target

    @property
    def labels(self) -> list[str]:
        return list(self.target.names)

    @property
    def decision(self) -> Decision:
        return self.model.rule

    def values(self, texts: Iterable[str]) -> np.ndarray:
        """[texts, the target's names]: probabilities, or the rating."""
        tokenized = (list(map(self.reading.tokenizer, chunk)) for chunk in in_chunks(texts))
        return np.concatenate([answers_of(self, chunk).values for chunk in tokenized])

    def inputs(self, texts: Sequence[str]) -> tuple[Tensor, Tensor, Tensor]:
        """What `model` is called with: vectors [B, T, W], lexicon rows [B, T, C] and a mask [B, T]."""
        encoded = encode(list(map(self.reading.tokens, texts)), self.embedder, self.features)
        vectors, lexicon, lengths = encoded.batch(np.arange(len(texts)))
        padding = Padding(lengths)
        return padding.pad(vectors), padding.pad(lexicon), padding.real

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


def answers_of(predictor: Predictor, texts: Sequence[Tokenized]) -> Answers:
    """A text with no token gets what the model believes before reading anything."""
    read = [text.first(predictor.reading.max_tokens) for text in texts]
    logits = outputs_of(predictor.model, encode(read, predictor.embedder, predictor.features)).logits
    return predictor.model.answers(predictor.target, logits)


def predict_tokenized(predictor: Predictor, texts: Sequence[Tokenized]) -> list[Prediction]:
    read = [text.first(predictor.reading.max_tokens) for text in texts]
    encoded = encode(read, predictor.embedder, predictor.features)
    target = predictor.target
    corpus = encoded.corpus
    outputs = outputs_of(predictor.model, encoded)
    decided = predictor.model.answers(target, outputs.logits)
    focus = target.focus(*decided)

    def by_text(values: np.ndarray | None) -> list[Any]:
        flat = None if values is None else tuple(values.tolist())
        return [flat and flat[start:end] for start, end in pairwise(corpus.offsets.tolist())]

    def by_row(answers: Answers, own: Outputs) -> list[Member]:
        table, labels = (each.tolist() for each in answers)
        return [
            Member(target.cell(label), dict(zip(target.names, values, strict=True)), attention)
            if attention
            else Member(None, {}, ())
            for label, values, attention in zip(
                labels, table, by_text(own.attention_on(focus, corpus.lengths)), strict=True
            )
        ]

    unknown = np.array([not predictor.embedder.knows(word) for word in corpus.words], bool)[corpus.ids]
    in_lexicon, unknowns, gates, shifts = map(by_text, (encoded.lexicon_ids > 0, unknown, outputs.gate, outputs.shift))
    members = [
        by_row(member.answers(target, own.logits), own)
        for member, own in zip(members_of(predictor.model), outputs.members, strict=False)  # none, for one seed
    ]
    by_label: Sequence[np.ndarray | None] = [None] * len(read)
    if predictor.model.shape.heads:
        by_label = np.split(np.stack([each.attention for each in (outputs, *outputs.members)]), corpus.offsets[1:-1], 1)
    return [
        Prediction(
            text=texts[row].text,
            target=target,
            answer=whole.answer,
            values=whole.values,
            focus=target.categories[focus[row]] if whole.attention else None,
            tokens=read[row].words,
            attention=whole.attention,
            spans=tuple([token[1:] for token in read[row].tokens]),
            in_lexicon=in_lexicon[row],
            unknown=unknowns[row],
            gate=gates[row],
            shift=shifts[row],
            tokens_cut=len(texts[row].tokens) - len(read[row].tokens),
            members=tuple([member[row] for member in members]),
            by_label=by_label[row],
        )
        for row, whole in enumerate(by_row(decided, outputs))
    ]
