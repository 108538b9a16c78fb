"""A reader as a kind of model."""

from pathlib import Path
from typing import Any

from condattn.core.hardware import take_over_process
from condattn.core.progress import Watcher
from condattn.core.storage import from_plain
from condattn.qa.config import FORMAT_VERSION, READER, QAConfig
from condattn.runs.kind import Kind
from condattn.runs.record import summary
from condattn.text.features import export_warning
from condattn.text.held_words import in_vectors


def load(folder: Path) -> Any:
    from condattn.qa.checkpoint import load_reader

    return load_reader(folder)


def execute(order: dict[str, Any], watcher: Watcher) -> Path:
    from condattn.qa.run import train_and_save

    config = from_plain(QAConfig, order["config"])
    take_over_process(config.device, "fp32")
    folder, _ = train_and_save(config, None, watcher)
    return folder


KIND = Kind(READER, FORMAT_VERSION, load, summary, execute, export_warning, in_vectors)
