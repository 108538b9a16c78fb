"""Models by tokens, with exact values on hover, and each model's difference from the first."""

from collections.abc import Sequence
from html import escape
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from condattn.classify.explain.movement import changes
from condattn.drawing.markup import colour
from condattn.drawing.panel import Panel
from condattn.ui.frame import show_wide

_TOKENS_IN_VIEW = 45
_ROW_PIXELS = 25
_LONGEST_TICK = 18


def heatmap(names: Sequence[str], panels: Sequence[Panel]) -> go.Figure:
    tokens = max((panel.tokens for panel in panels), key=len)
    values = {name: list(panel.weights) for name, panel in zip(names, panels, strict=True)}
    differences = {
        f"{name} − {names[0]}" if len(names) > 2 else "change": changes(panels[0].weights, panel.weights)
        for name, panel in zip(names[1:], panels[1:], strict=True)
    }
    rows = len(values) + len(differences)
    split, gap = len(differences) / rows, 0.15 / rows
    upper, lower = (split + gap, 1), (0, max(split - gap, 0.01))
    unit = "%" if panels[0].in_percent else "f"
    traces = [_trace(values, tokens, "y", upper, "", unit)]
    traces += [_trace(differences, tokens, "y2", lower, "+", unit)] if differences else []
    ticks = [token if len(token) <= _LONGEST_TICK else token[: _LONGEST_TICK - 1] + "…" for token in tokens]
    rows_axis = {"autorange": "reversed", "fixedrange": True, "showgrid": False, "type": "category"}
    layout = {
        # Positions, since Plotly would merge the columns of a repeated word.
        "xaxis": {
            "tickvals": list(range(len(tokens))),
            "ticktext": [escape(tick, quote=False) for tick in ticks],
            "range": [-0.5, min(len(tokens), _TOKENS_IN_VIEW) - 0.5],
            "side": "top",
            "showgrid": False,
            "zeroline": False,
            "automargin": True,
        },
        "yaxis": {**rows_axis, "domain": upper},
        "yaxis2": {**rows_axis, "domain": lower, "anchor": "x"},
        "height": 40 + _ROW_PIXELS * rows,
        "margin": {"l": 0, "r": 0, "t": 24, "b": 4},
        "dragmode": "pan",
    }
    return go.Figure(traces, layout)


def _trace(
    rows: dict[str, list[float]], tokens: Sequence[str], axis: str, domain: tuple[float, float], sign: str, unit: str
) -> dict[str, Any]:
    flat = [value for row in rows.values() for value in row]
    scale, signed = max(map(abs, flat)) or 1.0, min(flat) < 0
    lowest = -scale if signed else 0
    stops = (-1, -1e-9, 0, 1) if signed else (0, 1)
    return {
        "type": "heatmap",
        "z": [row + [None] * (len(tokens) - len(row)) for row in rows.values()],
        "y": [escape(name, quote=False) for name in rows],
        "yaxis": axis,
        "customdata": [[escape(token, quote=False) for token in tokens]] * len(rows),
        "hovertemplate": f"%{{customdata}}<br>%{{y}}: %{{z:{sign}.{2 if unit == '%' else 3}{unit}}}<extra></extra>",
        "zmin": lowest,
        "zmax": scale,
        "colorscale": [[(stop + 1) / 2 if signed else stop, colour(stop, 1)] for stop in stops],
        "colorbar": {
            "x": 1,
            "y": domain[0],
            "yanchor": "bottom",
            "len": domain[1] - domain[0],
            "ypad": 5,
            "thickness": 8,
            "tickvals": [lowest, scale],
            "tickformat": f"{sign}.{(scale < 0.05) + 2 * (unit == 'f')}{unit}",
            "outlinewidth": 0,
        },
        "xgap": 2,
        "ygap": 2,
    }


def show_heatmap(names: Sequence[str], panels: Sequence[Panel]) -> None:
    show_wide(heatmap(names, panels), "heatmap")
    if len(panels[0].tokens) > _TOKENS_IN_VIEW:
        st.caption("Drag the heatmap sideways for the rest of the text.")
