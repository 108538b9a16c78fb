"""From the arguments of a Python function to the settings that its command would have."""

from pathlib import Path
from typing import Any

from condattn.files.frames import as_codebook, as_lexicons, as_table
from condattn.files.in_memory import InMemory
from condattn.resources import library


def as_settings(source: Any, settings: dict[str, Any]) -> dict[str, Any]:
    """`source` is a function's first argument: a dataset's name, a path or a data frame."""
    values = dict(settings)
    if _is_a_name(source):
        values["dataset"] = source
    elif source is not None:
        values["data"] = source
    for name in ("data", "test_data", "unlabelled"):
        if values.get(name) is not None:
            values[name] = as_table(values[name], name)
    if values.get("lexicons") is not None:
        values["lexicons"] = as_lexicons(values["lexicons"])
    if values.get("codebook") is not None:
        values["codebook"] = as_codebook(values["codebook"])
    return values


def _is_a_name(source: Any) -> bool:
    """Also a mistyped one, so that the message lists the names."""
    if not isinstance(source, str) or isinstance(source, InMemory):
        return False
    return library.is_named("dataset", source) or not Path(source).is_file()
