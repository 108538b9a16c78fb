"""A captioner as a kind of model; see `condattn.kinds.Kind`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from condattn.caption.config import FORMAT_VERSION, CaptionConfig
from condattn.core.hardware import take_over_process
from condattn.core.progress import Watcher
from condattn.resources.catalogue import terms_of
from condattn.runs.record import summary

if TYPE_CHECKING:
    from condattn.caption.captioner import Captioner

__all__ = ["FORMAT_VERSION", "execute", "export_warning", "load", "summary", "words_of_rows"]


def load(folder: Path) -> "Captioner":
    from condattn.caption.checkpoint import load_captioner

    return load_captioner(folder)


def export_warning(folder: Path) -> str | None:
    return None


def words_of_rows(folder: Path) -> str | None:
    return "its vocabulary, from your captions" if summary(folder).terms == terms_of(None) else None


def execute(order: dict[str, Any], watcher: Watcher) -> Path:
    from condattn.caption.run import train_and_save

    config = CaptionConfig(**order["config"])
    take_over_process(config.device, "fp32")
    return train_and_save(config, None, watcher)[0]
