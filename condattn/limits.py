"""Input past these is refused at once. docs/your-data.md lists them."""

FILE_BYTES = 500 * 2**20  # a dataset or lexicon file
ROWS = 2_000_000
TEXT_CHARACTERS = 100_000
CLASSES = 100
LEXICON_COLUMNS = 2_000
LEXICON_CELLS = 100_000_000  # entries times columns
UNPACKED_BYTES = 2 * 2**30  # a workbook or a model's zip
VECTOR_BYTES = 20 * 2**30  # a vector file, unpacked
VECTOR_DIMENSIONS = 4_096
