"""A reader as a kind of model; see `condattn.kinds.Kind`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from condattn.core.hardware import take_over_process
from condattn.core.progress import Watcher
from condattn.qa.config import FORMAT_VERSION, QAConfig
from condattn.runs.record import summary
from condattn.text.features import export_warning
from condattn.text.held_words import in_vectors as words_of_rows

if TYPE_CHECKING:
    from condattn.qa.answers import Reader

__all__ = ["FORMAT_VERSION", "execute", "export_warning", "load", "summary", "words_of_rows"]


def load(folder: Path) -> "Reader":
    from condattn.qa.checkpoint import load_reader

    return load_reader(folder)


def execute(order: dict[str, Any], watcher: Watcher) -> Path:
    from condattn.qa.run import train_and_save

    config = QAConfig(**order["config"])
    take_over_process(config.device, "fp32")
    return train_and_save(config, None, watcher)[0]
