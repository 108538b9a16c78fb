"""Data frames, dicts and lists, written as files, so that they are read like any other and can be found again."""

import csv
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, TypeGuard

import pandas as pd

from condattn.core import paths
from condattn.core.storage import stored_by_content
from condattn.resources import library

_SINGLE = (str, PathLike, Mapping, set, frozenset)


def as_files(source: Any, settings: dict[str, Any], folder: Path | None = None) -> dict[str, Any]:
    """`source` is a function's first argument: a dataset's name, a path or a data frame."""
    values = dict(settings)
    if source is not None:
        is_file = not isinstance(source, str) or (not library.is_named("dataset", source) and Path(source).is_file())
        values["data" if is_file else "dataset"] = source
    folder = folder or paths.home() / "uploads"
    for name in ("data", "test_data"):
        if _is_frame(frame := values.get(name)):
            lines = frame.rename(columns=str).to_json(orient="records", lines=True, date_format="iso")
            values[name] = _stored(folder, f"{name}.jsonl", lines)
    if (lexicons := values.get("lexicons")) is not None:
        each = [lexicons] if isinstance(lexicons, _SINGLE) or hasattr(lexicons, "to_numpy") else list(lexicons)
        names = (f"lexicon-{number}.csv" if len(each) > 1 else "lexicon.csv" for number in range(1, len(each) + 1))
        values["lexicons"] = [
            one if isinstance(one, str | PathLike) else _stored(folder, name, _lexicon_csv(one))
            for one, name in zip(each, names, strict=True)
        ]
    return values


def _is_frame(value: object) -> TypeGuard[pd.DataFrame]:
    return isinstance(value, pd.DataFrame)


def _lexicon_csv(lexicon: Any) -> str:
    if _is_frame(lexicon):
        has_words_in_index = pd.api.types.is_string_dtype(lexicon.index)
        table = lexicon.rename_axis("word").reset_index() if has_words_in_index else lexicon
    elif not hasattr(lexicon, "items"):
        table = pd.DataFrame({"word": sorted(map(str, lexicon))})
    elif all(isinstance(value, Mapping) for _, value in lexicon.items()):  # word: {column: score}
        table = pd.DataFrame.from_dict(dict(lexicon), orient="index").fillna(0).rename_axis("word").reset_index()
    elif all(pd.api.types.is_list_like(value) for _, value in lexicon.items()):  # category: words
        pairs = [(word, category) for category, words in lexicon.items() for word in sorted(words)]
        table = pd.DataFrame(pairs, columns=["word", "category"])
    else:
        is_scored = all(pd.api.types.is_number(value) for _, value in lexicon.items())
        table = pd.DataFrame(lexicon.items(), columns=["word", "score" if is_scored else "category"])
    return str(table.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC))  # quoted, so that no entry reads as a comment


def _stored(folder: Path, name: str, text: str) -> Path:
    return stored_by_content(folder, name, text.encode(errors="replace"))
