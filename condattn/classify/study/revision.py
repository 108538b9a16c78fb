"""A lexicon with some of the audit's changes, and what they gain on rows that did not suggest them."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from condattn.classify.config import MAIN
from condattn.classify.data import features_of
from condattn.classify.experiments.bootstrap import bootstrap
from condattn.classify.study.audit import audit_split
from condattn.classify.study.bench import Bench
from condattn.classify.study.config import COUNTING, RUNGS, TF_IDF, WITH
from condattn.core import escaping
from condattn.resources.records import Lexicon
from condattn.text.languages import EXACT
from condattn.text.tokenizer import Tokenizer

Change = Mapping[str, Any]  # an item of the audit's `misleading` or `missing`


def revised(lexicon: Lexicon, changes: Sequence[Change], tokenizer: Tokenizer) -> Lexicon:
    new = {change["word"]: change["new_values"] for change in changes if change["lexicon"] == lexicon.name}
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


def revision_gains(bench: Bench, changes: Sequence[Change]) -> dict[str, Any]:
    """For counting and for TF-IDF, as fractions, with 95% intervals from resampling the held-out rows."""
    training, held = audit_split(bench)
    lexicons = [revised(lexicon, changes, bench.base.reading.tokenizer) for lexicon in bench.study.lexicons]
    counts = {"before": bench.counts(WITH), MAIN: bench.counts_with(features_of(lexicons, bench.base))}
    gains = []
    for rung in (COUNTING, TF_IDF):
        first = bench.first_stage(rung, training, held)
        said = {
            arm: bench.second_stage(first, each, training, held).argmax(axis=1)[None] for arm, each in counts.items()
        }
        found = bootstrap(bench.rows.labels[held], said, bench.rows.metric, len(bench.rows.classes))["before"]
        gains.append({"name": RUNGS[rung].name} | {name: points / 100 for name, points in asdict(found).items()})
    return {"changes": len(changes), "rows": len(held), "gains": gains}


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
