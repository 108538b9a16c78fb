"""What the tables of labelling tools mean: who coded a row, which row it is, and what nobody has labelled."""

import json
import re
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace

from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.wording import counted, folded, listed
from condattn.data.class_names import class_identity
from condattn.data.judgements import LabelEntry
from condattn.data.splitting import text_identity
from condattn.data.targets import CLASSES
from condattn.files import column_names, label_studio
from condattn.files.grid import Row
from condattn.files.json_lines import as_text
from condattn.files.table import Table

SHEET = ("row", "text", "label", "picked")  # the first columns of a sheet of ours
DISPUTED = "disputed"  # in `picked`, where the label is a decision between coders
_SHORT_ANSWER = re.compile(r'\[?\{\s*"')
_PRODIGY_ANSWERS = {"accept", "reject", "ignore"}


def is_sheet(table: Table) -> bool:
    return set(SHEET) <= set(map(folded, table.names))


def coder_column(table: Table) -> int | None:
    named = [column for column, name in enumerate(table.names) if column_names.names_a_coder(name)]
    return next((column for column in named if column in table.columns), named[0] if named else None)


def id_column(table: Table, rows: list[Row], text: int, coder: int | None) -> int | None:
    """The column that tells which row of the corpus a label is about."""
    if is_sheet(table):
        return table.find("row")
    column = next((at for at, name in enumerate(table.names) if column_names.names_a_row_id(name)), None)
    if column is None or coder is None or len({row.cell(column) for row in rows}) < len(rows):
        return column
    # No id is there twice. If the texts are, and by different coders, then the ids number the labels and not the rows.
    texts = {row.cell(text) for row in rows}
    pairs = {(row.cell(text), row.cell(coder)) for row in rows}
    return None if len(pairs) - len(texts) > 4 * (len(rows) - len(pairs)) + len(rows) / 20 else column


def not_labels(table: Table) -> list[int]:
    """The columns that a tool fills by itself, or that it was given to show."""
    names = table.names
    found = [column for column, name in enumerate(names) if column_names.names_a_coder(name)]
    if label_studio.CODER in names:
        found += [at for at, name in enumerate(names) if name.startswith("data.") or name in label_studio.OWN_COLUMNS]
    if _is_prodigy(table):
        wanted = "accept" if "accept" in names else "label"
        found += [column for column, name in enumerate(names) if name != wanted]
    return found


def leaves_gaps(table: Table) -> bool:
    """Whether an empty label is one that nobody has given yet. doccano exports a text that was never opened so."""
    names = set(table.names)
    is_doccano = {"id", "label", "Comments"} <= names or (
        table.path.suffix.lower() == ".jsonl" and table.names in (("id", "text", "label"), ("id", "data", "label"))
    )
    return is_doccano or is_sheet(table)


def plain_label(cell: str) -> str:
    """Label Studio's CSV holds some answers as JSON."""
    if _SHORT_ANSWER.match(cell):
        with suppress(ValueError, RecursionError):
            if (answer := label_studio.short_answer(json.loads(cell, parse_int=str, parse_float=str))) is not None:
                return as_text(answer)
    return cell


def _is_prodigy(table: Table) -> bool:
    if "answer" not in table.names or not {"label", "accept"} & set(table.names):
        return False
    answers = set(table.columns.get(table.names.index("answer"), ()))
    return bool(answers) and answers <= _PRODIGY_ANSWERS


def with_prodigys_answers(table: Table, label: int, task: str | None) -> tuple[Table, dict[int, str]]:
    """Prodigy asks whether a suggested label is right. Also gives the rows that say nothing, with the reason."""
    if not _is_prodigy(table) or table.names[label] not in ("label", "accept"):
        return table, {}
    answer = table.names.index("answer")
    asks_yes_or_no = table.names[label] == "label"
    telling = ("accept", "reject") if asks_yes_or_no else ("accept",)
    silent = {
        row.number: f"no label, only the answer {row.cell(answer)!r}"
        for row in table.rows
        if row.filled and row.cell(answer) not in telling
    }
    rejected = {row.number for row in table.rows if row.cell(answer) == "reject" and row.cell(label)}
    if not (asks_yes_or_no and rejected):
        return table, silent
    opposite = _opposites(table, sorted({row.cell(label) for row in table.rows} - {""}), task)
    rows = [row.with_cell(label, opposite[row.cell(label)]) if row.number in rejected else row for row in table.rows]
    meanings = " and ".join(f"{name!r} as {other!r}" for name, other in opposite.items())
    note = f"Took a rejected {meanings}, in {counted(len(rejected), 'row')}."
    return replace(table, rows=rows, notes=[*table.notes, note]), silent


def _opposites(table: Table, suggested: list[str], task: str | None) -> dict[str, str]:
    """Leaving the rejected rows out would keep only the texts that the suggestions were right about."""
    if len(suggested) == 1:
        return {suggested[0]: f"not {suggested[0]}"}
    if len(suggested) == 2 and task == CLASSES:
        return dict(zip(suggested, reversed(suggested), strict=True))
    remedy = "Label the texts with Prodigy's choice interface, or write each text's label in a table."
    if len(suggested) == 2:
        remedy = f"If each text is one of these two, set {mention('task')} to {CLASSES}. If not: {remedy}"
    raise UserError(
        f"{table.path.name} has Prodigy's answer 'reject' to suggestions of {listed(suggested)}, which does not say "
        f"what such a text's label is. {remedy}"
    )


def with_codes_gathered(entries: list[LabelEntry], is_expected: bool) -> list[LabelEntry] | None:
    """QDA programs write a row for each text and code. This gives an entry for each text, or None for another file.

    Such a file repeats a text with another code, whereas coders and copies of a text mostly repeat its label.
    `is_expected`: texts are known to have several labels.
    """
    if len({entry.text for entry in entries}) == len(entries):
        return None
    codes = [entry.label if isinstance(entry.label, list | tuple) else [entry.label] for entry in entries]
    if any(len(each) > 1 for each in codes):
        return None
    keys = [(text_identity(entry.text), entry.row_id, entry.coder) for entry in entries]
    counts: dict[object, Counter[str]] = defaultdict(Counter)
    for key, own in zip(keys, codes, strict=True):
        counts[key].update(map(class_identity, own))
    repeating = sum(max(own.values(), default=0) > 1 for own in counts.values())
    differing = sum(len(own) > 1 and max(own.values()) == 1 for own in counts.values())
    if differing <= 3 * repeating or not (is_expected or differing >= max(3, len(counts) / 20)):
        return None
    if len(set(map(frozenset, counts.values()))) == 1:  # codes that every text has would tell nothing
        return None
    gathered: dict[object, LabelEntry] = {}
    seen = Counter[object]()
    for key, entry, own in zip(keys, entries, codes, strict=True):
        copy = 0 if entry.row_id else seen[key, *own]  # the same code again is about another copy of the text
        seen[key, *own] += 1
        first = gathered.setdefault((key, copy), entry._replace(label=()))
        gathered[key, copy] = first._replace(label=(*first.label, *own))
    return list(gathered.values())
