"""A study's rows, and splitting them into folds."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from condattn.classify.folds import make_folds
from condattn.classify.scores import scores_of
from condattn.core.errors import UserError
from condattn.core.wording import counted, quoted
from condattn.data.splitting import text_identity
from condattn.data.targets import Target
from condattn.files.dataset_file import read_labelled
from condattn.files.own_data import check_target, copies, skipped_rows
from condattn.resources import library
from condattn.studies.config import FOLDS, StudyConfig

LEAST_ROWS = 50
_LEAST_OF_A_CLASS = 3  # in a sample, so that each of a linear model's inner folds has one


@dataclass(frozen=True, eq=False)
class Rows:
    name: str
    metric: str
    target: Target
    texts: list[str]
    labels: np.ndarray
    groups: np.ndarray  # rows of one group are never parted
    numbers: list[int]  # as the user's file counts them

    @cached_property
    def strata(self) -> np.ndarray:
        return self.target.strata(self.labels)

    @cached_property
    def in_categories(self) -> np.ndarray:
        return self.target.in_categories(self.labels)

    def written(self, label: Any) -> str:
        return self.target.written(self.target.cell(label))

    def folds(self, seed: int, repeat: int) -> np.ndarray:
        return make_folds(self.strata, FOLDS, self.groups, np.random.default_rng([seed, repeat]))

    def split(self, seed: int, repeat: int, fold: int) -> tuple[np.ndarray, np.ndarray]:
        """The training rows and the test rows."""
        is_test = self.folds(seed, repeat) == fold
        return np.flatnonzero(~is_test), np.flatnonzero(is_test)

    def evidence_weights(self, rows: np.ndarray | list[int]) -> np.ndarray:
        """[rows]: what each is worth, where an independent row is worth 1: the inverse of Kish's design effect."""
        if not self._correlation:
            return np.ones(len(rows))
        _, group_of, sizes = np.unique(self.groups[rows], return_inverse=True, return_counts=True)
        return np.asarray(1 / (1 + (sizes[group_of] - 1) * self._correlation))

    @cached_property
    def _correlation(self) -> float:
        """Of labels within a group, for the class where it is largest. Copies of a text count once."""
        rows = self.distinct(np.arange(len(self.texts)))
        return intraclass_correlation(self.target.matrix(self.labels[rows]), self.groups[rows])

    def distinct(self, rows: np.ndarray) -> np.ndarray:
        """Copies of a text are no further evidence."""
        first = {(text_identity(self.texts[row]), self.labels[row].tobytes()): row for row in reversed(rows)}
        return np.array(sorted(first.values()))

    def score(self, rows: np.ndarray, predicted: np.ndarray) -> float:
        return scores_of(self.target, self.labels[rows], predicted)[self.metric]


def intraclass_correlation(columns: np.ndarray, groups: np.ndarray) -> float:
    """The one-way analysis of variance's estimate for each column, and of those the largest, or 0."""
    _, group_of, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(sizes) in (1, rows := len(groups)):
        return 0.0
    columns = columns[:, np.ptp(columns, axis=0) > 0]
    means = np.stack([np.bincount(group_of, column) / sizes for column in columns.T], axis=1)  # [groups, classes]
    between = sizes @ np.square(means - columns.mean(axis=0)) / (len(sizes) - 1)
    within = np.square(columns - means[group_of]).sum(axis=0) / (rows - len(sizes))
    typical_size = (rows - np.square(sizes).sum() / rows) / (len(sizes) - 1)
    return max(float(((between - within) / (between + (typical_size - 1) * within)).max()), 0.0)


def stratified_sample(rows: np.ndarray, labels: np.ndarray, size: int, random: np.random.Generator) -> np.ndarray:
    """With the classes in proportion, and some of each. With one seed, a larger sample holds a smaller one."""
    shuffled = random.permutation(rows)
    places = np.zeros(len(rows))
    for label in set(labels[rows]):
        is_its = labels[shuffled] == label
        places[is_its] = (np.arange(is_its.sum()) - (_LEAST_OF_A_CLASS - 1)).clip(min=0) / is_its.sum()
    return np.sort(shuffled[np.argsort(places, kind="stable")[:size]])


def read_rows(config: StudyConfig) -> tuple[Rows, list[str], list[str]]:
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
