"""Dictionary scores for each text, as LIWC and quanteda give them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy import sparse

from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.wording import listed
from condattn.corpus.config import ScoreConfig
from condattn.corpus.source import Source
from condattn.data.records import Lexicon
from condattn.files.sheets import beside, check_sheet_name, writing_sheet
from condattn.files.text_stream import Block
from condattn.text.dictionary import (
    Dictionary,
    DictionaryColumn,
    Occurrence,
    Sense,
    Word,
    is_in_capitals,
    keeps_capitals,
    readable,
)
from condattn.text.features import NEGATED_FACTOR

if TYPE_CHECKING:
    from condattn.corpus.models import Predicted, Stored

_DRIVERS = 15
_OUR_COLUMNS = ("row", "text", "words", "label", "labels", "rating")
_is_counted = attrgetter("is_counted")


class Scored(NamedTuple):
    words: np.ndarray  # [texts]
    scores: np.ndarray  # [texts, columns]; NaN where there is nothing to divide by
    negated: np.ndarray  # [texts, columns]: the part of each category's score that is negated
    hits: dict[tuple[Sense, bool], int]  # by what was hit, and whether it was negated
    predicted: "Predicted | None"


def open_dictionary(source: Source, lexicons: Sequence[Lexicon], columns: Sequence[str]) -> Dictionary:
    source.check(lexicons, columns)
    for lexicon in filter(keeps_capitals, lexicons):
        if capitals := [entry for entry in lexicon.words if is_in_capitals(entry) and entry[0].isalpha()]:
            source.note(f"In {lexicon.name}, entries in capitals meet only capitals: {listed(capitals)}.")
    return Dictionary.of(lexicons, source.tokenizer, columns)


def column_names(dictionary: Dictionary) -> list[str]:
    is_alone = len({column.lexicon for column in dictionary.columns}) == 1
    return [
        column.name if is_alone and column.name not in _OUR_COLUMNS else f"{column.lexicon}:{column.name}"
        for column in dictionary.columns
    ]


def _factor(column: DictionaryColumn, negated: bool) -> float:
    """What a hit's value is multiplied by. With 0, the hit is left out."""
    if column.is_category or not negated:
        return 1
    return NEGATED_FACTOR if column.is_signed else 0


@dataclass(frozen=True)
class Counting:
    dictionary: Dictionary
    negation: bool
    model: "Stored | None"

    def __call__(self, texts: list[str]) -> Scored:
        columns = self.dictionary.columns
        is_category = [column.is_category for column in columns]
        has_categories = any(is_category)
        word_counts = []
        kinds: dict[tuple[Sense, bool], int] = {}  # the different hits, numbered
        hit_kinds = []
        starts = [0]  # of each text's hits
        for text in texts:
            words = self.dictionary.words(readable(text))
            found = self.dictionary.occurrences(words)
            word_counts.append(sum(map(_is_counted, words)))
            if has_categories:
                word_counts[-1] += self._listed_marks(words, found)
            for _, sense, negated in found:
                hit_kinds.append(kinds.setdefault((sense, negated and self.negation), len(kinds)))
            starts.append(len(hit_kinds))

        hits = sparse.csr_array((np.ones(len(hit_kinds)), hit_kinds, starts), (len(texts), len(kinds)))
        values = np.zeros((len(kinds), len(columns)))
        for kind, (sense, negated) in enumerate(kinds):
            for column, value in sense.values:
                values[kind, column] = value * _factor(columns[column], negated)
        is_negated = np.array([negated for _, negated in kinds], bool)
        totals = np.where(is_category, np.array(word_counts)[:, None], hits @ (values != 0))
        return Scored(
            words=np.array(word_counts),
            scores=_divided(hits @ values, totals),
            negated=_divided(hits @ (values * is_negated[:, None]), totals),
            hits=dict(zip(kinds, np.bincount(np.array(hit_kinds, int)).tolist(), strict=True)),
            predicted=self.model(texts) if self.model else None,
        )

    def _listed_marks(self, words: list[Word], found: list[Occurrence]) -> int:
        """A face or an emoji that a category lists is a word, or else the category could pass 100%."""
        marks = (each for each in found if not words[each.positions[0]].is_counted)
        columns = self.dictionary.columns
        return len({each.positions[0] for each in marks if any(columns[at].is_category for at, _ in each.sense.values)})


