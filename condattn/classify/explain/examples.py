"""Two models over the same labelled texts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from threading import Lock

import numpy as np
from scipy import special

from condattn.classify.explain.movement import WordShift, moved, word_shifts
from condattn.classify.prediction import Prediction
from condattn.classify.predictor import TEXTS_PER_CHUNK, Predictor, predict_tokenized
from condattn.classify.scores import Scores, scores_of
from condattn.core.errors import UserError
from condattn.core.progress import Progress, no_progress
from condattn.data.records import Split
from condattn.data.targets import Cell, Target
from condattn.text.tokenizer import PLACEHOLDERS, Tokenizer

FIXED, BROKEN, BOTH_RIGHT, BOTH_WRONG = OUTCOMES = ("fixed", "broken", "both right", "both wrong")


@dataclass(frozen=True)
class Example:
    truth: Cell
    first: Prediction
    second: Prediction
    moved: float

    @cached_property
    def are_right(self) -> list[bool]:
        target = self.first.target
        labels = np.array([target.label(cell) for cell in (self.first.answer, self.second.answer, self.truth)])
        return list(target.is_right(labels[:2], labels[[2, 2]]).tolist())

    @property
    def outcome(self) -> str:
        first, second = self.are_right
        if first:
            return BOTH_RIGHT if second else BROKEN
        return FIXED if second else BOTH_WRONG


@dataclass(frozen=True)
class Comparison:
    target: Target
    examples: list[Example]
    tokenizer: Tokenizer = field(default_factory=Tokenizer)  # the first model's
    rationales: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def counts(self) -> dict[str, int]:
        counts = Counter(example.outcome for example in self.examples)
        return {outcome: counts[outcome] for outcome in OUTCOMES}

    @property
    def mcnemar_p(self) -> float:
        """The exact test: were fixing and breaking as likely as each other?"""
        fewer, more = sorted((self.counts[FIXED], self.counts[BROKEN]))
        return min(2 * float(special.bdtr(fewer, fewer + more, 0.5)), 1.0)

    @cached_property
    def predictions(self) -> tuple[list[Prediction], list[Prediction]]:
        return [example.first for example in self.examples], [example.second for example in self.examples]

    @cached_property
    def scores(self) -> list[Scores]:
        truth = [self.target.label(example.truth) for example in self.examples]
        answers = ([self.target.label(each.answer) for each in side] for side in self.predictions)
        return [scores_of(self.target, truth, predicted) for predicted in answers]

    @cached_property
    def shifts(self) -> list[WordShift]:
        # A word must recur for its mean to mean anything, but a small set has few words that recur often.
        return word_shifts(*self.predictions, least=min(max(len(self.examples) // 300, 2), 10))

    def select(self, outcomes: Sequence[str] = (), classes: Sequence[str] = (), word: str = "") -> list[Example]:
        """An empty filter lets everything through. Those where attention moved most come first."""
        words = set(self.tokenizer.typed_words(word))
        # Every number is one token, and so is every address. Those are looked for as they were typed.
        typed = {
            word[start:end].casefold() for token, start, end in self.tokenizer(word).tokens if token in PLACEHOLDERS
        }
        typed -= PLACEHOLDERS
        chosen = (
            example
            for example in self.examples
            if (not outcomes or example.outcome in outcomes)
            and (not classes or not set(classes).isdisjoint(self.target.categories_of(example.truth)))
            and words.issubset(example.first.tokens)
            and (not typed or typed <= {example.first.text[start:end].casefold() for start, end in example.first.spans})
        )
        return sorted(chosen, key=lambda example: -example.moved)


def check_same_classes(predictors: Sequence[Predictor]) -> None:
    for other in predictors[1:]:
        if not predictors[0].target.fits(other.target):
            sets = " and ".join(f"({', '.join(each.labels)})" for each in (predictors[0], other))
            raise UserError(f"The models have different classes: {sets}. Choose models of one task.")


class GrowingComparison:
    """It reads a chunk of the rows at a time, so that a page can show the first while the rest is read."""

    def __init__(self, first: Predictor, second: Predictor, rows: Split, rationales: Mapping[str, str]) -> None:
        check_same_classes([first, second])
        self._pair = (first, second)
        self._lock = Lock()  # visitors share one
        self.rows = rows
        self.so_far = Comparison(first.target, [], first.reading.tokenizer, rationales)

    @property
    def is_whole(self) -> bool:
        return len(self.so_far.examples) == len(self.rows)

    def read_the_rest(self, progress: Progress = no_progress) -> Comparison:
        while not self.is_whole:
            progress(len(self.so_far.examples) / len(self.rows))
            self.read_more()
        return self.so_far

    def read_more(self) -> None:
        # PyTorch lets go of Python's lock, so the two models overlap.
        with self._lock, ThreadPoolExecutor(2) as threads:
            if self.is_whole:
                return
            examples = list(self.so_far.examples)
            chunk = slice(len(examples), len(examples) + TEXTS_PER_CHUNK)
            tokenizers = [model.reading.tokenizer for model in self._pair]
            read = {each: list(map(each, self.rows.texts[chunk])) for each in set(tokenizers)}
            answers = threads.map(predict_tokenized, self._pair, [read[each] for each in tokenizers])
            for truth, before, after in zip(self.rows.labels[chunk], *answers, strict=True):
                after = after.about(before.focus)
                examples.append(Example(self.so_far.target.cell(truth), before, after, moved(before, after)))
            self.so_far = replace(self.so_far, examples=examples)


def compare_on(
    first: Predictor, second: Predictor, rows: Split, rationales: Mapping[str, str], progress: Progress = no_progress
) -> Comparison:
    return GrowingComparison(first, second, rows, rationales).read_the_rest(progress)
