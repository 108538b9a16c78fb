"""What predicts the corpus's classes: a stored model, or one fitted to the labelled rows.

Both are sent to workers, so they hold what is large by its name, and each process opens that once.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from condattn import kinds
from condattn.classify.linear.model import count_terms
from condattn.core.errors import UserError
from condattn.core.mentions import list_command, mention
from condattn.core.model_store import find_checkpoint
from condattn.core.wording import counted, in_words
from condattn.corpus.config import ModelConfig
from condattn.corpus.labelled import Labelled, identity
from condattn.corpus.linear import Folds, Inputs, cross_fit, folds_of
from condattn.corpus.source import Source
from condattn.data.class_names import class_identity
from condattn.data.targets import Target
from condattn.files.lexicon_layout import LexiconFormat
from condattn.files.text_file import read_texts
from condattn.resources.catalogue import CATALOGUE
from condattn.text.corpus import Corpus
from condattn.text.features import Features
from condattn.text.languages import ENGLISH
from condattn.text.lexicon_counts import lexicon_counts
from condattn.text.tokenizer import Tokenizer
from condattn.text.vector_choice import word_vectors

FOR_ENGLISH = ("vader", "afinn")
_LEAST_TEXTS = 10
_SHARED_BY_CHANCE = 0.02  # of the labelled rows. Any two sets of texts have a "thanks" in common
open_vectors = lru_cache(maxsize=1)(word_vectors)


class Predicted(NamedTuple):
    values: np.ndarray  # [texts, the target's names]
    labels: np.ndarray
    has_words: np.ndarray  # or else the other two mean nothing


@dataclass(frozen=True)
class Stored:
    folder: Path
    version: int  # so that a process does not keep a model that has been replaced
    target: Target  # with its names in the order in which they are given

    @classmethod
    def named(cls, name: str) -> "Stored":
        folder = find_checkpoint(name).absolute()
        version = max((file.stat().st_mtime_ns for file in folder.iterdir()), default=0)
        if not hasattr(predictor := _load(folder, version), "predict"):
            raise UserError(f"{name} is no classifier. {list_command('models')}")
        return cls(folder, version, predictor.target)

    @property
    def predictor(self) -> Any:
        return _load(self.folder, self.version)

    def __call__(self, texts: list[str]) -> Predicted:
        found, target = self.predictor.predict(texts), self.target
        blank = target.values(np.zeros(len(target.names)))
        values = [[each.values[name] for name in target.names] if each.tokens else blank for each in found]
        labels = [target.label(each.answer) if each.tokens else target.decide(blank - blank) for each in found]
        return Predicted(np.array(values), np.array(labels), np.array([bool(each.tokens) for each in found]))

    def training_texts(self) -> list[str] | None:
        """None if they cannot be found. A public dataset that is absent is taken to share none."""
        from condattn.classify.explain.unseen import training_data

        if not (record := getattr(self.predictor, "record", None)):
            with suppress(UserError):  # a linear model lies in the folder of the study that made it
                return read_texts(self.folder.parent.parent / "rows.jsonl", "text").texts
            return None
        if data := training_data(record):
            return [*data.train.texts, *data.validation.texts, *(data.test.texts if record.cross_validated else ())]
        return [] if record.config.dataset in CATALOGUE else None


@lru_cache(maxsize=1)
def _load(folder: Path, version: int) -> Any:
    return kinds.load(folder)


def mean_vectors(corpus: Corpus, vectors: str) -> np.ndarray:
    """[texts, dimensions], of unit length."""
    tokens = sparse.csr_array(
        (np.ones(len(corpus.ids)), corpus.ids, corpus.offsets), (len(corpus.lengths), len(corpus.words))
    )
    return np.asarray(normalize(tokens @ open_vectors(vectors).matrix(corpus.words).astype(np.float32)))


@dataclass(frozen=True)
class Reader:
    """From texts to the linear model's inputs."""

    tokenizer: Tokenizer
    features: Features
    vectors: str
    model: Stored | None = None

    def __call__(self, texts: Sequence[str], terms: list[str] | None = None) -> tuple[Inputs, list[str]]:
        corpus, counts = Corpus.of(map(self.tokenizer, texts)), sparse.csr_array((len(texts), 0))
        with suppress(ValueError):  # no term is in two texts
            counts, terms = count_terms(list(corpus.texts()), terms)
        dense = {"vectors": mean_vectors(corpus, self.vectors)}
        if self.features.lexicons:
            dense["lexicons"] = lexicon_counts(corpus, *self.features.table(corpus.texts())).toarray()
        if self.model:
            values = self.model(list(texts)).values
            dense["model"] = self.model.target.as_inputs(values)
        return Inputs(counts, dense), terms or []


