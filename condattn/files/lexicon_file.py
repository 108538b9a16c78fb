"""A user's lexicon, in any of the forms in docs/file-formats.md."""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.numerals import TICKS, could_be_thousands, is_not_finite, is_number, number
from condattn.core.wording import counted, folded, listed, quoted
from condattn.data.class_names import class_identity
from condattn.data.records import Lexicon
from condattn.files import column_names, known_lexicons
from condattn.files.category_trees import is_wordstat, is_yaml, read_wordstat, read_yaml
from condattn.files.delimited import ONE_COLUMN, cut, separator_of
from condattn.files.grid import PREAMBLE_ROWS, SAMPLE_ROWS, SPREADSHEET_ERROR, Grid, Row
from condattn.files.in_memory import InMemory
from condattn.files.json_lines import is_json
from condattn.files.lexicon_entries import Entries
from condattn.files.lexicon_layout import LexiconFormat, Roles, has_a_list_per_column, roles_of
from condattn.files.licences import corrected
from condattn.files.liwc import is_liwc, read_liwc
from condattn.files.opening import read_lines
from condattn.files.table import Table, read_grid, table_of
from condattn.files.workbook import is_workbook, read_workbook

# `#happy` and `;-)` are entries. A comment has a space after its mark, or is a sentence.
_COMMENT = re.compile(r"\s*+(?:[;#]++(?: (?![-+\d.,\s]+$).*)?|[;#]++\w++(?: [^\s\d,;]++){2,}|#[-=*#]{3,})")
# `happ*`, `feel* good`, `*ly` and `gr?at`, but not `:*` or `bull****`.
_WILDCARD = re.compile(r"(?:\([^()]+\) )?(?:\w[\w' -]*\*|(?:\w+ )*(?:\*\w\w+|\w+\?+\w+))(?:[ _-].*)?")
_MAYBE_WILDCARD = re.compile(r"\*\w\w+\*|\w+\*\w+")  # on their own, `*sigh*` and `f*ck` are as people type them
_LARGEST = float(np.finfo(np.float32).max)


class _Lines(NamedTuple):
    """A dictionary that is no table, with the reader of its format."""

    lines: list[str]
    read: Callable[[list[str], Entries], None]


def read_lexicon(file: Path | InMemory, options: LexiconFormat | None = None) -> Lexicon:
    options = options or LexiconFormat()
    source, entries = _given(file, options) if isinstance(file, InMemory) else _source(file, options)
    is_liwcs = folded(source.names[0]) == "dicterm" if isinstance(source, Table) else source.read is read_liwc
    terms = ""
    if isinstance(source, Table) and (provenance := known_lexicons.provenance_of(source)):
        terms = source.columns.get(provenance["terms"], [""])[0]
        source = source if options.columns else known_lexicons.without_columns(source, provenance.values())
    if isinstance(source, Table):
        _read_table(source, options, entries)
    else:
        source.read(source.lines, entries)
    _refuse_sentences(entries)
    lexicon = entries.lexicon(_guess_wildcards(entries) if options.wildcards is None else options.wildcards)
    is_shareable = not is_liwcs and known_lexicons.NOT_TO_PASS_ON not in terms
    return corrected(replace(lexicon, shareable=is_shareable, terms=terms))


def _guess_wildcards(entries: Entries) -> bool:
    sure, maybe = (next(filter(each.fullmatch, entries.words), "") for each in (_WILDCARD, _MAYBE_WILDCARD))
    if sure:
        examples = listed(filter(None, [sure, maybe]))
        entries.notes.append(f"Took * to stand for any letters and ? for one, as in {examples}.")
    elif maybe:
        entries.notes.append(
            f"Took the * in {quoted(maybe)} as typed. If it is a wildcard, set {mention('lexicon-wildcards')}."
        )
    return bool(sure)


def lexicon_columns(path: Path, options: LexiconFormat) -> tuple[str, ...]:
    source, _ = _source(path, options)
    return source.names if isinstance(source, Table) else ()


def _given(file: InMemory, options: LexiconFormat) -> tuple[Table, Entries]:
    table = table_of(read_grid(file, options), Path(file), options, (), ())
    return table, Entries(table.path, table.notes)


