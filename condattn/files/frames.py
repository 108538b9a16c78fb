"""Data frames, dicts and lists as tables for the readers. Nothing is written to disk."""

import datetime
import math
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from condattn.core.errors import unknown
from condattn.core.wording import folded
from condattn.files.codebook_file import COLUMNS, DESCRIPTION, KEYWORDS, written_keywords
from condattn.files.grid import Grid
from condattn.files.in_memory import InMemory
from condattn.files.json_lines import grid_of_records


def as_table(value: Any, name: str) -> str:
    """A path, a data frame, or a list of texts. `name` is what messages and records call the last two."""
    if isinstance(value, str):
        return value
    if isinstance(value, PathLike):
        return str(value)
    frame = value if isinstance(value, pd.DataFrame) else pd.DataFrame({"text": list(value)})
    return InMemory.named(name, _grid_of(frame, name))


def as_tables(values: Iterable[Any], name: str) -> list[str]:
    """Several are numbered: `data-1`, `data-2`."""
    tables = list(values)
    if len(tables) == 1:
        return [as_table(tables[0], name)]
    return [as_table(table, f"{name}-{number}") for number, table in enumerate(tables, 1)]


def as_lexicons(given: Any) -> list[str]:
    """One lexicon or a list of them. Each is a name, a path, a data frame, a set of words or a dict."""
    is_one = isinstance(given, str | PathLike | Mapping | set | frozenset | pd.DataFrame | pd.Series | pd.Index)
    lexicons = [given] if is_one else given
    return as_tables(
        (each if isinstance(each, str | PathLike) else _lexicon_frame(each) for each in lexicons), "lexicon"
    )


def as_codebook(given: Any) -> str:
    """A name, a path, a data frame, a list of classes, or a dict by class.

    Its values are keywords, as a list or with commas between them, or dicts with `keywords` and `description`.
    """
    if isinstance(given, str | PathLike | pd.DataFrame):
        return as_table(_lexicon_frame(given) if isinstance(given, pd.DataFrame) else given, "codebook")
    rows = []
    for name, about in (given if isinstance(given, Mapping) else dict.fromkeys(given)).items():
        cells = dict(about) if isinstance(about, Mapping) else {KEYWORDS: about}
        if strays := sorted(map(str, cells.keys() - {KEYWORDS, DESCRIPTION})):
            raise unknown(f"key of the class {name!r}", strays[0], [KEYWORDS, DESCRIPTION])
        keywords = cells.get(KEYWORDS)
        if isinstance(keywords, set | frozenset):
            keywords = sorted(keywords)
        if keywords is not None and pd.api.types.is_list_like(keywords):
            keywords = written_keywords(tuple(map(str, keywords)))
        rows.append([str(name), keywords, cells.get(DESCRIPTION)])
    return as_table(pd.DataFrame(rows, columns=list(COLUMNS)), "codebook")


def _lexicon_frame(lexicon: Any) -> pd.DataFrame:
    if isinstance(lexicon, pd.DataFrame):
        has_words_in_index = pd.api.types.is_string_dtype(lexicon.index)
        return lexicon.rename_axis("word").reset_index() if has_words_in_index else lexicon
    if not hasattr(lexicon, "items"):
        return pd.DataFrame({"word": sorted(map(str, lexicon))})
    values = [value for _, value in lexicon.items()]
    if all(isinstance(value, Mapping) for value in values):  # word: {column: score}
        return pd.DataFrame.from_dict(dict(lexicon), orient="index").fillna(0).rename_axis("word").reset_index()
    if all(map(pd.api.types.is_list_like, values)):  # category: words
        pairs = [(word, category) for category, words in lexicon.items() for word in sorted(words)]
        return pd.DataFrame(pairs, columns=["word", "category"])
    is_scored = all(map(pd.api.types.is_number, values))
    return pd.DataFrame(lexicon.items(), columns=["word", "score" if is_scored else "category"])


def _grid_of(frame: pd.DataFrame, name: str) -> Grid:
    """As rows of JSON are read, since a cell may hold a list or a dict. Rows count from 1."""
    names = _distinct(frame.columns)
    rows = frame.itertuples(index=False, name=None)
    records = (dict(zip(names, map(_plain, row), strict=True)) for row in rows)
    return grid_of_records(enumerate(records, 1), Path(f"{name}.frame"), [])


def _distinct(columns: Iterable[Any]) -> list[str]:
    names: dict[str, str] = {}
    for number, name in enumerate(map(str, columns), 1):
        while folded(name) in names:
            name = f"{name} ({number})"
        names[folded(name)] = name
    return list(names.values())


def _plain(value: Any) -> Any:
    """None, a truth value, a text, or a list or dict of those. Any other value is the text that Python shows."""
    match value:
        case str():
            return value
        case bool() | np.bool_():
            return bool(value)
        case float() | np.floating():
            return repr(float(f"{value:.15g}")) if math.isfinite(value) else None  # so that 0.1 + 0.2 is 0.3
        case Mapping():
            return {str(key): _plain(each) for key, each in value.items()}
        case set() | frozenset():
            return [_plain(each) for each in sorted(value, key=str)]
        case _ if pd.api.types.is_list_like(value):
            return [_plain(each) for each in value]
        case _ if pd.isna(value):
            return None
        case datetime.datetime():
            return str(value).removesuffix(" 00:00:00")  # in its own zone, so that it stays in its day and month
    return str(value)
