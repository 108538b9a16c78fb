"""What the benchmarks on few rows share: drawing rows, and training the product's models on them."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

import numpy as np

from condattn.classify.config import Config
from condattn.classify.data import Prepared, prepare
from condattn.classify.inputs import read_inputs
from condattn.data.records import Split

DATASETS = ("sent17", "goemotions", "sst5", "psychexp")
VALIDATION_ROWS = 100


def rows_of(split: Split, rows: Iterable[int]) -> Split:
    return Split.of((split.texts[row], split.labels[row]) for row in rows)


def draw(split: Split, seed: int, *sizes: int) -> list[Split]:
    """Random rows, with none in two parts."""
    order = np.random.default_rng([seed, *sizes]).permutation(len(split))
    return [rows_of(split, rows) for rows in np.split(order, np.cumsum(sizes))[:-1]]


def prepared_for(config: Config) -> Prepared:
    """Loaded once for all variants, seeds and recipes that read the same."""
    shared = ("dataset", "encoder", "vectors", "lexicons", "lexicon_scale", "precision")
    return _loaded(Config(**{name: getattr(config, name) for name in shared}))


def with_rows(prepared: Prepared, train: Split, validation: Split, test: Split) -> Prepared:
    dataset = replace(prepared.dataset, train=train, validation=validation, test=test)
    return replace(prepared, dataset=dataset, _encoded={})


@lru_cache(maxsize=16)
def _loaded(config: Config) -> Prepared:
    return prepare(read_inputs(config))
