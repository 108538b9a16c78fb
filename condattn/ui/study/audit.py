"""The audit on the page: what each column tells, and ticking changes for a revised lexicon."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import streamlit as st

from condattn.classify.study import prose
from condattn.classify.study.folder import StudyFolder
from condattn.classify.study.revision import revised, workbook_bytes
from condattn.core import paths
from condattn.ui.memory import kept
from condattn.ui.messages import plain

if TYPE_CHECKING:
    from condattn.classify.study.bench import Bench

_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def show_columns(columns: list[dict[str, Any]]) -> None:
    st.caption(
        "For texts with a word of that column: the class that becomes most clearly commoner, against texts with none. "
        "The 95% intervals allow for looking at every column and class."
    )
    table = pd.DataFrame(
        {name: each[name] for name in ("lexicon", "column", "texts", "class")}
        | {"with": f"{each['share_with']:.0%}", "without": f"{each['share_without']:.0%}"}
        | {"difference": prose.points(each | {"gain": each["effect"]}), "clear": each["low"] > 0}
        for each in columns
    )
    st.dataframe(table, hide_index=True)


def show_revision(study: StudyFolder, audit: dict[str, Any], may_download: bool) -> None:
    st.caption(
        f"Tick the changes that make sense to you. They come from {audit['rows']:,} of the rows, so the others can "
        "measure them. Of those marked clear, at most one in ten is expected to be chance."
    )
    measured, ticked = st.container(), []
    lists = {"misleading": "Entries that mislead", "missing": "Words that it lacks"}
    for column, (kind, title) in zip(st.columns(2, gap="large"), lists.items(), strict=True):
        column.markdown(f"**{title}**")
        if not audit[kind]:
            column.caption("None stands out.")
        ticked += [change for change in audit[kind] if _ask(column, study, change)]
    with measured:
        if not ticked:
            return
        st.info(plain(prose.about_revision(_gains(str(study.path), study.manifest["fixed"], ticked))))
        for lexicon in study.lexicons if may_download else ():
            if any(change["lexicon"] == lexicon.name for change in ticked):
                new = revised(lexicon, ticked, study.config.base.reading.tokenizer)
                label, name = plain(f"Download the revised {lexicon.name}"), f"{paths.slug(lexicon.name)}-revised.xlsx"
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


def _ask(place: Any, study: StudyFolder, change: dict[str, Any]) -> bool:
    rows, doubt = study.rows, " · clear" if change["clear"] else ""
    examples = (f"{rows.classes[rows.labels[row]]}: {rows.texts[row][:200]}" for row in change["examples"])
    label = (
        f"**{plain(change['word'])}**: {plain(prose.suggestion(change))} :gray[· {plain(prose.tally(change))}]{doubt}"
    )
    key = f"tick {study.name} {change['change']} {change['lexicon']} {change['word']}"
    return bool(place.checkbox(label, help="\n\n".join(map(plain, examples)), wrap=True, **kept(key)))


@st.cache_data(max_entries=32, show_spinner="Measuring on the held-out rows…")
def _gains(path: str, version: dict[str, Any], changes: list[dict[str, Any]]) -> dict[str, Any]:
    from condattn.classify.study.revision_gains import revision_gains  # here, so that the page opens without PyTorch

    return revision_gains(_bench(path, version), changes)


@st.cache_resource(max_entries=1, show_spinner=False)
def _bench(path: str, version: dict[str, Any]) -> "Bench":
    from condattn.classify.study.bench import Bench

    return Bench(StudyFolder(Path(path)))
