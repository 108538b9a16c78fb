"""An experiment's table and verdict."""

from collections.abc import Sequence
from html import escape
from pathlib import Path

import streamlit as st

from condattn.classify.experiments.bootstrap import Difference
from condattn.classify.experiments.folder import Experiment
from condattn.classify.experiments.formats import MARKS
from condattn.classify.experiments.table import (
    STATE_OF_THE_ART,
    Cell,
    grid,
    is_best_reference,
    references_of,
    warnings_of,
)
from condattn.classify.experiments.verdict import HELPS, HURTS, UNCLEAR, Verdict, verdicts
from condattn.classify.scores import METRIC_NAMES
from condattn.ui.messages import plain, warn
from condattn.ui.tables import faint, show_rows

_ANSWERS = {
    HELPS: (st.success, "The lexicon helps."),
    HURTS: (st.error, "The lexicon hurts."),
    UNCLEAR: (st.warning, "No clear difference."),
}
_TINTS = {HELPS: "#009e7344", HURTS: "#d55e0044"}


def show_table(cells: list[Cell], published: Sequence[Cell] = ()) -> None:
    datasets, models = grid(cells)
    papers = {(cell.model, cell.dataset): cell for cell in published}
    metrics = {cell.dataset: METRIC_NAMES[cell.metric] for cell in cells}
    rows = [["", *(f"<b>{escape(dataset)}</b> {faint(metrics[dataset])}" for dataset in datasets)]]
    for model, row in models.items():
        beside = (papers.get((model, dataset)) for dataset in datasets)
        rows.append([escape(model), *(_figures(*pair) for pair in zip(row, beside, strict=True))])
    for name, scores in references_of(cells).items():
        figures = {dataset: f"{scores[dataset]:.1f}" for dataset in datasets}
        best = [dataset for dataset in datasets if is_best_reference(cells, dataset, scores[dataset])]
        rows.append([faint(name), *(f"<b>{text}</b>" if d in best else faint(text) for d, text in figures.items())])
    best_known = [papers.get((STATE_OF_THE_ART, dataset)) for dataset in datasets]
    if any(best_known):
        rows.append([faint(STATE_OF_THE_ART), *(_figures(None, cell) for cell in best_known)])
    show_rows(rows)


def _figures(ours: Cell | None, paper: Cell | None) -> str:
    def marked(cell: Cell) -> str:
        return f"{MARKS.get(cell.verdict, '')} {cell.figures}".strip()

    parts = []
    if ours:
        parts.append(f"<b>{marked(ours)}</b>" if ours.best else marked(ours))
        parts[0] += f" {faint(f'n={ours.summary.n}')}" if ours.records else ""
    if paper:
        parts.append(faint(f"published {marked(paper)}"))
    return "<br>".join(parts)


def show_verdicts(experiment: Experiment, cells: list[Cell]) -> None:
    warn(warnings_of(cells))
    found = verdicts_of(experiment, cells)
    about = "The intervals allow for the luck of the test rows too, whereas the marks ▲ ▼ weigh seeds alone."
    if len(found) > 1:
        _show_together(found)
        models, lexicons = ", ".join(dict.fromkeys(each.variant for each in found)), ", ".join(found[0].lexicons)
        about = plain(f"Model: {models}. Lexicon: {lexicons}. Gains in points, with 95% intervals. {about}")
    elif found:
        _show_alone(found[0])
    if any(verdict.differences for verdict in found):
        st.caption(about)


def _show_alone(verdict: Verdict) -> None:
    box, answer = _ANSWERS.get(verdict.answer, (st.info, "No verdict yet."))
    gaps = "".join(f"\n- Against {plain(other)}: {plain(gap)}" for other, gap in verdict.differences.items())
    box(f"**{answer}** {verdict.reason}\n{gaps}\n\n{plain(verdict.provenance)}")


def _show_together(found: list[Verdict]) -> None:
    def answer(verdict: Verdict) -> str:
        about, tint = escape(f"{verdict.reason} {verdict.provenance}"), _TINTS.get(verdict.answer, "#8882")
        style = f"background:{tint};padding:2px 8px;border-radius:6px"
        return f'<span title="{about}" style="{style}">{verdict.answer}</span>'

    def gain(gap: Difference | None) -> str:
        return f"{gap.gain:+.1f} {faint(f'{gap.low:+.1f} to {gap.high:+.1f}')}" if gap else ""

    others = dict.fromkeys(other for verdict in found for other in verdict.differences)
    show_rows(
        [
            ["<b>Does the lexicon help?</b>", *(f"<b>{escape(verdict.dataset)}</b>" for verdict in found)],
            [f"verdict {faint('point at it for why')}", *map(answer, found)],
            *([f"against {escape(other)}", *(gain(each.differences.get(other)) for each in found)] for other in others),
            [faint("seeds"), *(faint(str(verdict.seeds)) for verdict in found)],
        ]
    )


def verdicts_of(experiment: Experiment, cells: list[Cell]) -> list[Verdict]:
    return _verdicts(str(experiment.folder), [record.identity for cell in cells for record in cell.records], cells)


@st.cache_resource(max_entries=32, show_spinner="Resampling…")
def _verdicts(folder: str, stamp: object, _cells: list[Cell]) -> list[Verdict]:
    return verdicts(Experiment(Path(folder)), _cells)
