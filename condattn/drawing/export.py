"""A figure as the bytes of a file."""

from collections.abc import Sequence

from condattn.core.errors import unknown
from condattn.drawing.figure import png, svg
from condattn.drawing.markup import page_html
from condattn.drawing.panel import Panel

MEDIA_TYPES = {"svg": "image/svg+xml", "png": "image/png", "pdf": "application/pdf", "html": "text/html"}


def figure_bytes(panels: Sequence[Panel], file_type: str, measure: str = "Attention") -> bytes:
    if file_type not in MEDIA_TYPES:
        raise unknown("type of figure", file_type, MEDIA_TYPES)
    if file_type in ("png", "pdf"):
        return png(panels, measure, file_type)
    return (svg if file_type == "svg" else page_html)(panels, measure).encode(errors="replace")
