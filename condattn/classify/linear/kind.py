"""A linear classifier's checkpoint as a kind of its own. Only a study makes one."""

from pathlib import Path
from typing import Any

from condattn.classify.kind import execute
from condattn.classify.linear import FORMAT_VERSION, LINEAR, TERMS
from condattn.classify.linear.record import LinearRecord
from condattn.core.checkpoint import RECORD, damaged
from condattn.core.model_store import ModelSummary
from condattn.core.storage import from_plain, read_json
from condattn.runs.kind import Kind
from condattn.runs.record import named_score
from condattn.text.features import export_warning


def load(folder: Path) -> Any:
    from condattn.classify.linear.model import load_linear

    return load_linear(folder)


def words_of_rows(folder: Path) -> str | None:
    return "TF-IDF's vocabulary" if read_json(folder / TERMS) else None


def summary(folder: Path) -> ModelSummary:
    try:
        record = from_plain(LinearRecord, read_json(folder / RECORD))
    except (OSError, ValueError) as error:
        raise damaged(folder, f"{RECORD} cannot be read") from error
    text = f"cross-validated {named_score(record.metric, record.score)}"
    return ModelSummary(record.name, record.metric, record.score, text, record.lexicons, record.terms)


KIND = Kind(LINEAR, FORMAT_VERSION, load, summary, execute, export_warning, words_of_rows)
