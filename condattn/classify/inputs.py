"""Reading the files that a config names.

The command line, Python and a worker each start here, and all below them takes what was read. Nothing here imports
PyTorch, so a faulty file is refused seconds sooner.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from condattn.classify.codebooks import NO_ROWS, classes_alone, unlabelled_sample, widened
from condattn.classify.config import Config, Recipe
from condattn.core.errors import UserError, unknown
from condattn.core.mentions import mention
from condattn.data.codebook import Codebook
from condattn.data.knowledge import Knowledge
from condattn.data.records import Dataset
from condattn.data.splitting import balanced_sample_of, sample_of
from condattn.data.targets import CLASSES, Classes, Labels, Target
from condattn.files.dataset_file import DataFile
from condattn.files.own_data import read_dataset
from condattn.files.text_file import UnlabelledFormat, read_texts
from condattn.resources import library
from condattn.resources.catalogue import Kind
from condattn.resources.encoders import OWN_ENCODERS

_LEAST_VALIDATION_ROWS = 100


@dataclass(frozen=True)
class Inputs:
    config: Config  # with absolute paths
    dataset: Dataset
    knowledge: Knowledge
    unlabelled: tuple[str, ...]  # in a random order
    notes: list[str]  # what was guessed in the files of texts


def read_inputs(config: Config) -> Inputs:
    config = with_absolute_paths(config)
    knowledge = read_knowledge(config)
    if not config.uses_lexicons:
        with suppress(UserError):  # a baseline trains without them, and only records its attention on their words
            knowledge = replace(knowledge, lexicons=library.load_lexicons(config.lexicons, config.lexicon_format))
    dataset = dataset_of(config, knowledge.codebook)
    notes = list(dataset.notes)
    unlabelled = _unlabelled_texts(config, dataset, notes)
    return Inputs(config, dataset, knowledge, unlabelled, notes)


def read_knowledge(recipe: Recipe) -> Knowledge:
    lexicons = library.load_lexicons(recipe.lexicons, recipe.lexicon_format) if recipe.uses_lexicons else ()
    return Knowledge(lexicons, library.load_codebook(recipe.codebook, recipe.lexicon_format))


def dataset_of(config: Config, codebook: Codebook | None) -> Dataset:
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


def dataset_with(source: str | DataFile, codebook: Codebook | None) -> Dataset:
    """A codebook may add classes to a file's, and lets them have few rows. A named dataset stays as it is."""
    if codebook and isinstance(source, DataFile):
        return read_dataset(source, partial(widened, codebook=codebook))
    dataset = library.load_dataset(source)
    if strangers := dataset.target.strangers(widened(dataset.target, codebook)):
        raise unknown(f"class of {dataset.name}", strangers[0], dataset.labels)
    return dataset


def without_rows(unlabelled: str, target: Target) -> Dataset:
    return Dataset(Path(unlabelled).stem, target, NO_ROWS, NO_ROWS, NO_ROWS)


def _unlabelled_texts(config: Config, dataset: Dataset, notes: list[str]) -> tuple[str, ...]:
    if not config.unlabelled:
        return ()
    options = config.unlabelled_format or UnlabelledFormat()
    read = read_texts(config.unlabelled, options.text_column, options)
    notes += [f"{Path(config.unlabelled).name}: {note}" for note in read.notes]
    return unlabelled_sample(read.texts, [text for split in dataset.splits.values() for text in split.texts])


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
