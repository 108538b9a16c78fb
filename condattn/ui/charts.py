"""The Altair charts. Users' names go in as values, never as field names, which Vega would parse."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

import altair as alt
import pandas as pd
import streamlit as st

from condattn.classify.config import MAIN, model_name
from condattn.classify.experiments.table import VariantCell
from condattn.classify.record import RunRecord
from condattn.classify.scores import ClassScores
from condattn.classify.variants import VARIANTS
from condattn.core.progress import EpochReport
from condattn.data.targets import Scale
from condattn.runs.record import METRIC_NAMES, in_points, is_share
from condattn.runs.table import Cell

# Okabe and Ito's colours: grey for the baseline, and the attention's orange for the paper's best model.
_COLOURS = ("#8a8f98", "#56b4e9", "#009e73", "#cc79a7", "#d55e00", "#e69f00", "#2f7fc1", "#b8a900")
_OURS = "our runs"
_PUBLISHED = "published"
_ROW_PIXELS = 34
# Where all values are equal, Vega has no step to round by, and would write 100.000000.
TRIMMED = alt.Axis(format="~f")


def colours_of(models: Iterable[str]) -> dict[str, str]:
    present = list(dict.fromkeys(models))
    order = list(dict.fromkeys([*(model_name(variant, MAIN) for variant in VARIANTS), *present]))
    return {model: _COLOURS[order.index(model) % len(_COLOURS)] for model in present}


def colours_by_variant(names: Sequence[str], records: Sequence[RunRecord]) -> dict[str, str]:
    """So a model keeps its colour, whatever stands beside it and however much its name then has to say."""
    variants = [record.config.model_name for record in records]
    return {name: colours_of([variant])[variant] for name, variant in zip(names, variants, strict=True)}


def dot_html(colour: str) -> str:
    return f'<span style="display:inline-block;width:10px;height:10px;border-radius:50%;background:{colour}"></span>'


def _by_model(colours: dict[str, str]) -> alt.Color:
    return alt.Color("model:N", scale=alt.Scale(domain=list(colours), range=list(colours.values())), legend=None)


def show_curves(runs: Sequence[tuple[str, int, Sequence[EpochReport]]], metric: str) -> None:
    """From each run's model, seed and epochs: the validation score, and the two losses."""
    table = pd.DataFrame({"model": model, "seed": seed, **vars(each)} for model, seed, run in runs for each in run)
    colours = colours_of(table["model"])
    base = alt.Chart(table, height=250).encode(
        alt.X("epoch:Q", axis=alt.Axis(tickMinStep=1, format="d"), scale=alt.Scale(domainMin=1, nice=False)),
        _by_model(colours),
        detail="seed:N",
    )
    free = alt.Scale(zero=False)
    in_percent = is_share(metric)
    score = base.mark_line(point=alt.OverlayMarkDef(size=14)).encode(
        alt.Y(
            "validation_score:Q",
            title=f"validation {METRIC_NAMES[metric]}",
            scale=free,
            axis=alt.Axis(format="~%" if in_percent else "~f"),
        ),
        tooltip=[
            "model:N",
            "seed:N",
            "epoch:Q",
            alt.Tooltip("validation_score:Q", format=".1%" if in_percent else ".3f"),
        ],
    )
    losses = base.transform_fold(["validation_loss", "train_loss"]).mark_line()
    loss = losses.encode(
        alt.Y("value:Q", title="loss", scale=free, axis=TRIMMED),
        alt.StrokeDash("key:N", sort=["validation_loss", "train_loss"], legend=None),
    )
    drawn = [score, loss] if table["validation_score"].notna().any() else [loss]  # few rows leave none to validate on
    for column, chart in zip(st.columns(len(drawn)), drawn, strict=True):
        column.altair_chart(chart)
    # Vega's own legend cannot wrap, and a narrow column cuts it off.
    keys = [f"{dot_html(colour)} {escape(model)}" for model, colour in colours.items()]
    items = "".join(f"<span>{key}</span>" for key in (*keys, "dashed: training loss"))
    st.html(f'<div style="display:flex;flex-wrap:wrap;gap:2px 16px;font-size:.85rem">{items}</div>')


def objective_curve(objectives: Sequence[float]) -> alt.Chart:
    table = pd.DataFrame(enumerate(objectives, 1), columns=["step", "objective"])
    steps = alt.X("step:Q", axis=alt.Axis(tickMinStep=1, format="d"), scale=alt.Scale(domainMin=1, nice=False))
    closeness = alt.Y("objective:Q", title="objective", scale=alt.Scale(zero=False), axis=TRIMMED)
    chart: alt.Chart = alt.Chart(table, height=230).mark_line(color="#e69f00").encode(steps, closeness)
    return chart


def learning_curve(names: Sequence[str], by_rows: Sequence[Sequence[RunRecord]], rows: int) -> alt.LayerChart:
    """Each model's test score at each number of training rows, in even steps as on a slider. `rows` is marked."""
    values: list[dict[str, Any]] = [
        {"model": name, "rows": f"{run.rows['train']:,}", "score": round(100 * run.score, 1)}
        for runs in by_rows
        for name, run in zip(names, runs, strict=True)
    ]
    steps = alt.Scale(domain=list(dict.fromkeys(each["rows"] for each in values)), type="point", padding=0.15)
    along = alt.X("rows:N", scale=steps, title=None, axis=alt.Axis(labelAngle=0, labelFlush=True))
    title = f"test {in_points(by_rows[0][0].metric)}"
    lines = (
        alt.Chart(alt.Data(values=values))
        .mark_line(point=True)
        .encode(
            along,
            alt.Y("score:Q", title=title, scale=alt.Scale(zero=False), axis=alt.Axis(tickCount=4)),
            _by_model(colours_by_variant(names, by_rows[0])),
            tooltip=["model:N", "rows:N", "score:Q"],
        )
    )
    here = alt.Chart(alt.Data(values=[{"rows": f"{rows:,}"}])).mark_rule(size=18, color="#888", opacity=0.2)
    return (here.encode(along) + lines).properties(height=185)


