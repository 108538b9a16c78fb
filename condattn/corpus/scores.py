"""Dictionary scores for each text, as LIWC gives them."""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.corpus.config import ScoreConfig
from condattn.corpus.source import Source
from condattn.files.lexicon_layout import LexiconFormat
from condattn.files.sheets import beside, check_sheet_name, writing_sheet
from condattn.files.text_stream import Block
from condattn.text.features import NEGATED_FACTOR, Features
from condattn.text.matching import ANY_ENDING
from condattn.text.tokenizer import PLACEHOLDERS
from condattn.text.tokens import Tokenized

if TYPE_CHECKING:
    from condattn.corpus.models import Predicted, Stored

_DRIVERS = 15
_ENDINGS = frozenset(["not", "will", "are", "have", "am", "us", "'s", "'d"])  # as the tokeniser spells them out


class ScoreColumn(NamedTuple):
    name: str
    is_category: bool  # a share of the words. Otherwise the mean value of its hits
    is_signed: bool


class Scored(NamedTuple):
    words: np.ndarray  # [texts]
    scores: np.ndarray  # [texts, columns]; NaN where there is nothing to divide by
    hits: Counter[tuple[int, str]]  # by lexicon and matched word or phrase
    predicted: "Predicted | None"


def count_words(text: Tokenized) -> int:
    """Marks, faces and emoji are none. A contraction is one, and so is a number, a mention or a link."""
    count, end = 0, -1
    for word, start, stop in text.tokens:
        if stop > start:
            count += (word[0].isalnum() or word in PLACEHOLDERS) and not (
                start == end and word in _ENDINGS and not text.text[start:stop].isalpha()
            )
            end = stop
    return count


@dataclass(frozen=True)
class Counting:
    features: Features
    columns: list[ScoreColumn]
    places: list[dict[str, int]]  # for each lexicon, where its columns are
    negation: bool
    model: "Stored | None"

    def __call__(self, texts: list[str]) -> Scored:
        tokenizer, hits, words = self.features.tokenizer, Counter[tuple[int, str]](), []
        found: list[tuple[int, int, float]] = []
        for row, text in enumerate(texts):
            words.append(count_words(tokenized := tokenizer(text)))
            tokens = tokenized.words
            for number, (lexicon, places) in enumerate(zip(self.features.lexicons, self.places, strict=True)):
                for match in lexicon.matches(tokens, tokenizer):
                    hits[number, match.key] += 1
                    for name, value in match.row.items():
                        if not (match.negated and self.negation):
                            found.append((row, places[name], value))
                        elif self.columns[places[name]].is_signed:
                            found.append((row, places[name], NEGATED_FACTOR * value))
        table, (sums, counts) = np.reshape(found, (-1, 3)), np.zeros((2, len(texts), len(self.columns)))
        cells = tuple(table[:, :2].T.astype(int))
        np.add.at(sums, cells, table[:, 2])
        np.add.at(counts, cells, 1)
        totals = np.where([column.is_category for column in self.columns], np.array(words)[:, None], counts)
        scores = np.divide(sums, totals, out=np.full(sums.shape, np.nan), where=totals > 0).astype(np.float32)
        return Scored(np.array(words), scores, hits, self.model(texts) if self.model else None)


