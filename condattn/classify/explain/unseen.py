"""Which labelled texts models may fairly be scored on: those that none of them learned from."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from condattn.classify.config import IN_MEMORY
from condattn.classify.inputs import dataset_of
from condattn.classify.record import RunRecord
from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.wording import counted
from condattn.data.records import Dataset, Split
from condattn.data.splitting import text_identity
from condattn.data.targets import Cell, Target
from condattn.files.dataset_file import DataFile, read_labelled
from condattn.files.in_memory import was_in_memory
from condattn.files.own_data import read_dataset, skipped_rows
from condattn.files.rationales import rationales_of
from condattn.resources import library
from condattn.resources.catalogue import CATALOGUE
from condattn.text.tokenizer import Tokenizer


class Unseen(NamedTuple):
    rows: Split  # with labels as the first model numbers them
    warnings: list[str]
    rationales: Mapping[str, str]


def training_data(record: RunRecord, copy: str | DataFile | None = None) -> Dataset | None:
    """The dataset as a model was trained on it, if it is still in its place, or if the file `copy` is the same."""
    for config in (record.config, record.config.without_codebook):  # which may be gone, and seldom changes the rows
        with suppress(UserError):
            codebook = library.load_codebook(config.codebook, config.lexicon_format)
            if (dataset := dataset_of(config, codebook)).fingerprint == record.fingerprints["dataset"]:
                return dataset
    if not isinstance(copy, DataFile):
        return None
    read_as_then = replace(record.config.data or copy, path=copy.path)
    for file in (read_as_then, copy):
        with suppress(UserError):
            if (dataset := read_dataset(file)).fingerprint == record.fingerprints["dataset"]:
                return dataset
    return None


def unseen_rows(source: str | DataFile | None, records: Sequence[RunRecord]) -> Unseen:
    """A dataset's test rows, or a file's.

    Without a source, they are the first model's own test rows. Wordless rows are left out.
    """
    first = records[0]
    read: dict[str, Dataset | None] = {}
    for record in records:  # which mostly share their data
        read[record.fingerprints["dataset"]] = read.get(record.fingerprints["dataset"]) or training_data(record, source)
    trained_on = [read[record.fingerprints["dataset"]] for record in records]
    if source is None and first.cross_validated:
        raise UserError(f"A study's model has learned from all of its rows. Give other texts with {mention('data')}.")
    if source is None and not first.rows["test"]:
        raise UserError(f"This model has no test rows. Give labelled texts with {mention('data')}.")
    if source is None and _had_a_frame(first):
        raise UserError(
            f"This model was trained on a data frame, of which no copy was kept. Give texts with {mention('data')}."
        )
    if source is None and not trained_on[0]:
        library.load_dataset(first.config.source)  # if it is absent, that says how to get it
        raise UserError(
            f"{first.dataset!r} has changed since the model was trained, so its test rows are lost. Give other texts."
        )
    if isinstance(source, DataFile):
        labelled = read_labelled(source, first.target)
        tested = None
        found = labelled.target
        rows = list(zip(labelled.texts, labelled.labels, strict=True))
        rationales, lost = rationales_of(labelled)
        warnings = skipped_rows(labelled, source.path) + lost
    else:
        dataset = library.load_dataset(source) if source else trained_on[0]
        assert dataset
        tested = dataset.test
        warnings = list(dataset.warnings)
        rationales = dict(dataset.rationales)
        found = dataset.target
        rows = list(zip(tested.texts, map(found.cell, tested.labels), strict=True))
    if found.TASK != first.target.TASK:
        raise UserError(f"The model's task is {first.target.TASK}, and that of these texts {found.TASK}. Give others.")
    if strangers := first.target.strangers(found):
        raise UserError(f"The model has no {found.NOUN} {strangers[0]!r}. Use only these: {', '.join(first.labels)}.")

    # A model's own test set stays whole, so that its score is the one in its record.
    seen = set[bytes]()
    for record, data in zip(records, trained_on, strict=True):
        if data and (data.test != tested or record.cross_validated):
            learned = [data.train, data.validation]
            if record.cross_validated:
                learned.append(data.test)
            seen.update(text_identity(text) for split in learned for text in split.texts)
    unseen = [row for row in rows if text_identity(row[0]) not in seen]
    if not unseen:
        raise UserError("A model learned from every one of these texts, so a score would mean nothing. Give others.")
    if len(unseen) < len(rows):
        warnings.append(f"Left out {counted(len(rows) - len(unseen), 'text')} that a model met in training.")
    warnings += sorted(
        {_warning_of_loss(each) for each, data in zip(records, trained_on, strict=True) if _is_lost(each, data)}
    )
    return Unseen(_numbered(unseen, first.target, first.config.reading.tokenizer), warnings, rationales)


def _had_a_frame(record: RunRecord) -> bool:
    return record.config.data is not None and was_in_memory(record.config.data.path)


def _warning_of_loss(record: RunRecord) -> str:
    if record.dataset == IN_MEMORY or _had_a_frame(record):
        return "A model was fitted in Python. If it met some of these texts there, its scores are flattered."
    return (
        f"The {record.dataset!r} that a model was trained on has since been moved or replaced. If it shared texts with "
        "these, the scores are flattered."
    )


def _is_lost(record: RunRecord, dataset: Dataset | None) -> bool:
    return dataset is None and bool(record.config.source) and record.config.dataset not in CATALOGUE


def _numbered(rows: list[tuple[str, Cell]], target: Target, tokenizer: Tokenizer) -> Split:
    split = Split.of((text, target.label(cell)) for text, cell in rows if tokenizer.finds_any(text))
    if not split:
        raise UserError(f"These texts hold no words. Check {mention('text-column')}.")
    return split
