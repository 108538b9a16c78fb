"""What a read-only app keeps from its visitors."""

import os
from dataclasses import asdict, replace
from pathlib import Path
from typing import Literal

from condattn.classify.config import Config
from condattn.classify.record import RunRecord
from condattn.core import file_names
from condattn.resources import library
from condattn.text.held_words import private_lexicons


def read_only() -> bool:
    return _is_on("CONDATTN_READ_ONLY")


def may_share(what: Literal["MODELS", "ROWS"]) -> bool:
    """Whether a visitor may have the owner's models and lexicons, or read the rows of the owner's data."""
    return not read_only() or _is_on(f"CONDATTN_SHARE_{what}")


def _is_on(variable: str) -> bool:
    return os.environ.get(variable, "") not in ("", "0")


def may_look_up(lexicon: str) -> bool:
    return may_share("MODELS") or library.is_public("lexicon", lexicon)


def may_explain(model: Path) -> bool:
    """Whether a page may show what the model's lexicons say. Else typed words would spell them out."""
    return may_share("MODELS") or not private_lexicons(model)


def as_shown(record: RunRecord) -> RunRecord:
    if not read_only():
        return record
    config = Config.from_json(file_names.in_settings(asdict(record.config)))
    return replace(record, config=config, command=config.command)
