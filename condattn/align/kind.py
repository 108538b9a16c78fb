"""An alignment as a kind of model."""

from pathlib import Path
from typing import Any

from condattn.align.config import AlignConfig
from condattn.align.record import ALIGNMENT, FORMAT_VERSION, read_align_record
from condattn.core.checkpoint import RECORD
from condattn.core.hardware import take_over_process
from condattn.core.model_store import ModelSummary
from condattn.core.progress import Watcher
from condattn.core.storage import from_plain, to_plain
from condattn.jobs.job import Job, start_once
from condattn.runs.kind import Kind


def load(folder: Path) -> Any:
    from condattn.align.checkpoint import load_alignment

    return load_alignment(folder)


def summary(folder: Path) -> ModelSummary:
    record = read_align_record(folder / RECORD)
    variant = f"alignment from {record.config.start_in_words}"
    return ModelSummary(variant, "precision_at_1", record.precision_at_1, record.score_text, [], "those of its vectors")


def execute(order: dict[str, Any], watcher: Watcher) -> Path:
    from condattn.align.run import align_and_save

    take_over_process("cpu", "fp32")
    folder, _ = align_and_save(from_plain(AlignConfig, order["config"]), None, watcher)
    return folder


def start_alignment(config: AlignConfig) -> Job:
    return start_once(" to ".join(config.names), [{"kind": ALIGNMENT, "config": to_plain(config)}], "objective")


KIND = Kind(ALIGNMENT, FORMAT_VERSION, load, summary, execute)
