"""Flags that several commands share."""

from typing import Annotated

from typer import Argument, Option

from condattn.resources.files.dataset_file import DataFile

Checkpoint = Annotated[str, Argument(help="A checkpoint folder, or a name from `condattn models list`.")]
Data = Annotated[str | None, Option(metavar="FILE", help="Labelled texts: CSV, TSV, Excel or JSON Lines.")]
TextColumn = Annotated[str | None, Option(metavar="C", help="The column of texts. Guessed if not given.")]
LabelColumn = Annotated[str | None, Option(metavar="C", help="The column of labels. Guessed if not given.")]
SplitColumn = Annotated[str | None, Option(metavar="C", help='A column of train, validation and test; "" for none.')]
TestData = Annotated[str | None, Option(metavar="FILE", help="A separate file of test rows.")]
Encoding = Annotated[str | None, Option(metavar="E", help="Needed unless UTF-8, UTF-16 or Windows-1252.")]
Sheet = Annotated[str | None, Option(help="Which sheet of a workbook.")]

_FILE_FLAGS = ("text_column", "label_column", "split_column", "test_data", "encoding", "sheet")


def data_file(path: str, flags: dict[str, object]) -> DataFile:
    """From a command's parsed flags."""
    return DataFile(path, *(None if flags.get(name) is None else str(flags[name]) for name in _FILE_FLAGS))
