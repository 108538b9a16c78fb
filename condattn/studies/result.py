"""A finished study, for Python and for `--json`."""

from collections.abc import Iterable
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd

from condattn.core import paths
from condattn.core.errors import UserError
from condattn.core.mentions import with_flags
from condattn.core.storage import atomic
from condattn.studies import prose
from condattn.studies.disclosure import disclose
from condattn.studies.evaluator import Evaluator
from condattn.studies.folder import StudyFolder
from condattn.studies.revision import own_changes, revised, workbook_bytes
from condattn.studies.revision_gains import revision_gains
from condattn.studies.serialising import to_json


class Study:
    """In a notebook it draws itself as its report. Its tables are data frames, with scores as fractions."""

    def __init__(self, folder: StudyFolder) -> None:
        self._folder, self._disclosure = folder, disclose(folder, folder.config.texts)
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
        return pd.DataFrame(to_json(self._found.models))

    @property
    def curve(self) -> pd.DataFrame:
        return pd.DataFrame(to_json(self._found.curve))

    @property
    def columns(self) -> pd.DataFrame:
        return pd.DataFrame(to_json(self._found.audit.columns))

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
        audit, lexicons = self._folder.findings().audit, self._folder.lexicons
        offered = audit.misleading + audit.missing
        wanted = None if words is None else {words} if isinstance(words, str) else set(words)
        changes = [each for each in offered if (each.clear if wanted is None else each.word in wanted)]
        changes += own_changes(sorted((wanted or set()) - {each.word for each in offered}), lexicons)
        files = [Path(out)] if len(lexicons) == 1 else [Path(out, f"{paths.slug(each.name)}.xlsx") for each in lexicons]
        for file in files:
            if file.exists() or file.suffix != ".xlsx":
                raise UserError(f"{file} must be a new file that ends in .xlsx. Choose another name.")
        for lexicon, file in zip(lexicons, files, strict=True):
            with atomic(file) as draft:
                draft.write_bytes(workbook_bytes(revised(lexicon, changes, self._folder.config.base.reading.tokenizer)))
        return dict(to_json(revision_gains(Evaluator(self._folder), changes)))

    def to_json(self) -> dict[str, Any]:
        """Rows are numbered as in the user's file."""
        found = to_json(self._found)

        def shown(position: int) -> dict[str, Any]:
            row = self._disclosure.rows[position]
            return {"row": row.number, "label": row.label} | ({} if row.text is None else {"text": row.text})

        lists = {
            kind: [each | {"examples": list(map(shown, each["examples"]))} for each in found["audit"][kind]]
            for kind in self._found.audit.lists
        }
        return {name: value for name, value in found.items() if name != "changed"} | {
            "metric": self._disclosure.setup.metric,
            "audit": found["audit"] | lists,
            "disputed": [each | shown(each["row"]) for each in found["disputed"]],
            "checkpoint": str(self.checkpoint),
            "compare": [str(self._folder.folder / "checkpoints" / name) for name in found["compare"]],
            "report": str(self.report),
            "warnings": list(map(with_flags, self._disclosure.setup.caveats)),
        }
