"""A codebook as a table with `class`, `keywords` and `description`, or as a lexicon with a column for each class."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from condattn.core import limits
from condattn.core.errors import UserError, plain_message
from condattn.core.escaping import csv_line
from condattn.core.wording import folded, listed
from condattn.data.class_names import class_identity
from condattn.data.codebook import Code, Codebook
from condattn.files.grid import PREAMBLE_ROWS, Grid
from condattn.files.in_memory import InMemory
from condattn.files.lexicon_file import read_lexicon
from condattn.files.lexicon_layout import LexiconFormat
from condattn.files.sheets import unescaped_text
from condattn.files.table import Table, read_grid, table_of

COLUMNS = CLASS, KEYWORDS, DESCRIPTION = ("class", "keywords", "description")
_SPELLINGS = {
    CLASS: ("class", "classes", "label", "category", "code", "name"),
    KEYWORDS: ("keywords", "key words", "keyword", "words", "terms"),
    DESCRIPTION: ("description", "definition", "meaning"),
}
_BETWEEN_KEYWORDS = re.compile(r"[;|\n\r，、；]")  # what people type for a comma


def read_codebook(file: str | Path, options: LexiconFormat | None = None) -> Codebook:
    options = options or LexiconFormat()
    path = Path(file).expanduser()
    grid = None if path.suffix.lower() == ".dic" else read_grid(file, options)
    if grid and _is_a_codebook(grid):
        known = tuple(name for names in _SPELLINGS.values() for name in names)
        codebook = _codebook_of(table_of(grid, path, options, known, known))
    else:
        codebook = _read_as_lexicon(file if isinstance(file, InMemory) else path, options)
    if not codebook.is_lexicon and len(codebook.codes) > limits.CLASSES:
        raise UserError(f"{path.name} has {len(codebook.codes):,} classes, and the limit is {limits.CLASSES}.")
    return codebook


def codebook_lines(codebook: Codebook) -> Iterator[str]:
    """As CSV, which `read_codebook` reads."""
    yield csv_line(COLUMNS)
    for code in codebook.codes:
        yield csv_line([code.name, written_keywords(code.keywords), code.description])


def keywords_in(cell: str) -> tuple[str, ...]:
    """One that holds a comma stands in quotation marks."""
    listing = _BETWEEN_KEYWORDS.sub(",", cell).replace("“", '"').replace("”", '"')
    keywords = (" ".join(keyword.split()) for keyword in next(csv.reader([listing], skipinitialspace=True), []))
    return tuple(dict.fromkeys(filter(None, keywords)))


def written_keywords(keywords: tuple[str, ...]) -> str:
    return ", ".join(f'"{keyword}"' if "," in keyword else keyword for keyword in keywords)


def _read_as_lexicon(file: Path | InMemory, options: LexiconFormat) -> Codebook:
    why = f"has no header with {CLASS!r} and {KEYWORDS!r}, so it was read as a lexicon"
    try:
        codebook = Codebook.of_lexicon(read_lexicon(file, options))
    except UserError as error:
        raise UserError(f"The codebook {Path(file).name} {why}. {plain_message(error)}") from error
    return replace(codebook, notes=(f"It {why}, with the columns {listed(codebook.names)}.", *codebook.notes))


def _is_a_codebook(grid: Grid) -> bool:
    """A lexicon may have a column of classes too, but then it has one of single words or of scores beside it."""
    headers = [grid.keys] if grid.keys is not None else [row.cells for row in grid.rows[:PREAMBLE_ROWS]]
    for cells in headers:
        names = set(map(folded, filter(None, cells)))
        if KEYWORDS in names and len(names) > 1 and cells is headers[0]:
            return True
        has_class = not names.isdisjoint(_SPELLINGS[CLASS])
        if has_class and (len(names) == 1 or not names.isdisjoint(_SPELLINGS[KEYWORDS] + _SPELLINGS[DESCRIPTION])):
            return "word" not in names and (len(names) > 1 or cells is headers[0])
    return False


def _codebook_of(table: Table) -> Codebook:
    names = list(map(folded, table.names))
    columns = {
        role: next((names.index(name) for name in spellings if name in names), None)
        for role, spellings in _SPELLINGS.items()
    }
    if columns[CLASS] is None:
        raise UserError(f"{table.path.name} has no column {CLASS!r}. Give that name to one of: {listed(table.names)}.")
    notes = list(table.notes)
    if unread := [table.names[column] for column in table.columns if column not in columns.values()]:
        notes.append(f"Did not read {listed(unread)}. A codebook's columns are {listed(COLUMNS)}.")

    codes: dict[str, Code] = {}
    for row in table.whole_rows():
        cells = {role: "" if column is None else unescaped_text(row.cell(column)) for role, column in columns.items()}
        name = " ".join(cells[CLASS].split())
        if not name:
            raise UserError(f"Row {row.number} of {table.path.name} has no class. Name its class, or delete the row.")
        # A class may have several rows, such as one for each keyword.
        earlier = codes.get(class_identity(name), Code(name))
        keywords = dict.fromkeys([*earlier.keywords, *keywords_in(cells[KEYWORDS])])
        descriptions = dict.fromkeys([earlier.description, " ".join(cells[DESCRIPTION].split())])
        codes[class_identity(name)] = Code(earlier.name, tuple(keywords), " ".join(descriptions).strip())
    if not codes:
        raise UserError(f"{table.path.name} has a header and no classes. Add a row for each class below it.")
    return Codebook(tuple(codes.values()), tuple(notes))
