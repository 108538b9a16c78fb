"""From what was read to the data that a run trains on."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from condattn.classify.codebooks import (
    NO_ROWS,
    about_few_rows,
    needs_validation,
    with_codebook,
)
from condattn.classify.config import MAIN, SHUFFLED, WITHOUT, Config, Recipe
from condattn.classify.inputs import Inputs
from condattn.classify.shuffling import phrase_counts, shuffled
from condattn.classify.suitability import matches_any, no_match, unsuited_embedder, unsuited_lexicons, with_language
from condattn.core.errors import UserError, unknown
from condattn.core.hardware import Hardware, choose_hardware, reproducible, why_not_the_gpu
from condattn.core.mentions import mention
from condattn.core.progress import Progress, Watcher, no_progress
from condattn.core.storage import fingerprint
from condattn.data.records import Dataset, Lexicon, Split
from condattn.text.corpus import Reading, TokenizedTexts, cached_corpus
from condattn.text.embedder import Embedder
from condattn.text.embedders import open_embedder
from condattn.text.encoding import Encoded, Labelled, encode_cached
from condattn.text.entries import notes_on_files
from condattn.text.features import Features
from condattn.text.transformer import PretrainedEncoder
from condattn.text.tuning import Learner, Tunable, TunedEncoder, Tuning


@dataclass
class Prepared:
    """What all variants, arms and seeds on one dataset share."""

    dataset: Dataset
    embedder: Embedder
    features: Features
    hardware: Hardware
    reading: Reading
    watched: Features  # the lexicons whose share of attention is recorded, for a baseline too
    notes: list[str]  # what was guessed or merged in the user's files
    baseline_warnings: list[str]
    unsuited_lexicons: list[str]
    unlabelled: tuple[str, ...] = ()  # in a random order
    _encoded: dict[str, Encoded] = field(default_factory=dict)
    _tables: dict[str, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict, init=False)  # so a copy has its own

    @property
    def fingerprints(self) -> dict[str, str]:
        lexicons = self.features.fingerprint if self.features.lexicons else ""
        found = {"dataset": self.dataset.fingerprint, "embedder": self.embedder.fingerprint, "lexicons": lexicons}
        if self.dataset.test:
            found["test"] = self.dataset.test_fingerprint
        if self.unlabelled:
            found["unlabelled"] = fingerprint(self.unlabelled)
        return found

    @property
    def _corpora(self) -> list[TokenizedTexts]:
        parts = [*(split.texts for split in self.dataset.splits.values()), self.unlabelled]
        return [cached_corpus(texts, self.reading) for texts in parts if texts]

    @cached_property
    def word_counts(self) -> Counter[str]:
        return sum((corpus.counts() for corpus in self._corpora), Counter())

    @cached_property
    def _entry_counts(self) -> Counter[str]:
        return sum((phrase_counts(self.features, corpus.texts()) for corpus in self._corpora), self.word_counts)

    @cached_property
    def warnings(self) -> list[str]:
        unmet = (
            lexicon
            for lexicon in self.features.lexicons
            if lexicon.name != self.features.codebook
            and not matches_any(lexicon, self.dataset.train.texts + self.unlabelled, self.reading)
        )
        return [
            *self.baseline_warnings,
            *self.unsuited_lexicons,
            *(no_match(each.name, self.dataset.name) for each in unmet),
        ]

    def tell(self, watcher: Watcher) -> None:
        for note in self.notes:
            watcher.note(note)
        for warning in self.warnings:
            watcher.warn(warning)

    def features_for(self, config: Config) -> Features:
        if not config.uses_lexicons:
            return replace(self.features, lexicons=())
        if config.arm == SHUFFLED:
            return shuffled(self.features, self._entry_counts, config.seed)
        kept = tuple(lexicon for lexicon in self.features.lexicons if config.arm != WITHOUT + lexicon.name)
        if config.arm != MAIN and kept == self.features.lexicons:
            raise unknown("arm", config.arm, [MAIN, SHUFFLED, *(WITHOUT + lexicon.name for lexicon in kept)])
        if not kept:
            raise UserError(f"The variant {config.variant!r} needs a lexicon. Name one with {mention('lexicon')}.")
        return replace(self.features, lexicons=kept)

    def labelled(
        self, name: str, features: Features, learner: Learner | None = None, progress: Progress = no_progress
    ) -> Labelled:
        split = self.dataset.splits[name]
        if learner:
            texts: Encoded = Tunable.of(split.texts, self.reading, learner, progress)
        elif name in self._encoded:
            texts = self._encoded[name]
        else:
            # Test scores must be those of the saved checkpoint, which predicts in fp32.
            bf16 = self.hardware.precision == "bf16" and name != "test"
            texts = self._encoded[name] = encode_cached(split.texts, self.reading, self.embedder, bf16, progress)
        lexicon, ids = self.watched_table(name) if features == self.watched else features.table(texts.corpus.texts())
        return Labelled(replace(texts, lexicon=lexicon, lexicon_ids=ids), np.array(split.labels))

    def encoded_unlabelled(self, features: Features, progress: Progress = no_progress) -> Encoded | None:
        """None unless there are some, and a codebook to label them."""
        if not (self.unlabelled and features.has_codebook):
            return None
        bf16 = self.hardware.precision == "bf16"
        return encode_cached(self.unlabelled, self.reading, self.embedder, bf16, progress).with_features(features)

    def for_few_rows(self, config: Config, features: Features) -> "Prepared":
        """With no validation rows, if a codebook lets this run do without them and they would be missed."""
        train = self.dataset.train
        validation = self.dataset.validation
        if not config.max_rows:  # which says how many rows to learn from
            train = Split(train.texts + validation.texts, train.labels + validation.labels)
        if needs_validation(features, len(train)):
            return self
        return replace(self, dataset=replace(self.dataset, train=train, validation=NO_ROWS), _encoded={})

    def watched_table(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """`Features.table` for a split, which most runs of an experiment share."""
        if name not in self._tables:
            self._tables[name] = self.watched.table(
                cached_corpus(self.dataset.splits[name].texts, self.reading).texts()
            )
        return self._tables[name]


def prepare(inputs: Inputs, progress: Progress = no_progress) -> Prepared:
    dataset = inputs.dataset
    unlabelled = inputs.unlabelled
    lexicons = inputs.knowledge.lexicons
    codebook = inputs.knowledge.codebook
    hardware = choose_hardware(inputs.config.device, inputs.config.precision)
    notes = [*inputs.notes, *why_not_the_gpu(inputs.config.device, hardware)]
    texts = dataset.train.texts + unlabelled
    config = with_language(inputs.config, texts, notes)
    tokenizer = config.reading.tokenizer

    features = Features((), tokenizer)
    watched = features
    of_lexicons = []
    if config.uses_lexicons:
        notes += notes_on_files(lexicons, tokenizer)
        watched = features_of(lexicons, config)
        features = with_codebook(watched, config, codebook, dataset.target, notes)
        of_lexicons = unsuited_lexicons(lexicons, tokenizer.language)
    else:
        with suppress(UserError):  # a baseline trains without them
            watched = features_of(lexicons, config)

    embedder = open_embedder(config.encoder, config.vectors, hardware.device, progress)
    unsuited = unsuited_embedder(embedder, texts, config)
    warnings = [*dataset.warnings, *unsuited]
    if codebook:
        warnings += about_few_rows(dataset)
    if unlabelled and not features.has_codebook:
        warnings.append("The unlabelled texts were not used, since this model has no codebook.")
    return Prepared(
        dataset=dataset,
        embedder=embedder,
        features=features,
        hardware=hardware,
        reading=config.reading,
        watched=watched,
        notes=notes,
        baseline_warnings=warnings,
        unsuited_lexicons=of_lexicons,
        unlabelled=unlabelled,
    )


def learner_for(recipe: Recipe, embedder: Embedder) -> Learner | None:
    """A fresh copy of the encoder for one run, if that fine-tunes."""
    if not (recipe.tune and isinstance(embedder, PretrainedEncoder)):
        return None
    with reproducible(recipe.seed, embedder.device):  # adapters start at random
        return Learner(TunedEncoder(embedder, Tuning(recipe.tune, recipe.tuned_layers)))


def features_of(lexicons: Iterable[Lexicon], recipe: Recipe) -> Features:
    return Features.of(lexicons, recipe.reading.tokenizer, recipe.lexicon_scale)
