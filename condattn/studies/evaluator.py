"""Fitting and scoring one model on one fold. Nothing here lets a test row reach a model or a setting."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from condattn.classify.config import Config
from condattn.classify.data import features_of, learner_for
from condattn.classify.ensemble import Model
from condattn.classify.fitting import fit_encoded
from condattn.classify.linear.model import TrainingRows, count_terms, fit_head, fit_idf, fit_scorer, tf_idf
from condattn.classify.objectives import objective_of
from condattn.classify.objectives.base import Affine, Answers
from condattn.classify.outputs import outputs_of
from condattn.classify.shuffling import phrase_counts, shuffled
from condattn.classify.variants import BASELINE
from condattn.core import paths
from condattn.core.hardware import Hardware, choose_hardware
from condattn.core.progress import EpochReport, Watcher
from condattn.core.storage import built_once, fingerprint
from condattn.studies.config import COUNTING, FOLDS, MODELS, SHUFFLED, TF_IDF, WITH, WITHOUT, ModelSpec
from condattn.studies.findings import ChangedRow
from condattn.studies.folder import CURVE, StudyFolder, Task
from condattn.studies.rows import Rows, stratified_sample
from condattn.studies.serialising import to_json
from condattn.text.corpus import Corpus, cached_corpus
from condattn.text.embedder import Embedder
from condattn.text.encoding import Encoded, Labelled, encode_cached
from condattn.text.features import Features
from condattn.text.lexicon_counts import lexicon_counts
from condattn.text.sentences import SentenceEncoder
from condattn.text.tuning import Tunable
from condattn.text.vector_choice import word_vectors

_SMALLEST_CURVE_SIZE = 50
_VALIDATION_FOLDS = 8  # a network chooses its epoch on one of so many parts of its training rows
_EXAMPLES_PER_FOLD = 2
_EXAMPLE_TOKENS = range(4, 36)

Attention = dict[str, list[np.ndarray]]  # by arm: each test row's weights


class FirstStage(NamedTuple):
    """A linear model's scores of the text, as `fit_scorer` gives them."""

    scorer: Affine
    idf: np.ndarray
    training: np.ndarray  # [training rows, classes]
    test: np.ndarray


