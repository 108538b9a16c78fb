"""A study as one HTML file, which needs no script and no network."""

from html import escape
from pathlib import Path

from markupsafe import Markup

from condattn.core.mentions import with_flags
from condattn.core.storage import atomic
from condattn.drawing.markup import figure_html
from condattn.drawing.panel import Panel
from condattn.drawing.reports import rendered
from condattn.runs.record import METRIC_NAMES
from condattn.studies import prose
from condattn.studies.charts import charts_of, drawn, inline_svg
from condattn.studies.config import FOLDS, WITH, WITHOUT
from condattn.studies.disclosure import Disclosure, disclose
from condattn.studies.findings import ChangedRow, pairs_of
from condattn.studies.folder import StudyFolder

_CHART_FILES = {"scores": "ladder.pdf", "curve": "curve.pdf"}
_MARK = "background:#e69f0055;color:inherit;border-radius:4px;padding:0 3px;text-decoration:underline"


def write_report(study: StudyFolder) -> None:
    disclosure = disclose(study, study.config.texts)
    files = {study.report: report_html(disclosure).encode(errors="replace")}
    for name, chart in charts_of(disclosure.findings, disclosure.setup.metric).items():
        files[study.folder / _CHART_FILES[name]] = drawn(chart, "pdf")
    for path, content in files.items():
        with atomic(path) as draft:
            draft.write_bytes(content)


def report_html(disclosure: Disclosure) -> str:
    charts = charts_of(disclosure.findings, disclosure.setup.metric)
    return rendered(
        Path(__file__).with_name("report.html"),
        setup=disclosure.setup,
        found=disclosure.findings,
        rows=disclosure.rows,
        notes=map(with_flags, disclosure.notes),
        caveats=map(with_flags, disclosure.setup.caveats),
        has_texts=disclosure.has_texts,
        prose=prose,
        metric=METRIC_NAMES[disclosure.setup.metric],
        folds=FOLDS,
        pairs=pairs_of(disclosure.findings.models),
        charts={name: Markup(inline_svg(chart)) for name, chart in charts.items()},
        changed_row=lambda row: Markup(changed_row_html(row)),
    )


def changed_row_html(row: ChangedRow) -> str:
    """A network's attention, or for a linear model the text with the lexicon's words marked."""
    without, with_it = (f"says {row.predicted[arm]}" for arm in (WITHOUT, WITH))
    if row.attention:
        return figure_html([
            Panel("Without", without, row.tokens, row.attention[WITHOUT], [False] * len(row.tokens)),
            Panel("With the lexicon", with_it, row.tokens, row.attention[WITH], row.in_lexicon),
        ])  # fmt: skip
    words = " ".join(
        f'<mark style="{_MARK}">{escape(token)}</mark>' if is_known else escape(token)
        for token, is_known in zip(row.tokens, row.in_lexicon, strict=True)
    )
    return (
        f'<div style="overflow-wrap:anywhere">{words}<div style="opacity:.7;font-size:.85rem">'
        f"The model {escape(without)} without the lexicon, and {escape(with_it)} with it.</div></div>"
    )