def _source(path: Path, options: LexiconFormat) -> tuple[Table | _Lines, Entries]:
    workbook = read_workbook(path, options) if is_workbook(path) else None
    notes = workbook.notes if workbook else []
    lines = ["\t".join(row.cells) for row in workbook.rows] if workbook else read_lines(path, options, notes)
    if not (workbook or options.layout) and is_yaml(lines, path):
        return _Lines(lines, read_yaml), Entries(path, notes)
    if is_json(lines, path):
        raise UserError(f"{path.name} is JSON. Save the lexicon as CSV, with a word and its score in each row.")
    comments = {
        index for index, line in enumerate(lines) if _COMMENT.fullmatch(line) and index + 1 != options.header_row
    }
    if remarks := sum(any(map(str.isalnum, lines[index])) for index in comments):
        notes.append(f"Skipped {counted(remarks, 'comment line')}.")
    lines = ["" if index in comments else line for index, line in enumerate(lines)]
    if not any(map(str.strip, lines)):
        raise UserError(f"{path.name} has no entries. Write one word a line.")
    if options.layout == "liwc" or (not options.layout and is_liwc(lines)):
        return _Lines(lines, read_liwc), Entries(path, notes)
    if not (workbook or options.layout) and is_wordstat(lines, path):
        return _Lines(lines, read_wordstat), Entries(path, notes)
    if workbook:
        grid = Grid([Row(row.number, []) if row.number - 1 in comments else row for row in workbook.rows], notes)
    else:
        grid = _cut(lines, path, options, notes)
    if options.header_row is None:
        grid = _without_title(grid)
        options = replace(options, header_row=0) if options.layout == "lists-across" else options
    table = table_of(grid, path, options, (options.word_column, *options.columns), column_names.WORD, ragged=True)
    if not table.header and (options.layout == "lists" or (not options.layout and has_a_list_per_column(table))):
        first = next(row.number for row in table.rows if row.filled)
        table = table_of(grid, path, replace(options, header_row=first), (), ())
    return table, Entries(path, table.notes)


def _cut(lines: list[str], path: Path, options: LexiconFormat, notes: list[str]) -> Grid:
    separator = separator_of(lines, path, options)
    if (
        not options.separator
        and options.layout != "words"
        and separator in (ONE_COLUMN, ",")
        and _has_spaced_scores(lines)
    ):
        return Grid([Row(row, _cut_at_spaces(line)) for row, line in enumerate(lines, 1)], notes, " ")
    if separator != ONE_COLUMN:
        return cut(lines, separator, path, notes)
    # Line by line, since no entry spans lines, whatever its quotation marks suggest.
    words = (re.sub(r'^"(.+)"$', r"\1", line.strip()) for line in lines)
    return Grid([Row(row, [word]) for row, word in enumerate(words, 1)], notes, ONE_COLUMN)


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


def _without_title(grid: Grid) -> Grid:
    """Above a plain list, a title is a few words, followed by an empty line or by a header."""
    top = [row for row in grid.rows[:PREAMBLE_ROWS] if row.filled]
    first = next((index for index, row in enumerate(top) if " " not in "".join(row.cells)), 0)
    if not first or any(row.filled > 1 for row in top):
        return grid
    title = "".join(top[0].cells)
    has_gap = top[first].number > top[first - 1].number + 1
    if not (
        column_names.is_exactly("".join(top[first].cells), column_names.WORD) or (has_gap and title.count(" ") > 1)
    ):
        return grid
    rows = [row if row.number >= top[first].number else Row(row.number, []) for row in grid.rows]
    return replace(grid, rows=rows, notes=[*grid.notes, f"Skipped the title {quoted(title)}."])


def _read_table(table: Table, options: LexiconFormat, entries: Entries) -> None:
    rows = [row for row in table.rows if row.filled and not table.repeats_header(row)]
    if not rows:
        raise UserError(f"{table.path.name} has a header and no entries. Write one word a line below it.")
    if long := next(filter(table.overflows, rows), None):
        raise UserError(
            f"Line {long.number} of {table.path.name} has more cells than the header. Put quotes around a word "
            "or a number that holds the separator, or write decimal points."
        )
    chosen = [table.position(name, mention("lexicon-column")) for name in options.columns]
    is_one_line = len(rows) == 1 and rows[0].filled > 2 and not any(map(is_number, rows[0].cells))  # good, great, fine
    if (
        not table.header
        and not options.word_column
        and (options.layout == "words" or (not options.layout and is_one_line))
    ):
        _read_lists([("listed", [row.cells[c] for c in chosen] if chosen else row.cells) for row in rows], entries)
    elif options.layout == "lists-across":
        _read_lists([(row.cell(0), row.cells[1:]) for row in rows if row.cell(0)], entries)
    elif options.layout == "lists" or (not options.layout and has_a_list_per_column(table)):
        heads = enumerate(table.header.cells if table.header else ())
        columns = chosen or [c for c, name in heads if name and not column_names.suggests(name, column_names.REMARK)]
        _read_lists([(table.names[column], [row.cell(column) for row in rows]) for column in columns], entries)
        entries.notes.append(f"Read a list from each of {listed(table.names[column] for column in columns)}.")
    elif not options.layout and known_lexicons.is_sentiws(table):
        known_lexicons.read_sentiws(table, entries)
    elif not options.layout and known_lexicons.is_loughran_mcdonald(table):
        known_lexicons.read_loughran_mcdonald(table, chosen, entries)
    else:
        roles = roles_of(table, options)
        if not (table.header or options.layout or options.columns or options.separator):
            _refuse_split_decimals(table, roles)
        _read_rows(table, rows, roles, entries)