@dataclass(frozen=True, eq=False)
class Evaluator:
    """A study's rows and lexicons in the forms that its models read, each worked out once a process."""

    study: StudyFolder
    _counts: dict[int | None, np.ndarray] = field(default_factory=dict)
    _encoded: dict[str, Encoded] = field(default_factory=dict)

    @property
    def rows(self) -> Rows:
        return self.study.rows

    @property
    def base(self) -> Config:
        return self.study.config.base

    @cached_property
    def corpus(self) -> Corpus:
        return cached_corpus(self.rows.texts, self.base.reading)

    @cached_property
    def features(self) -> Features:
        return features_of(self.study.lexicons, self.base)

    @cached_property
    def terms(self) -> tuple[Any, list[str]]:
        return count_terms(list(self.corpus.texts()))

    @cached_property
    def encoder(self) -> SentenceEncoder:
        return SentenceEncoder.from_json(self.study.read("encoder"), self.hardware.device)

    @cached_property
    def hardware(self) -> Hardware:
        return choose_hardware(self.base.device, "fp32")

    @cached_property
    def sentence_vectors(self) -> np.ndarray:
        def fill(folder: Path) -> None:
            texts = list(map(self.base.reading.tokens, self.rows.texts))
            np.save(folder / "vectors.npy", self.encoder.vectors(texts))

        key = fingerprint([self.encoder.fingerprint, *self.base.reading.key, self.rows.texts])
        return np.asarray(np.load(built_once(paths.cache("sentences") / key, fill) / "vectors.npy"))

    def shuffled_features(self, repeat: int) -> Features:
        counts = self.corpus.counts() + phrase_counts(self.features, self.corpus.texts())
        return shuffled(self.features, counts, 1000 * self.base.seed + repeat)

    def counts_with(self, features: Features) -> np.ndarray:
        return np.asarray(lexicon_counts(self.corpus, *features.table(self.corpus.texts())).toarray())

    def counts(self, arm: str, repeat: int = 0) -> np.ndarray:
        """[rows, 2C]"""
        if arm == WITHOUT:
            return np.zeros((len(self.rows.texts), 0))
        key = repeat if arm == SHUFFLED else None
        if key not in self._counts:
            self._counts[key] = self.counts_with(self.features if key is None else self.shuffled_features(key))
        return self._counts[key]

    def training_rows(self, training: np.ndarray) -> TrainingRows:
        rows, labels = self.rows, self.rows.labels[training]
        return TrainingRows(labels, rows.inner_folds(training), objective_of(rows.target, labels, rows.metric))

    def first_stage(self, model: str, training: np.ndarray, test: np.ndarray) -> FirstStage:
        idf = np.zeros((2, 0))
        if model == COUNTING:
            return FirstStage(
                Affine(np.zeros((0, 0)), np.zeros(0)), idf, np.zeros((len(training), 0)), np.zeros((len(test), 0))
            )
        if model == TF_IDF:
            counts, terms = self.terms
            idf = fit_idf(counts[training], terms)
            inputs = tf_idf(counts[np.concatenate([training, test])], idf)
        else:
            inputs = self.sentence_vectors[np.concatenate([training, test])]
        scorer, unseen = fit_scorer(inputs[: len(training)], self.training_rows(training))
        return FirstStage(scorer, idf, unseen, scorer(inputs[len(training) :]))

    def second_stage(self, first: FirstStage, counts: np.ndarray, training: np.ndarray, test: np.ndarray) -> Answers:
        head = fit_head(first.training, counts[training], self.training_rows(training))
        return head(np.hstack([first.test, counts[test]]))

    def recipe(self, spec: ModelSpec, arm: str, seed: int = 0) -> Config:
        settings = {"precision": "fp32", "seed": seed, **(spec.network or {})}
        settings |= {"variant": BASELINE} if arm == WITHOUT else {}
        settings |= {"encoder": self.encoder.transformer.files.name} if spec.needs_encoder else {}
        return replace(self.base, **settings)

    def network(
        self, spec: ModelSpec, recipe: Config, features: Features, training: np.ndarray
    ) -> tuple[Model, list[EpochReport], Encoded, Embedder]:
        """The fitted model, its curves, all rows as it reads them, and what it reads them with."""
        embedder: Embedder = self.encoder.transformer if spec.needs_encoder else word_vectors(self.base.vectors)
        if learner := learner_for(recipe, embedder):
            encoded: Encoded = Tunable.of(self.rows.texts, self.base.reading, learner)
            embedder = learner.encoder
        else:
            if (key := str(spec.needs_encoder)) not in self._encoded:
                self._encoded[key] = encode_cached(self.rows.texts, self.base.reading, embedder)
            encoded = self._encoded[key]
        encoded = encoded.with_features(features)
        is_held = self.rows.inner_folds(training, _VALIDATION_FOLDS) == 0
        train, validation = (
            Labelled(encoded.take(rows), self.rows.labels[rows]) for rows in (training[~is_held], training[is_held])
        )
        model, curves = fit_encoded(
            train, validation, self.rows.target, self.rows.metric, recipe, self.hardware, Watcher()
        )
        return model.cpu(), curves, encoded, embedder

    def features_of_arm(self, arm: str, repeat: int = 0) -> Features:
        if arm == SHUFFLED:
            return self.shuffled_features(repeat)
        return self.features if arm == WITH else replace(self.features, lexicons=())

    def run(self, task: Task) -> dict[str, Any]:
        training, test = self.rows.split(self.base.seed, task.repeat, task.fold)
        if task.model == CURVE:
            return self._curve(task, training, test)
        arms = (WITHOUT, WITH, *([SHUFFLED] if task.model == self.study.config.judge else []))
        if MODELS[task.model].network:
            return self._networks(task, arms, training, test)
        first = self.first_stage(task.model, training, test)
        answers = {arm: self.second_stage(first, self.counts(arm, task.repeat), training, test) for arm in arms}
        if task.model == COUNTING:  # which without a lexicon reads nothing
            answers[WITHOUT] = self.training_rows(training).objective.constant(len(test))
        return self._scored(task, answers, test)

    def _scored(
        self, task: Task, answers: dict[str, Answers], test: np.ndarray, attention: Attention | None = None
    ) -> dict[str, Any]:
        is_shown = task.model == self.study.config.judge and task.repeat == 0
        return {
            "rows": test.tolist(),
            "scores": {arm: self.rows.score(test, each.labels) for arm, each in answers.items()},
            "chances": {arm: each.values.astype(float).round(3).tolist() for arm, each in answers.items()},
            "labels": {arm: each.labels.tolist() for arm, each in answers.items()},
            "heatmaps": list(map(to_json, self._changed_rows(test, answers, attention))) if is_shown else [],
        }

    def _curve(self, task: Task, training: np.ndarray, test: np.ndarray) -> dict[str, Any]:
        scores = {}
        for size in curve_sizes(self.rows):
            random = np.random.default_rng([self.base.seed, task.repeat, task.fold])
            sample = stratified_sample(training, self.rows.strata, size, random)
            first = self.first_stage(TF_IDF, sample, test)
            arms = {arm: self.second_stage(first, self.counts(arm), sample, test) for arm in (WITHOUT, WITH)}
            scores[str(size)] = {arm: self.rows.score(test, each.labels) for arm, each in arms.items()}
        return scores

    def _networks(self, task: Task, arms: Sequence[str], training: np.ndarray, test: np.ndarray) -> dict[str, Any]:
        spec, answers, outputs = MODELS[task.model], {}, {}
        for arm in arms:
            recipe = self.recipe(spec, arm, (self.base.seed + FOLDS * task.repeat + task.fold) % 2**32)
            model, _, encoded, _ = self.network(spec, recipe, self.features_of_arm(arm, task.repeat), training)
            outputs[arm] = outputs_of(model, tested := encoded.take(test))
            answers[arm] = model.answers(self.rows.target, outputs[arm].logits)
        focus, corpus = self.rows.target.focus(*answers[WITH]), tested.corpus
        attention = {
            arm: np.split(each.attention_on(focus, corpus.lengths), corpus.offsets[1:-1])
            for arm, each in outputs.items()
        }
        return self._scored(task, answers, test, attention)

    def _changed_rows(
        self, test: np.ndarray, answers: dict[str, Answers], attention: Attention | None
    ) -> Iterator[ChangedRow]:
        """Of rows that the lexicon fixed or broke, those where it moved a probability or the rating most."""
        right = {arm: self.rows.target.is_right(answers[arm].labels, self.rows.labels[test]) for arm in (WITHOUT, WITH)}
        moved = np.abs(answers[WITH].values - answers[WITHOUT].values).max(axis=1)
        has_match = self.counts(WITH)[test].any(axis=1)  # without one, the lexicon's words did not make the change
        words = [self.base.reading.tokens(self.rows.texts[row]).words for row in test]
        for outcome, is_so in (("fixed", right[WITH] & ~right[WITHOUT]), ("broken", right[WITHOUT] & ~right[WITH])):
            readable = [
                at for at in np.argsort(-moved) if is_so[at] and has_match[at] and len(words[at]) in _EXAMPLE_TOKENS
            ]
            for at in readable[:_EXAMPLES_PER_FOLD]:
                yield ChangedRow(
                    row=int(test[at]),
                    outcome=outcome,
                    moved=float(moved[at]),
                    tokens=words[at],
                    in_lexicon=tuple(map(bool, self.features.evidence(words[at]))),
                    predicted={arm: self.rows.written(answers[arm].labels[at]) for arm in right},
                    attention={arm: tuple(attention[arm][at].astype(float).round(4).tolist()) for arm in right}
                    if attention
                    else None,
                )


def curve_sizes(rows: Rows) -> list[int]:
    """Doubling, and short of a whole training fold, which cross-validation has already scored."""
    sizes = (_SMALLEST_CURVE_SIZE * 2**doublings for doublings in range(20))
    return [size for size in sizes if 5 * len(rows.target.names) <= size <= 0.75 * training_size(rows)]


def training_size(rows: Rows) -> int:
    return len(rows.texts) * (FOLDS - 1) // FOLDS
