"""A lexicon with some of the audit's changes."""

import io
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from condattn.core import escaping
from condattn.data.records import Lexicon
from condattn.files.typed_entries import typed_entry
from condattn.studies.findings import ADD, Suggestion
from condattn.text.languages import EXACT
from condattn.text.tokenizer import Tokenizer


def revised(lexicon: Lexicon, changes: Sequence[Suggestion], tokenizer: Tokenizer) -> Lexicon:
    new = {change.word: change.new_values for change in changes if change.lexicon == lexicon.name}
    if not new:
        return lexicon
    kept = [
        row
        for row, word in enumerate(lexicon.words)
        if word.lower() not in new and (word.endswith("*") or " ".join(tokenizer.typed_words(word)) not in new)
    ]
    # A wildcard or a stem would take a removed word in again, unless that has a row of zeros.
    added = {word: values for word, values in new.items() if values or lexicon.wildcards or tokenizer.match != EXACT}
    rows = np.array([[values.get(column, 0) for column in lexicon.columns] for values in added.values()], np.float32)
    values = np.vstack([lexicon.values[kept], rows.reshape(-1, len(lexicon.columns))])
    return replace(lexicon, words=(*(lexicon.words[row] for row in kept), *added), values=values)


def own_changes(typed: Sequence[str], lexicons: Sequence[Lexicon]) -> list[Suggestion]:
    """Words that a user has typed. Each replaces the entry, if there is one."""
    values: dict[tuple[str, str], dict[str, float]] = {}
    for entry in (typed_entry(each, lexicons) for each in typed):
        own = values.setdefault((entry.word.lower(), entry.lexicon), {})
        own |= {entry.column: entry.value} if entry.value else {}
    unmeasured: dict[str, Any] = {"points_to": "", "evidence": 0, "texts": 0, "counts": {}, "examples": ()}
    return [
        Suggestion(word=word, lexicon=lexicon, change=ADD, new_values=own, **unmeasured)
        for (word, lexicon), own in values.items()
    ]


def workbook_bytes(lexicon: Lexicon) -> bytes:
    """A workbook, because in CSV an entry such as `=)` is either run as a formula or changed by its escape."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("lexicon")

    def as_text(text: str) -> Any:
        cell = WriteOnlyCell(sheet, escaping.terminal(text))
        cell.data_type = "s"
        return cell

    sheet.append(list(map(as_text, ["word", *lexicon.columns])))
    blank = None if len(lexicon.columns) > 1 else 0  # a lone empty score would be read as missing
    for word, values in zip(lexicon.words, lexicon.values.tolist(), strict=True):
        sheet.append([as_text(word), *(float(f"{value:.6g}") or blank for value in values)])
    book.save(file := io.BytesIO())
    return file.getvalue()
