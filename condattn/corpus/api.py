"""`condattn.Corpus`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from condattn.core.errors import unknown
from condattn.core.progress import PythonWatcher
from condattn.core.settings import declared
from condattn.corpus import tasks
from condattn.corpus.concordance import Hit
from condattn.corpus.config import CorpusFile, NextConfig
from condattn.corpus.growing import Candidate
from condattn.corpus.source import Source
from condattn.files.coding_tools import SHEET
from condattn.files.frames import as_codebook, as_lexicons, as_table, as_tables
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
        self._reading = reading | {"input": as_table(texts, "corpus")}
        self._jobs = jobs
        self._scheduler = scheduler
        self._source()  # so that a file that cannot be read is refused here

    def _source(self) -> Source:
        return tasks.open_source(self._reading, PythonWatcher(), self._jobs, self._scheduler)

    def score(self, lexicons: Any = None, *, out: Out = None, **settings: Any) -> pd.DataFrame:
        """A row a text: its words, and each column as a share of them or as a mean value."""
        scoring = tasks.score(self._source(), _settings(lexicons=lexicons, **settings))
        rows = []
        for block, scored in scoring.blocks(_path(out)):
            for text, record in zip(block.texts, scoring.records(block, scored), strict=True):
                scores = record.pop("scores")
                scores |= {f"{name} negated": share for name, share in record.pop("negated", {}).items()}
                chances = record.pop("probabilities", {})
                row = {"row": record["row"], "text": text, "words": record["words"]} | scores | record
                rows.append(row | {f"p({label})": chance for label, chance in chances.items()})
        return pd.DataFrame(rows)

    def find(self, *patterns: str | list[str], **settings: Any) -> pd.DataFrame:
        """A row a hit, of words and phrases with wildcards, or of `lexicons`."""
        words = [word for each in patterns for word in ([each] if isinstance(each, str) else each)]
        hits = tasks.find(self._source(), _settings(**settings | {"patterns": words or None}))
        return pd.DataFrame(list(hits), columns=list(Hit._fields))

    def shares(self, data: Any, *, out: Out = None, **settings: Any) -> pd.DataFrame:
        """A row for each group and class. `attrs["differences"]` has those between the groups, as records."""
        found = tasks.shares(self._source(), _settings(data=data, **settings), _path(out))
        frame = pd.DataFrame(map(asdict, found.shares))
        frame.attrs["differences"] = list(map(asdict, found.differences))
        return frame

    def regress(
        self, data: Any, outcome: str | None = None, on: Any = (), *, out: Out = None, **settings: Any
    ) -> pd.DataFrame:
        """A row a term, the intercept first. For a class or a label, the coefficients are log odds."""
        found = tasks.regress(self._source(), _settings(data=data, outcome=outcome, on=on, **settings), _path(out))
        assert found.regression is not None
        return pd.DataFrame(map(asdict, found.regression.coefficients))

    def agreement(self, data: Any, *, out: Out = None, **settings: Any) -> pd.DataFrame:
        """One row, with alpha. `attrs["classes"]` and `attrs["disputes"]` have the rest, as records."""
        found, disputes = tasks.agreement(self._source(), _settings(data=data, **settings), _path(out))
        figures = asdict(found)
        classes = figures.pop("classes")
        frame = pd.DataFrame([figures])
        frame.attrs |= {"classes": classes, "disputes": [each._asdict() for each in disputes]}
        return frame

    def next(self, model: Any = None, rows: int | None = None, *, out: Out = None, **settings: Any) -> pd.DataFrame:
        """The rows to label next. Fill in `label`, and the frame reads back in as `data`."""
        source = self._source()
        values = _settings(model=model, rows=rows, **settings)
        picks = tasks.next_rows(source, values, _path(out))
        how = values.get("pick", NextConfig.pick)
        columns = beside(SHEET, source.stream.other_columns)
        return pd.DataFrame([(each.row, each.text, None, how, *each.others) for each in picks], columns=columns)

    def grow(self, lexicon: Any = None, *, out: Out = None, **settings: Any) -> pd.DataFrame:
        """A row a word, the best first, for a lexicon or a list of words."""
        values = _settings(**settings)
        if isinstance(lexicon, list | tuple):
            values["seeds"] = lexicon
        elif lexicon is not None:
            (values["lexicon"],) = as_lexicons(lexicon)
        return pd.DataFrame(tasks.grow(self._source(), values, _path(out)), columns=list(Candidate._fields))


def _path(out: Out) -> Path | None:
    return Path(out).expanduser() if out else None


def _settings(**given: Any) -> dict[str, Any]:
    """A method's arguments as its command's settings."""
    values = {name: value for name, value in given.items() if value is not None}
    if "data" in values:
        data = values["data"]
        values["data"] = as_tables(data if isinstance(data, list | tuple) else [data], "data")
    if "lexicons" in values:
        values["lexicons"] = as_lexicons(values["lexicons"])
    if "codebook" in values:
        values["codebook"] = as_codebook(values["codebook"])
    if hasattr(values.get("model"), "checkpoint"):  # what `condattn.train` gives
        values["model"] = values["model"].checkpoint
    return values
