"""Shares and coefficients with their intervals, for the report."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from condattn.core import escaping
from condattn.corpus.findings import RegressionFindings, Share
from condattn.corpus.prose import coefficient_legend, coefficient_unit, legend
from condattn.drawing.plots import plot_bytes, without_prologue


def shares_svg(shares: Sequence[Share], name: str) -> str:
    """Of classes or of groups, a line each, or of periods, with a panel for each value of the column."""
    make = partial(_over_time if shares[0].period else _in_lines, shares)
    return without_prologue(plot_bytes(make, name, users_text=True))


def coefficients_svg(found: RegressionFindings) -> str:
    """Without the intercept, which is on another scale."""
    return without_prologue(plot_bytes(partial(_coefficients, found), "coefficients", users_text=True))


def _coefficients(found: RegressionFindings) -> Figure:
    terms = found.coefficients[1:]
    figure = Figure((6.8, 1.1 + 0.28 * len(terms)), layout="constrained")
    axes = figure.subplots()
    rows = range(len(terms))
    dot, cross = _styles(coefficient_legend())
    reach = [each.high - each.estimate for each in terms]
    axes.axvline(0, color="#8a8f98", linewidth=0.8)
    handles = [
        axes.errorbar([each.estimate for each in terms], rows, xerr=reach, **dot),
        axes.scatter(np.array([each.uncorrected for each in terms], float), rows, **cross),
    ]
    axes.set_yticks(rows, [_short(each.term) for each in terms])
    axes.set_ylim(len(terms) - 0.5, -0.5)
    axes.set_xlabel(escaping.terminal(coefficient_unit(found)))
    axes.grid(axis="x", alpha=0.25)
    figure.legend(handles=handles, loc="outside upper right", ncols=2, frameon=False)
    return figure


def _parts(shares: Sequence[Share]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    share, low, high, counted = np.transpose([(each.share, each.low, each.high, each.counted) for each in shares])
    return share, np.stack([share - low, high - share]).clip(min=0), counted


def _styles(colours: dict[str, str]) -> tuple[dict[str, Any], dict[str, Any]]:
    dot, cross = ({"label": label, "color": colour} for label, colour in colours.items())
    return {"fmt": "o", "markersize": 5, "elinewidth": 2, **dot}, {"marker": "x", "zorder": 3, **cross}


def _short(name: str) -> str:
    return escaping.terminal(name if len(name) <= 30 else name[:29] + "…")


def _in_lines(shares: Sequence[Share]) -> Figure:
    figure = Figure((6.8, 0.8 + 0.28 * len(shares)), layout="constrained")
    axes = figure.subplots()
    rows = range(len(shares))
    share, reach, counted = _parts(shares)
    dot, cross = _styles(legend(shares[0]))
    handles = [axes.errorbar(share, rows, xerr=reach, **dot), axes.scatter(counted, rows, **cross)]
    axes.set_yticks(rows, [_short(each.group or each.label) for each in shares])
    axes.set_ylim(len(shares) - 0.5, -0.5)
    if shares[0].UNIT:
        axes.set_xlim(0, 1)
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="x", alpha=0.25)
    figure.legend(handles=handles, loc="outside upper right", ncols=2, frameon=False)
    return figure


def _over_time(shares: Sequence[Share]) -> Figure:
    values = list(dict.fromkeys(each.value for each in shares))
    dot, cross = _styles(legend(shares[0]))
    figure = Figure((6.8, 1.1 + 1.4 * len(values)), layout="constrained")
    for value, axes in zip(
        values, figure.subplots(len(values), sharex=True, sharey=True, squeeze=False)[:, 0], strict=True
    ):
        own = [each for each in shares if each.value == value]
        days = np.array([each.period for each in own], "datetime64[D]")
        share, reach, counted = _parts(own)
        handles = [axes.errorbar(days, share, yerr=reach, **dot), axes.scatter(days, counted, **cross)]
        axes.plot(days, share, color=dot["color"], linewidth=0.7)
        axes.set_title(_short(value or ""), loc="left", fontsize=10)
        if shares[0].UNIT:
            axes.set_ylim(0, 1)
            axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.xaxis.set_major_locator(locator := AutoDateLocator(minticks=2, maxticks=10))
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
        axes.grid(axis="y", alpha=0.25)
    figure.legend(handles=handles, loc="outside upper right", ncols=2, frameon=False)
    return figure
