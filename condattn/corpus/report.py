"""The shares as one HTML file, which needs no script and no network, and quotes no text."""

from dataclasses import astuple, fields, replace
from pathlib import Path

from markupsafe import Markup

from condattn.core.errors import UserError
from condattn.core.mentions import mention, with_flags
from condattn.core.storage import atomic, visible_children, write_json
from condattn.corpus import prose
from condattn.corpus.charts import shares_svg
from condattn.corpus.findings import SHARES, Findings, Share
from condattn.drawing.reports import rendered
from condattn.files.sheets import writing_sheet

REPORT, TABLE = "report.html", "shares.csv"


def check_folder(folder: Path) -> None:
    """Earlier shares are replaced, and nothing else is."""
    names = {each.name for each in visible_children(folder)}
    if folder.is_file() or (names & {REPORT, TABLE} and SHARES not in names):
        raise UserError(f"{folder} is a file, or holds a report of another kind. Give {mention('out')} a new folder.")


def write_report(folder: Path, found: Findings) -> Path:
    found = _with_flags(found)
    page = report_html(found).encode(errors="replace")
    write_json(folder / SHARES, found.to_json(), indent=1)
    write_table(folder / TABLE, found)
    with atomic(folder / REPORT) as draft:
        draft.write_bytes(page)
    return folder / REPORT


def write_table(path: Path, found: Findings) -> None:
    with writing_sheet(path) as append:
        append([each.name for each in fields(Share)])
        for share in found.shares:
            append([round(cell, 4) if isinstance(cell, float) else cell for cell in astuple(share)])


def report_html(found: Findings) -> str:
    return rendered(
        Path(__file__).with_name(REPORT),
        found=_with_flags(found),
        prose=prose,
        chart=lambda *each: Markup(shares_svg(*each)),
    )


def _with_flags(found: Findings) -> Findings:
    return replace(found, warnings=list(map(with_flags, found.warnings)), notes=list(map(with_flags, found.notes)))
