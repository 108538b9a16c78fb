"""A user's lexicon, in any of the forms in docs/file-formats.md."""

import re
from pathlib import Path

import numpy as np

from condattn import limits
from condattn.errors import UserError
from condattn.resources.files.class_names import class_identity
from condattn.resources.files.decoding import read_lines, too_many_rows
from condattn.resources.files.delimited import ONE_COLUMN, cut
from condattn.resources.files.grid import SAMPLE_ROWS, Grid, Row, counted, folded, quoted
from condattn.resources.files.json_lines import is_json
from condattn.resources.files.lexicon_entries import Entries
from condattn.resources.files.lexicon_layout import COMMON_CATEGORIES, TICKS, Layout, layout_of
from condattn.resources.files.liwc import is_liwc, read_liwc
from condattn.resources.files.numerals import could_be_thousands, is_not_finite, is_number, number
from condattn.resources.files.workbook import is_workbook, read_workbook
from condattn.resources.records import Lexicon

# `#happy` and `;-)` are entries. A comment has a space after its mark, or is a sentence.
_COMMENT = re.compile(r"\s*+(?:[;#]++(?: (?![-+\d.,\s]+$).*)?|[;#]++\w++(?: [^\s\d,;]++){2,}|#[-=*#]{3,})")
_STEM = re.compile(r"(?:[\w' -]*[^\W\d_]['-]?\*(?=[ -]|$))+[\w' -]*")  # `happ*`, `feel* good`
_LARGEST = float(np.finfo(np.float32).max)
_NAMING = "`condattn resources add NAME FILE --encoding E`"  # in `train`, --encoding is the data's


def read_lexicon(path: Path, encoding: str | None = None) -> Lexicon:
    notes: list[str] = []
    workbook = read_workbook(path, None) if is_workbook(path) else None
    lines = ["\t".join(row.cells) for row in workbook.rows] if workbook else read_lines(path, encoding, notes, _NAMING)
    if len(lines) > limits.ROWS:
        raise too_many_rows(path)
    if is_json(lines, path):
        raise UserError(f"{path.name} is JSON. Save the lexicon as CSV, with a word and its score in each row.")
    comments = {index for index, line in enumerate(lines) if _COMMENT.fullmatch(line)}
    if remarks := sum(any(map(str.isalnum, lines[index])) for index in comments):
        notes.append(f"Skipped {counted(remarks, 'comment line')}.")
    lines = ["" if index in comments else line for index, line in enumerate(lines)]

    if is_liwc(lines):
        entries = Entries(path, notes)
        read_liwc(lines, entries)
        return entries.lexicon(wildcards=True)
    if workbook:
        grid = Grid([row for row in workbook.rows if row.number - 1 not in comments], workbook.notes + notes)
    else:
        grid = _cut(lines, path, notes)
    entries = _read_grid(grid, path)
    _refuse_sentences(entries)
    # `happ*` is a stem, but a list that has the kiss `:*` means its stars literally.
    starred = [word for word in entries.words if word.endswith("*") or _STEM.fullmatch(word)]
    wildcards = bool(starred) and all(map(_STEM.fullmatch, starred))
    if wildcards:
        entries.notes.append(f"Took a final * to stand for any ending, as in {quoted(starred[0])}.")
    return entries.lexicon(wildcards)


def _cut(lines: list[str], path: Path, notes: list[str]) -> Grid:
    grid = cut(lines, path, notes)
    if grid.delimiter == ONE_COLUMN or (grid.delimiter == "," and _has_spaced_scores(lines)):
        # Line by line, since no entry spans lines, whatever its quotation marks suggest.
        texts = [line.strip() for line in lines]
        if _has_spaced_scores(lines):
            return Grid([Row(row, _cut_at_spaces(text)) for row, text in enumerate(texts, 1)], notes, " ")
        words = [text[1:-1] if len(text) > 2 and text[0] == text[-1] == '"' else text for text in texts]
        return Grid([Row(row, [word]) for row, word in enumerate(words, 1)], notes, ONE_COLUMN)
    return grid


def _has_spaced_scores(lines: list[str]) -> bool:
    sample = [cells for line in lines[:SAMPLE_ROWS] if (cells := _cut_at_spaces(line))]
    scored = sum(len(cells) > 1 and not any(cell[-1] == "," for cell in cells) for cells in sample)
    return scored > 0 and 3 * scored >= 2 * len(sample)


def _cut_at_spaces(line: str) -> list[str]:
    """`not good -2` or `-2 not good`: the words stay together."""
    pieces = line.split()
    end = len(pieces)
    while end > 1 and (is_number(pieces[end - 1]) or is_not_finite(pieces[end - 1])):
        end -= 1
    if end == len(pieces) > 1 and is_number(pieces[0]):
        return [pieces[0], " ".join(pieces[1:])]
    return [" ".join(pieces[:end]), *pieces[end:]] if pieces else []


