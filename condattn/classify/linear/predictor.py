"""A fitted linear classifier, and its checkpoint. docs/stored-formats.md describes the files."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from condattn.classify.linear import FORMAT_VERSION, LINEAR, TERMS
from condattn.classify.linear.model import Head, count_terms, tf_idf
from condattn.classify.objectives.base import Affine, Decision
from condattn.classify.prediction import Prediction
from condattn.classify.predictor import in_chunks
from condattn.core.checkpoint import checked_config, damaged, write_checkpoint
from condattn.core.errors import UserError
from condattn.core.storage import read_json, write_json
from condattn.data.targets import Target, stored_target
from condattn.text.corpus import Corpus, Reading
from condattn.text.features import Features, read_lexicons, write_lexicons
from condattn.text.lexicon_counts import lexicon_counts
from condattn.text.sentences import SentenceEncoder
from condattn.text.tokenizer import stored_tokenizer
from condattn.text.tokens import Tokenized

_WEIGHTS = "weights.safetensors"
_IDF = "rarity"  # its key in that file


@dataclass(frozen=True, repr=False)
class LinearPredictor:
    """It reads a text through `terms`, through `encoder`, or through neither, and then counts lexicon words alone."""

    reading: Reading
    features: Features
    scorer: Affine
    head: Head
    terms: list[str]
    idf: np.ndarray
    encoder: SentenceEncoder | None

    @property
    def target(self) -> Target:
        return self.head.target

    @property
    def labels(self) -> list[str]:
        return list(self.target.names)

    def predict(self, texts: Iterable[str]) -> list[Prediction]:
        """One prediction for each text. A linear model has no attention, so every token gets the same share."""
        return [each for chunk in in_chunks(texts) for each in self._predict(list(map(self.reading.tokenizer, chunk)))]

    def _predict(self, whole: list[Tokenized]) -> Iterator[Prediction]:
        read = [text.first(self.reading.max_tokens) for text in whole]
        corpus = Corpus.of(read)
        lexicon, lexicon_ids = self.features.table(corpus.texts())
        inputs: Any = np.zeros((len(read), 0))
        if self.encoder:
            inputs = self.encoder.vectors(read)
        elif self.terms:
            inputs = tf_idf(count_terms([text.words for text in read], self.terms)[0], self.idf)
        answers = self.head(np.hstack([self.scorer(inputs), lexicon_counts(corpus, lexicon, lexicon_ids).toarray()]))
        in_lexicon = np.split(lexicon_ids > 0, corpus.offsets[1:-1])
        target, found = self.target, (each.tolist() for each in (*answers, self.target.focus(*answers)))
        for typed, text, known, values, label, focus in zip(whole, read, in_lexicon, *found, strict=True):
            size = len(text.tokens)
            yield Prediction(
                text=typed.text,
                target=target,
                answer=target.cell(label) if size else None,
                values=dict(zip(target.names, values, strict=True)) if size else {},
                focus=target.categories[focus] if size else None,
                tokens=text.words,
                attention=(1 / max(size, 1),) * size,
                spans=tuple((token.start, token.end) for token in text.tokens),
                in_lexicon=tuple(known.tolist()),
                unknown=(False,) * size,
                gate=None,
                shift=None,
                tokens_cut=len(typed.tokens) - size,
            )


def save_linear(predictor: LinearPredictor, folder: Path, record: dict[str, Any]) -> None:
    def fill(draft: Path) -> dict[str, Any]:
        _, head, decision = predictor.head
        parts = {"scorer": predictor.scorer._asdict(), "head": head._asdict(), "decision": decision._asdict()}
        arrays = {f"{name}.{key}": array for name, part in parts.items() for key, array in part.items()}
        arrays = {
            name: np.ascontiguousarray(each, np.float32) for name, each in (arrays | {_IDF: predictor.idf}).items()
        }
        (draft / _WEIGHTS).write_bytes(safetensors.numpy.save(arrays))
        write_json(draft / TERMS, predictor.terms)
        write_lexicons(draft, predictor.features.lexicons)
        return {
            **predictor.target.to_json(),
            **predictor.reading.tokenizer.to_json(),
            "max_tokens": predictor.reading.max_tokens,
            "lexicon_scale": predictor.features.scale,
            "encoder": predictor.encoder and predictor.encoder.to_json(),
        }

    write_checkpoint(folder, LINEAR, FORMAT_VERSION, record, fill)


def load_linear(folder: Path) -> LinearPredictor:
    config = checked_config(folder, FORMAT_VERSION)
    try:
        tokenizer = stored_tokenizer(folder, config)
        arrays, encoder = safetensors.numpy.load_file(folder / _WEIGHTS), config["encoder"]
        decision = Decision.plain(len(config["labels"]))
        if config["format_version"] > 1:
            decision = Decision(arrays["decision.weights"], arrays["decision.thresholds"])
        return LinearPredictor(
            reading=Reading(tokenizer, int(config["max_tokens"])),
            features=Features(read_lexicons(folder), tokenizer, float(config["lexicon_scale"])),
            scorer=Affine(arrays["scorer.weights"], arrays["scorer.bias"]),
            head=Head(stored_target(config), Affine(arrays["head.weights"], arrays["head.bias"]), decision),
            terms=read_json(folder / TERMS),
            idf=arrays[_IDF],
            encoder=encoder and SentenceEncoder.from_json(encoder),
        )
    except UserError:
        raise
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise damaged(folder, "its files do not fit together") from error
