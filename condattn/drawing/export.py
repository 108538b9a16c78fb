"""A figure as the bytes of a file."""

from condattn.core.errors import unknown
from condattn.drawing.figure import png, svg
from condattn.drawing.heatmap import Heatmap
from condattn.drawing.layout import Drawn
from condattn.drawing.markup import figure_html, page_html

MEDIA_TYPES = {"svg": "image/svg+xml", "png": "image/png", "pdf": "application/pdf", "html": "text/html"}


def figure_bytes(drawn: Drawn, file_type: str, measure: str = "Attention") -> bytes:
    if file_type not in MEDIA_TYPES:
        raise unknown("type of figure", file_type, MEDIA_TYPES)
    if file_type in ("png", "pdf"):
        return png(drawn, measure, file_type)
    text = (
        figure_html(drawn, measure) if file_type == "html" and not isinstance(drawn, Heatmap) else svg(drawn, measure)
    )
    return (page_html(text, measure) if file_type == "html" else text).encode(errors="replace")
