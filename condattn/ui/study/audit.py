"""The audit on the page: what each column tells, and ticking changes for a revised lexicon."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import streamlit as st

from condattn.core import paths
from condattn.core.storage import fingerprint
from condattn.studies import prose
from condattn.studies.disclosure import Disclosure
from condattn.studies.findings import MISLEADING, MISSING, ColumnEffect, RevisionGains, Suggestion, Withheld
from condattn.studies.folder import StudyFolder
from condattn.studies.revision import own_changes, revised, workbook_bytes
from condattn.ui.frame import go_to
from condattn.ui.measure.hits import split, state_for
from condattn.ui.messages import plain, reported

if TYPE_CHECKING:
    from condattn.studies.evaluator import Evaluator

_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_TITLES = {MISLEADING: "Entries that mislead", MISSING: "Words that it lacks"}


def keep_revision_in_address() -> None:
    """So that ticks and typed words outlast a reload. A widget bound to the address leaves it with its tab."""
    typed = [f"{study}/{words}" for study, words in _typed().items() if words]
    for name, values in (("tick", _ticks()), ("words", typed)):
        if set(values) != set(st.query_params.get_all(name)):
            st.query_params[name] = sorted(values)


def _typed() -> dict[str, str]:
    """By the study's name, which is a folder's and so holds no slash."""
    in_address = (each.partition("/") for each in st.query_params.get_all("words"))
    typed: dict[str, str] = st.session_state.setdefault("study words", {study: words for study, _, words in in_address})
    return typed


def _ticks() -> set[str]:
    ticks: set[str] = st.session_state.setdefault("study ticks", set(st.query_params.get_all("tick")))
    return ticks


def show_columns(columns: Sequence[ColumnEffect]) -> None:
    st.caption(
        "For each column, this is the class whose share rises most clearly when a text has one of its words. "
        "The 95% intervals allow for looking at every column and class."
    )
    table = pd.DataFrame(
        {"lexicon": each.lexicon, "column": each.column, "texts": each.texts, "class": each.label}
        | {"with": prose.percent(each.share_with), "without": prose.percent(each.share_without)}
        | {"difference": prose.points(each.gap), "clear": each.low > 0}
        for each in columns
    )
    st.dataframe(table, hide_index=True)


def show_revision(study: StudyFolder, disclosure: Disclosure, may_download: bool) -> None:
    audit = disclosure.findings.audit
    clear = {kind: [change for change in listed if change.clear] for kind, listed in audit.lists.items()}
    if any(clear.values()):
        st.caption(
            f"Tick the changes that make sense to you. They come from {audit.rows:,} of the rows, so the others can "
            "measure them. At most one in ten is expected to be chance."
        )
    measured = st.container()
    ticked = []
    for column, (kind, listed) in zip(st.columns(2, gap="large"), clear.items(), strict=True):
        column.markdown(f"**{_TITLES[kind]}**")
        ticked += [change for change in listed if _ask(column, study.name, disclosure, change)]
        if hidden := audit.withheld_from(kind).clear:
            column.caption(prose.about_withheld(Withheld(suggestions=hidden)))
        elif not listed:
            column.caption(f"In these {audit.rows:,} rows, none stands out from chance.")
    own = _ask_for_own(study) if may_download else []
    ticked += own
    _offer_contexts(study, [change.word for change in (*clear[MISLEADING], *clear[MISSING], *own)])
    with measured:
        if not ticked:
            return
        st.info(plain(prose.about_revision(_gains(str(study.folder), study.settings.fixed, ticked))))
        for lexicon in study.lexicons if may_download else ():
            if any(change.lexicon == lexicon.name for change in ticked):
                new = revised(lexicon, ticked, study.config.base.reading.tokenizer)
                label = plain(f"Download the revised {lexicon.name}")
                name = f"{paths.slug(lexicon.name)}-revised.xlsx"
                about = None if lexicon.shareable else "Its terms forbid passing it on."
                st.download_button(
                    label,
                    partial(workbook_bytes, new),
                    name,
                    _XLSX,
                    help=about,
                    on_click="ignore",
                    icon=":material/download:",
                )


def _ask_for_own(study: StudyFolder) -> list[Suggestion]:
    key = f"own {study.name}"

    def remember() -> None:
        _typed()[study.name] = st.session_state[key]

    typed = st.text_input(
        "Words of your own, with commas between",
        _typed().get(study.name, ""),
        key=key,
        help="With a value or a column: rebook=-2 or rebook:anger.",
        on_change=remember,
    )
    with reported():
        return own_changes(split(typed), study.lexicons)
    return []


def _offer_contexts(study: StudyFolder, words: list[str]) -> None:
    if words and (word := st.pills("Read a word in context", dict.fromkeys(words), format_func=plain)):
        tokenizer = study.config.base.reading.tokenizer
        rows: dict[str, Any] = {"name": study.name, "input": str(study.rows_file), "numbers": study.rows.numbers}
        rows["reading"] = {"language": tokenizer.language, "match": tokenizer.match}
        go_to("measure", None, **state_for(word), **{"measure study": rows})


def _ask(place: Any, study: str, disclosure: Disclosure, change: Suggestion) -> bool:
    rows = (disclosure.rows[row] for row in change.examples)
    examples = "\n\n".join(plain(f"{row.label}: {row.text:.200}") for row in rows)
    label = f"**{plain(change.word)}**"
    if values := prose.listed_as(change.values):
        label += f" ({plain(values)})"
    label += f": {plain(prose.suggestion(disclosure.setup, change))} :gray[· {plain(prose.tally(change))}]"
    # A hash keeps the texts' words out of the browser's history.
    tick = fingerprint([study, change.change, change.lexicon, change.word])[:8]
    toggle = partial(_ticks().symmetric_difference_update, {tick})
    return bool(place.checkbox(label, tick in _ticks(), f"tick {tick}", help=examples, on_change=toggle, wrap=True))


@st.cache_data(max_entries=32, show_spinner="Measuring on the held-out rows…")
def _gains(path: str, version: dict[str, Any], changes: list[Suggestion]) -> RevisionGains:
    from condattn.studies.revision_gains import revision_gains  # here, so that the page opens without PyTorch

    return revision_gains(_evaluator(path, version), changes)


@st.cache_resource(max_entries=1, show_spinner=False)
def _evaluator(path: str, version: dict[str, Any]) -> "Evaluator":
    from condattn.studies.evaluator import Evaluator

    return Evaluator(StudyFolder(Path(path)))
