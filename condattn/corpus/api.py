"""`condattn.Corpus`."""

from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from condattn.classify.in_memory import as_files
from condattn.core.errors import unknown
from condattn.core.progress import PythonWatcher
from condattn.core.settings import declared
from condattn.corpus import tasks
from condattn.corpus.concordance import Hit
from condattn.corpus.config import CorpusFile, NextConfig
from condattn.corpus.growing import Candidate
from condattn.corpus.labelled import SHEET
from condattn.corpus.source import Source
from condattn.files.sheets import beside

Out = str | Path | None


class Corpus:
    """Many texts: a file, a data frame, or a list of them.

    It and its methods take their commands' flags with underscores, and lexicons as `condattn.train` does. Each method
    gives a data frame, with shares as fractions, and with `out` also writes what its command would. `row` counts from
    1, and in a file as a spreadsheet does.
    """

    def __init__(self, texts: Any, *, jobs: int | None = None, scheduler: str | None = None, **reading: Any) -> None:
        if strays := [name for name in reading if name not in declared(CorpusFile)]:
            raise unknown("setting", strays[0], declared(CorpusFile))
        self._reading, self._jobs, self._scheduler = reading | {"input": _file(texts)}, jobs, scheduler
        self._source()  # so that a file that cannot be read is refused here

    def _source(self) -> Source:
        return tasks.open_source(self._reading, PythonWatcher(), self._jobs, self._scheduler)

    def score(self, lexicons: Any = None, *, out: Out = None, **settings: Any) -> pd.DataFrame:
        """A row a text: its words, and each column as a share of them or as a mean value."""
        scoring, rows = tasks.score(self._source(), _settings(settings, lexicons=lexicons)), []
        for block, scored in scoring.blocks(_path(out)):
            for text, record in zip(block.texts, scoring.records(block, scored), strict=True):
                scores, chances = record.pop("scores"), record.pop("probabilities", {})
                row = {"row": record["row"], "text": text, "words": record["words"]} | scores | record
                rows.append(row | {f"p({label})": chance for label, chance in chances.items()})
        return pd.DataFrame(rows)

    def find(self, *patterns: str | list[str], **settings: Any) -> pd.DataFrame:
        """A row a hit, of words and phrases with wildcards, or of `lexicons`."""
        words = [word for each in patterns for word in ([each] if isinstance(each, str) else each)]
        hits = tasks.find(self._source(), _settings(settings, patterns=words or None))
        return pd.DataFrame(list(hits), columns=list(Hit._fields))

    def shares(self, data: Any, *, out: Out = None, **settings: Any) -> pd.DataFrame:
        """A row for each group and class. `attrs["differences"]` has those between the groups, as records."""
        found = tasks.shares(self._source(), _settings(settings, data=data), _path(out))
        frame = pd.DataFrame(map(asdict, found.shares))
        frame.attrs["differences"] = list(map(asdict, found.differences))
        return frame

    def next(self, model: Any = None, rows: int | None = None, *, out: Out = None, **settings: Any) -> pd.DataFrame:
        """The rows to label next. Fill in `label`, and the frame reads back in as `data`."""
        source, values = self._source(), _settings(settings, model=model, rows=rows)
        picks = tasks.next_rows(source, values, _path(out))
        how = values.get("pick", NextConfig.pick)
        columns = beside(SHEET, source.stream.other_columns)
        return pd.DataFrame([(each.row, each.text, None, how, *each.others) for each in picks], columns=columns)

    def grow(self, lexicon: Any = None, *, out: Out = None, **settings: Any) -> pd.DataFrame:
        """A row a word, the best first, for a lexicon or a list of words."""
        is_list = isinstance(lexicon, list | tuple)
        values = _settings(settings, **{"seeds" if is_list else "lexicons": lexicon})
        values["lexicon"] = values.pop("lexicons", [None])[0]
        return pd.DataFrame(tasks.grow(self._source(), values, _path(out)), columns=list(Candidate._fields))


def _path(out: Out) -> Path | None:
    return Path(out).expanduser() if out else None


def _file(table: Any) -> str:
    if isinstance(table, str | PathLike):
        return str(table)
    frame = table if isinstance(table, pd.DataFrame) else pd.DataFrame({"text": list(table)})
    # As they are shown, since JSON would move a time with a zone to UTC, and so perhaps to another day.
    times = frame.select_dtypes(["datetimetz"]).columns
    return str(as_files(frame.astype(dict.fromkeys(times, str)), {})["data"])


def _settings(settings: dict[str, Any], **own: Any) -> dict[str, Any]:
    values = {name: value for name, value in (settings | own).items() if value is not None}
    if (data := values.pop("data", None)) is not None:
        data = list(map(_file, data if isinstance(data, list | tuple) else [data]))
    if "model" in values:  # what `condattn.train` gives knows its folder
        values["model"] = getattr(values["model"], "checkpoint", values["model"])
    return as_files(None, values) | ({"data": data} if data else {})
