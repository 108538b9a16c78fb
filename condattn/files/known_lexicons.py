"""Well-known lexicons whose tables mean something other than they seem to."""

import re
from collections.abc import Collection
from dataclasses import replace

from condattn.core.numerals import number
from condattn.core.wording import folded
from condattn.files.grid import Row
from condattn.files.lexicon_entries import Entries
from condattn.files.table import Table

PROVENANCE_COLUMNS = ("source", "confidence", "terms")  # of an entry, in the file that `condattn translate` writes
NOT_TO_PASS_ON = "not to be passed on"
_WORD_AND_CLASS = re.compile(r"([^|]+)\|[A-Z]+")
_FINANCIAL = re.compile(
    "negative|positive|uncertainty|litigious|constraining|superfluous|interesting|complexity|(strong.|weak.)?modal"
)
_MODALS = {1: "Strong modal", 2: "Moderate modal", 3: "Weak modal"}


def provenance_of(table: Table) -> dict[str, int]:
    """Where the columns of `PROVENANCE_COLUMNS` are, if this is a translated lexicon. Its own may be so named too."""
    last = {folded(name): column for column, name in enumerate(table.header.cells if table.header else ())}
    return {name: last[name] for name in PROVENANCE_COLUMNS} if last.keys() >= {"word", *PROVENANCE_COLUMNS} else {}


def without_columns(table: Table, dropped: Collection[int]) -> Table:
    """The apostrophe that keeps a face from being a formula goes too."""
    kept = [column for column in range(len(table.names)) if column not in dropped]
    rows = [
        Row(
            row.number,
            [re.sub("^'(?=[=+@-])", "", row.cell(column)) for column in kept] + row.cells[len(table.names) :],
        )
        for row in table.rows
        if not table.repeats_header(row)
    ]
    header = table.header and Row(table.header.number, list(map(table.header.cell, kept)))
    return replace(table, names=tuple(table.names[column] for column in kept), header=header, rows=rows)


def is_sentiws(table: Table) -> bool:
    return all(_WORD_AND_CLASS.fullmatch(row.cell(0)) and number(row.cell(1)) is not None for row in table.sample)


def read_sentiws(table: Table, entries: Entries) -> None:
    """`word|POS`, a weight, and the word's inflections."""
    for row in filter(lambda row: row.filled, table.rows):
        if (weight := number(row.cell(1))) is None:
            entries.skip(row.number, "a score that is no number")
            continue
        for form in dict.fromkeys([row.cell(0).partition("|")[0], *row.cell(2).split(",")]):
            if form.strip():
                entries.add(form.strip(), entries.column("score"), weight)
    entries.notes.append("Read as SentiWS: each word and its inflections get its weight.")


def is_loughran_mcdonald(table: Table) -> bool:
    return {"word", "litigious", "doc count"} <= {folded(name).replace("_", " ") for name in table.names}


def read_loughran_mcdonald(table: Table, chosen: list[int], entries: Entries) -> None:
    """A category's cell holds the year in which the word was added, or minus the year in which it was removed."""
    columns = chosen or [column for column, name in enumerate(table.names) if _FINANCIAL.fullmatch(folded(name))]
    word = table.position("word", "")
    for column in columns:
        name = table.names[column]
        for row in table.rows:
            if row.cell(column) != "0" and row.cell(word) and (value := number(row.cell(column)) or 0) > 0:
                category = _MODALS.get(int(value), name) if folded(name) == "modal" else name
                entries.add(row.cell(word), entries.column(category), 1)
    entries.notes.append("Read as Loughran and McDonald's dictionary: its categories, without the counts and years.")
