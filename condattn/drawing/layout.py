"""Where a figure's boxes and words go, whatever the file format. Lengths are in CSS pixels."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil

from condattn.drawing.fonts import GRAPHEME, drawable
from condattn.drawing.heatmap import Heatmap
from condattn.drawing.panel import Panel, shared_scale, tint

MARGIN = 16
LINE_WIDTH = 640
LINE_SPACING = 1.4
MOST_GRAPHEMES_A_LINE = 250
BOX_HEIGHT = 26
BOX_PADDING = 5
BOX_BASELINE = 17.5
BOX_GAP = 4
PANEL_GAP = 14
BAND_WIDTH = 840
LEAST_COLUMN = 48
CELL_GAP = 2
BAR_WIDTH = 180
BAR_HEIGHT = 10
BAR_STEPS = 60
INK = "#1a1a1a"
GREY = "#666666"
LEXICON_NOTE = "underlined: a lexicon knows the word"

Ruler = Callable[[str, bool], float]  # text and boldness to width in ems


@dataclass(frozen=True)
class Style:
    size: int
    colour: str = INK
    bold: bool = False


TITLE = Style(15, bold=True)
SUBTITLE = Style(13, GREY)
TOKEN = Style(14)
LEGEND = Style(11, GREY)
CELL = Style(12)


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    width: float
    height: float
    colour: str
    radius: int = 0


@dataclass(frozen=True)
class Label:
    x: float
    baseline: float
    width: float
    text: str
    style: Style


Drawn = Sequence[Panel] | Heatmap


class Canvas:
    """A figure above its legend. Draw `boxes`, then `labels`, on a white ground of `width` by `height`."""

    def __init__(self, drawn: Drawn, measure: str, ruler: Ruler) -> None:
        self.boxes: list[Box] = []
        self.labels: list[Label] = []
        self._ruler = ruler
        self._y: float = MARGIN
        if isinstance(drawn, Heatmap):
            self._add_heatmap(drawn, measure)
        else:
            self._add_panels(drawn, measure)
        shapes: list[Box | Label] = [*self.boxes, *self.labels]
        self.width = ceil(max(shape.x + shape.width for shape in shapes)) + MARGIN
        self.height = ceil(max(label.baseline for label in self.labels)) + MARGIN

    def _add_panels(self, panels: Sequence[Panel], measure: str) -> None:
        scale = shared_scale(panels)
        signed = any(weight < 0 for panel in panels for weight in panel.weights)
        for panel in panels:
            self._add_paragraph(panel.title, TITLE)
            self._add_paragraph(panel.subtitle, SUBTITLE)
            self._add_tokens(panel, scale)
            self._y += PANEL_GAP
        self._add_paragraph(measure, LEGEND)
        self._add_colour_bar(-scale if signed else 0.0, scale, all(panel.in_percent for panel in panels))
        if any(any(panel.in_lexicon) for panel in panels):
            self._add_label(LEXICON_NOTE, MARGIN + BAR_WIDTH + 32, self._y + BAR_HEIGHT - 1, LEGEND)

    def _add_heatmap(self, heatmap: Heatmap, measure: str) -> None:
        """A long text goes on in further bands, each with the rows' names."""
        blocks = heatmap.blocks()
        tokens = [self._cut(token, TOKEN) for token in heatmap.tokens]
        names = [self._cut(name, SUBTITLE) for block in blocks for name, _ in block]
        left = MARGIN + 8 + max((self._width(name, SUBTITLE) for name in names), default=0)
        bands: list[list[tuple[int, float, float]]] = [[]]  # each column's token, left edge and width
        x = left
        for position, token in enumerate(tokens):
            width = max(self._width(token, TOKEN) + 2 * BOX_PADDING, LEAST_COLUMN)
            if x + width > left + BAND_WIDTH:
                x = left
                bands.append([])
            bands[-1].append((position, x, width))
            x += width + CELL_GAP
        for columns in bands:
            for position, x, width in columns:
                self._add_centred(tokens[position], x, width, TOKEN)
            self._y += BOX_HEIGHT
            for block in blocks:
                for name, cells in block:
                    self._add_label(self._cut(name, SUBTITLE), MARGIN, self._y + BOX_BASELINE, SUBTITLE)
                    for cell, (_, x, width) in zip(cells[columns[0][0] if columns else 0 :], columns, strict=False):
                        self.boxes.append(Box(x, self._y, width, BOX_HEIGHT, _colour(cell.shade, 1)))
                        self._add_centred(cell.label, x, width, CELL)
                    self._y += BOX_HEIGHT + CELL_GAP
                self._y += 2 * BOX_GAP
        self._add_paragraph(f"{measure}. {heatmap.legend}".strip(), LEGEND)

    def _add_centred(self, text: str, x: float, width: float, style: Style) -> None:
        self._add_label(text, x + (width - self._width(text, style)) / 2, self._y + BOX_BASELINE, style)

    def _cut(self, text: str, style: Style) -> str:
        first, *rest = self._wrap(text, style, BAND_WIDTH / 3) or [""]
        return f"{first}…" if rest else first

    def _add_paragraph(self, text: str, style: Style) -> None:
        for line in self._wrap(text, style, LINE_WIDTH):
            self._add_label(line, MARGIN, self._y + style.size, style)
            self._y += style.size * LINE_SPACING

    def _add_tokens(self, panel: Panel, scale: float) -> None:
        x: float = MARGIN
        self._y += BOX_GAP
        for token, weight, in_lexicon in zip(panel.tokens, panel.weights, panel.in_lexicon, strict=True):
            for index, line in enumerate(self._wrap(token, TOKEN, LINE_WIDTH - 2 * BOX_PADDING) or [""]):
                text_width = self._width(line, TOKEN)
                box_width = text_width + 2 * BOX_PADDING
                if index or x + box_width > MARGIN + LINE_WIDTH:
                    # The lines of one token touch, so that they read as one box.
                    x = MARGIN
                    self._y += BOX_HEIGHT if index else BOX_HEIGHT + BOX_GAP
                self.boxes.append(Box(x, self._y, box_width, BOX_HEIGHT, _colour(weight, scale), radius=3))
                self._add_label(line, x + BOX_PADDING, self._y + BOX_BASELINE, TOKEN)
                if in_lexicon:
                    self.boxes.append(Box(x + BOX_PADDING, self._y + BOX_HEIGHT - 4, text_width, 1, INK))
                x += box_width + BOX_GAP
        self._y += BOX_HEIGHT

    def _add_colour_bar(self, low: float, high: float, in_percent: bool) -> None:
        step_width = BAR_WIDTH / BAR_STEPS
        self._y += 3
        self.boxes.append(Box(MARGIN - 1, self._y - 1, BAR_WIDTH + 2, BAR_HEIGHT + 2, "#cccccc"))
        for step in range(BAR_STEPS):
            colour = _colour(low + (high - low) * step / (BAR_STEPS - 1), high)
            # Each step runs on under the later ones: abutting edges would show as seams.
            offset = step * step_width
            self.boxes.append(Box(MARGIN + offset, self._y, BAR_WIDTH - offset, BAR_HEIGHT, colour))
        for position in (0, 0.5, 1) if low else (0, 1):
            text = _written(low + (high - low) * position, in_percent)
            x = MARGIN + (BAR_WIDTH - self._width(text, LEGEND)) * position
            self._add_label(text, x, self._y + BAR_HEIGHT + LEGEND.size + 3, LEGEND)

    def _add_label(self, text: str, x: float, baseline: float, style: Style) -> None:
        if width := self._width(text, style):
            self.labels.append(Label(x, baseline, width, text, style))

    def _wrap(self, text: str, style: Style, width: float) -> list[str]:
        """Break at spaces where there are any, else between graphemes, and inside one only if it outgrows a line."""
        rest: list[str] = []
        for grapheme in GRAPHEME.findall(drawable(text)):
            rest += [grapheme] if self._width(grapheme, style) <= width else list(grapheme)
        lines = []
        while rest:
            ends = range(1, min(len(rest), MOST_GRAPHEMES_A_LINE) + 1)
            end = bisect_right(ends, width, key=lambda count: self._width("".join(rest[:count]), style)) or 1
            if end < len(rest):
                end = next((index for index in range(end, 0, -1) if rest[index] == " "), end)
            lines.append("".join(rest[:end]).strip())
            del rest[:end]
        return lines

    def _width(self, text: str, style: Style) -> float:
        return self._ruler(text, style.bold) * style.size


def _colour(weight: float, scale: float) -> str:
    """The tint laid on white, since some journals refuse transparency."""
    *channels, opacity = tint(weight, scale)
    return "#" + bytes(round(255 + (channel - 255) * opacity) for channel in channels).hex()


def _written(weight: float, in_percent: bool) -> str:
    three_digits = float(f"{abs(weight) * (100 if in_percent else 1):.3g}")
    sign = "−" if weight < 0 else ""
    unit = "%" if in_percent else ""
    return f"{sign}{three_digits:g}{unit}"
