"""The models on their test set, since one sentence is no evidence."""

from collections.abc import Callable, Sequence
from functools import partial
from html import escape
from typing import Any

import streamlit as st

from condattn.classify.record import RunRecord
from condattn.classify.stored import StoredModel, share_a_test_set
from condattn.core.limits import LEAST_RUNS_FOR_A_VERDICT
from condattn.core.wording import listed
from condattn.runs.record import named_score, written_score
from condattn.runs.verdict import BETTER, UNCLEAR, Difference, Sample, judge, on_a_split
from condattn.ui import charts
from condattn.ui.messages import plain

_SMALL = "font-size:.85rem;line-height:1.4"


def show_curve(names: Sequence[str], by_rows: dict[int, list[StoredModel]], rows: int) -> None:
    records = [[model.record for model in models] for models in by_rows.values()]
    st.vega_lite_chart(_curve(names, rows, [each.identity for stop in records for each in stop], records))


@st.cache_data(max_entries=32, show_spinner=False)  # Altair takes longer to write it than the models take to predict
def _curve(names: Sequence[str], rows: int, identities: list[str], _records: list[list[RunRecord]]) -> dict[str, Any]:
    return charts.learning_curve(names, _records, rows).to_dict()


def show_test_figures(names: Sequence[str], records: Sequence[RunRecord]) -> None:
    colours = charts.colours_by_variant(names, records)
    if unscored := [name for name, record in zip(names, records, strict=True) if not record.test]:
        st.caption(plain(f"No score yet for {listed(unscored)}. Train again with some labelled rows to get one."))
    names = [name for name in names if name not in unscored]
    records = [record for record in records if record.test]
    if not records:
        return
    first = records[0]
    same_rows = all(share_a_test_set(each, first) for each in records)
    remarks = (
        [] if same_rows else ["These models were not all scored on the same texts, so their scores do not compare."]
    )
    parts = [f"<b>{_texts_of(first).capitalize()}</b>"] if same_rows else []
    for name, record in zip(names, records, strict=True):
        score, attention = _gaps(record, first)
        lines = [] if same_rows else [_texts_of(record)]
        lines.append(named_score(record.metric, record.score) + _written(score, partial(written_score, record.metric)))
        if score and (counts := record.fixes_and_breaks(first)):
            about = escape(record.target.about_right)
            lines.append(f'<span title="{about}">fixes {counts[0]:,} texts and breaks {counts[1]:,}</span>')
        if record.lexicon_words:
            lines.append(
                f"{record.lexicon_words.attention:.0%} of attention on lexicon words{_written(attention, _whole)}"
            )
        if score and attention and (score.verdict, attention.verdict) == (UNCLEAR, BETTER):
            remarks.append(f"{plain(name)} attends more to the lexicon's words, for no clear gain.")
        parts.append(
            f'<div class="test-figures" style="margin-top:5px;overflow-wrap:anywhere">{charts.dot_html(colours[name])} '
            f'<b>{escape(name)}</b><div style="margin-left:14px">{"<br>".join(lines)}</div></div>'
        )
    st.html(f'<div style="{_SMALL}">{"".join(parts)}</div>')
    by_chance = "With so few seeds, a score may be a few points off by chance."
    has_seeds = min(len(record.members) for record in records) >= LEAST_RUNS_FOR_A_VERDICT
    st.caption(" ".join([*remarks, "≈ means no clear difference." if has_seeds else by_chance]))


def _texts_of(record: RunRecord) -> str:
    if record.cross_validated:
        return f"cross-validated on {record.rows['test']:,} texts"
    if not record.rows["test"]:  # an estimator's
        return f"on the {record.rows['validation']:,} texts that chose its epoch"
    return f"on {record.rows['test']:,} test texts"


def _gaps(record: RunRecord, first: RunRecord) -> tuple[Difference | None, Difference | None]:
    """In score, and in attention on the lexicons' words, where the two can be compared."""
    if record is first or not share_a_test_set(record, first):
        return None, None
    (score,) = judge(on_a_split(record.sample, first.sample))
    ours, theirs = record.lexicon_words, first.lexicon_words
    if not (ours and theirs and ours.lexicons == theirs.lexicons):
        return score, None
    shares = (
        Sample.of([member.attention_on_lexicon_words or 0 for member in each.members] or [words.attention])
        for each, words in ((record, ours), (first, theirs))
    )
    return score, judge(on_a_split(*shares))[0]


def _whole(share: float) -> str:
    return f"{share:.0%}"


def _written(gap: Difference | None, write: Callable[[float], str]) -> str:
    if not gap:
        return ""
    text = ("−" if gap.gain < 0 else "+") + write(abs(gap.gain)).removesuffix("%")
    if gap.verdict == UNCLEAR:
        return f' <span style="opacity:.6">(≈ {text})</span>'
    return f" (<b>{text}</b>)" if gap.is_clear else f" ({text})"
