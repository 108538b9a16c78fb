"""What a kind of model tells the code that handles all kinds alike. Only loading and training import PyTorch."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from condattn.core.model_store import ModelSummary
from condattn.core.progress import Watcher


class Kind(NamedTuple):
    name: str
    format_version: int
    load: Callable[[Path], Any]
    summary: Callable[[Path], ModelSummary]
    execute: Callable[[dict[str, Any], Watcher], Path | None]  # one step of a job. Gives its checkpoint, if it made one
    export_warning: Callable[[Path], str | None] = lambda folder: None
    words_of_rows: Callable[[Path], str | None] = lambda folder: None  # what holds them in a checkpoint, if anything
