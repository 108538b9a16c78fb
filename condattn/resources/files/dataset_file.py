"""A user's labelled spreadsheet: its columns, its rows, and the dataset made of them."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from condattn import limits
from condattn.errors import UserError
from condattn.resources.files.class_names import class_identity, in_order, merge_spellings
from condattn.resources.files.column_guessing import PARTS, guess_label, guess_split, guess_text
from condattn.resources.files.decoding import too_long
from condattn.resources.files.grid import Row, counted, folded, listed, quoted
from condattn.resources.files.table import Table, read_table
from condattn.resources.records import Dataset, Split
from condattn.resources.splitting import hold_out, text_identity

_PREVIEW_ROWS = 8
_TEST_SHARE = 0.2
_VALIDATION_SHARE = 0.1


@dataclass(frozen=True)
class DataFile:
    """A column left at None is guessed. A `split_column` of "" means that none is used."""

    path: str
    text_column: str | None = None
    label_column: str | None = None
    split_column: str | None = None
    test_path: str | None = None
    encoding: str | None = None
    sheet: str | None = None


@dataclass(frozen=True)
class Columns:
    names: tuple[str, ...]
    sample: tuple[tuple[str, ...], ...]  # the first rows, parallel to names
    text: str | None
    label: str | None
    split: str | None


@dataclass(frozen=True)
class LabelledRows:
    texts: tuple[str, ...]
    labels: tuple[str, ...]
    classes: tuple[str, ...]
    counts: dict[str, int]
    skipped: tuple[tuple[int, str], ...]  # row number and reason
    notes: tuple[str, ...]
    text_column: str
    label_column: str
    split_column: str | None
    parts: tuple[str, ...]  # parallel to texts: train, validation or test; all train without a split column


def columns_of(file: DataFile) -> Columns:
    """A named column that the file lacks is guessed instead, so that a page can still offer its pickers."""
    table = _table(file)
    text, label, split = (
        None if column is None else table.names[column] for column in _choose_columns(table, _names_in(table, file))
    )
    rows = islice((row for row in table.rows if row.filled), _PREVIEW_ROWS)
    sample = tuple(tuple(map(row.cell, range(len(table.names)))) for row in rows)
    return Columns(table.names, sample, text, label, split)


def read_labelled(file: DataFile) -> LabelledRows:
    return _labelled_rows(_table(file), file)


def read_dataset(file: DataFile) -> Dataset:
    path = Path(file.path)
    rows = read_labelled(file)
    _check_class_count(rows, path)
    positions = {name: position for position, name in enumerate(rows.classes)}
    given = defaultdict(list)
    for text, label, part in zip(rows.texts, rows.labels, rows.parts, strict=True):
        given[part].append((text, positions[label]))
    if file.test_path:
        if given["test"]:
            raise UserError(
                f"The column {rows.split_column!r} of {path.name} already marks test rows. "
                'Leave out --test-data, or ignore that column with --split-column "".'
            )
        given["test"] = _test_rows(read_test_file(file, rows), rows, Path(file.test_path))

    train, validation, test = (Split.of(given[part]) for part in ("train", "validation", "test"))
    _check_class_sizes(train, rows, path, least=1 + (not validation) + (not test))
    validation_share = _VALIDATION_SHARE
    if not test:
        train, test = hold_out(train, _TEST_SHARE)
        validation_share /= 1 - _TEST_SHARE
    if not validation:
        train, validation = hold_out(train, validation_share)
    if not (validation and test and len(set(train.labels)) == len(rows.classes)):
        raise UserError(f"{path.name} has too few different texts to split, since copies stay together. Add more.")
    return Dataset(path.stem, rows.classes, train, validation, test)


def _table(file: DataFile) -> Table:
    named = (file.text_column, file.label_column, file.split_column)
    return read_table(Path(file.path).expanduser(), file.encoding, file.sheet, named)


def _names_in(table: Table, file: DataFile) -> DataFile:
    def if_present(name: str | None) -> str | None:
        try:
            return name and table.names[table.position(name, "")]
        except UserError:
            return None

    text, label, split = map(if_present, (file.text_column, file.label_column, file.split_column))
    return replace(file, text_column=text, label_column=label, split_column=split)


def _choose_columns(table: Table, file: DataFile) -> tuple[int | None, int | None, int | None]:
    text = table.position(file.text_column, "--text-column") if file.text_column else None
    label = table.position(file.label_column, "--label-column") if file.label_column else None
    split = table.position(file.split_column, "--split-column") if file.split_column else None
    # Even when it is not to be used, such a column makes a poor label.
    likely_split = guess_split(table, (text, label)) if split is None else split
    if text is None:
        text = guess_text(table, (label, likely_split))
    if label is None:
        label = guess_label(table, (text, likely_split))
    return text, label, None if file.split_column == "" else likely_split


def _labelled_rows(table: Table, file: DataFile) -> LabelledRows:
    name = table.path.name
    if not any(row.filled for row in table.rows):
        raise UserError(f"{name} has a header and no rows. Add a text and a label in each row below it.")
    if not table.sample:
        raise UserError(f"Every row of {name} has more cells than its header. Name every column, and quote the texts.")
    text, label, split = _choose_columns(table, file)
    if text is None or label is None:
        role = "text" if text is None else "label"
        raise UserError(
            f"Found no {role} column in {name}, whose columns are {listed(map(quoted, table.names), most=30)}. "
            f"Name it with --{role}-column, or add it, separated by commas, semicolons or tabs."
        )
    if text == label:
        raise UserError(f"{table.names[text]!r} cannot be both the text and the label. Change --label-column.")

    required = {"text": text, "label": label} | ({} if split is None else {"split": split})
    last = next(row.number for row in reversed(table.rows) if row.filled)
    reasons = [(row, _reason_to_skip(table, row, required)) for row in table.rows if row.number <= last]
    kept = [row for row, reason in reasons if not reason]
    skipped = tuple((row.number, reason) for row, reason in reasons if reason)
    if not kept:
        raise UserError(f"{name} has no usable row (row {skipped[0][0]}: {skipped[0][1]}). Check the chosen columns.")
    for row in kept:
        if len(row.cell(text)) > limits.TEXT_CHARACTERS:
            raise too_long(table.path, row.number)

    texts = tuple(row.cell(text) for row in kept)
    class_of, mergers = merge_spellings(row.cell(label) for row in kept)
    labels = tuple(class_of[row.cell(label)] for row in kept)
    parts = tuple("train" if split is None else _part(table, row, split) for row in kept)
    counts = Counter(labels)
    classes = in_order(counts)
    chosen = {"text": file.text_column, "label": file.label_column, "split": file.split_column}
    guesses = [f"{table.names[column]!r} as the {role}" for role, column in required.items() if not chosen[role]]
    notes = [*table.notes, *([f"Guessed the columns: {', '.join(guesses)}."] if guesses else []), *mergers[:20]]
    return LabelledRows(
        texts=texts,
        labels=labels,
        classes=classes,
        counts={name: counts[name] for name in classes},
        skipped=skipped,
        notes=(*notes, *_notes_on_copies(texts, labels, parts)),
        text_column=table.names[text],
        label_column=table.names[label],
        split_column=None if split is None else table.names[split],
        parts=parts,
    )


def _reason_to_skip(table: Table, row: Row, required: dict[str, int]) -> str | None:
    if not row.filled:
        return "empty row"
    if row.cells == table.header:
        return "repeats the header"
    if table.overflows(row):
        return f"{len(row.cells)} cells in {len(table.names)} columns: a text that holds the separator needs quotes"
    return next((f"no {role}" for role, column in required.items() if not row.cell(column)), None)


def _part(table: Table, row: Row, column: int) -> str:
    if part := PARTS.get(folded(row.cell(column))):
        return part
    raise UserError(
        f"Row {row.number} of {table.path.name} has {quoted(row.cell(column))} in the split column "
        f'{table.names[column]!r}. Write train, validation or test, or ignore the column with --split-column "".'
    )


def _notes_on_copies(texts: tuple[str, ...], labels: tuple[str, ...], parts: tuple[str, ...]) -> list[str]:
    identities = [text_identity(text) for text in texts]

    def texts_with_several(values: tuple[str, ...]) -> int:
        kinds = Counter(identity for identity, _ in set(zip(identities, values, strict=True)))
        return sum(count > 1 for count in kinds.values())

    notes = []
    if conflicts := texts_with_several(labels):
        notes.append(f"Kept {counted(conflicts, 'text')} whose copies have different labels.")
    if leaks := texts_with_several(parts):
        notes.append(
            f"The split column puts {counted(leaks, 'text')} in more than one part, which flatters the scores."
        )
    return notes


def read_test_file(file: DataFile, training: LabelledRows) -> LabelledRows:
    """The rows at `file.test_path`, from columns of the training file's names where it has them."""
    test = DataFile(str(file.test_path), training.text_column, training.label_column, "", encoding=file.encoding)
    table = _table(test)
    return _labelled_rows(table, _names_in(table, test))


