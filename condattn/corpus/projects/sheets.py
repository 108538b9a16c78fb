"""A project's labels as files: all of them for the commands to read, a sheet to fill, and filled files coming in."""

import json
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from condattn.core.errors import UserError
from condattn.core.progress import Watcher
from condattn.core.settings import built
from condattn.core.storage import stored_by_content
from condattn.core.wording import counted, in_words, listed
from condattn.corpus import tasks
from condattn.corpus.config import RANDOM, UNCERTAIN, LabelFiles, LabelledFormat
from condattn.corpus.projects.folder import Project, coder_name, names_of
from condattn.corpus.projects.ledger import CorpusRow, GivenLabel
from condattn.data.codebook import Code
from condattn.data.splitting import text_identity
from condattn.data.targets import CLASSES, RATING, TARGETS, Cell
from condattn.files.codebook_file import codebook_lines
from condattn.files.coding_tools import DISPUTED, SHEET
from condattn.files.sheets import beside, writing_sheet, written

LABELS_FILE = "labels.csv"
CODEBOOK_FILE = "codebook.csv"


def label_settings(project: Project, folder: Path | None = None) -> dict[str, Any]:
    """The labels and the codebook as they are now, as a command's settings. Empty while there is no label.

    The files lie under their content's hash, so an earlier result's inputs stay as they were.
    """
    labels = project.ledger.labels()
    if all(each.label is None for each in labels):
        return {}
    keep = partial(stored_by_content, folder or project.folder / "inputs")
    data = keep(LABELS_FILE, written(LABELS_FILE, partial(write_labels, labels=labels)))
    settings = {"data": [str(data)], "task": project.record.task, "sampling": _sampling(labels)}
    if project.codebook.codes:
        settings["codebook"] = str(keep(CODEBOOK_FILE, codebook_bytes(project)))
    return settings


def codebook_bytes(project: Project) -> bytes:
    return "".join(codebook_lines(project.codebook)).encode("utf-8-sig")


def write_labels(path: Path, labels: Sequence[GivenLabel]) -> None:
    """A row for each coder's label, and for each decision."""
    labels = [each for each in labels if each.label is not None]
    # A row that was picked as uncertain may later be drawn. The label without a suggestion in sight is then the one.
    drawn = {each.row.number for each in labels if each.picked == RANDOM}
    columns = list(dict.fromkeys(name for each in labels for name in each.row.cells))
    with writing_sheet(path) as append:
        append(beside((*SHEET, "coder"), columns))
        for each in labels:
            if each.picked != UNCERTAIN or each.row.number not in drawn:
                row = each.row
                coder = f"{each.coder} (decision)" if each.picked == DISPUTED else each.coder
                append([row.number, row.text, _as_cell(each.label), each.picked, coder, *map(row.cells.get, columns)])


def _as_cell(label: Cell) -> Cell:
    """Several labels as a list, which reads back the same whatever marks their names hold."""
    return json.dumps(label, ensure_ascii=False) if isinstance(label, tuple) else label


def _sampling(labels: Sequence[GivenLabel]) -> str:
    """For the report's methods."""
    given = [each for each in labels if each.picked == RANDOM and each.label is not None]
    labelled = {each.row.number for each in given}
    on_page = {each.row.number for each in given if not each.file}
    sentences = []
    if on_page:
        sentences.append(
            f"Of those, {len(on_page):,} were drawn at random without replacement, and were labelled one at a time, "
            "with no model's suggestion in sight."
        )
    if from_files := len(labelled - on_page):
        files = sorted({each.file for each in given if each.row.number not in on_page})
        sentences.append(
            f"The labels of {counted(from_files, 'text')} came from {in_words(files)}, whose rows are taken to be a "
            "simple random sample."
        )
    if skipped := len({each.row.number for each in labels if each.picked == RANDOM} - labelled):
        sentences.append(f"The coders skipped another {skipped:,}, which are taken to be like the rest.")
    return " ".join(sentences)


def write_sheet_for(path: Path, project: Project, coder: str, picked: str, rows: int) -> None:
    """The coder's next rows, which no other coder then gets in their place."""
    taken = project.take(coder, picked, rows, for_good=True)
    columns = list(taken[0].cells) if taken else []
    with writing_sheet(path, {"label": project.codebook.names if project.record.task == CLASSES else ()}) as append:
        append(beside((*SHEET, "coder"), columns))
        for row in taken:
            append([row.number, row.text, None, picked, coder, *row.cells.values()])


def bring_in(project: Project, values: Mapping[str, Any], coder: str) -> tuple[int, list[str]]:
    """Adds all of a file's labels, or none. `values` are a command's settings, and `coder` is for rows that name none.

    Gives how many labels are new, and the reader's warnings. Without a codebook, the file's classes become one.
    """
    from condattn.corpus.copies import Copies  # here, so that the page opens without scikit-learn
    from condattn.corpus.labelled import data_files, read_labels

    record = project.record
    is_settled = bool(record.codebook) or record.task == RATING
    source = tasks.open_source(project.corpus, Watcher())
    files = data_files(
        built(LabelFiles, values, **{"task": record.task} if is_settled else {}), built(LabelledFormat, values)
    )
    codebook = project.codebook if record.codebook else None
    labelled = read_labels(source, files, source.stream.other_columns, codebook)
    task = labelled.target.TASK
    if not is_settled:
        project.set_codebook(list(map(Code, labelled.target.names)), task)
    names = project.codebook.names
    target = labelled.target if task == RATING else TARGETS[task](names)
    for entry in (entry for entries in labelled.judgements.entries for entry in entries):
        if strangers := target.strangers(TARGETS[CLASSES](tuple(names_of(entry.label, task)))):
            raise UserError(
                f"{entry.place} has {listed(strangers)}, and the codebook's classes are {listed(names, 30)}. Mend the "
                "file, or add that class to the codebook. No label was added."
            )

    copies = Copies(labelled)
    for block in source.stream:
        copies.add(block)
    placed = copies.place(range(len(labelled.texts)))
    outside = {text_identity(each.row.text): each.row.number for each in project.ledger.labels() if each.row.number < 0}
    unused = count(min(outside.values(), default=0) - 1, -1)
    rows = []
    for at, text in enumerate(labelled.texts):
        if at in placed:
            number, cells = placed[at]
        else:
            number = outside.pop(text_identity(text), 0) or next(unused)
            cells = {name: cell for name, column in labelled.cells.items() if (cell := column[at]) is not None}
        rows.append(CorpusRow(number, text, dict(cells)))

    table = labelled.judgements
    entries = (entry for own in table.entries for entry in own)
    file = Path(files[0].path).name
    labels = []
    for judgement, entry in zip(table.judgements, entries, strict=True):
        who = judgement.coder if entry.coder else coder_name(coder) + judgement.coder.removeprefix(entry.file)
        picked = RANDOM if labelled.is_random[judgement.row] else UNCERTAIN
        label = target.cell(target.label(entry.label))
        labels.append(GivenLabel(rows[judgement.row], DISPUTED if entry.is_decision else picked, who, label, file))
    for row, decision in table.decisions.items():
        labels.append(GivenLabel(rows[row], DISPUTED, coder_name(coder), target.cell(target.label(decision)), file))
    if lacking := len(rows) - len(placed):
        source.warn(f"{source.name} lacks {counted(lacking, 'text')} of {file}. Their labels were added all the same.")
    return project.ledger.add(labels), source.warnings
