"""Shares and coefficients with their intervals, and the entries that drive a column."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import altair as alt
import pandas as pd

from condattn.corpus.findings import RegressionFindings, Share
from condattn.corpus.prose import coefficient_legend, coefficient_unit
from condattn.corpus.prose import legend as legend_of

CLICK = "click"
_ADDS = "adds to the score"
_TAKES = "takes from it"
_SIGNS = {_ADDS: "#2f7fc1", _TAKES: "#d55e00"}


def shares_chart(shares: Sequence[Share], title: str) -> Any:
    """Of classes or of groups, a line each, or of periods."""
    table = pd.DataFrame(asdict(each) | {"name": each.group or each.label} for each in shares)
    first = shares[0]
    colours = legend_of(first)
    corrected, counted = colours
    over_time = bool(first.period)
    scale = alt.Scale(domain=[0, 1]) if first.UNIT else alt.Scale(zero=False)
    ticks = "%" if first.UNIT else "~f"
    tip = ".1%" if first.UNIT else ".2f"
    titles = {"share": first.NOUN, "low": "from", "high": "to", "counted": first.PLAIN}
    along, end = (alt.Y, alt.Y2) if over_time else (alt.X, alt.X2)
    tips = [alt.Tooltip(name, title=shown, format=tip) for name, shown in titles.items()]
    base = alt.Chart(table).encode(tooltip=[alt.Tooltip("name:N", title="of"), *tips, "labelled:Q"])
    if over_time:
        base = base.encode(
            alt.X("period:O", title=None, axis=alt.Axis(labelAngle=0, labelOverlap=True, labelFlush=False))
        )
    else:
        base = base.encode(
            alt.Y("name:N", title=None, sort=list(table.name), axis=alt.Axis(labelLimit=180, labelFlush=False))
        )

    def layer(field: str, name: str) -> Any:
        legend = alt.Legend(orient="top", title=None, labelLimit=300)
        return base.transform_calculate(what=repr(name)).encode(
            along(f"{field}:Q", title=title, scale=scale, axis=alt.Axis(format=ticks, tickCount=5, grid=True)),
            alt.Color("what:N", scale=alt.Scale(domain=list(colours), range=list(colours.values())), legend=legend),
        )

    shapes = alt.Shape("what:N", scale=alt.Scale(domain=list(colours), range=["circle", "diamond"]), title=None)
    chart = alt.layer(
        layer("low", corrected).mark_rule(strokeWidth=3).encode(end("high:Q")),
        layer("share", corrected).mark_point(size=110, filled=True, opacity=1).encode(shapes),
        layer("counted", counted).mark_point(size=80, filled=True, opacity=1).encode(shapes),
    )
    return chart.properties(height=330 if over_time else max(330, 110 + 22 * len(table)))


def coefficients_chart(found: RegressionFindings) -> Any:
    """Without the intercept, which is on another scale."""
    table = pd.DataFrame(map(asdict, found.coefficients[1:])).astype({"uncorrected": float})
    colours = coefficient_legend()
    corrected, uncorrected = colours
    titles = {"estimate": "coefficient", "low": "from", "high": "to", "uncorrected": "uncorrected"}
    base = alt.Chart(table).encode(
        alt.Y("term:N", title=None, sort=list(table.term), axis=alt.Axis(labelLimit=220, labelFlush=False)),
        tooltip=["term:N", *(alt.Tooltip(f"{name}:Q", title=shown, format=".3~g") for name, shown in titles.items())],
    )

    def layer(field: str, name: str) -> Any:
        legend = alt.Legend(orient="top", title=None, labelLimit=300)
        return base.transform_calculate(what=repr(name)).encode(
            alt.X(f"{field}:Q", title=coefficient_unit(found), axis=alt.Axis(tickCount=6, grid=True)),
            alt.Color("what:N", scale=alt.Scale(domain=list(colours), range=list(colours.values())), legend=legend),
        )

    shapes = alt.Shape("what:N", scale=alt.Scale(domain=list(colours), range=["circle", "diamond"]), title=None)
    chart = alt.layer(
        alt.Chart(pd.DataFrame({"zero": [0]})).mark_rule(color="#8a8f98", strokeDash=[4, 3]).encode(alt.X("zero:Q")),
        layer("low", corrected).mark_rule(strokeWidth=3).encode(alt.X2("high:Q")),
        layer("estimate", corrected).mark_point(size=110, filled=True, opacity=1).encode(shapes),
        layer("uncorrected", uncorrected).mark_point(size=80, filled=True, opacity=1).encode(shapes),
    )
    return chart.properties(height=max(260, 110 + 26 * len(table)))


def drivers_chart(drivers: Sequence[dict[str, Any]]) -> Any:
    table = pd.DataFrame(drivers)
    table["sign"] = [_TAKES if total < 0 else _ADDS for total in table["total"]]
    title = "hits" if table["total"].eq(table["hits"]).all() else "what the entry's hits add up to"
    legend = alt.Legend(orient="top", title=None) if (table["total"] < 0).any() else None
    tips = [name for name in ("entry", "hits", "negated", "value") if name in table]
    return (
        alt.Chart(table, height=90 + 19 * len(table))
        .mark_bar(cursor="pointer")
        .encode(
            alt.X("total:Q", title=title, axis=alt.Axis(tickMinStep=1)),
            alt.Y("entry:N", title=None, sort=None, axis=alt.Axis(labelOverlap=False, labelFlush=False)),
            alt.Color("sign:N", scale=alt.Scale(domain=list(_SIGNS), range=list(_SIGNS.values())), legend=legend),
            tooltip=tips,
        )
        .add_params(alt.selection_point(CLICK, fields=["entry"]))
    )
