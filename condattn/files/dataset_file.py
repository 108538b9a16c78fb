"""A user's labelled spreadsheet: its columns and its rows."""

import re
from collections import Counter
from dataclasses import MISSING, dataclass, replace
from pathlib import Path

from condattn.core import limits
from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.settings import setting
from condattn.core.wording import folded, listed, quoted
from condattn.data.class_names import class_identity
from condattn.data.targets import CLASSES, LABELS, TARGETS, TASKS_HELP, Cell, Label, Target
from condattn.files import column_names
from condattn.files.column_guessing import PARTS, guess_labels, guess_split, guess_text, no_text
from condattn.files.escapes import unescaped
from condattn.files.grid import SPREADSHEET_ERROR, Row, TableFormat
from condattn.files.label_cells import Column, read_column, read_ticks, with_one_spelling
from condattn.files.table import Table, read_grid, table_of
from condattn.files.text_file import unlabelled_table

_OBJECT = re.compile(r"""\[?\{\s*["'][^"']+["']\s*:""")
_TOTAL = re.compile(r"(grand )?(totals?|sum|mean|average|count):?")
NO_SPLIT = mention('split-column ""')


@dataclass(frozen=True)
class DataFile(TableFormat):
    """A column left at None is guessed. A `split_column` of "" means that none is used."""

    path: str = setting(MISSING, "Labelled texts: CSV, TSV, Excel or JSON Lines.", "FILE", name="data")
    text_column: str | None = setting(None, "The column of texts.", "C")
    label_column: str | None = setting(None, "The column of labels; or A,B,C if each label has one.", "C")
    split_column: str | None = setting(None, 'A column of train, validation and test; "" for none.', "C")
    test_path: str | None = setting(None, "A separate file of test rows.", "FILE", name="test_data")
    labels_path: str | None = setting(None, "The labels, if in a file of their own.", "FILE", name="labels")
    test_labels_path: str | None = setting(None, "The same for the test rows.", "FILE", name="test_labels")
    test_sheet: str | None = setting(None, "Which sheet of the test file.", "NAME")
    test_text_column: str | None = setting(None, "If the test file names it otherwise.", "C")
    test_label_column: str | None = setting(None, "If the test file names it otherwise.", "C")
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


@dataclass(frozen=True)
class LabelledRows:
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
    table = _table(file)
    text, choices, split = _choose_columns(table, replace(file, text_column=None, label_column=None))
    labels = tuple(table.names[column] for column in choices[0]) if len(choices) == 1 else ()
    text_name, split_name = (None if column is None else table.names[column] for column in (text, split))
    sample = tuple(tuple(map(row.cell, range(len(table.names)))) for row in table.sample[:8])
    return Columns(table.names, sample, text_name, labels, split_name)


def read_labelled(
    file: DataFile, known: Target | None = None, group_column: str | None = None, may_be_empty: bool = True
) -> LabelledRows:
    """`known` is what the labels are known to be. `may_be_empty`: an empty cell may mean that no label applies."""
    table = _table(file)
    group = table.position(group_column, mention("group-column")) if group_column else None
    return _labelled_rows(table, file, known, group, may_be_empty)


def read_test_file(file: DataFile, training: LabelledRows) -> LabelledRows:
    """The rows at `file.test_path`, from columns of the training file's names where it has them."""
    names = (file.test_text_column or training.text_column, file.test_label_column or training.label_column)
    test = _TestFile(file.test_path or "", *names, "", labels_path=file.test_labels_path, sheet=file.test_sheet)
    test = replace(test, encoding=file.encoding, separator=file.separator, header_row=file.header_row)
    table = _table(test)
    text, label = (name if table.find_all(name) else None for name in names)
    test = replace(test, text_column=file.test_text_column or text, label_column=file.test_label_column or label)
    if file.rationale_column and table.find(file.rationale_column) is not None:
        test = replace(test, rationale_column=file.rationale_column)
    return _labelled_rows(table, test, training.target)


