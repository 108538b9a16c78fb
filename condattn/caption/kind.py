"""A captioner as a kind of model."""

from pathlib import Path
from typing import Any

from condattn.caption.config import CAPTIONER, FORMAT_VERSION, CaptionConfig
from condattn.core.hardware import take_over_process
from condattn.core.progress import Watcher
from condattn.core.storage import from_plain
from condattn.resources.catalogue import terms_of
from condattn.runs.kind import Kind
from condattn.runs.record import summary


def load(folder: Path) -> Any:
    from condattn.caption.checkpoint import load_captioner

    return load_captioner(folder)


def words_of_rows(folder: Path) -> str | None:
    return "its vocabulary, from your captions" if summary(folder).terms == terms_of(None) else None


def execute(order: dict[str, Any], watcher: Watcher) -> Path:
    from condattn.caption.run import train_and_save

    config = from_plain(CaptionConfig, order["config"])
    take_over_process(config.device, "fp32")
    folder, _ = train_and_save(config, None, watcher)
    return folder


KIND = Kind(CAPTIONER, FORMAT_VERSION, load, summary, execute, words_of_rows=words_of_rows)
