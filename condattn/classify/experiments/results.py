"""What an experiment found: its table, what that says in words, and the verdicts on its lexicons."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from condattn.classify.config import MAIN, REVISION
from condattn.classify.experiments.table import PUBLISHED, VariantCell, cells_of, on_the_same_data
from condattn.classify.experiments.verdict import verdicts
from condattn.classify.record import RunRecord
from condattn.classify.variants import DEFAULT_VARIANT, GUIDED
from condattn.core import escaping, file_names
from condattn.core.mentions import with_flags
from condattn.core.wording import counted, in_words
from condattn.resources.encoders import OWN_ENCODERS
from condattn.runs import formats
from condattn.runs.table import ScoreTable, warnings_of
from condattn.runs.verdict import BETTER, TOO_FEW, UNCLEAR

if TYPE_CHECKING:
    import pandas as pd


class Results:
    """An experiment's table. In a notebook it draws itself."""

    def __init__(self, folder: Path, cells: Sequence[VariantCell]) -> None:
        self.folder = folder
        self.cells = cells
        self.on_lexicons = verdicts(cells)
        self.verdicts = {each.dataset: each.answer for each in self.on_lexicons}  # after `control`
        table = ScoreTable(cells[0].experiment, cells)
        self.conclusion = _conclusion(table, cells)
        self.table = replace(table, remarks=[*self.conclusion, *map(str, self.on_lexicons)])

    @classmethod
    def of(cls, folder: Path, records: Sequence[RunRecord]) -> "Results":
        return cls(folder, cells_of(folder.resolve().name, records))

    @classmethod
    def published(cls, cells: Sequence[VariantCell]) -> "Results":
        return cls(Path(PUBLISHED), cells)

    @property
    def about(self) -> str:
        """What was trained, in a line."""
        config = self.cells[0].records[0].config
        model = f"{'Fine-tuned' if config.fine_tune else 'Frozen'} {file_names.of(config.encoder)}"
        if own := OWN_ENCODERS.get(config.encoder):
            model = f"{own} on the vectors {file_names.of(config.vectors)}"
        lexicons = max((cell.records[0].lexicons for cell in self.cells), key=len)
        about = f"{model}, with {in_words(lexicons or ['no lexicon'])}."
        if config.revision < REVISION:
            return f"{about} An earlier condattn trained it, so the same settings now give other scores."
        return about

    def to_json(self) -> list[dict[str, Any]]:
        found = {each.dataset: asdict(each) for each in self.on_lexicons}
        return [cell.to_json() | {"lexicon": found.get(cell.dataset)} for cell in self._by_dataset()]

    def to_frame(self) -> "pd.DataFrame":
        """A row a cell, as `condattn results --json` gives them, in percent."""
        import pandas as pd

        return pd.DataFrame(cell.to_json() for cell in self._by_dataset())

    def csv_rows(self) -> list[dict[str, Any]]:
        """What holds for a whole dataset stands in the last columns of each of its rows."""
        rows = []
        found = {each.dataset: each for each in self.on_lexicons}
        for cell in self._by_dataset():
            row = cell.to_json() | {name: scores.get(cell.column) for name, scores in self.table.references.items()}
            if verdict := found.get(cell.dataset):
                row |= {"lexicon_verdict": verdict.answer, "lexicon_details": str(verdict)}
            rows.append(row | ({"warnings": with_flags(" ".join(lines))} if (lines := warnings_of([cell])) else {}))
        return rows

    def _by_dataset(self) -> list[VariantCell]:
        return sorted(self.cells, key=lambda cell: self.table.columns.index(cell.column))

    def __repr__(self) -> str:
        return formats.as_markdown([self.table])

    def _repr_html_(self) -> str:
        import pandas as pd

        header, *rows = ([f"{each.in_full} {each.mark}" for each in row] for row in formats.entries(self.table))
        remarks = escape(" ".join(formats.lines_under(self.table)))
        return str(pd.DataFrame(rows, columns=header).to_html(index=False)) + f"<p>{remarks}</p>"


def _conclusion(table: ScoreTable, cells: Sequence[VariantCell]) -> list[str]:
    """The paper's variant, then how it stands to its published figures, then ours, then the others."""
    compared = [cell for cell in cells if cell.arm == MAIN and cell.gap and cell.gap.runs > 1]
    models = {cell.variant: cell.model for cell in compared}
    verdicts = {variant: {cell.verdict for cell in compared if cell.variant == variant} for variant in models}

    sentences = [table.sentence_on(models[DEFAULT_VARIANT])] if DEFAULT_VARIANT in models else []
    sentences.append(_against_the_paper(cells))
    if GUIDED in models:
        sentences.append(table.sentence_on(models[GUIDED]))
    others = [variant for variant in models if variant not in (DEFAULT_VARIANT, GUIDED)]
    unclear = [models[variant] for variant in others if verdicts[variant] == {UNCLEAR}]
    too_few = [models[variant] for variant in others if verdicts[variant] == {TOO_FEW}]
    sentences += [table.sentence_on(models[variant]) for variant in others if models[variant] not in unclear + too_few]
    if unclear:
        sentences.append(f"For {in_words(unclear)}, there is no clear difference from the baseline.")
    if too_few:
        sentences.append(f"For {in_words(too_few)}, there are too few runs for a verdict.")
    return [sentence for sentence in sentences if sentence]


def _against_the_paper(cells: Sequence[VariantCell]) -> str:
    published = {cell.dataset: cell for cell in on_the_same_data(cells) if cell.variant == DEFAULT_VARIANT}
    ours = (cell for cell in cells if cell.model == DEFAULT_VARIANT and cell.dataset in published)
    if not (gaps := {cell.dataset: cell.sample.mean - published[cell.dataset].sample.mean for cell in ours}):
        return ""
    parts = []
    if reached := [dataset for dataset, gap in gaps.items() if gap >= 0]:
        parts.append(f"reaches the published figure on {in_words(reached)}")
    if short := {dataset: f"{-gap:.1f}" for dataset, gap in gaps.items() if gap < 0}:
        span = " to ".join(dict.fromkeys(extreme(short.values(), key=float) for extreme in (min, max)))
        where = "on the rest" if reached else f"of the published figure on {in_words(list(short))}"
        parts.append(f"is {span} points short {where}")
    won = sum(published[each].verdict == BETTER for each in gaps)
    return (
        f"In the paper, {DEFAULT_VARIANT} clearly beat its baseline on {won} of {counted(len(gaps), 'dataset')}. "
        f"Here it {', and '.join(parts)}."
    )


def _as_csv(results: Sequence[Results]) -> str:
    rows = [row for each in results for row in each.csv_rows()]
    header = list(dict.fromkeys(column for row in rows for column in row))
    return "".join(map(escaping.csv_line, [header, *(map(row.get, header) for row in rows)])) if rows else ""


FORMATS: dict[str, Callable[[Sequence[Results]], str]] = {
    "csv": _as_csv,
    "markdown": lambda results: formats.as_markdown([each.table for each in results]),
    "latex": lambda results: formats.as_latex([each.table for each in results]),
}
