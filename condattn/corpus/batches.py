"""The rows that earlier batches drew at random, so that the next batch is new rows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from condattn.core.errors import UserError
from condattn.core.wording import counted, folded, listed
from condattn.corpus.config import RANDOM
from condattn.corpus.labelled import LabelsFile, identity, read_labels
from condattn.corpus.source import Source
from condattn.files.coding_tools import is_sheet
from condattn.files.dataset_file import DataFile, open_table
from condattn.files.table import Table

_SHEET_BYTES = 2 * 2**20  # thousands of rows to label are less. To open every larger table would take long
_SheetRow = tuple[int, bytes]  # its number in the corpus, and its text's identity


class Drawn(NamedTuple):
    numbers: set[int]
    texts: Counter[bytes]  # of rows whose place in the corpus is not known


def drawn_before(source: Source, files: Sequence[LabelsFile], folder: Path | None) -> Drawn:
    """The random rows of the labelled files, and those of the sheets in `folder`, whether they are filled or not."""
    tables = list(map(open_table, files))
    given = {row for table in tables if is_sheet(table) for row in _random_rows(table)}
    nearby = {table.path.name: _random_rows(table) for table in _sheets_in(folder)} if folder else {}
    placed = _in_corpus(source, given.union(*nearby.values()))
    if names := [name for name, rows in nearby.items() if rows & placed - given]:
        source.note(f"Left out the {counted(len(placed - given), 'row')} already drawn for {listed(names)}.")

    filled = [file for file, table in zip(files, tables, strict=True) if not _is_unfilled_sheet(table)]
    texts = Counter(text for _, text in given)
    if filled:
        labelled = read_labels(source, filled)
        rows = zip(labelled.texts, labelled.is_random, strict=True)
        texts |= Counter(identity(text) for text, is_random in rows if is_random)
    return Drawn(numbers={number for number, _ in placed}, texts=texts - Counter(text for _, text in given & placed))


def _sheets_in(folder: Path) -> Iterator[Table]:
    for path in sorted(folder.glob("*")):
        with suppress(UserError, OSError):  # what cannot be read is no sheet of ours
            if path.suffix.lower() in (".csv", ".xlsx") and path.is_file() and path.stat().st_size < _SHEET_BYTES:
                yield from filter(is_sheet, [open_table(DataFile(str(path)))])


def _random_rows(sheet: Table) -> set[_SheetRow]:
    number, text, picked = (sheet.position(name, "") for name in ("row", "text", "picked"))
    rows = (row for row in sheet.rows if folded(row.cell(picked)) == RANDOM)
    numbered = ((row.cell(number).removesuffix(".0"), row.cell(text)) for row in rows)
    return {(int(typed), identity(text)) for typed, text in numbered if typed.isdecimal() and len(typed) < 15}


def _is_unfilled_sheet(table: Table) -> bool:
    return is_sheet(table) and not any(row.cell(table.position("label", "")) for row in table.rows)


def _in_corpus(source: Source, rows: set[_SheetRow]) -> set[_SheetRow]:
    """Those that stand where their number says, as they do unless their sheet was drawn from another file."""
    numbers = {number for number, _ in rows}
    found = set()
    for block in source.stream if rows else ():
        source.watcher.stage("Finding the earlier rows", block.share)
        pairs = zip(block.numbers, block.texts, strict=True)
        found |= {(number, identity(text)) for number, text in pairs if number in numbers}
    return found & rows
