"""The settings of the model-written example."""

from pathlib import Path
from typing import Any

from condattn.core.storage import read_json
from condattn.corpus import findings as stored

FOLDER = Path(__file__).parent
CORPUS: dict[str, Any] = {"input": str(FOLDER / "hotel-reviews.csv"), "text_column": "text", "language": "en"}
LABELS: dict[str, Any] = {"data": [str(FOLDER / "labelled.csv")], "label_column": "label"}
CODEBOOK = FOLDER / "codebook.csv"
CLASSES = ("negative", "neutral", "positive")
# shares.json was made with these two.
SHARES: dict[str, Any] = CORPUS | LABELS | {"by": "hotel"}
REGRESSION: dict[str, Any] = {"outcome": "negative", "on": ["hotel"]}


def findings() -> stored.ShareFindings:
    return stored.read_findings(read_json(FOLDER / stored.SHARES))
