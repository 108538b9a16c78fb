"""One model's reading of one text, ready to draw, and the colours that every drawing shares."""

from collections.abc import Sequence
from dataclasses import dataclass

# Orange and blue from Okabe and Ito's palette, which stay apart under the common colour blindnesses.
POSITIVE = (230, 159, 0)
NEGATIVE = (86, 180, 233)


@dataclass(frozen=True)
class Panel:
    title: str
    subtitle: str
    tokens: Sequence[str]
    weights: Sequence[float]  # attention, or a signed measure
    in_lexicon: Sequence[bool]  # drawn underlined
    in_percent: bool = True

    def written(self, weight: float, decimals: int = 0) -> str:
        return f"{weight:.{decimals}%}" if self.in_percent else f"{weight:.{decimals + 2}f}"


def shared_scale(panels: Sequence[Panel]) -> float:
    """The weight that gets the full colour."""
    return max((abs(weight) for panel in panels for weight in panel.weights), default=0.0) or 1.0


def tint(weight: float, scale: float) -> tuple[int, int, int, float]:
    """Red, green, blue and opacity. Opacity carries the weight, so one colour serves light and dark pages."""
    return (*(NEGATIVE if weight < 0 else POSITIVE), min(abs(weight) / scale, 1.0))
