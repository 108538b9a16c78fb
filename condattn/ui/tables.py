"""Tables of figures."""

from html import escape

import numpy as np
import streamlit as st

from condattn.classify.scores import by_class
from condattn.data.targets import Target

_CELL = "padding:4px 12px;border-bottom:1px solid #8883;white-space:nowrap;text-align:right"
_ROW_NAME = "text-align:left;font-weight:400;padding-left:0;white-space:normal;min-width:9em"


def show_rows(rows: list[list[str]]) -> None:
    """Each is its name and its cells, as HTML."""
    body = "".join(
        f'<tr><th scope="row" style="{_CELL};{_ROW_NAME}">{name}</th>'
        + "".join(f'<td style="{_CELL}">{entry}</td>' for entry in entries)
        + "</tr>"
        for name, *entries in rows
    )
    style = "border-collapse:collapse;font-variant-numeric:tabular-nums"
    st.html(f'<div style="overflow-x:auto"><table class="results" style="{style}">{body}</table></div>')


def show_scores_by_class(counts: np.ndarray, target: Target) -> None:
    """From `Scores.counts`."""
    if not counts.size:
        st.caption("A rating has no classes. Examples draws each text's true and predicted rating.")
        return
    percent = dict.fromkeys(("precision", "recall", "F1"), st.column_config.NumberColumn(format="percent", step=0.001))
    st.dataframe({target.NOUN: target.names, **by_class(counts)}, hide_index=True, column_config=percent)


def faint(text: str) -> str:
    return f'<span style="opacity:.65;font-size:.82rem;font-weight:400">{escape(text)}</span>'
