"""What the records of an experiment from an earlier release lack: a date, and a jackknife."""

from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import lru_cache
from pathlib import Path

from condattn.classify.record import RunRecord
from condattn.classify.scores import jackknife_of
from condattn.core.storage import read_json
from condattn.data.targets import Target

_UNREADABLE = (OSError, ValueError, LookupError, TypeError, AttributeError)


def migrated(record: RunRecord, file: Path) -> RunRecord:
    """One that was passed on without its predictions gets no jackknife, and is judged by Welch's test."""
    if record.jackknife:
        return record
    changed = file.stat().st_mtime
    predictions = file.parent.parent / "predictions" / file.name
    jackknife = _from_predictions(predictions, record.target, record.metric, changed) if predictions.exists() else []
    return replace(record, date=record.date or date.fromtimestamp(changed).isoformat(), jackknife=jackknife)


@lru_cache(maxsize=4096)
def _from_predictions(path: Path, target: Target, metric: str, version: float) -> list[float]:
    with suppress(*_UNREADABLE):
        stored = read_json(path)
        return jackknife_of(target, stored["truth"], stored["predicted"], metric)
    return []