def _read_grid(grid: Grid, path: Path) -> Entries:
    entries = Entries(path, grid.notes)
    rows = [row for row in grid.rows if row.filled]
    if not rows:
        return entries
    if len(rows) == 1 and rows[0].filled > 2 and not any(map(is_number, rows[0].cells)):
        for word in filter(None, rows[0].cells):  # good, great, superb
            entries.add(word, entries.column("listed"), 1)
    elif _has_a_list_per_column(rows):
        for row in rows[1:]:
            for category, word in zip(rows[0].cells, row.cells, strict=False):
                if word and category:
                    entries.add(word, entries.column(category), 1)
    else:
        entries.check_size(0, max(len(row.cells) for row in rows) - 1)
        _read_rows(layout_of(grid, path), entries)
    return entries


def _has_a_list_per_column(rows: list[Row]) -> bool:
    heads = [folded(cell) for cell in rows[0].cells if cell]
    return (
        len(set(heads)) > 1
        and set(heads) <= COMMON_CATEGORIES
        and not any(is_number(cell) or folded(cell) in (*heads, *TICKS) for row in rows[1:20] for cell in row.cells)
    )


def _read_rows(layout: Layout, entries: Entries) -> None:
    entries.notes += layout.notes
    values = _values_by_spelling(layout, entries)
    if len(set(map(class_identity, layout.scores.values()))) < len(layout.scores):
        raise UserError(f"Two columns of {entries.path.name} have the same name. Rename one.")
    plain_columns = [] if layout.categories else [entries.column(name) for name in layout.scores.values() or ["listed"]]
    for row in layout.rows:
        if any(row.cells[layout.width :]):
            raise UserError(
                f"Line {row.number} of {entries.path.name} has more cells than the header. Put quotes around a word "
                "or a number that holds the separator, or write decimal points."
            )
        word = row.cell(layout.word)
        cells = [row.cell(column) for column in layout.scores]
        categories = [name for c in layout.categories for name in re.split("[,;|]", row.cell(c)) if name.strip()]
        if not word:
            entries.skip(row.number, "no word")
        elif len(cells) == 1 and not cells[0]:
            entries.skip(row.number, "no score")
        elif any(cell not in values for cell in cells):
            entries.skip(row.number, "a score that is no number")
        elif not layout.categories:
            for column, value in zip(plain_columns, [values[cell] for cell in cells] or [1], strict=True):
                entries.add(word, column, value)
        elif not categories:
            entries.skip(row.number, "no category")
        else:
            for name in categories:
                entries.add(word, entries.column(name), values[cells[0]] if cells else 1)


def _values_by_spelling(layout: Layout, entries: Entries) -> dict[str, float]:
    """Every spelling of a score in the file. They are read together: `0,5` settles what `1,234` means."""
    first_rows = {row.cell(column): row.number for row in reversed(layout.rows) for column in layout.scores}
    values = {"": 0.0}
    for cell, row in first_rows.items():
        value = TICKS.get(cell.casefold(), number(cell))
        if is_not_finite(cell) or abs(value or 0) > _LARGEST:
            raise UserError(
                f"Line {row} of {entries.path.name} has the score {quoted(cell)}, which is not a finite number. "
                "Give it one, or remove the line."
            )
        if value is not None:
            values[cell] = value
        elif any(map(str.isdigit, cell)) and not cell.startswith("#"):  # #DIV/0! is a missing score
            raise UserError(
                f"Line {row} of {entries.path.name} has the score {quoted(cell)}. Write a plain number, such as -1.5."
            )

    decimal_marks = {max(".,", key=cell.rfind) for cell in values if {*cell} & {*".,"} and not could_be_thousands(cell)}
    for cell in filter(could_be_thousands, values):
        if cell[-4] not in (decimal_marks or {"."}):
            raise UserError(
                f"In line {first_rows[cell]} of {entries.path.name}, {cell!r} may have decimals or thousands. "
                "Write every score with a decimal point and no thousands separator."
            )
    if "," in decimal_marks:
        entries.notes.append("Read decimal commas: 0,5 is a half.")
    return values


def _refuse_sentences(entries: Entries) -> None:
    sentences = [word for word in entries.words if word.count(" ") >= 4]
    if 2 * len(sentences) > len(entries.words):
        raise UserError(
            f"Most entries of {entries.path.name} are long, such as {quoted(sentences[0])}. Write one word or "
            "short phrase a line, and separate columns with tabs, commas or semicolons."
        )
