"""Fitting and scoring one model on one fold. Nothing here lets a test row reach a model or a setting."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from condattn.classify.config import Config
from condattn.classify.data import features_of
from condattn.classify.folds import cross_fit
from condattn.classify.linear.features import Feature, LexiconCounts, SentenceVectors, TfIdf
from condattn.classify.linear.regressions import StackedRegression
from condattn.classify.network import Network
from condattn.classify.shuffling import phrase_counts, shuffled
from condattn.classify.text_model import Method, TextModel, labels_from
from condattn.classify.text_set import LabelledTexts, TextSet
from condattn.classify.variants import BASELINE
from condattn.core.hardware import Hardware, choose_hardware
from condattn.core.storage import built_once
from condattn.studies.config import COUNTING, FOLDS, MODELS, SHUFFLED, TF_IDF, WITH, WITHOUT
from condattn.studies.folder import CURVE, StudyFolder, Task
from condattn.studies.rows import Rows, stratified_sample
from condattn.studies.verdict import FoldAnswers
from condattn.text.embedder import Embedder
from condattn.text.features import Features
from condattn.text.sentences import SentenceEncoder
from condattn.text.vector_choice import word_vectors

_SMALLEST_CURVE_SIZE = 50


@dataclass(frozen=True, eq=False)
class Evaluator:
    """A study's rows and lexicons in the forms that its models read, each worked out once a process."""

    study: StudyFolder
    _shuffled: dict[int, LexiconCounts] = field(default_factory=dict)  # by repeat

    @property
    def rows(self) -> Rows:
        return self.study.rows

    @property
    def base(self) -> Config:
        return self.study.config.base

    @cached_property
    def labelled(self) -> LabelledTexts:
        rows = self.rows
        return LabelledTexts(TextSet(rows.texts, self.base.reading), rows.labels, rows.target, rows.metric, rows.groups)

    @cached_property
    def features(self) -> Features:
        features = features_of(self.study.lexicons, self.base)
        return replace(features, codebook=features.lexicons[-1].name) if self.base.codebook else features

    @property
    def counts(self) -> np.ndarray:
        """[rows, 2C]: of the lexicons' words."""
        return np.asarray(self._counting(self.labelled.texts))

    def method(self, model: str, arm: str, repeat: int = 0, seed: int = 0) -> Method:
        spec = MODELS[model]
        counting = self._counting_in(arm, repeat)
        if not spec.network:
            return StackedRegression(self.text_feature(model), counting)
        settings = {"precision": "fp32", "seed": seed, **spec.network}
        if arm == WITHOUT:
            settings["variant"] = BASELINE
        if spec.needs_encoder:
            settings["encoder"] = self._encoder.transformer.files.name
        features = counting.features if counting else replace(self.features, lexicons=())
        embedder = self._encoder.transformer if spec.needs_encoder else self._word_vectors
        return Network(replace(self.base, **settings), features, embedder, self._hardware)

    def text_feature(self, model: str) -> Feature | None:
        """What a linear model reads besides the lexicon."""
        if model == COUNTING:
            return None
        return self._tf_idf if model == TF_IDF else self._sentence_vectors

    def run(self, task: Task) -> Mapping[str, object]:
        """What is stored of a task: answers by arm, or for the learning curve scores by size and arm."""
        if task.model == CURVE:
            return {str(size): self._scores_at(size, task) for size in curve_sizes(self.rows)}
        seed = (self.base.seed + FOLDS * task.repeat + task.fold) % 2**32
        methods = {arm: self.method(task.model, arm, task.repeat, seed) for arm in _arms_of(task)}
        is_shown = bool(MODELS[task.model].network) and task.repeat == 0 and not task.control
        answers = self.answers(methods, task.repeat, task.fold, with_attention=is_shown)
        if task.model == COUNTING:
            answers[WITHOUT] = self._constant(task)
        return answers

    def answers(
        self,
        methods: Mapping[str, Method],
        repeat: int,
        fold: int,
        sample: Callable[[np.ndarray], np.ndarray] = np.asarray,
        with_attention: bool = False,
    ) -> dict[str, FoldAnswers]:
        """Each method's for one fold, when fitted on the other rows or on a `sample` of them."""

        def fit(seen: np.ndarray) -> list[TextModel]:
            training = self.labelled.take(sample(seen))
            return [method.fit(training) for method in methods.values()]

        def predict(models: list[TextModel], held: np.ndarray) -> np.ndarray:
            texts = self.labelled.texts.take(held)
            return np.stack([model.values(texts) for model in models], axis=1)  # [rows, methods, outputs]

        found = cross_fit(fit, predict, self.rows.folds(self.base.seed, repeat), [fold])
        answers = {}
        for at, (name, model) in enumerate(zip(methods, found.models[0], strict=True)):
            values = found.unseen[:, at]
            answers[name] = self._scored(found.rows, values, labels_from(model, values))
            if with_attention:
                predictions = model.predict(self.labelled.texts.take(found.rows))
                attention = [np.round(each.attention, 4).tolist() for each in predictions]
                answers[name] = replace(answers[name], attention=attention)
        return answers

    def _scored(self, test: np.ndarray, values: np.ndarray, labels: np.ndarray) -> FoldAnswers:
        return FoldAnswers(
            rows=test.tolist(),
            score=self.rows.score(test, labels),
            values=values.astype(float).round(3).tolist(),
            labels=labels.tolist(),
        )

    def _constant(self, task: Task) -> FoldAnswers:
        """Without a lexicon, counting reads nothing."""
        training, test = self.rows.split(self.base.seed, task.repeat, task.fold)
        constant = self.labelled.take(training).objective.constant(len(test))
        return self._scored(test, constant.values, constant.labels)

    def _scores_at(self, size: int, task: Task) -> dict[str, float]:
        random = np.random.default_rng([self.base.seed, task.repeat, task.fold])
        sample = partial(stratified_sample, labels=self.rows.strata, size=size, random=random)
        methods = {arm: self.method(TF_IDF, arm) for arm in (WITHOUT, WITH)}
        return {arm: each.score for arm, each in self.answers(methods, task.repeat, task.fold, sample).items()}

    def _counting_in(self, arm: str, repeat: int) -> LexiconCounts | None:
        if arm != SHUFFLED:
            return self._counting if arm == WITH else None
        if repeat not in self._shuffled:
            corpus = self.labelled.texts.corpus
            counts = corpus.counts() + phrase_counts(self.features, corpus.texts())
            self._shuffled[repeat] = LexiconCounts(shuffled(self.features, counts, 1000 * self.base.seed + repeat))
        return self._shuffled[repeat]

    @cached_property
    def _counting(self) -> LexiconCounts:
        return LexiconCounts(self.features)

    @cached_property
    def _tf_idf(self) -> TfIdf:
        return TfIdf()

    @cached_property
    def _sentence_vectors(self) -> SentenceVectors:
        """They are slow to make, so one worker leaves them in the study's folder for the others."""
        feature = SentenceVectors(self._encoder)
        texts = self.labelled.texts

        def fill(folder: Path) -> None:
            np.save(folder / "vectors.npy", feature.compute(texts))

        folder = built_once(self.study.folder / self.study.RUNS / "sentences", fill)
        texts.memo.once(feature, lambda: np.load(folder / "vectors.npy"))
        return feature

    @cached_property
    def _word_vectors(self) -> Embedder:
        return word_vectors(self.base.vectors)

    @cached_property
    def _encoder(self) -> SentenceEncoder:
        return SentenceEncoder.from_json(self.study.read("encoder"), self._hardware.device)

    @cached_property
    def _hardware(self) -> Hardware:
        return choose_hardware(self.base.device, "fp32")


def _arms_of(task: Task) -> tuple[str, ...]:
    """A linear model's control costs little. A network's is a task of its own, which only the verdict asks for."""
    if task.model == COUNTING:
        return WITH, SHUFFLED
    if not MODELS[task.model].network:
        return WITHOUT, WITH, SHUFFLED
    return (SHUFFLED,) if task.control else (WITHOUT, WITH)


def curve_sizes(rows: Rows) -> list[int]:
    """Doubling, and short of a whole training fold, which cross-validation has already scored."""
    sizes = (_SMALLEST_CURVE_SIZE * 2**doublings for doublings in range(20))
    return [size for size in sizes if 5 * len(rows.target.names) <= size <= 0.75 * training_size(rows)]


def training_size(rows: Rows) -> int:
    return len(rows.texts) * (FOLDS - 1) // FOLDS
