"""Input past these is refused at once. docs/your-data.md lists them."""

from pathlib import Path

from condattn.core.errors import UserError

FILE_BYTES = 500 * 2**20  # a dataset or lexicon file
ROWS = 2_000_000
TEXT_CHARACTERS = 100_000
LINE_CHARACTERS = 5_000_000  # of a table, whose other columns may be longer than a text
CLASSES = 100
LEXICON_COLUMNS = 2_000
LEXICON_CELLS = 100_000_000  # entries times columns
UNPACKED_BYTES = 2 * 2**30  # a workbook or a model's zip
VECTOR_BYTES = 20 * 2**30  # a vector file, unpacked
VECTOR_DIMENSIONS = 4_096
QUESTION_CHARACTERS = 1_000
PICTURE_BYTES = 100 * 2**20
PICTURE_PIXELS = 64_000_000
PICTURES = 200_000
LEAST_RUNS_FOR_A_VERDICT = 5


def too_large(path: Path, most_bytes: int) -> UserError:
    return UserError(f"{path.name} holds more than the limit of {most_bytes // 2**20:,} MB. Use a part of it.")


def too_many_rows(path: Path) -> UserError:
    return UserError(f"{path.name} has more than the limit of {ROWS:,} rows. Use a part of it.")


def too_long(path: Path, row: int) -> UserError:
    return UserError(
        f"Row {row} of {path.name} holds a text longer than the limit of {TEXT_CHARACTERS:,} characters. "
        "Shorten it, or look there for a quotation mark that is never closed."
    )
