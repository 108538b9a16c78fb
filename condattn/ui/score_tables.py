"""A table of scores, and an experiment's verdicts."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from condattn.classify.experiments.verdict import LexiconVerdict
from condattn.runs.formats import entries
from condattn.runs.record import METRIC_NAMES
from condattn.runs.table import MARKS, Cell, ScoreTable, warnings_of
from condattn.runs.verdict import HELPS, HURTS, UNCLEAR, Difference
from condattn.ui.messages import plain, warn
from condattn.ui.tables import faint, show_rows

_BOXES = {HELPS: st.success, HURTS: st.error, UNCLEAR: st.warning}
_TINTS = {HELPS: "#009e7344", HURTS: "#d55e0044"}


def show_table(table: ScoreTable, published: Sequence[Cell] = ()) -> None:
    """A published figure stands under ours, where there is one."""
    warn(warnings_of(table.cells))
    papers = {(cell.model, cell.column): cell for cell in published}
    rows = [["", *(f"<b>{escape(dataset)}</b> {faint(METRIC_NAMES[metric])}" for dataset, metric in table.columns)]]
    for name, *row in entries(table)[1:]:
        shown = escape if name.text in table.rows else faint
        rows.append([shown(name.text)])
        for column, entry in zip(table.columns, row, strict=True):
            text = shown(f"{entry.mark} {entry.text}") if entry.text else faint("not run")
            if not table.runs_a_cell:
                text += f" {faint(entry.runs)}"
            if paper := papers.get((name.text, column)):
                text += "<br>" + faint(f"published {MARKS.get(paper.verdict, '')} {paper.figures}".replace("  ", " "))
            rows[-1].append(text)
    show_rows(rows)
    st.caption(f"{table.key} A published figure's mark is from Welch's test." if published else table.key)


def show_verdicts(found: Sequence[LexiconVerdict]) -> None:
    if len(found) == 1:
        (verdict,) = found
        headline = f"The lexicon {verdict.answer}" if verdict.answer in _TINTS else verdict.headline.capitalize()
        gaps = "".join(f"\n- {plain(gap)}" for gap in verdict.gaps)
        _BOXES.get(verdict.answer, st.info)(f"**{headline}.** {verdict.reason}\n{gaps}\n\n{plain(verdict.provenance)}")
    elif found:
        _show_together(found)


def _show_together(found: Sequence[LexiconVerdict]) -> None:
    def answer(verdict: LexiconVerdict) -> str:
        about = escape(f"{verdict.reason} {verdict.provenance}")
        tint = _TINTS.get(verdict.answer, "#8882")
        style = f"background:{tint};padding:2px 8px;border-radius:6px;display:inline-block;white-space:normal"
        return f'<span title="{about}" style="{style}">{verdict.headline}</span>'

    def gain(gap: Difference) -> str:
        return f"{MARKS.get(gap.verdict, '')} {gap.gain:+.1f} {faint(f'{gap.low:+.1f} to {gap.high:+.1f}')}"

    models = plain(", ".join(dict.fromkeys(each.variant for each in found)))
    st.markdown(
        f"**Does the lexicon help?** To count, {models} must beat both no lexicon and a shuffled copy of it. Gains are "
        "in points, with 95% intervals."
    )
    rows = [["", *(f"<b>{escape(each.dataset)}</b>" for each in found)], ["verdict", *map(answer, found)]]
    for other in dict.fromkeys(other for each in found for other in each.differences):
        gaps = (each.differences.get(other) for each in found)
        rows.append([f"against {escape(other)}", *(gain(gap) if gap else "" for gap in gaps)])
    show_rows(rows)