def _test_rows(rows: LabelledRows, training: LabelledRows, path: Path) -> list[tuple[str, int]]:
    known = {class_identity(name): position for position, name in enumerate(training.classes)}
    positions = {name: known.get(class_identity(name), -1) for name in rows.classes}
    if strangers := [quoted(name) for name, position in positions.items() if position < 0]:
        raise UserError(
            f"{path.name} has labels that the training file lacks: {listed(strangers)}. "
            f"Use the same labels in both ({listed(map(quoted, training.classes))}), or remove those rows."
        )
    return [(text, positions[label]) for text, label in zip(rows.texts, rows.labels, strict=True)]


def _check_class_count(rows: LabelledRows, path: Path) -> None:
    column = f"The label column {rows.label_column!r} of {path.name}"
    if len(rows.classes) == 1:
        raise UserError(
            f"{column} has only one class, {quoted(rows.classes[0])}, and a classifier needs two. "
            "Add rows of another class, or choose another column with --label-column."
        )
    if len(rows.classes) > limits.CLASSES:
        raise UserError(
            f"{column} has {len(rows.classes):,} different values, and the limit is {limits.CLASSES} classes. "
            "Choose another column with --label-column, or group the values."
        )


def _check_class_sizes(train: Split, rows: LabelledRows, path: Path, least: int) -> None:
    sizes = Counter(label for _, label in set(zip(map(text_identity, train.texts), train.labels, strict=True)))
    if small := [
        f"{quoted(name)} has {sizes[label]}" for label, name in enumerate(rows.classes) if sizes[label] < least
    ]:
        where = " among the training rows" if rows.split_column else ""
        raise UserError(
            f"A class of {path.name} is too small to split: each needs {counted(least, 'different text')}{where}, "
            f"and {listed(small)}. Add rows, or merge or remove such a class, or check --label-column."
        )
