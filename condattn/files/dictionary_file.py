"""A bilingual dictionary: a word and one of its translations in each row."""

from collections import Counter
from pathlib import Path

from condattn.core.errors import UserError
from condattn.core.numerals import is_number
from condattn.core.wording import counted
from condattn.files.grid import TableFormat
from condattn.files.table import read_grid


def read_dictionary(path: Path, options: TableFormat | None = None) -> tuple[list[tuple[str, str]], list[str]]:
    """From the first two columns that hold words, with notes. A header is one more pair, and seldom a known one."""
    grid = read_grid(path, options or TableFormat())
    rows = [row for row in grid.rows if row.filled]
    filled = Counter(at for row in rows for at, cell in enumerate(row.cells) if cell and not is_number(cell))
    columns = sorted(column for column, count in filled.items() if 2 * count >= len(rows))
    if len(columns) < 2:  # parted by spaces, as MUSE's are
        split = [[word for word in " ".join(row.cells).split() if not is_number(word)] for row in rows]
    else:
        split = [list(filter(None, map(row.cell, columns[:2]))) for row in rows]
    pairs = [(words[0], words[1]) for words in split if len(words) == 2]
    if not pairs or 2 * len(pairs) < len(rows):
        raise UserError(
            f"Most rows of {path.name} are no pair of words. Write a word and one translation in each, with a tab, a "
            "comma or a space between."
        )
    notes = list(grid.notes)
    if len(pairs) < len(rows):
        notes.append(f"Skipped {counted(len(rows) - len(pairs), 'row')} that held no pair.")
    if len(columns) > 2:
        notes.append("Took the first two columns of words.")
    return pairs, notes
