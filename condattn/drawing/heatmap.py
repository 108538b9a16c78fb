"""Models by tokens, and each model's difference from the first, ready to draw on a page or in a file."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

_FAINT = 0.25  # of the colour that a cell would have
_WRITTEN_FROM = 0.15  # of the largest value
_STRONGEST = 0.8  # light text can still be read on it


class HeatmapRow(NamedTuple):
    name: str
    values: Sequence[float]
    faint: Sequence[bool] = ()  # where a value may be chance


class HeatmapCell(NamedTuple):
    shade: float  # from -1 to 1
    label: str  # empty unless the value stands out
    exact: str


@dataclass(frozen=True)
class Heatmap:
    tokens: Sequence[str]
    models: Sequence[HeatmapRow]
    differences: Sequence[HeatmapRow]
    in_percent: bool = True
    closeness: Sequence[HeatmapRow] = ()  # to a codebook's classes, from -1 to 1

    def blocks(self) -> list[list[tuple[str, list[HeatmapCell]]]]:
        """The named rows of the models, the differences and the closeness. Each block has a scale of its own."""
        blocks = [self._block(self.models, ""), self._block(self.differences, "+"), _closeness_block(self.closeness)]
        return list(filter(None, blocks))

    @property
    def legend(self) -> str:
        below_zero = any(value < 0 for row in self.models for value in row.values)
        legend = "Orange speaks for the answer, and blue against it." if below_zero else ""
        if self.differences and not below_zero:
            legend = "In the rows of changes, orange is a gain over the first model and blue a loss."
        if any(any(row.faint) for row in self.differences):
            legend += " A faint change, without a figure, is within the spread of the seeds."
        if self.closeness:
            legend += " In the codebook's rows, a keyword has 1, a word close to it less, and a negated one is below 0."
        return legend

    def _block(self, rows: Sequence[HeatmapRow], sign: str) -> list[tuple[str, list[HeatmapCell]]]:
        scale = max((abs(value) for row in rows for value in row.values), default=0) or 1

        def written(value: float, decimals: int) -> str:
            text = f"{value:{sign}.{decimals}%}" if self.in_percent else f"{value:{sign}.{decimals + 2}f}"
            return text.replace("-", "−")

        def cell(value: float, is_faint: bool) -> HeatmapCell:
            label = written(value, int(scale < 0.05))
            exact = written(value, 2)
            if is_faint:
                return HeatmapCell(_FAINT * _STRONGEST * value / scale, "", f"{exact}, within the spread of the seeds")
            return HeatmapCell(_STRONGEST * value / scale, label if abs(value) >= _WRITTEN_FROM * scale else "", exact)

        return [(row.name, list(map(cell, row.values, row.faint or [False] * len(row.values)))) for row in rows]


def _closeness_block(rows: Sequence[HeatmapRow]) -> list[tuple[str, list[HeatmapCell]]]:
    def cell(value: float) -> HeatmapCell:
        written = f"{value:.2f}".replace("-", "−")
        return HeatmapCell(_STRONGEST * value, written if value else "", written)

    return [(row.name, list(map(cell, row.values))) for row in rows]
