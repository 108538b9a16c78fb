"""The ladder and the learning curves, as SVG for the report and the page, and as PDF."""

import io
import threading
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from condattn.classify.scores import METRIC_NAMES
from condattn.classify.study.config import MAJORITY, RUNGS, TF_IDF

_WITHOUT, _WITH = "#8a8f98", "#e69f00"
_DRAWING = threading.Lock()  # Matplotlib's settings are the whole process's
INK = "#1e2530"


def chart(name: str, found: dict[str, Any], metric: str, file_type: str = "svg") -> bytes:
    """`name` is "ladder" or "curve". The ground is transparent, and the writing is in `INK`."""
    colours = dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color", "axes.edgecolor"), INK)
    style: Any = colours | {"font.size": 10, "svg.hashsalt": name, "axes.spines.top": False, "axes.spines.right": False}
    with _DRAWING, rc_context(style):
        figure = (_ladder if name == "ladder" else _curve)(found, METRIC_NAMES[metric])
        undated = {"Date": None, "Creator": None} if file_type == "svg" else {"CreationDate": None}
        figure.savefig(file := io.BytesIO(), format=file_type, transparent=True, metadata=undated)
    return file.getvalue()


def inline_svg(name: str, found: dict[str, Any], metric: str) -> str:
    """Without the XML prologue, to stand inside a page."""
    svg = chart(name, found, metric).decode()
    return svg[svg.index("<svg") :]


def _ladder(found: dict[str, Any], metric: str) -> Figure:
    pairs = list(zip(found["models"][::2], found["models"][1::2], strict=True))
    figure = Figure((6.8, 1.05 + 0.42 * len(pairs)), layout="constrained")
    axes = figure.subplots()
    for row, (without, with_it) in enumerate(pairs):
        before, after = 100 * without["mean"], 100 * with_it["mean"]
        axes.plot([before, after], [row, row], color="#8a8f9866", linewidth=3, zorder=1)
        axes.scatter(before, row, 60, _WITHOUT, marker="s", label="without the lexicon" if row == 0 else None, zorder=2)
        axes.scatter(after, row, 70, _WITH, label="with it" if row == 0 else None, zorder=3)
        for score, side in ((min(before, after), -1), (max(before, after), 1)):
            place: Any = {"xytext": (8 * side, 0), "textcoords": "offset points", "ha": "left" if side > 0 else "right"}
            axes.annotate(f"{score:.1f}", (score, row), va="center", fontsize=9, **place)
    names = [
        f"{with_it['name']}\n(without: {MAJORITY})" if without["name"] == MAJORITY else with_it["name"]
        for without, with_it in pairs
    ]
    axes.set_yticks(range(len(pairs)), names)
    for label in axes.get_yticklabels():
        label.set_fontweight("bold" if label.get_text() == found["judged"] else "normal")
    axes.set(xlabel=f"cross-validated {metric}, in percent", ylim=(len(pairs) - 0.5, -0.5))
    axes.margins(x=0.13)
    axes.tick_params(axis="y", length=0)
    figure.legend(loc="outside upper right", ncols=2, frameon=False)
    return figure


def _curve(found: dict[str, Any], metric: str) -> Figure:
    figure = Figure((6.8, 2.5), layout="constrained")
    axes, curve = figure.subplots(), found["curve"]
    rows, without = [point["rows"] for point in curve], np.array([100 * point["without"] for point in curve])
    low, high = (without + [100 * point[side] for point in curve] for side in ("low", "high"))
    axes.plot(rows, without, "s-", color=_WITHOUT, label="without the lexicon")
    axes.plot(rows, [100 * point["with"] for point in curve], "o-", color=_WITH, label="with it")
    axes.fill_between(rows, low, high, color=_WITH, alpha=0.18, linewidth=0, label="95% interval of the gap")
    axes.set(xscale="log", xlabel=f"training rows of {RUNGS[TF_IDF].name}", ylabel=f"{metric}, in percent")
    axes.set_xticks(rows, [f"{size:,}" for size in rows])
    axes.xaxis.set_minor_locator(NullLocator())
    figure.legend(loc="outside upper right", ncols=3, frameon=False)
    return figure
