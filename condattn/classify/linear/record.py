"""What a linear model's checkpoint says about it."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class LinearRecord:
    name: str
    metric: str
    score: float  # cross-validated
    rows: int
    lexicons: list[str]
    terms: str  # on which its data may be used
    command: str
