"""Matplotlib's figures in the style of the reports."""

import io
import threading
import warnings
from collections.abc import Callable
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

INK = "#1e2530"
_DRAWING = threading.Lock()  # Matplotlib's settings are the whole process's


def plot_bytes(make: Callable[[], Figure], name: str, file_type: str = "svg", users_text: bool = False) -> bytes:
    """The ground is transparent, and the writing is in `INK`. Users' text is left for the browser to draw."""
    style: Any = dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color", "axes.edgecolor"), INK)
    style |= {"font.size": 10, "svg.hashsalt": name, "axes.spines.top": False, "axes.spines.right": False}
    style |= {"svg.fonttype": "none", "text.parse_math": False} if users_text else {}
    undated = {"Date": None, "Creator": None} if file_type == "svg" else {"CreationDate": None}
    with _DRAWING, rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        make().savefig(file := io.BytesIO(), format=file_type, transparent=True, metadata=undated)
    return file.getvalue()


def without_prologue(svg: bytes) -> str:
    """To stand inside a page."""
    return svg[svg.index(b"<svg") :].decode()
