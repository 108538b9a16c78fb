"""The findings and their methods as one HTML file, which needs no script and no network, and quotes no text."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import astuple, fields, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from markupsafe import Markup

from condattn.core.errors import UserError
from condattn.core.mentions import mention, with_flags
from condattn.core.storage import visible_children, write_json
from condattn.corpus import prose
from condattn.corpus.charts import coefficients_svg, shares_svg
from condattn.corpus.findings import (
    RESAMPLES,
    SHARES,
    Coefficient,
    RegressionFindings,
    Share,
    ShareFindings,
    stored_findings,
)
from condattn.corpus.references import Citations
from condattn.drawing.reports import rendered
from condattn.files.sheets import writing_sheet

REPORT = "report.html"
TABLE = "shares.csv"
COEFFICIENTS = "coefficients.csv"
BIBTEX = "references.bib"
_FILES = (SHARES, REPORT, TABLE, COEFFICIENTS, BIBTEX)


def check_folder(folder: Path) -> None:
    """Earlier shares are replaced, and nothing else is."""
    names = {each.name for each in visible_children(folder)}
    is_ours = SHARES in names or names.isdisjoint(_FILES)
    if folder.is_file() or not is_ours or any((folder / name).is_dir() for name in _FILES):
        raise UserError(f"{folder} is a file, or holds a report of another kind. Give {mention('out')} a new folder.")


def write_report(folder: Path, found: ShareFindings) -> Path:
    found = _with_flags(found)
    with _replacing_together(folder) as drafts:
        write_json(drafts / SHARES, stored_findings(found), indent=1)
        write_table(drafts / TABLE, found)
        if found.regression:
            write_coefficients(drafts / COEFFICIENTS, found.regression)
        citations = Citations()
        (drafts / REPORT).write_bytes(report_html(found, citations).encode(errors="replace"))
        (drafts / BIBTEX).write_bytes(citations.bibtex.encode())
    if not found.regression:  # an earlier report's would not belong to this one
        (folder / COEFFICIENTS).unlink(missing_ok=True)
    return folder / REPORT


@contextmanager
def _replacing_together(folder: Path) -> Iterator[Path]:
    """Yields a place to write files. They all take their places in `folder` or, if one cannot, none does."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=folder) as place, ExitStack() as undo:
        yield Path(place)
        for draft in sorted(Path(place).iterdir()):
            target = folder / draft.name
            if target.exists():
                earlier = target.replace(draft.with_name(f"earlier {draft.name}"))  # Windows refuses if it is open
                undo.callback(earlier.replace, target)
            draft.replace(target)
            undo.callback(target.unlink)
        undo.pop_all()


def write_table(path: Path, found: ShareFindings) -> None:
    with writing_sheet(path) as append:
        append([each.name for each in fields(Share)])
        for share in found.shares:
            append([round(cell, 4) if isinstance(cell, float) else cell for cell in astuple(share)])


def write_coefficients(path: Path, found: RegressionFindings) -> None:
    with writing_sheet(path) as append:
        append([each.name for each in fields(Coefficient)])
        for coefficient in found.coefficients:
            append(astuple(coefficient))


def report_html(found: ShareFindings, citations: Citations | None = None) -> str:
    """What it cites is added to `citations`."""
    return rendered(
        Path(__file__).with_name(REPORT),
        found=_with_flags(found),
        prose=prose,
        cite=citations or Citations(),
        resamples=RESAMPLES,
        coefficients_chart=lambda each: Markup(coefficients_svg(each)),
        chart=lambda *each: Markup(shares_svg(*each)),
    )


def _with_flags(found: ShareFindings) -> ShareFindings:
    return replace(found, warnings=list(map(with_flags, found.warnings)), notes=list(map(with_flags, found.notes)))
