"""A finished study, for Python and for `--json`."""

from collections.abc import Iterable
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd

from condattn.core import paths
from condattn.core.errors import UserError
from condattn.core.mentions import with_flags
from condattn.core.storage import atomic, to_plain
from condattn.studies import prose
from condattn.studies.disclosure import disclose
from condattn.studies.evaluator import Evaluator
from condattn.studies.findings import RevisionGains
from condattn.studies.folder import StudyFolder
from condattn.studies.revision import own_changes, revised, workbook_bytes
from condattn.studies.revision_gains import revision_gains

# In the JSON and the data frames, where they differ from the records' own names.
_PUBLISHED_NAMES = {"key": "rung", "with_lexicon": "with", "predicted": "said"}


class Study:
    """In a notebook it draws itself as its report. Its tables are data frames, with scores as fractions."""

    def __init__(self, folder: StudyFolder) -> None:
        self._folder = folder
        self._disclosure = disclose(folder, folder.config.texts)
        self._found = self._disclosure.findings
        self.verdict: str = self._found.verdict.answer
        self.report: Path = folder.report
        self.checkpoint: Path = folder.folder / "checkpoints" / self._found.checkpoint

    def __repr__(self) -> str:
        return "\n".join([prose.headline(self._found.verdict), *prose.answer(self._disclosure.setup, self._found)])

    def _repr_html_(self) -> str:
        page = escape(self.report.read_text(encoding="utf-8"))
        return f'<iframe sandbox srcdoc="{page}" style="width:100%;height:44rem;border:0;background:#fff"></iframe>'

    @property
    def models(self) -> pd.DataFrame:
        return pd.DataFrame(self.to_json()["models"])

    @property
    def curve(self) -> pd.DataFrame:
        return pd.DataFrame(self.to_json()["curve"])

    @property
    def columns(self) -> pd.DataFrame:
        return pd.DataFrame(self.to_json()["audit"]["columns"])

    @property
    def misleading(self) -> pd.DataFrame:
        return self._changes("misleading")

    @property
    def missing(self) -> pd.DataFrame:
        return self._changes("missing")

    @property
    def disputed(self) -> pd.DataFrame:
        return pd.DataFrame(self.to_json()["disputed"])

    def _changes(self, kind: str) -> pd.DataFrame:
        changes = self.to_json()["audit"][kind]
        return pd.DataFrame(changes, columns=None if changes else ["word", "lexicon", "change", "evidence", "clear"])

    def revise(self, words: Iterable[str] | None, out: str | Path) -> dict[str, Any]:
        """Takes the audit's suggestions for these words, or with None every clear one, and writes the lexicon.

        Any other word is one of your own, as `rebook`, `rebook=-2` or `rebook:anger`.
        `out` is an .xlsx file, or for several lexicons a folder. Gives the gains on rows that made no suggestion.
        """
        return gains_json(write_revision(self._folder, words, Path(out)))

    def to_json(self) -> dict[str, Any]:
        """Rows are numbered as in the user's file."""
        found = self._found
        checkpoints = self._folder.folder / "checkpoints"
        return {
            "verdict": found.verdict.answer,
            "judged": found.verdict.with_lexicon.name,
            "against": found.verdict.without.name,
            "over_none": to_plain(found.verdict.over_none),
            "over_shuffled": to_plain(found.verdict.over_shuffled),
            "models": list(map(_flat, found.models)),
            "best": _flat(found.best),
            "checkpoint": str(self.checkpoint),
            "compare": [str(checkpoints / name) for name in found.compare],
            "curve": list(map(_flat, found.curve)),
            "worth": found.worth,
            "audit": self._audit_json(),
            "disputed": [_flat(each) | self._shown(each.row) for each in found.disputed],
            "date": found.date,
            "version": found.version,
            "metric": self._disclosure.setup.metric,
            "report": str(self.report),
            "warnings": list(map(with_flags, self._disclosure.setup.caveats)),
        }

    def _audit_json(self) -> dict[str, Any]:
        audit = self._found.audit
        found: dict[str, Any] = to_plain(audit)
        for column in found["columns"]:
            column["class"] = column.pop("label")
        for kind in audit.lists:
            for change in found[kind]:
                change["examples"] = list(map(self._shown, change["examples"]))
        return found | {"revision": audit.revision and gains_json(audit.revision)}

    def _shown(self, position: int) -> dict[str, Any]:
        row = self._disclosure.rows[position]
        shown = {"row": row.number, "label": row.label}
        return shown if row.text is None else shown | {"text": row.text}


def write_revision(study: StudyFolder, words: Iterable[str] | None, out: Path) -> RevisionGains:
    """`Study.revise` says what it does."""
    audit = study.findings().audit
    offered = audit.misleading + audit.missing
    if words is None:
        changes = [each for each in offered if each.clear]
    else:
        wanted = {words} if isinstance(words, str) else set(words)
        changes = [each for each in offered if each.word in wanted]
        changes += own_changes(sorted(wanted - {each.word for each in offered}), study.lexicons)
    files = [out] if len(study.lexicons) == 1 else [out / f"{paths.slug(each.name)}.xlsx" for each in study.lexicons]
    for file in files:
        if file.exists() or file.suffix != ".xlsx":
            raise UserError(f"{file} must be a new file that ends in .xlsx. Choose another name.")
    for lexicon, file in zip(study.lexicons, files, strict=True):
        with atomic(file) as draft:
            draft.write_bytes(workbook_bytes(revised(lexicon, changes, study.config.base.reading.tokenizer)))
    return revision_gains(Evaluator(study), changes)


def gains_json(revision: RevisionGains) -> dict[str, Any]:
    return {"changes": revision.changes, "rows": revision.rows, "gains": list(map(_flat, revision.gains))}


def _flat(record: Any) -> dict[str, Any]:
    """As a table's row, with the parts of its gap as columns."""
    row = to_plain(record)
    gap = row.pop("gap", None) or {}
    return {_PUBLISHED_NAMES.get(name, name): value for name, value in row.items()} | gap