class Scoring:
    """Goes through the corpus once, and can then sum it up."""

    def __init__(self, source: Source, lexicons: Sequence[Lexicon], config: ScoreConfig) -> None:
        if not lexicons and not config.model:
            raise UserError(
                f"There is nothing to score with. Give {mention('lexicon')}, or {mention('model')}, or both."
            )
        dictionary = open_dictionary(source, lexicons, config.columns)
        model = None
        if config.model:
            from condattn.corpus.models import Stored  # here, so that workers that only count stay small

            model = Stored.named(config.model)
        self._source = source
        self._task = Counting(dictionary, config.negation, model)
        self._target = model.target if model else None
        self._columns = dictionary.columns
        self._names = column_names(dictionary)
        knows_negation = config.negation and bool(dictionary.tokenizer.negation.negators)
        self._with_negated = [at for at, column in enumerate(self._columns) if column.is_category and knows_negation]
        self._hits = Counter[tuple[Sense, bool]]()
        self._sums = np.zeros(len(self._columns))
        self._texts_scored = np.zeros(len(self._columns))
        self._texts_hit = np.zeros(len(self._columns))
        self.rows = 0

    def blocks(self, out: Path | None) -> Iterator[tuple[Block, Scored]]:
        """`out` is whole once the last has been taken."""
        source = self._source
        with ExitStack() as stack:
            if out:
                check_sheet_name(out)
                append = stack.enter_context(writing_sheet(out))
                append(beside(self._header(), source.stream.other_columns))
            for block, scored in source.map(self._task, "Scoring", is_slow=bool(self._target)):
                self.rows += len(block.texts)
                self._hits.update(scored.hits)
                self._sums += np.nansum(scored.scores, axis=0, dtype=float)
                self._texts_scored += np.isfinite(scored.scores).sum(axis=0)
                self._texts_hit += (np.nan_to_num(scored.scores) != 0).sum(axis=0)
                for cells in self._cells(block, scored) if out else ():
                    append(cells)
                yield block, scored
        if self._columns and not self._hits:
            source.warn(
                f"No entry occurs in {source.name}. Check {mention('text-column')}, and the lexicon's language."
            )

    def _header(self) -> list[str]:
        units = ["%" if column.is_category else "mean" for column in self._columns]
        scores = [f"{name} ({unit})" for name, unit in zip(self._names, units, strict=True)]
        negated = [f"{self._names[at]} negated (%)" for at in self._with_negated]
        return ["row", "text", "words", *scores, *negated, *(self._target.columns if self._target else ())]

    def _cells(self, block: Block, scored: Scored) -> Iterator[Sequence[object]]:
        scores = scored.scores * [100 if column.is_category else 1 for column in self._columns]
        figures = np.hstack([scores, 100 * scored.negated[:, self._with_negated]])
        columns: list[Sequence[object]] = [block.numbers, block.texts, scored.words.tolist(), *_rounded(figures.T, 4)]
        if self._target:
            columns += zip(*(self._target.row(answer, values) for answer, values in self._answers(scored)), strict=True)
        return zip(*columns, *block.others.values(), strict=True)

    def _answers(self, scored: Scored) -> list[tuple[Any, Any]]:
        """For each text, the model's answer and its values."""
        predicted = scored.predicted
        if not (predicted and self._target):
            return []
        rows = zip(predicted.values.tolist(), predicted.labels.tolist(), predicted.has_words.tolist(), strict=True)
        return [(self._target.cell(label) if has_words else None, values) for values, label, has_words in rows]

    def records(self, block: Block, scored: Scored) -> Iterator[dict[str, Any]]:
        """With shares as fractions."""
        words = scored.words.tolist()
        scores = _rounded(scored.scores, 6)
        negated = _rounded(scored.negated[:, self._with_negated], 6)
        negated_names = [self._names[at] for at in self._with_negated]
        answers = self._answers(scored)
        for row, number in enumerate(block.numbers):
            record = {"row": number, "words": words[row], "scores": dict(zip(self._names, scores[row], strict=True))}
            if negated_names:
                record["negated"] = dict(zip(negated_names, negated[row], strict=True))
            if target := self._target:
                answer, values = answers[row]
                record[target.KEY] = answer
                if chances := target.row(answer, values)[1:]:
                    record["probabilities"] = dict(zip(target.names, chances, strict=True))
            yield record

    def summary(self) -> list[dict[str, Any]]:
        """Each column's mean over the texts and the entries that drive it. The column in most texts comes first."""
        drivers = self._drivers()
        return [
            {
                "column": self._names[at],
                "is_category": self._columns[at].is_category,
                "texts": int(self._texts_hit[at]),
                "mean": float(self._sums[at] / self._texts_scored[at]) if self._texts_scored[at] else None,
                "drivers": sorted(drivers[at], key=lambda each: -abs(each["total"]))[:_DRIVERS],
            }
            for at in np.argsort(-self._texts_hit, kind="stable")
        ]

    def _drivers(self) -> list[list[dict[str, Any]]]:
        """For each column, its entries. An entry's `total` is what its hits add to the scores."""
        drivers: list[dict[str, dict[str, Any]]] = [{} for _ in self._columns]
        for (sense, negated), hits in self._hits.items():
            for column, value in sense.values:
                driver = drivers[column].setdefault(
                    sense.entry, {"entry": sense.entry, "value": value, "hits": 0, "negated": 0, "total": 0.0}
                )
                driver["hits"] += hits
                driver["negated"] += hits if negated else 0
                driver["total"] += hits * value * _factor(self._columns[column], negated)
        return [[driver for driver in own.values() if driver["total"]] for own in drivers]


def _divided(sums: np.ndarray, totals: np.ndarray) -> np.ndarray:
    return np.divide(sums, totals, out=np.full(sums.shape, np.nan), where=totals > 0).astype(np.float32)


def _rounded(table: np.ndarray, digits: int) -> list[list[float | None]]:
    cells = table.astype(float).round(digits).astype(object)
    cells[np.isnan(table)] = None
    return list(cells.tolist())
