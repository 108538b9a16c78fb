"""What predicts the corpus's classes: a stored model, or one fitted to the labelled rows.

Both are sent to workers, so they hold what is large by its name, and each process opens that once.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from condattn import kinds
from condattn.classify.linear.features import Feature, LexiconCounts, MeanVectors, TfIdf
from condattn.classify.linear.regressions import believing
from condattn.classify.objectives.base import Decision
from condattn.classify.text_model import TextModel
from condattn.classify.text_set import LabelledTexts, TextSet
from condattn.core.errors import UserError
from condattn.core.mentions import list_command, mention
from condattn.core.model_store import find_checkpoint
from condattn.core.wording import counted, in_words
from condattn.corpus.codebooks import codebook_scores
from condattn.corpus.config import ModelConfig
from condattn.corpus.findings import ModelParts
from condattn.corpus.labelled import LabelledSample, identity
from condattn.corpus.linear import fit_folds, mean_values, whole_texts
from condattn.corpus.source import Source
from condattn.data.class_names import class_identity
from condattn.data.knowledge import Knowledge
from condattn.data.targets import Target
from condattn.files.text_file import read_texts
from condattn.resources import library
from condattn.resources.catalogue import CATALOGUE
from condattn.text.features import Features
from condattn.text.languages import ENGLISH
from condattn.text.tokenizer import Tokenizer

FOR_ENGLISH = ("vader", "afinn")
_LEAST_TEXTS = 10
_SHARED_BY_CHANCE = 0.02  # of the labelled rows. Any two sets of texts have a "thanks" in common


class Predicted(NamedTuple):
    values: np.ndarray  # [texts, the target's names]
    labels: np.ndarray
    margins: np.ndarray  # like `values`: how far each lies above the threshold that the model was fitted with
    has_words: np.ndarray  # or else the others mean nothing

    @classmethod
    def of(cls, values: np.ndarray, target: Target, decision: Decision, has_words: np.ndarray) -> "Predicted":
        margins = decision.margins(values)
        return cls(values=values, labels=target.decide(margins), margins=margins, has_words=has_words)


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
        predictor = self.predictor
        names = self.target.names
        found = predictor.predict(texts)
        blank = self.target.values(np.zeros(len(names)))
        values = np.array([[each.values[name] for name in names] if each.tokens else blank for each in found])
        order = [predictor.target.names.index(name) for name in names]
        decision = Decision(predictor.decision.weights[order], predictor.decision.thresholds[order])
        return Predicted.of(values, self.target, decision, np.array([bool(each.tokens) for each in found]))

    @property
    def parts(self) -> ModelParts:
        if not (record := getattr(self.predictor, "record", None)) or not record.config.uses_lexicons:
            return ModelParts()
        return ModelParts([Path(name).name for name in record.config.lexicons], is_conditioned=True)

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


@dataclass(frozen=True, eq=False)
class StoredAnswers(Feature):
    """What a model with other classes says, for the linear one to learn from."""

    model: Stored

    def compute(self, texts: TextSet) -> np.ndarray:
        return self.model.target.as_inputs(self.model(texts.strings).values)


@dataclass(frozen=True)
class CrossFitted:
    models: list[TextModel]  # one for each fold
    tokenizer: Tokenizer
    unseen: dict[bytes, np.ndarray]  # by identity: a labelled text is predicted by its own fold, wherever it stands

    def __call__(self, texts: list[str]) -> Predicted:
        values = mean_values(self.models, whole_texts(texts, self.tokenizer))
        for row, text in enumerate(texts):
            values[row] = self.unseen.get(identity(text), values[row])
        return self.decided(values, np.array(list(map(bool, texts))))

    def decided(self, values: np.ndarray, has_words: np.ndarray) -> Predicted:
        first = self.models[0]  # all give the likeliest answer
        return Predicted.of(values, first.target, first.decision, has_words)


class CorpusModel(NamedTuple):
    model: Stored | CrossFitted
    unseen: Predicted  # for the labelled rows
    about: str  # for a methods paragraph
    is_slow: bool
    parts: ModelParts


def model_for(source: Source, labelled: LabelledSample, knowledge: Knowledge, config: ModelConfig) -> CorpusModel:
    """A stored model as it is, if it has these classes. If it has others, its answers are inputs to the linear one."""
    source.watcher.stage("Fitting the model")
    stored = Stored.named(config.model) if config.model else None
    if stored and _has_seen(source, stored, labelled):
        stored = None
    own = {class_identity(name): name for name in stored.target.names} if stored else {}
    wanted = replace(labelled.target, names=tuple(own.get(class_identity(name), "") for name in labelled.target.names))
    if stored and wanted.fits(stored.target):
        if config.codebook:
            source.warn(f"The codebook was not used, since {stored.folder.name} predicts these classes.")
        stored = replace(stored, target=wanted)
        return CorpusModel(
            stored, stored(labelled.texts), f"the model {stored.folder.name}", is_slow=True, parts=stored.parts
        )
    if stored:
        source.note(f"{stored.folder.name} has other classes than the labels, so its answers feed a linear model.")
    return _cross_fitted(source, labelled, knowledge, config, stored)


def _cross_fitted(
    source: Source, labelled: LabelledSample, knowledge: Knowledge, config: ModelConfig, stored: Stored | None
) -> CorpusModel:
    if len(set(map(identity, labelled.texts))) < _LEAST_TEXTS:
        raise UserError(f"A model needs at least {_LEAST_TEXTS} different labelled texts. Label more rows.")
    features: list[Feature] = [TfIdf(), MeanVectors(config.vectors)]
    in_prose = ["TF-IDF of words and characters", "mean word vectors"]
    lexicons = _lexicons(source, knowledge)
    if lexicons.lexicons:
        features.append(LexiconCounts(lexicons))
        in_prose += [f"counts from {lexicon.name}" for lexicon in lexicons.lexicons]
    if codebook := codebook_scores(source, labelled.target, lexicons, knowledge.codebook, config):
        in_prose.append("closeness to the codebook's classes")
    if stored:
        features.append(StoredAnswers(stored))
        in_prose.append(f"the answers of {stored.folder.name}")

    rows = LabelledTexts.of(whole_texts(labelled.texts, source.tokenizer), labelled.labels, labelled.target)
    found = fit_folds(features, rows, codebook)
    by_identity = dict(zip(map(identity, labelled.texts), found.unseen, strict=True))
    model = CrossFitted(found.models, source.tokenizer, by_identity)
    return CorpusModel(
        model=model,
        unseen=model.decided(found.unseen, has_words=np.ones(len(found.unseen), bool)),
        about=f"a {labelled.target.LINEAR.removeprefix('TF-IDF ')} on {in_words(in_prose)}",
        is_slow=bool(stored),
        parts=ModelParts([lexicon.name for lexicon in lexicons.lexicons], Path(config.vectors).name),
    )


def codebook_model(source: Source, target: Target, knowledge: Knowledge, config: ModelConfig) -> CrossFitted:
    """Before any row is labelled."""
    codebook = codebook_scores(source, target, _lexicons(source, knowledge), knowledge.codebook, config)
    assert codebook is not None
    model = believing(codebook, target, whole_texts([], source.tokenizer).reading)
    return CrossFitted([model], source.tokenizer, unseen={})


def _lexicons(source: Source, knowledge: Knowledge) -> Features:
    lexicons = knowledge.lexicons or library.load_lexicons(FOR_ENGLISH if source.tokenizer.language == ENGLISH else ())
    source.check(lexicons)
    return Features.of(lexicons, source.tokenizer)


def _has_seen(source: Source, stored: Stored, labelled: LabelledSample) -> bool:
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