def _read_lists(lists: list[tuple[str, list[str]]], entries: Entries) -> None:
    for category, words in lists:
        for word in filter(None, words):
            entries.add(word, entries.column(category), 1)


def _refuse_split_decimals(table: Table, roles: Roles) -> None:
    if table.separator == "," and len(roles.scores) == 2:
        whole, fraction = (table.columns[column] for column in roles.scores)
        if all(cell.lstrip("+-").isdigit() for cell in whole) and all(map(str.isdigit, fraction)):
            raise UserError(
                f"In {table.path.name}, a pair such as {whole[0]},{fraction[0]} may be two scores or one with a "
                f"decimal comma. Set {mention('lexicon-layout')} to scores, or write decimal points."
            )


def _read_rows(table: Table, rows: list[Row], roles: Roles, entries: Entries) -> None:
    used = (roles.word, *roles.scores, *roles.categories)
    if roles.is_translated:
        entries.notes.append(f"Took the translations in {quoted(table.names[roles.word])} as the words.")
    if unused := [table.names[column] for column in table.columns if column not in used]:
        entries.notes.append(f"Left out {listed(unused)}.")
    if roles.scores and _ends_with_total(rows, roles):
        entries.notes.append(f"Skipped the total in row {rows.pop().number}.")
    values = _values_by_spelling(rows, roles.scores, entries)
    written = [table.header.cell(column) if table.header else "" for column in roles.scores]
    names = [
        name or ("score" if len(written) == 1 else table.names[c])
        for name, c in zip(written, roles.scores, strict=True)
    ]
    if len(set(map(class_identity, names))) < len(names):
        raise UserError(f"Two columns of {table.path.name} have the same name. Rename one.")
    entries.check_size(len(rows), len(names))
    plain_columns = [] if roles.categories else [entries.column(name) for name in names or ["listed"]]
    for row in rows:
        word = row.cell(roles.word)
        cells = [row.cell(column) for column in roles.scores]
        categories = [name for c in roles.categories for name in re.split("[,;|]", row.cell(c)) if name.strip()]
        categories = [name for name in categories if not SPREADSHEET_ERROR.fullmatch(name)]
        if not word or (roles.is_translated and word == "NO TRANSLATION"):  # as the NRC marks a gap
            entries.skip(row.number, "no word")
        elif cells == [""]:
            entries.skip(row.number, "no score")
        elif any(cell not in values for cell in cells):
            entries.skip(row.number, "a score that is no number")
        elif not roles.categories:
            for column, value in zip(plain_columns, [values[cell] for cell in cells] or [1], strict=True):
                entries.add(word, column, value)
        elif not categories:
            entries.skip(row.number, "no category")
        else:
            for name in categories:
                entries.add(word, entries.column(name), values[cells[0]] if cells else 1)


def _ends_with_total(rows: list[Row], roles: Roles) -> bool:
    if len(rows) < 3 or folded(rows[-1].cell(roles.word)).rstrip(":") not in ("total", "grand total", "sum"):
        return False
    *values, last = (number(row.cell(roles.scores[0])) or 0 for row in rows)
    return math.isclose(sum(values), last, rel_tol=1e-6)


def _values_by_spelling(rows: list[Row], scores: list[int], entries: Entries) -> dict[str, float]:
    """Every spelling of a score in the file. They are read together: `0,5` settles what `1,234` means."""
    first_rows = {row.cell(column): row.number for row in reversed(rows) for column in scores}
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