class Scoring:
    """Goes through the corpus once, and can then sum it up."""

    def __init__(self, source: Source, config: ScoreConfig, options: LexiconFormat) -> None:
        if not config.lexicons and not config.model:
            raise UserError(
                f"There is nothing to score with. Give {mention('lexicon')}, or {mention('model')}, or both."
            )
        lexicons = source.lexicons(config.lexicons, options, config.columns)
        columns, places, model = list[ScoreColumn](), [], None
        for lexicon in lexicons:
            places.append({name: len(columns) + at for at, name in enumerate(lexicon.columns)})
            for name, values in zip(lexicon.columns, lexicon.values.T, strict=True):
                is_plain = len(lexicons) == 1 and name not in ("row", "text", "words", "label", "labels", "rating")
                kind = bool(np.isin(values, (0, 1)).all()), bool((values < 0).any())
                columns.append(ScoreColumn(name if is_plain else f"{lexicon.name}:{name}", *kind))
        if config.model:
            from condattn.corpus.models import Stored  # here, so that workers that only count stay small

            model = Stored.named(config.model)
        self._source, self._inputs = source, (source.file.path, *config.lexicons)
        self._task = Counting(Features.of(lexicons, source.tokenizer), columns, places, config.negation, model)
        self._target = model and model.target
        self._hits = Counter[tuple[int, str]]()
        self._sums, self._scored, self._nonzero = np.zeros((3, len(columns)))
        self.rows = 0

    def blocks(self, out: Path | None) -> Iterator[tuple[Block, Scored]]:
        """`out` is whole once the last has been taken."""
        source, columns = self._source, self._task.columns
        with ExitStack() as stack:
            if out:
                check_sheet_name(out, *self._inputs)
                append = stack.enter_context(writing_sheet(out))
                names = [f"{each.name} ({'%' if each.is_category else 'mean'})" for each in columns]
                names += self._target.columns if self._target else []
                append(beside(["row", "text", "words", *names], source.stream.other_columns))
            for block, scored in source.map(self._task, "Scoring", is_slow=bool(self._target)):
                self.rows += len(block.texts)
                self._hits += scored.hits
                self._sums += np.nansum(scored.scores, axis=0, dtype=float)
                self._scored += np.isfinite(scored.scores).sum(axis=0)
                self._nonzero += (np.nan_to_num(scored.scores) != 0).sum(axis=0)
                for cells in self._cells(block, scored) if out else ():
                    append(cells)
                yield block, scored
        if columns and not self._hits:
            source.warn(
                f"No entry occurs in {source.name}. Check {mention('text-column')}, and the lexicon's language."
            )

    def _cells(self, block: Block, scored: Scored) -> Iterator[list[object]]:
        scores = _rounded(scored.scores * [100 if each.is_category else 1 for each in self._task.columns], 4)
        for number, text, words, own, answer, *others in zip(
            block.numbers, block.texts, scored.words.tolist(), scores, self._answers(scored), *block.others.values(),
            strict=True,
        ):  # fmt: skip
            yield [number, text, words, *own, *(self._target.row(*answer) if self._target else ()), *others]

    def _answers(self, scored: Scored) -> list[tuple[Any, Any]]:
        """For each text, the model's answer and its values."""
        if not (scored.predicted and self._target):
            return [(None, ())] * len(scored.words)
        rows = zip(*(each.tolist() for each in scored.predicted), strict=True)
        return [(self._target.cell(label) if has_words else None, values) for values, label, has_words in rows]

    def records(self, block: Block, scored: Scored) -> Iterator[dict[str, Any]]:
        """With shares as fractions."""
        names = [column.name for column in self._task.columns]
        parts = block.numbers, scored.words.tolist(), _rounded(scored.scores, 6), self._answers(scored)
        for number, words, scores, answer in zip(*parts, strict=True):
            record = {"row": number, "words": words, "scores": dict(zip(names, scores, strict=True))}
            if target := self._target:
                record[target.KEY], (_, *values) = answer[0], target.row(*answer)
                record |= {"probabilities": dict(zip(target.names, values, strict=True))} if values else {}
            yield record

    def summary(self) -> list[dict[str, Any]]:
        """Each column's mean over the texts and the entries that drive it. The column in most texts comes first."""
        drivers: list[list[dict[str, Any]]] = [[] for _ in self._task.columns]
        features = self._task.features
        for (number, key), hits in self._hits.items():
            for name, value in features.lexicons[number].row(key, features.tokenizer).items():
                entry = {"entry": key.replace(ANY_ENDING, "*"), "hits": hits, "value": value}
                drivers[self._task.places[number][name]].append(entry)
        found = [
            {"column": column.name, "is_category": column.is_category, "texts": int(texts)}
            | {"mean": float(total / scored) if scored else None}
            | {"drivers": sorted(own, key=lambda each: -each["hits"] * abs(each["value"]))[:_DRIVERS]}
            for column, total, scored, texts, own in zip(
                self._task.columns, self._sums, self._scored, self._nonzero, drivers, strict=True
            )
        ]
        return [found[at] for at in np.argsort(-self._nonzero, kind="stable")]


def _rounded(table: np.ndarray, digits: int) -> list[list[float | None]]:
    cells = table.astype(float).round(digits).astype(object)
    cells[np.isnan(table)] = None
    return list(cells.tolist())
