"""A corpus's labelled rows, from all of their files: a random sample, and perhaps rows that a model picked."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from condattn.classify.codebooks import widened
from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.wording import folded, listed, quoted
from condattn.corpus.config import PICKS, RANDOM, LabelFiles, LabelledFormat
from condattn.corpus.source import Notices, Source
from condattn.data.class_names import about_slips
from condattn.data.codebook import Codebook
from condattn.data.judgements import JudgementTable, LabelEntry, is_repeated, tabulate
from condattn.data.splitting import text_identity
from condattn.data.targets import CLASSES, LABELS, TARGETS, Target
from condattn.files import coder_columns
from condattn.files.coding_tools import DISPUTED, is_sheet
from condattn.files.dataset_file import DataFile, LabelFile, open_table, read_entries
from condattn.files.label_cells import names_in, with_one_spelling
from condattn.files.own_data import check_target, skipped_rows
from condattn.files.sheets import unescaped_text
from condattn.files.table import Table

_PICKED = "picked"


@dataclass(frozen=True)
class LabelledSample:
    """Each row once, however many coders labelled it. All that is by row is in the order of `judgements`."""

    target: Target
    judgements: JudgementTable
    texts: list[str]
    truth: np.ndarray  # [rows, names]: the coders' mean, which shares are made of
    labels: np.ndarray  # one for each row, which a model learns from
    is_random: np.ndarray
    places: list[str]  # for messages
    cells: dict[str, list[str | None]]  # of the corpus's columns that were asked for. None where no file has one


@dataclass(frozen=True)
class LabelsFile(DataFile):
    coder_columns: tuple[str, ...] = ()

    def flag(self, name: str) -> str:
        return super().flag(name if name == "label-column" else f"data-{name}")


def identity(text: str) -> bytes:
    """The same for a text in the corpus and for its copy in a sheet."""
    return text_identity(unescaped_text(text))


def data_files(given: LabelFiles, options: LabelledFormat) -> list[LabelsFile]:
    return [
        LabelsFile(
            path=path,
            label_column=given.label_column,
            split_column="",
            labels_path=None if position else given.labels,
            task=given.task,
            coder_columns=given.coder_column,
            **asdict(options),
        )
        for position, path in enumerate(given.data)
    ]


def read_labels(
    source: Notices,
    files: Sequence[LabelsFile],
    columns: Sequence[str] = (),
    codebook: Codebook | None = None,
    of_coders: bool = False,
) -> LabelledSample:
    """A codebook may add classes that no row has yet. `source` is the corpus, if there is one.

    `of_coders`: the files are known to hold several coders' labels, so two that are alike are no mistake.
    """
    if not files:
        raise UserError(
            f"Shares need a random sample of the texts with your labels. Give it with {mention('data')}, or first "
            f"make a sheet to fill, by setting {mention('pick')} to random when you ask what to label next."
        )
    opened = [_opened(file, is_expected=of_coders and len(files) == 1) for file in files]
    read = _read_alike(source, opened, columns, codebook)
    task = read[0].task
    by_file = _with_one_spelling(source, task, [each.entries for each in read])
    by_file = by_file if of_coders else _without_repeats(source, by_file)
    entries = [entry for each in by_file for entry in each]
    source.warn(*about_slips(names_in(task, entries)))
    judgements = tabulate(by_file, _copies(source, entries) if isinstance(source, Source) else None)
    if judgements.coded_by_several and not of_coders:
        unless = ", or as it was decided" if judgements.decisions else ""
        source.note(f"{judgements.about_coders} Each row counts once, as the mean of its coders{unless}.")

    target = widened(TARGETS[task].of([entry.label for entry in entries], read[0].label_column), codebook)
    check_target(target, read[0].label_column, Path(files[0].path))
    texts = [own[0].text for own in judgements.entries]
    # The model only narrows the intervals, so it may learn any of the classes that are tied. The text picks one.
    labels = [tied[identity(text)[0] % len(tied)] for text, tied in zip(texts, judgements.verdicts(), strict=True)]
    return LabelledSample(
        target=target,
        judgements=judgements,
        texts=texts,
        truth=judgements.means(target),
        labels=np.array(list(map(target.label, labels))),
        is_random=np.array(list(map(_is_random, judgements.entries))),
        places=[own[0].place for own in judgements.entries],
        cells={column: [_cell(own, column) for own in judgements.entries] for column in columns},
    )


def _opened(file: LabelsFile, is_expected: bool) -> tuple[Table, DataFile]:
    """With a row for each coder's label, and with the settings that then read it."""
    table = open_table(file)
    if is_sheet(table) and not all(map(table.find_all, file.coder_columns)):
        return table, file
    coders = coder_columns.columns_named(table, file.coder_columns)
    coders = coders or coder_columns.guess_coders(table, file.label_column, is_expected)
    if len(coders) > 1:
        return coder_columns.with_a_row_for_each(table, coders), replace(file, label_column=coder_columns.LABEL)
    return coder_columns.with_coder_in(table, coders[0]) if coders else table, file


