"""From a config to the data that a run trains on."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from condattn.classify.codebooks import (
    NO_ROWS,
    ROWS_FOR_VALIDATION,
    about_few_rows,
    classes_alone,
    dataset_with,
    given_codebook,
    unlabelled_sample,
    with_codebook,
    without_rows,
)
from condattn.classify.config import MAIN, SHUFFLED, WITHOUT, Config, Recipe
from condattn.classify.shuffling import phrase_counts, shuffled
from condattn.classify.suitability import matches_any, no_match, unsuited_embedder, unsuited_lexicons, with_language
from condattn.core.errors import UserError, unknown
from condattn.core.hardware import Hardware, choose_hardware, reproducible, why_not_the_gpu
from condattn.core.mentions import mention
from condattn.core.progress import Progress, Watcher, no_progress
from condattn.core.storage import fingerprint
from condattn.data.records import Dataset, Lexicon, Split
from condattn.data.splitting import balanced_sample_of, sample_of
from condattn.data.targets import CLASSES, Classes, Labels
from condattn.files.text_file import UnlabelledFormat, read_texts
from condattn.resources import library
from condattn.resources.catalogue import Kind
from condattn.resources.encoders import OWN_ENCODERS
from condattn.text.corpus import Reading, TokenizedTexts, cached_corpus
from condattn.text.embedder import Embedder
from condattn.text.embedders import open_embedder
from condattn.text.encoding import Encoded, Labelled, encode_cached
from condattn.text.entries import noted_lexicons
from condattn.text.features import Features
from condattn.text.transformer import PretrainedEncoder
from condattn.text.tuning import Learner, Tunable, TunedEncoder, Tuning

_LEAST_VALIDATION_ROWS = 100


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

    def for_few_rows(self, config: Config) -> "Prepared":
        """With no validation rows, if a codebook lets this run do without them and they would be missed."""
        train = self.dataset.train
        validation = self.dataset.validation
        if not config.max_rows:  # which says how many rows to learn from
            train = Split(train.texts + validation.texts, train.labels + validation.labels)
        if len(train) >= ROWS_FOR_VALIDATION:
            return self
        return replace(self, dataset=replace(self.dataset, train=train, validation=NO_ROWS), _encoded={})

    def watched_table(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """`Features.table` for a split, which most runs of an experiment share."""
        if name not in self._tables:
            self._tables[name] = self.watched.table(
                cached_corpus(self.dataset.splits[name].texts, self.reading).texts()
            )
        return self._tables[name]


def prepare(config: Config, progress: Progress = no_progress) -> Prepared:
    codebook = given_codebook(config)
    dataset = dataset_of(config)
    hardware = choose_hardware(config.device, config.precision)
    notes = [*dataset.notes, *why_not_the_gpu(config.device, hardware)]
    unlabelled = _unlabelled_texts(config, dataset, notes)
    texts = dataset.train.texts + unlabelled
    config = with_language(config, texts, notes)
    tokenizer = config.reading.tokenizer
    uses_lexicons = config.uses_lexicons
    lexicons = []
    no_features = Features((), tokenizer)
    try:
        watched = features_of(lexicons := load_lexicons(config, notes if uses_lexicons else []), config)
    except UserError:
        if uses_lexicons:
            raise
        watched = no_features  # a baseline trains without them
    embedder = open_embedder(config.encoder, config.vectors, hardware.device, progress)
    features = with_codebook(watched, config, codebook, dataset.target, notes) if uses_lexicons else no_features
    unsuited = unsuited_embedder(embedder, texts, config)
    of_lexicons = unsuited_lexicons(lexicons, tokenizer.language) if uses_lexicons else []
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


def _unlabelled_texts(config: Config, dataset: Dataset, notes: list[str]) -> tuple[str, ...]:
    if not config.unlabelled:
        return ()
    options = config.unlabelled_format or UnlabelledFormat()
    read = read_texts(config.unlabelled, options.text_column, options)
    notes += [f"{Path(config.unlabelled).name}: {note}" for note in read.notes]
    return unlabelled_sample(read.texts, [text for split in dataset.splits.values() for text in split.texts])


def learner_for(recipe: Recipe, embedder: Embedder) -> Learner | None:
    """A fresh copy of the encoder for one run, if that fine-tunes."""
    if not (recipe.tune and isinstance(embedder, PretrainedEncoder)):
        return None
    with reproducible(recipe.seed, embedder.device):  # adapters start at random
        return Learner(TunedEncoder(embedder, Tuning(recipe.tune, recipe.tuned_layers)))


def dataset_of(config: Config) -> Dataset:
    codebook = given_codebook(config)
    if codebook and not config.source:
        task = Labels if config.several_labels else Classes
        return without_rows(config.unlabelled or "", task(classes_alone(codebook)))
    dataset = dataset_with(config.source, codebook)
    dataset = library.with_phrases(dataset) if config.phrases else dataset
    if not config.max_rows or config.max_rows >= len(dataset.train):
        return dataset
    if config.balanced_sample and dataset.target.TASK != CLASSES:
        raise UserError("A sample can be balanced only where each text has one class. Take a random sample instead.")
    sample = balanced_sample_of if config.balanced_sample else sample_of
    # Thousands of validation rows would teach the model more than its few training rows do.
    train = sample(dataset.train, config.max_rows)
    held = max(config.max_rows // 8, _LEAST_VALIDATION_ROWS)
    if len(set(train.labels)) < 2 and not codebook:
        raise UserError(f"These {len(train):,} rows are all labelled alike. Raise {mention('max-rows')}.")
    return replace(dataset, train=train, validation=sample(dataset.validation, held))


def with_absolute_paths(config: Config) -> Config:
    """So that a worker, or a page months later, finds the same files from another folder."""

    def absolute(value: str) -> str:
        path = Path(value).expanduser()
        return str(path.absolute()) if path.exists() else value

    def unless_named(kind: Kind, value: str) -> str:
        return value if library.is_named(kind, value) else absolute(value)

    data = config.data
    files: dict[str, Any] = {
        name: absolute(value) for name, value in (vars(data) if data else {}).items() if value and "path" in name
    }
    return replace(
        config,
        data=data and replace(data, **files),
        vectors=unless_named("vectors", config.vectors),
        lexicons=tuple(unless_named("lexicon", lexicon) for lexicon in config.lexicons),
        codebook=unless_named("lexicon", config.codebook_file) if config.codebook_file else config.codebook,
        unlabelled=config.unlabelled and absolute(config.unlabelled),
        encoder=config.encoder if config.encoder in OWN_ENCODERS else absolute(config.encoder),
    )


def load_lexicons(recipe: Recipe, notes: list[str]) -> list[Lexicon]:
    return noted_lexicons(recipe.lexicons, recipe.lexicon_format, recipe.reading.tokenizer, notes)


def features_of(lexicons: Iterable[Lexicon], recipe: Recipe) -> Features:
    return Features.of(lexicons, recipe.reading.tokenizer, recipe.lexicon_scale)
