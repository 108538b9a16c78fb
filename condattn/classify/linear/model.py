"""A fitted linear model, and its checkpoint. docs/stored-formats.md describes the files."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from condattn.classify.linear import FORMAT_VERSION, LINEAR, TERMS
from condattn.classify.linear.features import (
    Feature,
    FittedTfIdf,
    LexiconCounts,
    MeanVectors,
    SentenceVectors,
    TermCounts,
)
from condattn.classify.linear.record import LinearRecord
from condattn.classify.objectives.base import Decision
from condattn.classify.prediction import Prediction
from condattn.classify.text_model import Origin, labels_from
from condattn.classify.text_set import TextSet
from condattn.core.checkpoint import checked_config, damaged, write_checkpoint
from condattn.core.errors import UserError
from condattn.core.storage import read_json, to_plain, write_json
from condattn.data.targets import Target, stored_target
from condattn.text.corpus import Reading
from condattn.text.features import Features, read_lexicons, write_lexicons
from condattn.text.tokenizer import stored_tokenizer

_WEIGHTS = "weights.safetensors"
_IDF = "rarity"  # its key in that file
_NAMES: dict[type[Feature], str] = {
    FittedTfIdf: "tf-idf",
    SentenceVectors: "sentence vectors",
    MeanVectors: "mean vectors",
    LexiconCounts: "lexicon counts",
}


@dataclass(frozen=True, repr=False)
class LinearModel:
    """Its logits are the bias, plus each feature's table times its weights."""

    reading: Reading
    target: Target
    parts: tuple[tuple[Feature, np.ndarray], ...]  # each fitted feature, with its weights [columns, outputs]
    bias: np.ndarray
    decision: Decision

    @property
    def labels(self) -> list[str]:
        return list(self.target.names)

    @property
    def features(self) -> Features:
        """The lexicons that it counts."""
        counted = (feature.features for feature, _ in self.parts if isinstance(feature, LexiconCounts))
        return next(counted, Features((), self.reading.tokenizer))

    def values(self, texts: Iterable[str]) -> np.ndarray:
        texts = TextSet.of(texts, self.reading)
        logits = np.tile(self.bias, (len(texts), 1))
        for feature, weights in self.parts:
            logits = logits + feature(texts) @ weights
        return self.target.values(logits)

    def predict(self, texts: Iterable[str]) -> list[Prediction]:
        """One prediction for each text. A linear model has no attention, so every token gets the same share."""
        from condattn.classify.predictor import in_chunks  # here, so that a corpus's workers import no PyTorch

        return [each for chunk in in_chunks(texts) for each in self._predict(chunk)]

    def _predict(self, texts: list[str]) -> Iterator[Prediction]:
        target = self.target
        values = self.values(texts)
        labels = labels_from(self, values)
        focus = target.focus(values, labels)
        for row, text in enumerate(texts):
            whole = self.reading.tokenizer(text)
            read = whole.first(self.reading.max_tokens)
            size = len(read.tokens)
            yield Prediction(
                text=whole.text,
                target=target,
                answer=target.cell(labels[row].tolist()) if size else None,
                values=dict(zip(target.names, values[row].tolist(), strict=True)) if size else {},
                focus=target.categories[focus[row]] if size else None,
                tokens=read.words,
                attention=tuple(1 / size for _ in read.tokens),
                spans=tuple((token.start, token.end) for token in read.tokens),
                in_lexicon=tuple(map(bool, self.features.evidence(read.words))),
                unknown=tuple(False for _ in read.tokens),
                gate=None,
                shift=None,
                tokens_cut=len(whole.tokens) - size,
            )

    def save(self, folder: Path, origin: Origin) -> None:
        record = LinearRecord(
            name=origin.name,
            metric=origin.metric,
            score=origin.fold_mean,
            rows=origin.rows,
            lexicons=[lexicon.name for lexicon in self.features.lexicons],
            terms=origin.terms,
            command=origin.command,
        )
        write_checkpoint(folder, LINEAR, FORMAT_VERSION, to_plain(record), self._write_files)

    def _write_files(self, draft: Path) -> dict[str, Any]:
        """Gives the checkpoint's config."""
        config = {
            **self.target.to_json(),
            **self.reading.tokenizer.to_json(),
            "max_tokens": self.reading.max_tokens,
            "lexicon_scale": self.features.scale,
            "features": [_NAMES[type(feature)] for feature, _ in self.parts],
            "encoder": None,
        }
        arrays = {
            "bias": self.bias,
            "decision.weights": self.decision.weights,
            "decision.thresholds": self.decision.thresholds,
        }
        terms = []
        for feature, weights in self.parts:
            arrays[_NAMES[type(feature)]] = weights
            if isinstance(feature, FittedTfIdf):
                terms = feature.terms
                arrays[_IDF] = feature.idf
            elif isinstance(feature, SentenceVectors):
                config["encoder"] = feature.encoder.to_json()
            elif isinstance(feature, MeanVectors):
                config["vectors"] = feature.vectors
        arrays = {name: np.ascontiguousarray(array, np.float32) for name, array in arrays.items()}
        (draft / _WEIGHTS).write_bytes(safetensors.numpy.save(arrays))
        write_json(draft / TERMS, terms)
        write_lexicons(draft, self.features.lexicons)
        return config


def load_linear(folder: Path) -> LinearModel:
    config = checked_config(folder, FORMAT_VERSION)
    try:
        arrays = safetensors.numpy.load_file(folder / _WEIGHTS)
        terms = read_json(folder / TERMS)
        if config["format_version"] < 3:
            config, arrays = _in_one_stage(config, arrays, has_terms=bool(terms))
        tokenizer = stored_tokenizer(folder, config)

        def feature_of(name: str) -> Feature:
            if name == _NAMES[FittedTfIdf]:
                return FittedTfIdf(TermCounts(terms), np.arange(len(terms)), arrays[_IDF])
            if name == _NAMES[MeanVectors]:
                return MeanVectors(config["vectors"])
            if name == _NAMES[LexiconCounts]:
                return LexiconCounts(Features(read_lexicons(folder), tokenizer, float(config["lexicon_scale"])))
            from condattn.text.sentences import SentenceEncoder  # which imports PyTorch

            return SentenceVectors(SentenceEncoder.from_json(config["encoder"]))

        return LinearModel(
            reading=Reading(tokenizer, int(config["max_tokens"])),
            target=stored_target(config),
            parts=tuple((feature_of(name), arrays[name]) for name in config["features"]),
            bias=arrays["bias"].astype(float),
            decision=Decision(arrays["decision.weights"], arrays["decision.thresholds"]),
        )
    except UserError:
        raise
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise damaged(folder, "its files do not fit together") from error


def _in_one_stage(
    config: dict[str, Any], arrays: dict[str, np.ndarray], has_terms: bool
) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """Formats 1 and 2 hold a stacked regression's two stages apart, and format 1 has no rule for answers."""
    of_scores, of_counts = np.split(arrays["head.weights"].astype(float), [len(arrays["scorer.bias"])])
    weights = {}
    if config["encoder"] or has_terms:
        weights[_NAMES[SentenceVectors if config["encoder"] else FittedTfIdf]] = arrays["scorer.weights"] @ of_scores
    weights[_NAMES[LexiconCounts]] = of_counts
    plain = Decision.plain(len(config["labels"]))
    defaults = {"decision.weights": plain.weights, "decision.thresholds": plain.thresholds}
    bias = arrays["head.bias"] + arrays["scorer.bias"] @ of_scores
    return config | {"features": list(weights)}, defaults | arrays | weights | {"bias": bias}