def _table(file: DataFile) -> Table:
    path = Path(file.path).expanduser()
    if file.labels_path:
        return _joined(path, Path(file.labels_path).expanduser(), file)
    named = (file.text_column, file.label_column, *column_names.listed_in(file.label_column or ""), file.split_column)
    return table_of(read_grid(file.path, file), path, file, named, column_names.OF_DATA)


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
    pairs, width = list(zip(texts.rows, labels.rows, strict=False)), len(names[0])
    for name in set(names[0]) & set(names[1]):
        if any(text.cell(names[0].index(name)) != label.cell(names[1].index(name)) for text, label in pairs):
            raise UserError(f"{path.name} and {labels_path.name} differ in {name!r}. Put their rows in one order.")
    rows = [Row(text.number, [*map(text.cell, range(width)), *label.cells]) for text, label in pairs]
    return Table(path, names[0] + names[1], None, rows, texts.notes + labels.notes)


def _choose_columns(
    table: Table, file: DataFile, group: int | None = None
) -> tuple[int | None, list[list[int]], int | None]:
    """The text's, each choice that there is for the labels', and the split's."""
    text, split = (
        table.position(name, file.flag(f"{role}-column")) if name else None
        for role, name in (("text", file.text_column), ("split", file.split_column))
    )
    labels = []
    if file.label_column:
        labels = table.find_all(file.label_column) or [table.position(file.label_column, file.flag("label-column"))]
    # Even when it is not to be used, such a column makes a poor label.
    split = guess_split(table, (text, *labels)) if split is None else split
    marked = _rationale_position(table, file)
    text = guess_text(table, (*labels, split, group, marked)) if text is None else text
    choices = [labels] if labels else guess_labels(table, (text, split, group, marked), file.task)
    return text, choices, None if file.split_column == "" else split


def _rationale_position(table: Table, file: DataFile) -> int | None:
    return table.position(file.rationale_column, mention("rationale-column")) if file.rationale_column else None


def _required_columns(table: Table, file: DataFile, group: int | None) -> tuple[dict[str, int], list[int]]:
    """Those that a row must fill, and those of the labels."""
    name, label_flag = table.path.name, file.flag("label-column")
    if not any(row.filled for row in table.rows):
        raise UserError(f"{name} has a header and no rows. Add a text and a label in each row below it.")
    if not table.sample:
        raise UserError(
            f"Every row of {name} has more cells than its header. Quote the texts, or set {mention('separator')}."
        )
    text, choices, split = _choose_columns(table, file, group)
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
    if (cells := table.columns.get(labels[0])) and all(map(_OBJECT.match, cells)):
        raise UserError(
            f"The column {table.names[labels[0]]!r} of {name} holds JSON, such as {quoted(cells[0])}, and no plain "
            f"labels. Export the file as JSON, or change {label_flag}."
        )
    return {"text": text} | ({} if split is None else {"split": split}), labels


