"""The table of (row, coder, label). A label is one coder's judgement of one row, and a row counts once.

Readers give a `LabelEntry` for each label that a file holds. `tabulate` works out which entries are about the same
row. The table then gives each row one value: `means` for shares, and `verdicts` for a model to learn from.
A decision on a row takes the place of its coders' labels in both, and they stay in the table.
"""

import math
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean, median_low
from typing import NamedTuple

import numpy as np

from condattn.core.wording import counted
from condattn.data.splitting import text_identity
from condattn.data.targets import Cell, Target

_TEXTS_ALIKE = 0.8  # of the entries whose id has come before, for an id to be trusted over a text that differs


class LabelEntry(NamedTuple):
    """A label as a file has it."""

    text: str
    label: Cell
    row_id: str  # the row's number in a sheet of ours, or else its id. Empty if the file has neither
    coder: str  # empty if the file does not say
    file: str
    number: int  # as that file counts its rows
    cells: Mapping[str, str]  # of further columns that were asked for
    is_decision: bool = False  # between the row's coders

    @property
    def place(self) -> str:
        return f"Row {self.number} of {self.file}"


class Judgement(NamedTuple):
    row: int  # from 0, in the order in which the rows first appear
    coder: str  # as the file says, or else the file's name. No coder has two judgements of a row
    label: Cell


@dataclass(frozen=True)
class JudgementTable:
    entries: list[list[LabelEntry]]  # for each row, what its coders wrote
    decisions: dict[int, Cell] = field(default_factory=dict)  # by row

    @property
    def judgements(self) -> list[Judgement]:
        found = []
        for row, entries in enumerate(self.entries):
            seen = Counter[str]()
            for entry in entries:
                coder = entry.coder or entry.file
                seen[coder] += 1
                found.append(Judgement(row, coder if seen[coder] == 1 else f"{coder} ({seen[coder]})", entry.label))
        return found

    @cached_property
    def labels(self) -> list[list[Cell]]:
        """For each row, its coders' labels."""
        return [[entry.label for entry in entries] for entries in self.entries]

    @property
    def _counting(self) -> list[list[Cell]]:
        return [[self.decisions[row]] if row in self.decisions else own for row, own in enumerate(self.labels)]

    @property
    def coded_by_several(self) -> int:
        return sum(len(labels) > 1 for labels in self.labels)

    @property
    def disputed(self) -> list[int]:
        return [row for row, labels in enumerate(self.labels) if len(set(labels)) > 1]

    @property
    def about_coders(self) -> str:
        return (
            f"{self.coded_by_several:,} of the {counted(len(self.entries), 'labelled row')} had several coders, who "
            f"disagreed on {len(self.disputed):,}."
        )

    def means(self, target: Target) -> np.ndarray:
        """[rows, names]: the share of a row's coders who gave each label, or their mean rating."""
        matrices = (target.matrix(np.array(list(map(target.label, labels)))) for labels in self._counting)
        return np.array([matrix.mean(axis=0) for matrix in matrices])

    def verdicts(self) -> list[list[Cell]]:
        """For each row, the one label that stands for its coders', or else the classes that are tied."""
        return list(map(_verdict, self._counting))


def _verdict(labels: list[Cell]) -> list[Cell]:
    """The commonest class; or each of several labels that at least half of the coders gave; or the mean rating."""
    if len(labels) == 1:
        return labels
    if isinstance(labels[0], float):
        return [fmean(labels)]
    if isinstance(labels[0], tuple):
        votes = Counter(name for label in labels for name in label)
        return [tuple(sorted(name for name, count in votes.items() if 2 * count >= len(labels)))]
    votes = Counter(labels)
    return sorted(name for name, count in votes.items() if count == max(votes.values()))


def is_repeated(file: Sequence[LabelEntry], earlier: Sequence[LabelEntry]) -> bool:
    """Whether two files say just the same, in whatever order."""

    def content(entries: Sequence[LabelEntry]) -> Counter[object]:
        return Counter((text_identity(e.text), e.row_id, e.coder, e.label, e.is_decision) for e in entries)

    return len(file) == len(earlier) and content(file) == content(earlier)


