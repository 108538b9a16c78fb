"""One dataset's seeds and gaps, and one cell's runs."""

from dataclasses import asdict

import numpy as np
import pandas as pd
import streamlit as st

from condattn.classify.experiments.folder import Experiment, shipped_experiments
from condattn.classify.experiments.table import VariantCell
from condattn.runs.record import METRIC_NAMES, written_score
from condattn.ui import charts, memory
from condattn.ui.messages import plain
from condattn.ui.models import models_of, open_in_compare
from condattn.ui.tables import show_scores_by_class


def show_gaps(cells: list[VariantCell], published: list[VariantCell]) -> None:
    """Both are one dataset's."""
    left, right = st.columns(2, gap="large")
    left.markdown("**Every seed.** The bar is the mean.")
    left.altair_chart(charts.seed_dots(cells))
    if not any(cell.gap and cell.gap.runs > 1 for cell in cells):
        right.info("Gaps need the baseline and another variant, with two runs or more of each.")
        return
    right.markdown("**Gain over the baseline,** with its 95% interval.")
    right.altair_chart(charts.gains(cells, published))
    papers = {cell.model: cell.verdict for cell in published}
    table = pd.DataFrame(
        {
            "model": cell.model,
            "against the baseline": cell.verdict,
            "gain (95% interval)": f"{cell.gap.gain:+.1f} ({cell.gap.low:+.1f} to {cell.gap.high:+.1f})",
            "corrected p": f"{cell.gap.p_adjusted:.2g}",
            **({"Welch's test on the published figures": papers.get(cell.model, "")} if papers else {}),
        }
        for cell in cells
        if cell.gap and cell.gap.runs > 1
    )
    st.dataframe(table, hide_index=True)


def show_cell(experiment: Experiment, cell: VariantCell, baseline: VariantCell | None) -> None:
    first = cell.records[0]
    st.caption(plain(f"{first.parameters:,} trained parameters. Lexicons: {', '.join(first.lexicons) or 'none'}."))
    runs, curves, classes, settings = memory.tabs(["Runs", "Curves", "Classes", "Settings"], "cell_tab")
    table = pd.DataFrame(
        {"seed": run.config.seed}
        | {
            f"test {METRIC_NAMES.get(name, name)}": written_score(name, score)
            for name, score in run.scores.summary(run.labels).items()
        }
        | {
            "validation": written_score(run.metric, run.validation_score) if run.validation_score is not None else "",
            "best epoch": run.best_epoch,
            "seconds": run.seconds,
        }
        | asdict(run.hardware)
        for run in cell.records
    )
    decimal = dict.fromkeys(table.select_dtypes(float), st.column_config.NumberColumn(format="%.1f"))
    runs.dataframe(table, hide_index=True, column_config=decimal)
    with curves:
        charts.show_curves([(cell.model, run.config.seed, run.curves) for run in cell.records], cell.metric)
    with classes:
        st.caption("Over the test predictions of all runs together.")
        show_scores_by_class(np.sum([run.scores.counts() for run in cell.records], axis=0), first.target)
    settings.json({"settings": asdict(first.config), "versions": first.versions, "fingerprints": first.fingerprints})

    models, news = models_of(experiment, [cell])
    for line in news if experiment not in shipped_experiments() else ():
        st.caption(plain(line))
    if not models:
        st.caption("To open this model in Compare, train it with:")
        st.code(first.config.command, None, wrap_lines=True)
    elif st.button("Open in Compare", icon=":material/compare:"):
        open_in_compare([model.folder for model in models_of(experiment, [baseline] if baseline else [])[0] + models])
