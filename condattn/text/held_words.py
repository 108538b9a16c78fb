"""Which of its owner's words a checkpoint holds."""

import re
from pathlib import Path

from condattn.core.checkpoint import CONFIG, RECORD
from condattn.core.storage import read_json
from condattn.resources import library


def in_vectors(folder: Path) -> str | None:
    is_stored = read_json(folder / CONFIG).get("embedder", {}).get("kind") == "carried"
    return "the list of words that it has your vectors for" if is_stored else None


def private_lexicons(folder: Path) -> list[str]:
    """Of a model of any kind: those that it holds, and that neither come with condattn nor are downloaded by it."""
    record = read_json(folder / RECORD)
    # The settings tell the included afinn from a file afinn.csv. A linear model has them in its command alone.
    settings = record.get("config") or record.get("recipe") or {}
    given = settings.get("lexicons") or re.findall(r"--lexicon=(\S+)", record.get("command", ""))
    return [name for name in record.get("lexicons", ()) if not (name in given and library.is_public("lexicon", name))]
