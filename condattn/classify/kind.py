"""A classifier with attention as a kind of model."""

from pathlib import Path
from typing import Any

from condattn.classify.config import Config
from condattn.classify.record import FORMAT_VERSION
from condattn.classify.stored import current_record
from condattn.core.checkpoint import CLASSIFIER, RECORD
from condattn.core.hardware import take_over_process
from condattn.core.model_store import ModelSummary
from condattn.core.progress import Watcher
from condattn.resources.catalogue import terms_of
from condattn.runs.kind import Kind
from condattn.text.features import export_warning
from condattn.text.held_words import in_vectors


def load(folder: Path) -> Any:
    from condattn.classify.checkpoint import load_checkpoint

    return load_checkpoint(folder)


def summary(folder: Path) -> ModelSummary:
    record = current_record(folder / RECORD)
    terms = terms_of(record.config.dataset)
    score = record.score if record.test else None
    return ModelSummary(record.config.variant, record.metric, score, record.score_text, record.lexicons, terms)


def execute(order: dict[str, Any], watcher: Watcher) -> Path | None:
    from condattn.classify.experiments.folder import Experiment
    from condattn.classify.experiments.plan import Plan
    from condattn.classify.experiments.runner import run_all
    from condattn.classify.inputs import read_inputs
    from condattn.classify.run import train_and_save

    if "config" in order:
        config = Config.from_json(order["config"])
        take_over_process(config.device, config.precision)
        return train_and_save(read_inputs(config), None, watcher).checkpoint
    plan = Plan.from_json(order["plan"])
    take_over_process(plan.bases[0].device, plan.bases[0].precision)
    run_all(plan, plan.read_inputs(), Experiment(Path(order["folder"])), watcher)
    return None


KIND = Kind(CLASSIFIER, FORMAT_VERSION, load, summary, execute, export_warning, in_vectors)
