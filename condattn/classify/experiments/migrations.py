"""What the records of an experiment from an earlier release lack: a date, and a jackknife."""

from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import lru_cache
from pathlib import Path

import numpy as np

from condattn.classify.config import MAIN, SHUFFLED
from condattn.classify.record import RunRecord
from condattn.classify.scores import jackknife_of
from condattn.classify.variants import BASELINE
from condattn.core.storage import read_json
from condattn.data.targets import Target

_UNREADABLE = (OSError, ValueError, LookupError, TypeError, AttributeError)
_GROUPS = 100


def migrated(record: RunRecord, file: Path) -> RunRecord:
    if record.jackknife:
        return record
    folder, changed = file.parent.parent, file.stat().st_mtime
    if (predictions := folder / "predictions" / file.name).exists():
        jackknife = _from_predictions(predictions, record.target, record.metric, changed)
    else:
        jackknife = _from_intervals(folder / "verdicts.json", record)
    return replace(record, date=record.date or date.fromtimestamp(changed).isoformat(), jackknife=jackknife)


@lru_cache(maxsize=4096)
def _from_predictions(path: Path, target: Target, metric: str, version: float) -> list[float]:
    with suppress(*_UNREADABLE):
        stored = read_json(path)
        return jackknife_of(target, stored["truth"], stored["predicted"], metric)
    return []


def _from_intervals(path: Path, record: RunRecord) -> list[float]:
    """Those that were passed on without predictions have each arm's interval against the judged variant.

    Each arm gets a wave with that variance, and a frequency of its own, so that no two cancel.
    """
    with suppress(*_UNREADABLE):
        *_, kept = (
            each for key, each in read_json(path)["verdicts"].items() if key.rpartition(" ")[0] == record.dataset
        )
        control = replace(record.config, arm=SHUFFLED).run_name(record.dataset)
        arm = "none" if record.config.variant == BASELINE else record.config.arm
        if arm == MAIN and (path.parent / "runs" / f"{control}.json").exists():
            return [record.score] * _GROUPS
        gap, frequency = kept["differences"][arm], 1 + list(kept["differences"]).index(arm)
        error = (gap["high"] - gap["low"]) / (100 * 2 * 1.96)
        wave = np.cos(2 * np.pi * frequency * np.arange(_GROUPS) / _GROUPS) * (2 / (_GROUPS - 1)) ** 0.5
        return list((record.score + error * wave).tolist())
    return []
