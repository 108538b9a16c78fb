"""The models' scores and the learning curves, as SVG for the report and the page, and as PDF."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from condattn.drawing.plots import plot_bytes, without_prologue
from condattn.runs.record import in_points
from condattn.studies.config import MODELS, TF_IDF
from condattn.studies.findings import CurvePoint, ModelScore, StudyFindings, pairs_of

_WITHOUT = "#8a8f98"
_WITH = "#e69f00"


@dataclass(frozen=True)
class ScoresChart:
    models: tuple[ModelScore, ...]
    judged: tuple[str, ...]  # the keys of the models that the verdict is about
    metric: str


@dataclass(frozen=True)
class CurveChart:
    curve: tuple[CurvePoint, ...]
    metric: str


Chart = ScoresChart | CurveChart


def charts_of(found: StudyFindings, metric: str) -> dict[str, Chart]:
    return {"scores": ScoresChart(found.models, found.verdict.keys, metric), "curve": CurveChart(found.curve, metric)}


def drawn(chart: Chart, file_type: str = "svg") -> bytes:
    def figure() -> Figure:
        metric = in_points(chart.metric)
        return (
            _scores(chart.models, chart.judged, metric)
            if isinstance(chart, ScoresChart)
            else _curve(chart.curve, metric)
        )

    return plot_bytes(figure, type(chart).__name__, file_type)


def inline_svg(chart: Chart) -> str:
    return without_prologue(drawn(chart))


def _scores(models: Sequence[ModelScore], judged: tuple[str, ...], metric: str) -> Figure:
    pairs = [(without, with_it) for without, with_it, _ in pairs_of(models)]
    figure = Figure((6.8, 1.05 + 0.42 * len(pairs)), layout="constrained")
    axes = figure.subplots()
    for row, (without, with_it) in enumerate(pairs):
        before, after = 100 * without.mean, 100 * with_it.mean
        axes.plot([before, after], [row, row], color="#8a8f9866", linewidth=3, zorder=1)
        axes.scatter(before, row, 60, _WITHOUT, marker="s", label="without the lexicon" if row == 0 else None, zorder=2)
        axes.scatter(after, row, 70, _WITH, label="with it" if row == 0 else None, zorder=3)
        for score, side in ((min(before, after), -1), (max(before, after), 1)):
            place: Any = {"xytext": (8 * side, 0), "textcoords": "offset points", "ha": "left" if side > 0 else "right"}
            axes.annotate(f"{score:.1f}", (score, row), va="center", fontsize=9, **place)
    names = [
        f"{with_it.name}\n(without: {without.name})" if without.name != with_it.name else with_it.name
        for without, with_it in pairs
    ]
    axes.set_yticks(range(len(pairs)), names)
    for label, (_, with_it) in zip(axes.get_yticklabels(), pairs, strict=True):
        label.set_fontweight("bold" if with_it.key in judged else "normal")
    axes.set(xlabel=f"cross-validated {metric}", ylim=(len(pairs) - 0.5, -0.5))
    axes.margins(x=0.13)
    axes.tick_params(axis="y", length=0)
    figure.legend(loc="outside upper right", ncols=2, frameon=False)
    return figure


def _curve(curve: Sequence[CurvePoint], metric: str) -> Figure:
    figure = Figure((6.8, 2.5), layout="constrained")
    axes = figure.subplots()
    rows = [point.rows for point in curve]
    without, with_it, low, high = 100 * np.transpose(
        [(each.without, each.with_lexicon, each.without + each.gap.low, each.without + each.gap.high) for each in curve]
    )
    axes.plot(rows, without, "s-", color=_WITHOUT, label="without the lexicon")
    axes.plot(rows, with_it, "o-", color=_WITH, label="with it")
    axes.fill_between(rows, low, high, color=_WITH, alpha=0.18, linewidth=0, label="95% interval of the gap")
    axes.set(xscale="log", xlabel=f"training rows of {MODELS[TF_IDF].name}", ylabel=metric)
    axes.set_xticks(rows, [f"{size:,}" for size in rows])
    axes.xaxis.set_minor_locator(NullLocator())
    figure.legend(loc="outside upper right", ncols=3, frameon=False)
    return figure