def _labelled_rows(
    table: Table, file: DataFile, known: Target | None, group: int | None = None, may_be_empty: bool = True
) -> LabelledRows:
    file, names = replace(file, task=known.TASK) if known else file, known.names if known else ()
    required, labels = _required_columns(table, file, group)
    text, split, label_column = (
        required["text"],
        required.get("split"),
        column_names.as_one_setting(table.names[c] for c in labels),
    )
    table = unescaped(table, text, labels[0], marked := _rationale_position(table, file))
    last = next(row.number for row in reversed(table.rows) if row.filled)
    reasons = {row.number: _reason_to_skip(table, row, required) for row in table.rows if row.number <= last}
    kept = [row for row in table.rows if reasons.get(row.number, "below the table") is None]
    sizes = Counter(class_identity(row.cell(labels[0])) for row in kept) + Counter(3 * list(map(class_identity, names)))
    while len(kept) > 1 and _is_total(kept[-1], text, sizes[class_identity(kept[-1].cell(labels[0]))]):
        reasons[kept.pop().number] = "a total"
    columns = [Column(table.names[c], table.path.name, {row.number: row.cell(c) for row in kept}) for c in labels]
    read = read_ticks(columns, may_be_empty) if labels[1:] else read_column(columns[0], file.task, names, may_be_empty)
    reasons |= read.skipped
    if not (kept := [row for row in kept if row.number in read.cells]):
        number, reason = next(iter(reasons.items()))
        raise UserError(f"{table.path.name} has no usable row (row {number}: {reason}). Check the chosen columns.")
    # Where the classes are known, a stray label is refused by its name.
    if read.task == CLASSES and file.header_row is None and table.header and table.header.number and not known:
        _refuse_second_header(table, table.header, kept, labels[0])
    if long := next((row for row in kept if len(row.cell(text)) > limits.TEXT_CHARACTERS), None):
        raise limits.too_long(table.path, long.number)

    cells, mergers = with_one_spelling(read.task, [read.cells[row.number] for row in kept])
    found = {"text": table.names[text], "label": label_column, "split": split is not None and table.names[split]}
    chosen = {"text": file.text_column, "label": file.label_column or labels[1:], "split": file.split_column}
    guesses = ", ".join(f"{name!r} as the {role}" for role, name in found.items() if name and not chosen[role])
    return LabelledRows(
        texts=tuple(row.cell(text) for row in kept),
        labels=tuple(cells),
        target=TARGETS[read.task].of(cells, label_column),
        skipped=tuple((number, reason) for number, reason in reasons.items() if reason),
        notes=(*table.notes, *[f"Guessed the columns: {guesses}."] * bool(guesses), *read.notes, *mergers[:20]),
        text_column=table.names[text],
        label_column=label_column,
        split_column=None if split is None else table.names[split],
        parts=tuple("train" if split is None else _part(table, row, split) for row in kept),
        numbers=tuple(row.number for row in kept),
        groups=tuple("" if group is None else folded(row.cell(group)) for row in kept),
        rationales=tuple("" if marked is None else row.cell(marked) for row in kept),
    )


def _reason_to_skip(table: Table, row: Row, required: dict[str, int]) -> str | None:
    if not row.filled:
        return "empty row"
    if table.repeats_header(row):
        return "repeats the header"
    if table.overflows(row):
        return f"{len(row.cells)} cells in {len(table.names)} columns: a text that holds the separator needs quotes"
    for role, column in required.items():
        if not (cell := row.cell(column)) or SPREADSHEET_ERROR.fullmatch(cell):
            return f"no {role}" + (f", only the spreadsheet error {cell}" if cell else "")
    return None


def _is_total(row: Row, text: int, class_size: int) -> bool:
    return class_size == 1 and any(_TOTAL.fullmatch(folded(row.cell(column))) for column in (0, text))


def _refuse_second_header(table: Table, header: Row, rows: list[Row], label: int) -> None:
    first, sizes = rows[0], Counter(class_identity(row.cell(label)) for row in rows)
    others = [size for name, size in sizes.items() if name != class_identity(first.cell(label))]
    if (
        sum(sizes.values()) - sum(others) == 1
        and len(others) > 1
        and min(others) > 2
        and first.number <= header.number + 2
    ):
        raise UserError(
            f"Row {first.number} of {table.path.name} may be a second header, or the only text of the class "
            f"{quoted(first.cell(label))}. Set {mention('header-row')} to {first.number} or to {header.number}."
        )


def _part(table: Table, row: Row, column: int) -> str:
    if part := PARTS.get(folded(row.cell(column))):
        return part
    raise UserError(
        f"Row {row.number} of {table.path.name} has {quoted(row.cell(column))} in the split column "
        f"{table.names[column]!r}. Write train, validation or test, or ignore the column with {NO_SPLIT}."
    )
