"""Beside the labelling: how the intervals have narrowed, and how many more labels a chosen width needs."""

from html import escape

import streamlit as st

from condattn.core.wording import counted
from condattn.corpus import prose
from condattn.corpus.findings import Share
from condattn.corpus.projects import refitting
from condattn.ui.measure.files import Files
from condattn.ui.measure.projects import save_choices
from condattn.ui.memory import kept
from condattn.ui.messages import page_message, reported

_REFITS_DRAWN = 5
_STYLE = (
    "<style>.narrowing {display:grid;grid-template-columns:minmax(0,auto) minmax(40%,1fr) auto;gap:.55rem .7rem;"
    "align-items:end;font-size:.9rem;line-height:1.1;font-variant-numeric:tabular-nums;max-height:200px;overflow-y:auto}"
    ".narrowing span {overflow-wrap:anywhere} .narrowing div {border-bottom:1px solid #8884;padding-bottom:2px}"
    ".narrowing i {display:block;height:2px;margin-top:2px;border-radius:4px;background:#2f7fc1;opacity:.4}"
    ".narrowing i:last-child {height:7px;opacity:1}</style>"
)


@st.fragment(run_every=3)
def show_precision(files: Files) -> None:
    """It draws with plain HTML, since a key that is pressed meanwhile has to wait for it."""
    project = files.project
    assert project is not None
    with st.container(border=True, gap="xsmall"), reported():
        job = refitting.keep_fitted(project)
        state = job.state() if job else None
        if history := refitting.history(project):
            st.markdown(f"**95% intervals, from {counted(history[-1][0].labelled, 'random row')}**")
            st.html(_narrowing(history))
            st.caption(
                "Thin lines are the earlier intervals, from fewer labels."
                if history[1:]
                else "They narrow as you label."
            )
            _ask_for_width(files, history[-1])
        elif state is None:
            st.caption(f"After {refitting.LABELS_A_REFIT} labels, the first estimates appear here.")
        if state == "running":
            st.caption(":material/autorenew: The model is learning from the labels. Go on meanwhile.")
        elif job and state == "failed":
            st.caption(page_message(f"The model could not be fitted yet. {job.log()[-400:]}"))


def _narrowing(history: list[list[Share]]) -> str:
    steps = min(len(history), _REFITS_DRAWN)
    drawn = [history[round(step * (len(history) - 1) / max(steps - 1, 1))] for step in range(steps)]
    latest = history[-1]
    least = 0.0 if latest[0].UNIT else min(shares[0].low for shares in drawn)
    span = 1.0 if latest[0].UNIT else max(shares[0].high for shares in drawn) - least or 1.0
    rows = []
    for share in latest:
        lines = "".join(
            f'<i style="margin-left:{(each.low - least) / span:.1%};width:{(each.high - each.low) / span:.1%}"></i>'
            for shares in drawn
            for each in shares
            if each.label == share.label
        )
        name = share.label if share.UNIT else "mean"
        rows.append(f"<span>{escape(name)}</span><div>{lines}</div><span>{prose.interval(share)}</span>")
    return f'{_STYLE}<div class="narrowing">{"".join(rows)}</div>'


def _ask_for_width(files: Files, shares: list[Share]) -> None:
    first = shares[0]
    key = files.key("margin")
    usual = 5.0 if first.UNIT else float(f"{(first.high - first.low) / 4:.1g}") or 0.1
    st.session_state.setdefault(key, usual)
    with st.container(horizontal=True, vertical_alignment="center"):
        margin = st.number_input(
            "Margin, in points" if first.UNIT else "Margin",
            0.001,
            step=1.0 if first.UNIT else usual,
            format="%g",
            help="How far each interval should reach to either side.",
            width=150,
            on_change=save_choices,
            args=(files,),
            **kept(key),
        )
        more = refitting.labels_needed(shares, 2 * margin / (100 if first.UNIT else 1)) - first.labelled
        answer = f"That needs about **{prose.roughly(more)} more** labels." if more > 0 else "That is reached."
        st.markdown(answer, width="stretch")
