"""When a lexicon helps: its gain by word vectors and training rows."""

from collections.abc import Sequence

import altair as alt
import pandas as pd
import streamlit as st

from condattn.classify.experiments.vectors_and_rows import VECTORS, LexiconGain, sentences_on, shipped_gains
from condattn.classify.variants import DEFAULT_VARIANT

_COLOURS = ["#8a8f98", "#56b4e9", "#e69f00", "#009e73"]  # Okabe and Ito's, in the order of VECTORS
_SHAPES = ["cross", "square", "circle", "diamond"]


def show_lexicon_gains() -> None:
    gains = _shipped_gains()
    st.subheader("When does a lexicon help?", anchor=False)
    st.markdown(" ".join(sentences_on(gains)))
    datasets = sorted({gain.dataset for gain in gains})
    extent = [min(gain.gap.low for gain in gains), max(gain.gap.high for gain in gains)]
    for column, dataset in zip(st.columns(len(datasets), gap="large"), datasets, strict=True):
        column.altair_chart(_chart([gain for gain in gains if gain.dataset == dataset], extent))
    st.caption(
        f"A point is what {DEFAULT_VARIANT} gains over the baseline on the test set, as the mean of five runs with our "
        "default settings. Its line is the 95% interval, and the gain is clear where that does not cross zero."
    )


@st.cache_resource(show_spinner=False)
def _shipped_gains() -> list[LexiconGain]:
    return shipped_gains()


def _chart(gains: Sequence[LexiconGain], extent: list[float]) -> alt.LayerChart:
    """Of one dataset."""
    table = pd.DataFrame(
        {
            "vectors": gain.vectors,
            "rows": f"{gain.rows:,}",
            "baseline": round(gain.baseline, 1),
            "gain": round(gain.gap.gain, 1),
            "low": round(gain.gap.low, 1),
            "high": round(gain.gap.high, 1),
        }
        for gain in gains
    )
    names = list(VECTORS.values())
    steps = [f"{rows:,}" for rows in sorted({gain.rows for gain in gains})]
    legend = alt.Legend(orient="bottom", title=None, columns=2)
    base = alt.Chart(table).encode(
        alt.X("rows:N", sort=steps, title="training rows", axis=alt.Axis(labelAngle=0), scale=alt.Scale(padding=0.3)),
        alt.XOffset("vectors:N", sort=names),
        alt.Color("vectors:N", scale=alt.Scale(domain=names, range=_COLOURS), legend=legend),
        tooltip=["vectors:N", "rows:N", "baseline:Q", "gain:Q", "low:Q", "high:Q"],
    )
    intervals = base.mark_rule(size=2).encode(
        alt.Y("low:Q", title="gain, in points", scale=alt.Scale(domain=extent, nice=True)), alt.Y2("high:Q")
    )
    points = base.mark_point(filled=True, size=90, opacity=1).encode(
        alt.Y("gain:Q"), alt.Shape("vectors:N", scale=alt.Scale(domain=names, range=_SHAPES), legend=legend)
    )
    zero = alt.Chart(pd.DataFrame({"gain": [0]})).mark_rule(color="#888").encode(alt.Y("gain:Q"))
    return (zero + intervals + points).properties(height=360, title=gains[0].dataset)
