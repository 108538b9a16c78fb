"""A bilingual dictionary: a word and one of its translations in each row."""

from pathlib import Path

from condattn.core.errors import UserError
from condattn.core.wording import counted
from condattn.resources.files.grid import TableFormat
from condattn.resources.files.numerals import is_number
from condattn.resources.files.table import read_grid


def read_dictionary(path: Path) -> tuple[list[tuple[str, str]], list[str]]:
    """Also gives notes. A header stays as one more pair, whose words are seldom both known."""
    grid = read_grid(path, TableFormat())
    rows = [[cell for cell in row.cells if cell and not is_number(cell)] for row in grid.rows]  # less counts and scores
    if 2 * sum(len(cells) == 1 for cells in rows) > sum(map(bool, rows)):  # parted by spaces, as MUSE's are
        rows = [" ".join(cells).split() for cells in rows]
    pairs, others = (
        [(cells[0], cells[1]) for cells in rows if len(cells) == 2],
        sum(len(cells) not in (0, 2) for cells in rows),
    )
    if others >= len(pairs):
        raise UserError(
            f"Most rows of {path.name} hold more or less than two words. Write a word and one translation in each, "
            "with a tab, a comma or a space between."
        )
    return pairs, grid.notes + [f"Skipped {counted(others, 'row')} of more or less than two words."] * bool(others)
