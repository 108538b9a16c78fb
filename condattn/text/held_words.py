"""Which of its owner's words a checkpoint holds."""

import re
from pathlib import Path

from condattn.core.checkpoint import CONFIG, RECORD
from condattn.core.storage import read_json
from condattn.data.codebook import NAMES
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
    public = {name for name in given if library.is_public("lexicon", name)}
    codebook = settings.get("codebook") or ""
    if codebook == NAMES or library.included_codebook(codebook):  # any prediction shows the classes' names
        public.add(read_json(folder / CONFIG).get("codebook"))
    return [name for name in record.get("lexicons", ()) if name not in public]