@dataclass(frozen=True)
class CrossFitted:
    reader: Reader
    terms: list[str]
    folds: Folds
    unseen: dict[bytes, np.ndarray]  # by identity: a labelled text is predicted by its own fold, wherever it stands

    def __call__(self, texts: list[str]) -> Predicted:
        values = self.folds.values(self.reader(texts, self.terms)[0]).mean(axis=1)
        for row, text in enumerate(texts):
            values[row] = self.unseen.get(identity(text), values[row])
        return Predicted(values, self.folds.decide(values), np.array(list(map(bool, texts))))


class Fitted(NamedTuple):
    model: Stored | CrossFitted
    unseen: Predicted  # for the labelled rows
    about: str  # for a methods paragraph
    is_slow: bool


def model_for(source: Source, labelled: Labelled, config: ModelConfig, options: LexiconFormat) -> Fitted:
    """A stored model as it is, if it has these classes. If it has others, its answers are inputs to the linear one."""
    source.watcher.stage("Fitting the model")
    stored = Stored.named(config.model) if config.model else None
    if stored and _has_seen(source, stored, labelled):
        stored = None
    own = {class_identity(name): name for name in stored.target.names} if stored else {}
    wanted = replace(labelled.target, names=tuple(own.get(class_identity(name), "") for name in labelled.target.names))
    if stored and wanted.fits(stored.target):
        stored = replace(stored, target=wanted)
        return Fitted(stored, stored(labelled.texts), f"the model {stored.folder.name}", True)
    if stored:
        source.note(f"{stored.folder.name} has other classes than the labels, so its answers feed a linear model.")
    if len(set(map(identity, labelled.texts))) < _LEAST_TEXTS:
        raise UserError(f"A model needs at least {_LEAST_TEXTS} different labelled texts. Label more rows.")

    names = config.lexicons or (FOR_ENGLISH if source.tokenizer.language == ENGLISH else ())
    features = Features.of(source.lexicons(names, options), source.tokenizer)
    reader = Reader(source.tokenizer, features, config.vectors, stored)
    inputs, terms = reader(labelled.texts)
    folds, unseen = cross_fit(inputs, terms, labelled.labels, labelled.target, folds_of(labelled.texts))
    model = CrossFitted(reader, terms, folds, dict(zip(map(identity, labelled.texts), unseen, strict=True)))
    parts = [
        "TF-IDF of words and characters",
        "mean word vectors",
        *(f"counts from {lexicon.name}" for lexicon in features.lexicons),
        *([f"the answers of {stored.folder.name}"] if stored else []),
    ]
    about = f"a {'logistic' if labelled.target.IN_SHARES else 'ridge'} regression on {in_words(parts)}"
    return Fitted(model, Predicted(unseen, folds.decide(unseen), np.ones(len(unseen), bool)), about, bool(stored))


def _has_seen(source: Source, stored: Stored, labelled: Labelled) -> bool:
    name = stored.folder.name
    if (texts := stored.training_texts()) is None:
        source.warn(
            f"The texts that {name} was trained on cannot be found. If the labelled rows were among them, these shares "
            f"are wrong and their intervals too narrow: leave out {mention('model')} then."
        )
        return False
    known = set(map(identity, texts))
    seen = sum(identity(text) in known for text, fair in zip(labelled.texts, labelled.is_random, strict=True) if fair)
    if has_seen := seen > _SHARED_BY_CHANCE * labelled.is_random.sum():
        source.warn(
            f"{name} was trained on {seen:,} of the {counted(len(labelled.texts), 'labelled row')}, so they cannot "
            "show its mistakes. A linear model stands in for it, which predicts each row without having seen it."
        )
    return bool(has_seen)
