"""The labelled rows: a random sample, and perhaps rows that a model picked."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.wording import listed, quoted
from condattn.corpus.config import PICKS, UNCERTAIN, LabelledFormat, Labels
from condattn.corpus.source import Source
from condattn.resources.class_names import in_order, merge_spellings
from condattn.resources.files.dataset_file import DataFile, LabelledRows, columns_of, read_labelled
from condattn.resources.files.grid import folded
from condattn.resources.files.sheets import unescaped_text
from condattn.resources.own_data import check_class_count, skipped_rows
from condattn.resources.splitting import text_identity

SHEET = ("row", "text", "label", "picked")  # the first columns of a sheet to fill


@dataclass(frozen=True)
class Labelled:
    classes: tuple[str, ...]
    texts: list[str]
    labels: np.ndarray
    is_random: np.ndarray
    places: list[str]  # for messages
    cells: dict[str, list[str | None]]  # of the corpus's columns that were asked for. None where a file lacks one


class _Data(DataFile):
    def flag(self, name: str) -> str:
        return super().flag(name if name == "label-column" else f"data-{name}")


def identity(text: str) -> bytes:
    """The same for a text in the corpus and for its copy in a sheet."""
    return text_identity(unescaped_text(text))


def read_labels(source: Source, given: Labels, options: LabelledFormat, columns: Sequence[str] = ()) -> Labelled:
    if not given.data:
        raise UserError(
            f"Shares need a random sample of the texts with your labels. Give it with {mention('data')}, or first "
            f"make a sheet to fill, by setting {mention('pick')} to random when you ask what to label next."
        )
    texts, names, picks, places = list[str](), list[str](), list[str | None](), list[str]()
    cells: dict[str, list[str | None]] = {column: [] for column in columns}
    for number, path in enumerate(given.data):
        file = _Data(path, label_column=given.label_column, split_column="", **asdict(options))
        rows, own = _read(source, replace(file, labels_path=None if number else given.labels), columns)
        name = Path(path).name
        source.note(*(f"{name}: {note}" for note in rows.notes))
        source.warn(*skipped_rows(rows, path))
        texts += map(unescaped_text, rows.texts)
        names += rows.labels
        places += [f"Row {row} of {name}" for row in rows.numbers]
        for column, found in (*cells.items(), ("picked", picks)):
            found += own.get(column) or [None] * len(rows.texts)
    for place, pick in zip(places, picks, strict=True):
        if pick and pick not in PICKS:
            raise UserError(f"{place} has {quoted(pick)} in the column 'picked'. Write one of {listed(PICKS)}.")
    class_of, mergers = merge_spellings(names)
    source.note(*mergers)
    classes = in_order(set(class_of.values()))
    check_class_count(replace(rows, classes=classes), Path(given.data[0]))
    labels = np.array([classes.index(class_of[name]) for name in names])
    return Labelled(classes, texts, labels, np.array([pick != UNCERTAIN for pick in picks]), places, cells)


def _read(source: Source, file: DataFile, columns: Sequence[str]) -> tuple[LabelledRows, dict[str, list[str]]]:
    names = {folded(name): name for name in columns_of(file).names}
    if all(name in names for name in SHEET):  # one of our own, to which what was said of other files does not apply
        file = replace(file, text_column="text", label_column="label")
    elif not file.text_column and source.file.text_column and folded(source.stream.text_column) in names:
        file = replace(file, text_column=source.stream.text_column)
    # A sheet has `label (input)` where the corpus has `label`.
    found = {each: names.get(folded(f"{each} (input)")) or names.get(folded(each)) for each in (*columns, "picked")}
    present = {column: name for column, name in found.items() if name}
    rows = read_labelled(file, group_column=next(iter(present.values()), None))
    file = replace(file, text_column=rows.text_column, label_column=rows.label_column)
    return rows, {
        column: list(map(unescaped_text, read_labelled(file, group_column=name).groups))
        for column, name in present.items()
    }
