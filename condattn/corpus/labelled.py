"""The labelled rows: a random sample, and perhaps rows that a model picked."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.wording import folded, listed, quoted
from condattn.corpus.config import PICKS, UNCERTAIN, LabelledFormat, Labels
from condattn.corpus.source import Source
from condattn.data.splitting import text_identity
from condattn.data.targets import CLASSES, TARGETS, Cell, Target
from condattn.files.dataset_file import DataFile, LabelledRows, columns_of, read_labelled
from condattn.files.label_cells import with_one_spelling
from condattn.files.own_data import check_target, skipped_rows
from condattn.files.sheets import unescaped_text

SHEET = ("row", "text", "label", "picked")  # the first columns of a sheet to fill


@dataclass(frozen=True)
class Labelled:
    target: Target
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
    texts, names, picks, places = list[str](), list[Cell](), list[str | None](), list[str]()
    cells: dict[str, list[str | None]] = {column: [] for column in columns}

    def read(number: int, task: str | None) -> tuple[LabelledRows, dict[str, list[str]]]:
        file = _Data(given.data[number], label_column=given.label_column, split_column="", task=task, **asdict(options))
        return _read(source, replace(file, labels_path=None if number else given.labels), columns)

    files = [read(number, given.task) for number in range(len(given.data))]
    task = next((rows.target.TASK for rows, _ in files if rows.target.TASK != CLASSES), CLASSES)
    for number, path in enumerate(given.data):
        # A short sheet may happen to have one label a text, or only whole numbers.
        rows, own = files[number] if task == files[number][0].target.TASK else read(number, task)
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
    names, mergers = with_one_spelling(task, names)
    source.note(*mergers)
    column = files[0][0].label_column
    check_target(target := TARGETS[task].of(names, column), column, Path(given.data[0]))
    labels = np.array(list(map(target.label, names)))
    return Labelled(target, texts, labels, np.array([pick != UNCERTAIN for pick in picks]), places, cells)


def _read(source: Source, file: DataFile, columns: Sequence[str]) -> tuple[LabelledRows, dict[str, list[str]]]:
    names = {folded(name): name for name in columns_of(file).names}
    if is_sheet := all(name in names for name in SHEET):  # to which what was said of other files does not apply
        file = replace(file, text_column="text", label_column="label")
    elif not file.text_column and source.file.text_column and folded(source.stream.text_column) in names:
        file = replace(file, text_column=source.stream.text_column)
    # A sheet has `label (input)` where the corpus has `label`.
    found = {each: names.get(folded(f"{each} (input)")) or names.get(folded(each)) for each in (*columns, "picked")}
    present = {column: name for column, name in found.items() if name}
    read = partial(read_labelled, may_be_empty=not is_sheet)  # there, an empty cell is yet to be filled
    rows = read(file, group_column=next(iter(present.values()), None))
    file = replace(file, text_column=rows.text_column, label_column=rows.label_column)
    return rows, {
        column: list(map(unescaped_text, read(file, group_column=name).groups)) for column, name in present.items()
    }
