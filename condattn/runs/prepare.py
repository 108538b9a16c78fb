"""From a config to the data that a run trains on."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from condattn.errors import UserError, unknown
from condattn.model.variants import VARIANTS
from condattn.resources import library
from condattn.resources.catalogue import Kind
from condattn.resources.encoders import LSTM, find_encoder
from condattn.resources.records import Dataset, Progress, no_progress
from condattn.runs.shuffling import shuffled
from condattn.text.corpus import cached_corpus
from condattn.text.encoding import Embedder, Encoded, encode_cached
from condattn.text.features import Features, TokenLexicon, match_to_tokens
from condattn.text.transformer import shared_encoder
from condattn.training.config import MAIN, SHUFFLED, WITHOUT, Config
from condattn.training.hardware import Hardware, choose_hardware, limit_kernel_caches
from condattn.training.loop import Labelled


@dataclass
class Materials:
    """What all variants, arms and seeds on one dataset share."""

    dataset: Dataset
    embedder: Embedder
    features: Features
    hardware: Hardware
    max_tokens: int
    _encoded: dict[str, Encoded] = field(default_factory=dict)

    @property
    def fingerprints(self) -> dict[str, str]:
        lexicons = self.features.fingerprint if self.features.lexicons else ""
        return {"dataset": self.dataset.fingerprint, "embedder": self.embedder.fingerprint, "lexicons": lexicons}

    @cached_property
    def word_counts(self) -> Counter[str]:
        splits = self.dataset.splits.values()
        return sum((cached_corpus(split.texts, self.max_tokens).counts() for split in splits), Counter())

    def features_for(self, config: Config) -> Features:
        if not VARIANTS[config.variant].uses_lexicons:
            return Features()
        if config.arm == SHUFFLED:
            return shuffled(self.features, self.word_counts, config.seed)
        kept = tuple(lexicon for lexicon in self.features.lexicons if config.arm != WITHOUT + lexicon.name)
        if config.arm != MAIN and kept == self.features.lexicons:
            raise unknown("arm", config.arm, [MAIN, SHUFFLED, *(WITHOUT + lexicon.name for lexicon in kept)])
        if not kept:
            raise UserError(f"The variant {config.variant!r} needs a lexicon. Name one with --lexicon.")
        return Features(kept)

    def labelled(self, name: str, features: Features, progress: Progress = no_progress) -> Labelled:
        split = self.dataset.splits[name]
        if name not in self._encoded:
            # Test scores must be those of the saved checkpoint, which predicts in fp32.
            bf16 = self.hardware.precision == "bf16" and name != "test"
            self._encoded[name] = encode_cached(split.texts, self.max_tokens, self.embedder, bf16, progress)
        return Labelled(self._encoded[name].with_features(features), np.array(split.labels))


def load_materials(config: Config, progress: Progress = no_progress) -> Materials:
    hardware = choose_hardware(config.device, config.precision)
    if hardware.precision == "bf16":
        limit_kernel_caches()
    dataset = library.load_dataset(config.source)
    needed = config.lexicons if VARIANTS[config.variant].uses_lexicons else ()
    lexicons: dict[str, TokenLexicon] = {}
    for lexicon in map(_token_lexicon, needed):
        if lexicon.name in lexicons:
            raise UserError(f"Two lexicons are both called {lexicon.name!r}. Rename one of the files.")
        lexicons[lexicon.name] = lexicon
    embedder: Embedder
    if config.encoder == LSTM:
        embedder = library.load_vectors(config.vectors, progress)
    else:
        embedder = shared_encoder(find_encoder(config.encoder, progress=progress), hardware.device)
    return Materials(dataset, embedder, Features(tuple(lexicons.values())), hardware, config.max_tokens)


def with_absolute_paths(config: Config) -> Config:
    """So that a worker, or a page months later, finds the same files from another folder."""

    def absolute(value: str) -> str:
        path = Path(value).expanduser()
        return str(path.absolute()) if path.exists() else value

    def unless_named(kind: Kind, value: str) -> str:
        return value if library.is_named(kind, value) else absolute(value)

    data = config.data
    return replace(
        config,
        data=data and replace(data, path=absolute(data.path), test_path=data.test_path and absolute(data.test_path)),
        vectors=unless_named("vectors", config.vectors),
        lexicons=tuple(unless_named("lexicon", lexicon) for lexicon in config.lexicons),
        encoder=LSTM if config.encoder == LSTM else absolute(config.encoder),
    )


def _token_lexicon(value: str) -> TokenLexicon:
    lexicon, _ = match_to_tokens(library.load_lexicon(value))
    if not any((*lexicon.rows.values(), *lexicon.prefixes.values())):
        raise UserError(f"The lexicon {lexicon.name!r} has no single word with a value other than 0. Add some.")
    return replace(lexicon, shareable=library.is_shareable(value))