def seed_dots(cells: Sequence[VariantCell]) -> alt.LayerChart:
    table = pd.DataFrame(
        {"model": cell.model, "seed": run.config.seed, "score": 100 * run.score}
        for cell in cells
        for run in cell.records
    )
    base = alt.Chart(table).encode(_rows([cell.model for cell in cells]))
    title = f"test {in_points(cells[0].metric)}"
    scale = alt.Scale(zero=False, padding=12)
    dots = base.mark_circle(size=70, opacity=0.7).encode(
        alt.X("score:Q", title=title, scale=scale, axis=TRIMMED),
        alt.YOffset("seed:Q", scale=alt.Scale(range=[12, _ROW_PIXELS - 12])),  # equal scores would hide each other
        _by_model(colours_of(table["model"])),
        tooltip=["model:N", "seed:N", alt.Tooltip("score:Q", format=".1f")],
    )
    means = base.mark_tick(thickness=2, size=22, color="#888").encode(alt.X("mean(score):Q", title=title, axis=TRIMMED))
    return (dots + means).properties(height=_height(cells))


def gains(cells: Sequence[Cell], published: Sequence[Cell]) -> alt.LayerChart:
    models = [cell.model for cell in cells]
    table = pd.DataFrame(
        {"model": cell.model, "source": source, "verdict": cell.verdict, **vars(cell.gap)}
        for source, column in ((_OURS, cells), (_PUBLISHED, published))
        for cell in column
        if cell.gap and cell.gap.runs > 1 and cell.model in models
    )
    sources = alt.Scale(domain=[_OURS, _PUBLISHED], range=["#2f7fc1", "#8a8f98"])
    base = alt.Chart(table).encode(
        _rows(models),
        alt.YOffset("source:N", scale=alt.Scale(paddingOuter=0.7)),
        alt.Color("source:N", scale=sources, legend=alt.Legend(orient="bottom", title=None) if published else None),
        tooltip=[
            "model:N",
            "source:N",
            "verdict:N",
            *(alt.Tooltip(f"{n}:Q", format="+.1f") for n in ("gain", "low", "high")),
        ],
    )
    title = "gain over the baseline (points)"
    zero = (
        alt.Chart(pd.DataFrame({"gain": [0]}))
        .mark_rule(strokeDash=[3, 3], color="#888")
        .encode(alt.X("gain:Q", title=title, axis=TRIMMED))
    )
    bars = base.mark_rule(size=2).encode(alt.X("low:Q", title=title), alt.X2("high:Q"))
    points = base.mark_circle(size=60, opacity=1).encode(alt.X("gain:Q", title=title))
    return alt.LayerChart(layer=[zero, bars, points], height=_height(cells) + (40 if published else 0))


def _rows(models: list[str]) -> alt.Y:
    return alt.Y("model:N", title=None, scale=alt.Scale(domain=models), axis=alt.Axis(labelLimit=220))


def _height(cells: Sequence[Cell]) -> int:
    return 75 + _ROW_PIXELS * len(cells)


def confusion(scores: ClassScores, labels: Sequence[str]) -> alt.LayerChart:
    table = pd.DataFrame(
        {"true": true, "predicted": predicted, "rows": count, "share": count / max(sum(row), 1)}
        for true, row in zip(labels, scores.confusion, strict=True)
        for predicted, count in zip(labels, row, strict=True)
    )
    order = alt.Scale(domain=labels)
    base = alt.Chart(table).encode(
        alt.X("predicted:N", scale=order, axis=alt.Axis(labelAngle=-30, labelOverlap=False)),
        alt.Y("true:N", scale=order, axis=alt.Axis(labelOverlap=False)),
        tooltip=["true:N", "predicted:N", "rows:Q", alt.Tooltip("share:Q", format=".0%", title="of the true class")],
    )
    shade = alt.Color("share:Q", scale=alt.Scale(domain=[0, 1], range=["#eef4fa", "#4a9ad8"]), legend=None)
    numbers = base.mark_text(color="#111", fontSize=11).encode(text="rows:Q")
    return (base.mark_rect().encode(shade) + numbers).properties(height=110 + 30 * len(labels))


def scatter(truth: Sequence[float], predicted: Sequence[float], scale: Scale) -> alt.LayerChart:
    """Of at most 2,000 texts, since a browser draws each. The diagonal is where a prediction is exact."""
    table = pd.DataFrame({"true": truth, "predicted": predicted})[:: 1 + len(truth) // 2001]
    ends = [min(scale.low, *truth), max(scale.high, *truth)]
    x = alt.X("true:Q", scale=alt.Scale(domain=ends))
    y = alt.Y("predicted:Q", scale=alt.Scale(domain=ends))
    exact = alt.Chart(pd.DataFrame({"true": ends, "predicted": ends})).mark_line(color="#888", strokeDash=[3, 3])
    dots = alt.Chart(table).mark_circle(size=22, opacity=0.35, color="#2f7fc1")
    return (exact.encode(x, y) + dots.encode(x, y)).properties(height=340)
