"""Reading a study's files. The command line, Python and the page each start here."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from condattn.classify.inputs import read_knowledge, with_absolute_paths
from condattn.core.errors import UserError
from condattn.core.wording import counted, quoted
from condattn.data.knowledge import Knowledge
from condattn.data.splitting import text_identity
from condattn.files.dataset_file import read_labelled
from condattn.files.own_data import check_target, copies, skipped_rows
from condattn.resources import library
from condattn.studies.config import FOLDS, StudyConfig
from condattn.studies.rows import Rows, stratified_sample

LEAST_ROWS = 50


@dataclass(frozen=True)
class StudyInputs:
    config: StudyConfig  # with absolute paths
    rows: Rows
    knowledge: Knowledge
    notes: list[str]
    warnings: list[str]


def read_study_inputs(config: StudyConfig) -> StudyInputs:
    config = replace(config, base=with_absolute_paths(config.base))
    rows, notes, warnings = _read_rows(config)
    return StudyInputs(config, rows, read_knowledge(config.base), notes, warnings)


def _read_rows(config: StudyConfig) -> tuple[Rows, list[str], list[str]]:
    """Also gives notes and warnings. Every row is used, whatever split it came with."""
    if file := config.base.data:
        read = read_labelled(replace(file, split_column=""), group_column=config.group_column)
        check_target(read.target, read.label_column, Path(file.path))
        name = Path(file.path).stem
        target = read.target
        metric = target.METRIC
        texts = read.texts
        labels = read.labels_in(target)
        numbers = read.numbers
        groups = read.groups
        notes = list(read.notes)
        warnings = skipped_rows(read, file.path) + copies(read)
    else:
        dataset = library.load_dataset(config.base.source)
        name = dataset.name
        target = dataset.target
        metric = dataset.metric
        texts = tuple(text for split in dataset.splits.values() for text in split.texts)
        labels = [label for split in dataset.splits.values() for label in split.labels]
        numbers = tuple(range(1, len(texts) + 1))
        groups = None
        notes = []
        warnings = []
    identities = [text_identity(text) for text in texts]
    kept = np.array(sorted(range(len(texts)), key=identities.__getitem__))  # so that the file's order changes nothing
    if config.max_rows and config.max_rows < len(kept):
        notes.append(f"Took a random {config.max_rows:,} of the {len(kept):,} rows.")
        strata = target.strata(np.array(labels)[kept])
        kept = kept[stratified_sample(np.arange(len(kept)), strata, config.max_rows, np.random.default_rng(0))]
    linked = _linked([identities[row] for row in kept], [groups[row] if groups else "" for row in kept])
    rows = Rows(
        name=name,
        metric=metric,
        target=target,
        texts=[texts[row] for row in kept],
        labels=np.array(labels)[kept],
        groups=linked,
        numbers=[numbers[row] for row in kept],
    )
    _check_size(rows, config.group_column, least=1 if config.base.codebook else FOLDS)
    return rows, notes, warnings


def _linked(identities: list[bytes], groups: list[str]) -> np.ndarray:
    """Numbers the sets of rows that are joined by equal texts, by a group, or by a chain of those."""
    first: dict[object, int] = {}
    links = [(row, first.setdefault(key, row)) for keys in (identities, groups) for row, key in enumerate(keys) if key]
    graph = sparse.coo_array((np.ones(len(links)), tuple(np.transpose(links))), (len(identities),) * 2)
    return np.asarray(connected_components(graph, directed=False)[1])


def _check_size(rows: Rows, group_column: str | None, least: int) -> None:
    if len(rows.texts) < LEAST_ROWS:
        raise UserError(
            f"{rows.name} has only {counted(len(rows.texts), 'row')}, and a study needs at least {LEAST_ROWS}. "
            "Label more; a few hundred give a usable answer."
        )
    unit = f"groups of {group_column!r}" if group_column else "different texts"
    sizes = {name: len(set(rows.groups[rows.in_categories[:, at]])) for at, name in enumerate(rows.target.categories)}
    if rare := [f"{quoted(name)} has {size}" for name, size in sizes.items() if size < least]:
        raise UserError(
            f"A {rows.target.NOUN} of {rows.name} is too rare: each needs {FOLDS} {unit}, one for each fold, and "
            f"{', '.join(rare[:5])}. Add rows, or merge or remove such a {rows.target.NOUN}."
        )
