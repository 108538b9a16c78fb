"""The Results page's body, which redraws itself while an experiment runs."""

import streamlit as st

from condattn.classify.config import MAIN
from condattn.classify.experiments.folder import Experiment, shipped_experiments
from condattn.classify.experiments.results import FORMATS, Results
from condattn.classify.experiments.table import DIFFERENCES_FROM_THE_PAPER, on_the_same_data, published_cells
from condattn.classify.variants import BASELINE
from condattn.resources.encoders import LSTM
from condattn.ui import choices, experiment_controls
from condattn.ui.memory import expander, kept
from condattn.ui.messages import plain, warn
from condattn.ui.results.detail import show_cell, show_gaps
from condattn.ui.results.lexicon_gains import show_lexicon_gains
from condattn.ui.score_tables import show_table, show_verdicts
from condattn.ui.visitors import as_shown

_MAIN_TABLES = {"defaults (shipped)": "Our defaults", "paper (shipped)": "The paper's settings"}
_DOWNLOADS = {"csv": ("CSV", "csv"), "markdown": ("Markdown", "md"), "latex": ("LaTeX", "tex")}


def pick_experiments() -> dict[str, Experiment]:
    own = {experiment.name: experiment for experiment in Experiment.own()}
    known = own | {f"{experiment.name} (shipped)": experiment for experiment in shipped_experiments()}
    opens_on = [next(iter(_MAIN_TABLES))]
    warn(choices.for_view("experiments", {name: name for name in known}, "experiment", opens_on))

    # The switch is a short way to set the list beside it.
    def switch() -> None:
        if st.session_state["main table"]:
            st.session_state["experiments"] = [st.session_state["main table"]]

    st.session_state["main table"] = next(
        (name for name in _MAIN_TABLES if st.session_state["experiments"] == [name]), None
    )
    left, right = st.columns([2, 3])
    left.segmented_control(
        "The paper's table, repeated with",
        list(_MAIN_TABLES),
        format_func=_MAIN_TABLES.__getitem__,
        key="main table",
        on_change=switch,
    )
    picked = right.multiselect("Experiments", list(known), **kept("experiments"))
    return {name: known[name] for name in picked}


def show_results(experiments: dict[str, Experiment]) -> None:
    running = any(experiment.is_running() for experiment in experiments.values())
    st.fragment(_show, run_every=4 if running else None)(experiments)


def _show(experiments: dict[str, Experiment]) -> None:
    found = {}
    for name, experiment in experiments.items():
        records, problems = experiment.records()
        warn(problems)
        experiment_controls.show_state(experiment)
        if records:
            found[name] = Results.of(experiment.folder, list(map(as_shown, records)))
            _show_table(name, found[name])
        if experiment not in shipped_experiments():
            with st.container(horizontal=True):
                experiment_controls.show_buttons(experiment)
    if found:
        _show_more(list(found.values()))
        if found.keys() & _MAIN_TABLES.keys():
            show_lexicon_gains()
        st.subheader("A closer look", anchor=False)
        _show_closer(experiments, found)


def _show_table(name: str, results: Results) -> None:
    published = on_the_same_data(results.cells)
    about = f"**{plain(name)}**: {plain(results.about)}"
    if published and results.cells[0].encoder != LSTM:
        about += " The published figures are for the paper's LSTM."
    if len(results.on_lexicons) == 1:  # which is then the conclusion
        show_verdicts(results.on_lexicons)
    if results.conclusion:
        st.markdown(f"**{plain(results.conclusion[0])}**")
    show_table(results.table, published)
    st.caption(about)
    if results.conclusion[1:]:
        st.markdown("\n".join(f"- {plain(sentence)}" for sentence in results.conclusion[1:]))
    if len(results.on_lexicons) > 1:
        show_verdicts(results.on_lexicons)


def _show_more(found: list[Results]) -> None:
    papers = on_the_same_data([cell for results in found for cell in results.cells])
    with st.container(horizontal=True):
        for format, (label, suffix) in _DOWNLOADS.items():
            text = FORMATS[format](found + ([Results.published(papers)] if papers else []))
            st.download_button(label, text, f"results.{suffix}", on_click="ignore", icon=":material/download:")
    with expander("The paper's whole table, as published", "published_table"):
        st.caption("Margatina et al. (2019), Table 3.")
        show_table(Results.published(published_cells()).table)
    with expander("Where our set-up differs from the paper's", "differences"):
        st.markdown("\n".join(f"- {difference}" for difference in DIFFERENCES_FROM_THE_PAPER))


def _show_closer(experiments: dict[str, Experiment], found: dict[str, Results]) -> None:
    left, right = st.columns(2)
    name = left.selectbox("Experiment", list(found), **kept("closer"))
    dataset = right.selectbox("Dataset", [each for each, _ in found[name].table.columns], **kept(f"closer {name}"))
    column = {cell.model: cell for cell in found[name].cells if cell.dataset == dataset}
    show_gaps(list(column.values()), on_the_same_data(list(column.values())))
    last_real = max((index for index, cell in enumerate(column.values()) if cell.arm == MAIN), default=0)
    cell = column[st.selectbox("One cell's runs", list(column), last_real, width=420, **kept(f"cell {name} {dataset}"))]
    show_cell(experiments[name], cell, column.get(BASELINE))
