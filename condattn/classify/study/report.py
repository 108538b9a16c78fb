"""A study as one HTML file, which needs no script and no network."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from markupsafe import Markup

from condattn.classify.scores import METRIC_NAMES
from condattn.classify.study import prose
from condattn.classify.study.charts import chart, inline_svg
from condattn.classify.study.config import EFFORTS, FOLDS, WITH, WITHOUT
from condattn.classify.study.folder import StudyFolder
from condattn.core.storage import atomic
from condattn.drawing.markup import figure_html
from condattn.drawing.panel import Panel

CHARTS = ("ladder", "curve")


def write_report(study: StudyFolder) -> None:
    files = {study.report: report_html(study, study.config.texts).encode(errors="replace")}
    for name in CHARTS:
        files[study.path / f"{name}.pdf"] = chart(name, study.read("findings"), study.rows.metric, "pdf")
    for path, content in files.items():
        with atomic(path) as draft:
            draft.write_bytes(content)


def report_html(study: StudyFolder, texts: bool) -> str:
    """Without `texts` it gives rows by their numbers alone."""
    found, environment = study.read("findings"), jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    template = environment.from_string(Path(__file__).with_name("report.html").read_text(encoding="utf-8"))
    return template.render(
        study=study,
        rows=study.rows,
        found=found,
        prose=prose,
        texts=texts,
        metric=METRIC_NAMES[study.rows.metric],
        lexicons=[name for name, _ in study.manifest["lexicons"]],
        class_sizes=np.bincount(study.rows.labels).tolist(),
        encoder=study.read("encoder"),
        effort=EFFORTS[study.config.effort],
        folds=FOLDS,
        charts={name: Markup(inline_svg(name, found, study.rows.metric)) for name in CHARTS},
        heatmap=lambda row: Markup(heatmap_html(row)),
    )


def heatmap_html(row: Mapping[str, Any]) -> str:
    tokens, said, attention = row["tokens"], row["said"], row["attention"]
    without = Panel("Without", f"says {said[WITHOUT]}", tokens, attention[WITHOUT], [False] * len(tokens))
    with_it = Panel("With the lexicon", f"says {said[WITH]}", tokens, attention[WITH], row["in_lexicon"])
    return figure_html([without, with_it])
