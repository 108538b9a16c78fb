"""The settings of the model-written example."""

from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent
CORPUS: dict[str, Any] = {"input": str(FOLDER / "hotel-reviews.csv"), "text_column": "text", "language": "en"}
LABELS: dict[str, Any] = {"data": [str(FOLDER / "labelled.csv")], "label_column": "label"}
SHARES: dict[str, Any] = CORPUS | LABELS | {"by": "hotel"}  # what shares.json was made with
