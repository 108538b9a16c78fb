"""The Results page's body, which redraws itself while an experiment runs."""

from collections import Counter

import streamlit as st

from condattn.classify.config import MAIN, REVISION
from condattn.classify.experiments.folder import Experiment, own_experiments, shipped_experiments
from condattn.classify.experiments.formats import FORMATS, KEY
from condattn.classify.experiments.table import DIFFERENCES_FROM_THE_PAPER, PUBLISHED, Cell, cells_of, published_cells
from condattn.classify.jobs import is_running
from condattn.core import file_names
from condattn.resources.encoders import LSTM, OWN_ENCODERS
from condattn.ui import choices, experiment_controls
from condattn.ui.memory import expander, kept
from condattn.ui.messages import plain, warn
from condattn.ui.results.detail import show_cell, show_gaps
from condattn.ui.score_tables import show_table, show_verdicts, verdicts_of
from condattn.ui.visitors import as_shown

_OPENS_ON = "defaults (shipped)"
_DOWNLOADS = {"csv": ("CSV", "csv"), "markdown": ("Markdown", "md"), "latex": ("LaTeX", "tex")}


def pick_experiments() -> dict[str, Experiment]:
    own = sorted(own_experiments(), key=lambda experiment: -experiment.manifest.stat().st_mtime)
    shipped = {f"{experiment.name} (shipped)": experiment for experiment in shipped_experiments()}
    known = {experiment.name: experiment for experiment in own} | shipped
    usual = [name for name in (*(experiment.name for experiment in own[:1]), _OPENS_ON) if name in known]
    warn(choices.for_view("experiments", {name: name for name in known}, "experiment", usual))
    return {name: known[name] for name in st.multiselect("Experiments", list(known), **kept("experiments"))}


def show_results(experiments: dict[str, Experiment]) -> None:
    running = any(map(is_running, experiments.values()))
    st.fragment(_show, run_every=4 if running else None)(experiments)


def _show(experiments: dict[str, Experiment]) -> None:
    published, tables = published_cells(), {}
    for name, experiment in experiments.items():
        records, problems = experiment.records()
        warn(problems)
        experiment_controls.show_state(experiment)
        if records:
            tables[name] = cells_of(experiment.name, map(as_shown, records))
        if experiment not in shipped_experiments() and experiment_controls.is_stopped(experiment):
            with st.container(horizontal=True):
                experiment_controls.show_buttons(experiment)
    if tables:
        _show_tables(experiments, tables, published)
        st.subheader("A closer look", anchor=False)
        _show_closer(experiments, tables, published)


def _on_the_same_data(cells: list[Cell], published: list[Cell]) -> list[Cell]:
    """A user's file that happens to be called sst5.csv is not the paper's dataset."""
    named = {cell.dataset for cell in cells if cell.records[0].config.dataset}
    return [cell for cell in published if cell.dataset in named]


def _show_tables(experiments: dict[str, Experiment], tables: dict[str, list[Cell]], published: list[Cell]) -> None:
    for name, cells in tables.items():
        config = cells[0].records[0].config
        own = OWN_ENCODERS.get(config.encoder)
        st.markdown(
            f"**{plain(name)}** · "
            + plain(
                f"{own} on {file_names.of(config.vectors)}"
                if own
                else f"{'fine-tuned' if config.fine_tune else 'frozen'} {file_names.of(config.encoder)}"
            )
        )
        if config.revision < REVISION:
            st.caption("Made by an earlier condattn, which trained otherwise. The same settings now give other scores.")
        if tally := Counter(cell.verdict for cell in cells if cell.verdict):
            counts = ", ".join(f"**{verdict}** in {count}" for verdict, count in tally.most_common())
            st.markdown(f"Against the baseline, over seeds: {counts} of {tally.total()} comparisons.")
        show_verdicts(experiments[name], cells)
        beside = _on_the_same_data(cells, published)
        show_table(cells, beside)
        if beside and config.encoder != LSTM:
            st.caption("The published figure under each of ours is that of the paper's LSTM.")
        if experiments[name] not in shipped_experiments() and not experiment_controls.is_stopped(experiments[name]):
            experiment_controls.show_buttons(experiments[name])
    st.caption(KEY)
    answers = {name: verdicts_of(experiments[name], cells) for name, cells in tables.items()}
    papers = _on_the_same_data([cell for cells in tables.values() for cell in cells], published)
    with st.container(horizontal=True):
        for format, (label, suffix) in _DOWNLOADS.items():
            text = FORMATS[format](tables | ({PUBLISHED: papers} if papers else {}), answers)
            st.download_button(label, text, f"results.{suffix}", on_click="ignore", icon=":material/download:")
    with expander("The paper's whole table, as published", "published_table"):
        st.caption("Margatina et al. (2019), Table 3, with our test applied to its means and deviations.")
        show_table(published)
    with expander("Where our set-up differs from the paper's", "differences"):
        st.markdown("\n".join(f"- {difference}" for difference in DIFFERENCES_FROM_THE_PAPER))


def _show_closer(experiments: dict[str, Experiment], tables: dict[str, list[Cell]], published: list[Cell]) -> None:
    left, right = st.columns(2)
    name = left.selectbox("Experiment", list(tables), **kept("closer"))
    dataset = right.selectbox(
        "Dataset", list(dict.fromkeys(cell.dataset for cell in tables[name])), **kept(f"closer {name}")
    )
    column = {cell.model: cell for cell in tables[name] if cell.dataset == dataset}
    show_gaps(list(column.values()), _on_the_same_data(tables[name], published))
    last_real = max((index for index, cell in enumerate(column.values()) if cell.arm == MAIN), default=0)
    cell = column[st.selectbox("One cell's runs", list(column), last_real, width=420, **kept(f"cell {name} {dataset}"))]
    show_cell(experiments[name], cell, next((each for each in column.values() if each.is_baseline), None))
