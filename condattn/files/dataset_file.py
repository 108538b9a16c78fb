"""A user's labelled table. `read_entries` gives each label in it, and `read_labelled` one label for each row."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, dataclass, replace
from pathlib import Path
from typing import NamedTuple

from condattn.core import limits
from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.settings import setting
from condattn.core.wording import folded, listed, quoted
from condattn.data.class_names import about_slips
from condattn.data.judgements import LabelEntry, tabulate
from condattn.data.targets import CLASSES, LABELS, NO_LABELS, RATING, TARGETS, TASKS_HELP, Cell, Label, Target
from condattn.files import coding_tools, column_names
from condattn.files.column_guessing import PARTS, guess_labels, guess_split, guess_text, no_text
from condattn.files.escapes import unescaped
from condattn.files.grid import Row, TableFormat
from condattn.files.label_cells import TASK, Column, Read, names_in, read_column, read_ticks, with_one_spelling
from condattn.files.sheets import unescaped_text
from condattn.files.table import Table, read_grid, table_of
from condattn.files.text_file import unlabelled_table
from condattn.files.usable_rows import refuse_second_header, usable_rows

_OBJECT = re.compile(r"""\[?\{\s*["'][^"']+["']\s*:""")
NO_SPLIT = mention('split-column ""')
_COMBINED = {
    CLASSES: "A row has the class that most of its coders gave, and is skipped if they are tied.",
    LABELS: "A row has each label that at least half of its coders gave.",
    RATING: "A row has the mean of its coders' ratings.",
}


@dataclass(frozen=True)
class DataFile(TableFormat):
    """A column left at None is guessed. A `split_column` of "" means that none is used."""

    path: str = setting(MISSING, "Labelled texts: CSV, TSV, Excel or JSON Lines.", "FILE", name="data")
    text_column: str | None = setting(None, "The column of texts.", "C")
    label_column: str | None = setting(None, "The column of labels; or A,B,C if each label has one.", "C")
    split_column: str | None = setting(None, 'A column of train, validation and test; "" for none.', "C")
    test_path: str | None = setting(None, "A separate file of test rows.", "FILE", name="test_data")
    labels_path: str | None = setting(None, "The labels, if in a file of their own.", "FILE", name="labels")
    test_labels_path: str | None = setting(
        None, "The test rows' labels, if in a file of their own.", "FILE", name="test_labels"
    )
    test_sheet: str | None = setting(None, "Which sheet of the test file.", "NAME")
    test_text_column: str | None = setting(None, "The test file's column of texts, if it has another name.", "C")
    test_label_column: str | None = setting(None, "The test file's column of labels, if it has another name.", "C")
    rationale_column: str | None = setting(None, "The words that a person marked as the label's reason.", "C")
    task: str | None = setting(None, TASKS_HELP, choices=TARGETS)


class _TestFile(DataFile):
    def flag(self, name: str) -> str:
        return mention(f"test-{name}" if name in ("sheet", "text-column", "label-column") else name)


@dataclass(frozen=True)
class Columns:
    names: tuple[str, ...]
    sample: tuple[tuple[str, ...], ...]  # the first rows, parallel to names
    text: str | None
    labels: tuple[str, ...]  # several, if each label has its own
    split: str | None


class _Chosen(NamedTuple):
    """The positions of a table's columns."""

    text: int
    labels: list[int]  # several, if each label has its own
    split: int | None


@dataclass(frozen=True)
class LabelFile:
    """Every label of a file, before any are combined."""

    entries: list[LabelEntry]
    task: str
    skipped: tuple[tuple[int, str], ...]  # row number and reason
    notes: list[str]
    text_column: str
    label_column: str
    split_column: str | None


@dataclass(frozen=True)
class LabelledRows:
    """Each row once, however many coders labelled it."""

    texts: tuple[str, ...]
    labels: tuple[Cell, ...]
    target: Target
    skipped: tuple[tuple[int, str], ...]  # row number and reason
    notes: tuple[str, ...]
    text_column: str
    label_column: str
    split_column: str | None
    parts: tuple[str, ...]  # parallel to texts: train, validation or test; all train without a split column
    numbers: tuple[int, ...]  # as the file counts its rows
    groups: tuple[str, ...]  # all empty without a group column
    rationales: tuple[str, ...]  # likewise

    @property
    def classes(self) -> tuple[str, ...]:
        return self.target.names

    @property
    def counts(self) -> dict[str, int]:
        return self.target.counts(self.labels_in(self.target))

    def labels_in(self, target: Target) -> list[Label]:
        return list(map(target.label, self.labels))


def columns_of(file: DataFile) -> Columns:
    """What would be guessed. Where nothing can be, a page can still offer its pickers."""
    table = open_table(file)
    text, choices, split = _choose_columns(table, replace(file, text_column=None, label_column=None))
    return Columns(
        names=table.names,
        sample=tuple(tuple(map(row.cell, range(len(table.names)))) for row in table.sample[:8]),
        text=None if text is None else table.names[text],
        labels=tuple(table.names[column] for column in choices[0]) if len(choices) == 1 else (),
        split=None if split is None else table.names[split],
    )


def read_labelled(file: DataFile, known: Target | None = None, group_column: str | None = None) -> LabelledRows:
    """`known` is what the labels are known to be."""
    return _labelled_rows(open_table(file), file, known, group_column)


def read_test_file(file: DataFile, training: LabelledRows) -> LabelledRows:
    """The rows at `file.test_path`, from columns of the training file's names where it has them."""
    text = file.test_text_column or training.text_column
    label = file.test_label_column or training.label_column
    test = _TestFile(
        path=file.test_path or "",
        text_column=text,
        label_column=label,
        split_column="",
        labels_path=file.test_labels_path,
        sheet=file.test_sheet,
        encoding=file.encoding,
        separator=file.separator,
        header_row=file.header_row,
    )
    table = open_table(test)
    if not table.find_all(text):
        test = replace(test, text_column=file.test_text_column)
    if not table.find_all(label):
        test = replace(test, label_column=file.test_label_column)
    if file.rationale_column and table.find(file.rationale_column) is not None:
        test = replace(test, rationale_column=file.rationale_column)
    return _labelled_rows(table, test, training.target)


def open_table(file: DataFile) -> Table:
    """With a row for each coder's label."""
    path = Path(file.path).expanduser()
    if file.labels_path:
        return _joined(path, Path(file.labels_path).expanduser(), file)
    named = (file.text_column, file.label_column, *column_names.listed_in(file.label_column or ""), file.split_column)
    grid = read_grid(file.path, file)
    return table_of(grid.by_coder or grid, path, file, named, column_names.OF_DATA)


def _joined(path: Path, labels_path: Path, file: DataFile) -> Table:
    texts = unlabelled_table(file.path, None, file)
    labels = unlabelled_table(labels_path, None, replace(file, sheet=None))
    ends = [max((n for n, row in enumerate(each.rows, 1) if row.filled), default=0) for each in (texts, labels)]
    if ends[0] != ends[1]:
        raise UserError(f"{path.name} has {ends[0]:,} rows and {labels_path.name} has {ends[1]:,}. They must pair up.")
    names = [
        (role,) if len(each.names) == 1 and not each.header else each.names
        for role, each in (("text", texts), ("label", labels))
    ]
    pairs = list(zip(texts.rows, labels.rows, strict=False))
    width = len(names[0])
    for name in set(names[0]) & set(names[1]):
        if any(text.cell(names[0].index(name)) != label.cell(names[1].index(name)) for text, label in pairs):
            raise UserError(f"{path.name} and {labels_path.name} differ in {name!r}. Put their rows in one order.")
    rows = [Row(text.number, [*map(text.cell, range(width)), *label.cells]) for text, label in pairs]
    return Table(path, names[0] + names[1], None, rows, texts.notes + labels.notes)


def _choose_columns(
    table: Table, file: DataFile, taken: Sequence[int] = ()
) -> tuple[int | None, list[list[int]], int | None]:
    """The text's, each choice that there is for the labels', and the split's. Columns that are `taken` are neither."""
    text = table.position(file.text_column, file.flag("text-column")) if file.text_column else None
    split = table.position(file.split_column, file.flag("split-column")) if file.split_column else None
    labels = []
    if file.label_column:
        labels = table.find_all(file.label_column) or [table.position(file.label_column, file.flag("label-column"))]
    # Even when it is not to be used, such a column makes a poor label.
    split = guess_split(table, (text, *labels)) if split is None else split
    others = (split, _rationale_position(table, file), *taken)
    text = guess_text(table, (*labels, *others)) if text is None else text
    choices = [labels] if labels else guess_labels(table, (text, *others, *coding_tools.not_labels(table)), file.task)
    return text, choices, None if file.split_column == "" else split


def _rationale_position(table: Table, file: DataFile) -> int | None:
    return table.position(file.rationale_column, mention("rationale-column")) if file.rationale_column else None


def _required_columns(table: Table, file: DataFile, taken: Sequence[int]) -> _Chosen:
    name = table.path.name
    label_flag = file.flag("label-column")
    if not any(row.filled for row in table.rows):
        raise UserError(f"{name} has a header and no rows. Add a text and a label in each row below it.")
    if not table.sample:
        raise UserError(
            f"Every row of {name} has more cells than its header. Quote the texts, or set {mention('separator')}."
        )
    text, choices, split = _choose_columns(table, file, taken)
    if text is None:
        raise no_text(table, file.flag("text-column"))
    if not choices:
        raise UserError(
            f"Found no label column in {name}, whose columns are {listed(table.names, 30)}. Set {label_flag} or "
            f"{mention('separator')}, or give the labels' own file with {mention('labels')}."
        )
    labels, *others = choices
    if others:
        each = listed(column_names.as_one_setting(table.names[column] for column in choice) for choice in choices)
        raise UserError(f"The labels of {name} may be in any of {each}. Set {label_flag}.")
    if len(labels) > 1 and file.task not in (None, LABELS):
        raise UserError(f"Only several labels a text can come from several columns. Give {label_flag} one of them.")
    if text in labels:
        raise UserError(f"{table.names[text]!r} cannot be both the text and the label. Change {label_flag}.")
    cells = table.columns.get(labels[0])
    if cells and all(_OBJECT.match(coding_tools.plain_label(cell)) for cell in cells):
        raise UserError(
            f"The column {table.names[labels[0]]!r} of {name} holds JSON, such as {quoted(cells[0])}, and no plain "
            f"labels. Export the file as JSON, or change {label_flag}."
        )
    return _Chosen(text, labels, split)


def read_entries(table: Table, file: DataFile, further: Mapping[str, int], known: Target | None = None) -> LabelFile:
    """Each entry gets its cells of the `further` columns under their keys, and that of a split column as "split"."""
    file = replace(file, task=known.TASK) if known else file
    names = known.names if known else ()
    chosen = _required_columns(table, file, list(further.values()))
    text, labels, split = chosen
    splits = {} if split is None else {"split": split}
    coder = coding_tools.coder_column(table)
    coder = None if coder in (text, *labels) else coder

    table = unescaped(table, text, labels[0], _rationale_position(table, file))
    table, unanswered = coding_tools.with_prodigys_answers(table, labels[0], file.task)
    rows, skipped = usable_rows(table, {"text": text} | splits, labels[0], names)
    if coder is not None and coder in table.columns:
        unanswered |= {row.number: "no label yet" for row in rows if not any(map(row.cell, (coder, *labels)))}
    rows = [row for row in rows if row.number not in unanswered]
    read = _read_labels(table, rows, labels, file.task, names)
    skipped |= unanswered | {rows[at].number: reason for at, reason in read.skipped.items()}
    rows = [rows[at] for at in read.cells]
    label_column = column_names.as_one_setting(table.names[column] for column in labels)
    if not rows:
        raise UserError(
            f"{table.path.name} has no usable row (row {min(skipped)}: {skipped[min(skipped)]}). Fill in the column "
            f"{label_column!r}, or choose another with {file.flag('label-column')}."
        )
    # Where the classes are known, a stray label is refused by its name.
    if read.task == CLASSES and file.header_row is None and not known:
        refuse_second_header(table, rows, labels[0])
    if long := next((row for row in rows if len(row.cell(text)) > limits.TEXT_CHARACTERS), None):
        raise limits.too_long(table.path, long.number)

    row_id = coding_tools.id_column(table, rows, text, coder)
    is_sheet = coding_tools.is_sheet(table)
    picked = table.find("picked") if is_sheet else None
    wanted = {**further, **splits}
    name = table.path.name
    entries = [
        LabelEntry(
            text=unescaped_text(row.cell(text)) if is_sheet else row.cell(text),
            label=unescaped_text(label) if is_sheet and isinstance(label, str) else label,
            row_id="" if row_id is None else row.cell(row_id).removesuffix(".0"),
            coder="" if coder is None else folded(row.cell(coder)),
            file=name,
            number=row.number,
            cells={key: row.cell(column) for key, column in wanted.items()},
            is_decision=picked is not None and folded(row.cell(picked)) == coding_tools.DISPUTED,
        )
        for row, label in zip(rows, read.cells.values(), strict=True)
    ]
    task = read.task
    notes = [*table.notes, *_about_guesses(table, file, chosen), *read.notes]
    may_list_codes = task != RATING and file.task != CLASSES and len(labels) == 1
    if may_list_codes and (gathered := coding_tools.with_codes_gathered(entries, is_expected=task == LABELS)):
        notes.append(
            f"Took the {len(entries):,} rows as the codes of {len(gathered):,} texts, since texts recur with other "
            f"codes. A text without any needs a row that says {NO_LABELS!r}. If the codes are different coders' "
            f"classes, set {TASK} to {CLASSES}."
        )
        entries = gathered
        task = LABELS
    return LabelFile(
        entries=entries,
        task=task,
        skipped=tuple((number, skipped[number]) for number in sorted(skipped.keys() - {row.number for row in rows})),
        notes=notes,
        text_column=table.names[text],
        label_column=label_column,
        split_column=None if split is None else table.names[split],
    )


def _read_labels(table: Table, rows: list[Row], labels: list[int], task: str | None, known: Sequence[str]) -> Read:
    columns = [
        Column(
            name=table.names[column],
            file=table.path.name,
            cells={at: coding_tools.plain_label(row.cell(column)) for at, row in enumerate(rows)},
            numbers=[row.number for row in rows],
        )
        for column in labels
    ]
    may_be_empty = not coding_tools.leaves_gaps(table)
    if len(columns) > 1:
        return read_ticks(columns, may_be_empty)
    return read_column(columns[0], task, known, may_be_empty)


def _about_guesses(table: Table, file: DataFile, chosen: _Chosen) -> list[str]:
    guesses = []
    if not file.text_column:
        guesses.append(f"{table.names[chosen.text]!r} as the text")
    if not file.label_column and len(chosen.labels) == 1:
        guesses.append(f"{table.names[chosen.labels[0]]!r} as the label")
    if not file.split_column and chosen.split is not None:
        guesses.append(f"{table.names[chosen.split]!r} as the split")
    return [f"Guessed the columns: {', '.join(guesses)}."] if guesses else []


def _labelled_rows(table: Table, file: DataFile, known: Target | None, group_column: str | None = None) -> LabelledRows:
    named = {"group": group_column, "rationale": file.rationale_column}
    further = {role: table.position(name, mention(f"{role}-column")) for role, name in named.items() if name}
    read = read_entries(table, file, further, known)
    entries, mergers = with_one_spelling(read.task, read.entries)
    judgements = tabulate([entries])
    notes = [*read.notes, *mergers[:20], *about_slips(names_in(read.task, entries))]
    if judgements.coded_by_several:
        notes.append(f"{judgements.about_coders} {_COMBINED[read.task]}")

    rows = []
    skipped = dict(read.skipped)
    for own, (label, *tied) in zip(judgements.entries, judgements.verdicts(), strict=True):
        if tied:
            skipped[own[0].number] = "the coders are tied"
        else:  # a coder who gave this label has marked the words for it
            rows.append(next((entry for entry in own if entry.label == label), None) or own[0]._replace(label=label))
    if not rows:
        raise UserError(f"The coders of {table.path.name} are tied on every row. Add a coder, or keep one's labels.")
    labels = tuple(row.label for row in rows)
    return LabelledRows(
        texts=tuple(row.text for row in rows),
        labels=labels,
        target=TARGETS[read.task].of(labels, read.label_column),
        skipped=tuple(sorted(skipped.items())),
        notes=tuple(notes),
        text_column=read.text_column,
        label_column=read.label_column,
        split_column=read.split_column,
        parts=tuple(_part(row, read.split_column) if read.split_column else "train" for row in rows),
        numbers=tuple(row.number for row in rows),
        groups=tuple(folded(row.cells.get("group", "")) for row in rows),
        rationales=tuple(row.cells.get("rationale", "") for row in rows),
    )


def _part(row: LabelEntry, column: str) -> str:
    if part := PARTS.get(folded(row.cells["split"])):
        return part
    raise UserError(
        f"{row.place} has {quoted(row.cells['split'])} in the split column {column!r}. "
        f"Write train, validation or test, or ignore the column with {NO_SPLIT}."
    )
