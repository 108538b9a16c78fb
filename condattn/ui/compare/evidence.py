"""The models on their test set, since one sentence is no evidence."""

from collections.abc import Sequence
from html import escape
from typing import Any

import streamlit as st

from condattn.classify.explain.movement import within_spread
from condattn.classify.record import RunRecord
from condattn.classify.stored import StoredModel
from condattn.runs.record import METRIC_NAMES
from condattn.runs.verdict import TOO_FEW, judge, on_a_split
from condattn.ui import charts

_SMALL = "font-size:.85rem;line-height:1.4"


def show_curve(names: Sequence[str], by_rows: dict[int, list[StoredModel]], rows: int) -> None:
    records = [[model.record for model in models] for models in by_rows.values()]
    st.vega_lite_chart(_curve(names, rows, [each.identity for stop in records for each in stop], records))


@st.cache_data(max_entries=32, show_spinner=False)  # Altair takes longer to write it than the models take to predict
def _curve(names: Sequence[str], rows: int, identities: list[str], _records: list[list[RunRecord]]) -> dict[str, Any]:
    return charts.learning_curve(names, _records, rows).to_dict()


def show_test_figures(names: Sequence[str], records: Sequence[RunRecord]) -> None:
    first, colours = records[0], charts.colours_of(names)
    same_rows = len({(each.dataset, each.rows["test"], each.cross_validated) for each in records}) == 1
    parts = [f"<b>{_texts_of(first).capitalize()}</b>"] * same_rows
    for name, record in zip(names, records, strict=True):
        lines = [f"{_texts_of(record)}"] * (not same_rows) + _figures(record, first)
        parts.append(
            f'<div class="test-figures" style="margin-top:7px;overflow-wrap:anywhere">{charts.dot_html(colours[name])} '
            f'<b>{escape(name)}</b><div style="margin-left:14px">{"<br>".join(lines)}</div></div>'
        )
    st.html(f'<div style="{_SMALL}">{"".join(parts)}</div>')
    seeds = {len(record.members) or 1 for record in records}
    known = f" The lexicons know {first.lexicon_words.tokens:.0%} of the words." if first.lexicon_words else ""
    if 1 in seeds:
        st.caption(f"A model of one seed may be a few points off by chance.{known}")
    else:
        each = f"{seeds.pop()} seeds" if len(seeds) == 1 else "several seeds"
        st.caption(f"A model is the mean of {each}. ≈: no clear difference.{known}")


def _texts_of(record: RunRecord) -> str:
    if record.cross_validated:
        return f"cross-validated on {record.rows['test']:,} texts"
    if not record.rows["test"]:  # an estimator's
        return f"on the {record.rows['validation']:,} texts that chose its epoch"
    return f"on {record.rows['test']:,} test texts"


def _figures(record: RunRecord, first: RunRecord) -> list[str]:
    is_compared = record is not first and _test_set(record) == _test_set(first)
    has_members = bool(record.members and first.members)
    lines = [f"{METRIC_NAMES[record.metric]} {record.score:.1%}"]
    if is_compared:
        (gap,) = judge(on_a_split(record.sample, first.sample))
        lines[-1] += _gap(gap.gain, 1, None if gap.verdict == TOO_FEW else gap.is_clear)
        if counts := record.fixes_and_breaks(first):
            lines.append("fixes {:,} texts and breaks {:,}".format(*counts))
    if words := record.lexicon_words:
        lines.append(f"{words.attention:.0%} of attention on lexicon words")
        if is_compared and (before := first.lexicon_words) and before.lexicons == words.lexicons:
            shares = ([member.attention_on_lexicon_words or 0 for member in each.members] for each in (record, first))
            lines[-1] += _gap(
                words.attention - before.attention, 0, not within_spread(*shares) if has_members else None
            )
    return lines


def _gap(share: float, decimals: int, is_clear: bool | None) -> str:
    text = f"{100 * share:+.{decimals}f}".replace("-", "−")
    if is_clear is None:
        return f" ({text})"
    return f" (<b>{text}</b>)" if is_clear else f' <span style="opacity:.6">(≈ {text})</span>'


def _test_set(record: RunRecord) -> tuple[str, list[int]]:
    return record.dataset, list(map(sum, record.test.confusion))