def tabulate(files: Sequence[Sequence[LabelEntry]], copies: Mapping[bytes, int] | None = None) -> JudgementTable:
    """Entries are about the same row if they have the same id and, but for a coder's edits, the same text.

    Without ids, a coder's first copy of a text is the same row as another coder's first copy, and so on. `copies`
    says how often each text stands in the corpus, by its `text_identity`. No text gets more rows than that.
    """
    entries: list[list[LabelEntry]] = []
    rows_of: dict[bytes, list[int]] = defaultdict(list)
    row_by_id: dict[tuple[bytes, str], int] = {}
    earlier: list[list[bytes]] = []
    for file in _with_first_texts([[entry for entry in each if not entry.is_decision] for each in files]):
        texts = [text_identity(entry.text) for entry in file]
        shares_ids = any((text, entry.row_id) in row_by_id for text, entry in zip(texts, file, strict=True))
        # A new batch's copies of a text come after those that are known. Another coder's start again from the first.
        is_new_batch = shares_ids or not _codes_again(texts, earlier, copies)
        start = {text: len(rows) for text, rows in rows_of.items()} if is_new_batch else {}
        seen = Counter[tuple[bytes, str]]()
        a_round = _copies_a_round(file, texts, copies)
        for text, entry in zip(texts, file, strict=True):
            if (row := row_by_id.get((text, entry.row_id))) is None:
                counter = (text, "" if entry.row_id else entry.coder)
                own_copy = seen[counter] % a_round.get(text, sys.maxsize)
                copy = (start.get(text, 0) + own_copy) % _most_rows(text, entry, copies)
                seen[counter] += 1
                if copy >= len(rows_of[text]):
                    copy = len(rows_of[text])
                    rows_of[text].append(len(entries))
                    entries.append([])
                row = rows_of[text][copy]
            if entry.row_id:
                row_by_id[text, entry.row_id] = row
            if not (entry.coder and any((e.coder, e.label) == (entry.coder, entry.label) for e in entries[row])):
                entries[row].append(entry)
        earlier.append(texts)
    decisions = [entry for file in files for entry in file if entry.is_decision]
    return _with_decisions(entries, decisions, rows_of, row_by_id)


def _with_decisions(
    entries: list[list[LabelEntry]],
    decisions: list[LabelEntry],
    rows_of: Mapping[bytes, list[int]],
    row_by_id: Mapping[tuple[bytes, str], int],
) -> JudgementTable:
    """Without an id, a file's decisions on a text go to its disputed copies in turn. A later file's come instead."""
    decided = {}
    seen = Counter[tuple[str, bytes]]()
    for entry in decisions:
        text = text_identity(entry.text)
        row = row_by_id.get((text, entry.row_id))
        if row is None and (rows := rows_of.get(text)):
            disputed = [each for each in rows if len({own.label for own in entries[each]}) > 1] or rows
            row = disputed[seen[entry.file, text] % len(disputed)]
        seen[entry.file, text] += 1
        if row is None:
            entries.append([entry])  # no coder's label is there to replace
        else:
            decided[row] = entry.label
    return JudgementTable(entries, decided)


def _with_first_texts(files: Sequence[Sequence[LabelEntry]]) -> Iterator[Sequence[LabelEntry]]:
    """Undoes a coder's edit to a row's text. Ids that often have other texts count something else."""
    earlier: dict[str, str] = {}
    for file in files:
        named = [entry for entry in file if entry.row_id]
        first = {entry.row_id: entry.text for entry in reversed(named)} | earlier
        again = len(named) - (len(first) - len(earlier))
        edited = sum(entry.text.split() != first[entry.row_id].split() for entry in named)
        is_once_a_coder = len({(entry.row_id, entry.coder) for entry in named}) == len(named)
        if edited and is_once_a_coder and again - edited >= _TEXTS_ALIKE * again:
            known = set(first.values())  # another row's text is no edit: there the ids have slipped
            file = [e if e.text in known else e._replace(text=first.get(e.row_id, e.text)) for e in file]
        earlier |= {entry.row_id: entry.text for entry in file if entry.row_id}
        yield file


def _codes_again(texts: list[bytes], earlier: list[list[bytes]], copies: Mapping[bytes, int] | None) -> bool:
    """Whether a file is about an earlier file's rows. Texts that the corpus repeats are shared by any two batches."""
    shared = {text for each in earlier for text in each}.intersection(texts)
    if any(copies is None or copies.get(text, 0) < 2 for text in shared):
        return True
    return any(sorted(each) == sorted(texts) for each in earlier)


def _copies_a_round(
    file: Sequence[LabelEntry], texts: list[bytes], copies: Mapping[bytes, int] | None
) -> dict[bytes, int]:
    """For coders' sheets that were pasted together with no names or ids: how many copies of each text one coder had.

    The texts that the corpus has only once show how many coders there were.
    """
    if copies is None or any(entry.row_id or entry.coder for entry in file):
        return {}
    counts = Counter(texts)
    rounds = median_low([count for text, count in counts.items() if copies.get(text, 0) < 2] or [1])
    return {text: math.ceil(count / rounds) for text, count in counts.items()}


def _most_rows(text: bytes, entry: LabelEntry, copies: Mapping[bytes, int] | None) -> int:
    if copies is None:
        return sys.maxsize
    return copies.get(text, 0) or (sys.maxsize if entry.row_id else 1)