def _read_alike(
    source: Notices, opened: list[tuple[Table, DataFile]], columns: Sequence[str], codebook: Codebook | None
) -> list[LabelFile]:
    """As one task. A short sheet may happen to have one label a text, or only whole numbers."""
    guessed = [_read(source, table, file, columns, codebook) for table, file in opened]
    task = next((each.task for each in guessed if each.task != CLASSES), CLASSES)
    found = []
    for (table, file), read in zip(opened, guessed, strict=True):
        if read.task != task:
            read = _read(source, table, replace(file, task=task), columns, codebook)
        source.note(*(f"{table.path.name}: {note}" for note in read.notes))
        source.warn(*skipped_rows(read, file.path))
        found.append(read)
    return found


def _read(
    source: Notices, table: Table, file: DataFile, columns: Sequence[str], codebook: Codebook | None
) -> LabelFile:
    positions = {folded(name): position for position, name in enumerate(table.names)}
    if is_sheet(table):  # to which what was said of other files does not apply
        file = replace(file, text_column="text", label_column="label")
    elif isinstance(source, Source) and source.file.text_column and folded(source.stream.text_column) in positions:
        file = replace(file, text_column=file.text_column or source.stream.text_column)
    further = {}
    for column in (*columns, _PICKED):
        # A sheet has `label (input)` where the corpus has `label`, and Label Studio has `data.label`.
        spellings = map(folded, (f"{column} (input)", column, f"data.{column}"))
        if name := next((each for each in spellings if each in positions), None):
            further[column] = positions[name]
    # So a class such as NA is not taken for a missing value.
    known = TARGETS[file.task](codebook.names) if codebook and file.task in (CLASSES, LABELS) else None
    read = read_entries(table, file, further, known)
    return replace(read, entries=[entry._replace(text=unescaped_text(entry.text)) for entry in read.entries])


def _with_one_spelling(source: Notices, task: str, files: list[list[LabelEntry]]) -> list[list[LabelEntry]]:
    entries, mergers = with_one_spelling(task, [entry for file in files for entry in file])
    source.note(*mergers)
    remaining = iter(entries)
    return [[next(remaining) for _ in file] for file in files]


def _without_repeats(source: Notices, files: list[list[LabelEntry]]) -> list[list[LabelEntry]]:
    kept: list[list[LabelEntry]] = []
    for file in files:
        if earlier := next((each for each in kept if is_repeated(file, each)), None):
            source.note(f"{file[0].file} has the same rows and labels as {earlier[0].file}, so it adds nothing.")
        else:
            kept.append(file)
    return kept


def _copies(source: Source, entries: list[LabelEntry]) -> Counter[bytes]:
    """How often the corpus has each text that is labelled more than once."""
    repeated = {text for text, count in Counter(identity(entry.text) for entry in entries).items() if count > 1}
    copies = Counter[bytes]()
    for block in source.stream if repeated else ():
        source.watcher.stage("Finding the labelled rows", block.share)
        copies.update(text for text in map(identity, block.texts) if text in repeated)
    return copies


def _is_random(entries: list[LabelEntry]) -> bool:
    """A row that a model picked may also have been drawn at random. A file that does not say is a random sample."""
    for entry in entries:
        if folded(pick := entry.cells.get(_PICKED, "")) not in ("", DISPUTED, *PICKS):
            raise UserError(f"{entry.place} has {quoted(pick)} in the column 'picked'. Write one of {listed(PICKS)}.")
    picks = {folded(entry.cells.get(_PICKED, "")) for entry in entries} - {""}
    return not picks or RANDOM in picks


def _cell(entries: list[LabelEntry], column: str) -> str | None:
    return next((unescaped_text(entry.cells[column]) for entry in entries if column in entry.cells), None)
