"""Panels or a heatmap as an SVG or PNG figure, made without a browser."""

from html import escape
from io import BytesIO
from math import ceil
from typing import TYPE_CHECKING

from condattn.drawing import fonts
from condattn.drawing.layout import Canvas, Drawn, Label

if TYPE_CHECKING:
    from PIL.Image import Image

PNG_ZOOM = 3
CSS_DPI = 96
# Widths are DejaVu's, and Verdana's come closest.
FONT_FAMILY = "'DejaVu Sans', Verdana, sans-serif"


def svg(drawn: Drawn, measure: str = "Attention") -> str:
    """Text stays text; `textLength` holds it to its box in whichever fonts the viewer has."""
    layout = Canvas(drawn, measure, fonts.estimated_ems)
    size = f'width="{layout.width}" height="{layout.height}"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {layout.width} {layout.height}"'
            f' font-family="{FONT_FAMILY}">',
            f'<rect {size} fill="#ffffff"/>',
            *(
                f'<rect x="{box.x:.2f}" y="{box.y:.2f}" width="{box.width:.2f}" height="{box.height:.2f}"'
                f' rx="{box.radius}" fill="{box.colour}"/>'
                for box in layout.boxes
            ),
            *(
                f'<text x="{label.x:.2f}" y="{label.baseline:.2f}" font-size="{label.style.size}"'
                f' font-weight="{"bold" if label.style.bold else "normal"}" fill="{label.style.colour}"'
                f' textLength="{label.width:.2f}" lengthAdjust="spacingAndGlyphs">'
                f"{escape(label.text)}{_tooltip(label.text)}</text>"
                for label in layout.labels
            ),
            "</svg>\n",
        ]
    )


def png(drawn: Drawn, measure: str = "Attention", file_type: str = "png") -> bytes:
    """A character that no installed font has is spelled out, by name or code point. A PDF holds the same picture."""
    from PIL import Image, ImageDraw

    layout = Canvas(drawn, measure, fonts.measured_ems)
    image = Image.new("RGB", (layout.width * PNG_ZOOM, layout.height * PNG_ZOOM), "white")
    draw = ImageDraw.Draw(image)
    for box in layout.boxes:
        left, top, right, bottom = (
            round(at * PNG_ZOOM) for at in (box.x, box.y, box.x + box.width, box.y + box.height)
        )
        draw.rounded_rectangle((left, top, max(left, right - 1), bottom - 1), box.radius * PNG_ZOOM, box.colour)
    for label in layout.labels:
        paste_label(image, label)
    file = BytesIO()
    image.save(file, file_type, dpi=(CSS_DPI * PNG_ZOOM,) * 2)
    return file.getvalue()


def _tooltip(text: str) -> str:
    """For a viewer who lacks the font."""
    spelled = fonts.spelled(text)
    return "" if spelled == text else f"<title>{escape(spelled)}</title>"


def paste_label(image: "Image", label: Label) -> None:
    """Draw each run large and shrink it, because bitmap emoji fonts come in fixed sizes."""
    from PIL import Image, ImageDraw

    em = label.style.size * PNG_ZOOM
    x = label.x * PNG_ZOOM
    for run in fonts.runs(label.text, label.style.bold):
        # An em of room on every side holds overhangs and stacked accents.
        columns = ceil(run.ems) + 2
        rows = 3
        large_em = int(run.font.size)
        tile = Image.new("RGBA", (columns * large_em, rows * large_em), label.style.colour + "00")
        ImageDraw.Draw(tile).text(
            (large_em, 2 * large_em), run.text, label.style.colour, run.font, anchor="ls", embedded_color=True
        )
        tile = tile.resize((columns * em, rows * em), Image.Resampling.HAMMING)
        image.paste(tile, (round(x) - em, round(label.baseline * PNG_ZOOM) - 2 * em), tile)
        x += run.ems * em
