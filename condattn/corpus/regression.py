"""A regression of one class, label or rating on the corpus's other columns, corrected by the random labelled sample."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np

from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.wording import counted, listed
from condattn.corpus import ppi_regression
from condattn.corpus.config import RegressConfig
from condattn.corpus.copies import Copies
from condattn.corpus.covariates import MOST_TERMS, CategoryColumn, Covariate, NumberColumn, covariate_of
from condattn.corpus.findings import INTERCEPT, Coefficient, RegressionFindings
from condattn.corpus.labelled import LabelledSample
from condattn.corpus.models import Predicted
from condattn.corpus.ppi_regression import Observed
from condattn.corpus.source import Source
from condattn.data.class_names import class_identity
from condattn.data.targets import RATING, Target
from condattn.files.text_stream import Block

_ROWS_A_TERM = 5  # labelled ones, at least
_FEW_CASES = 5  # labelled rows with the outcome, or without it, among those of one value


def columns_in(source: Source, config: RegressConfig) -> list[str]:
    top = source.stream.top
    if not config.on:
        raise UserError(f"Give {mention('on')} the columns to regress on, from: {listed(source.stream.other_columns)}.")
    found = (top.find_all(each) or [top.position(each, mention("on"))] for each in config.on)
    names = list(dict.fromkeys(top.names[column] for columns in found for column in columns))
    if source.stream.text_column in names:
        raise UserError(f"{source.stream.text_column!r} is the column of texts. Give {mention('on')} another.")
    return names


class Regressing:
    """Checks what it can before any model runs, and then takes the model's predictions a block at a time."""

    def __init__(self, source: Source, config: RegressConfig, labelled: LabelledSample) -> None:
        self._source = source
        self._labelled = labelled
        self._outcome = _position(labelled.target, config.outcome)
        self._is_logistic = labelled.target.TASK != RATING
        copies = Copies(labelled)
        cells = {name: Counter[str]() for name in columns_in(source, config)}
        for block in source.stream:
            source.watcher.stage("Reading the columns", block.share)
            copies.add(block)
            for name, counts in cells.items():
                counts.update(cell for cell, text in zip(block.others[name], block.texts, strict=True) if text)
        references = _references(source, config.reference, list(cells))
        self._covariates = [covariate_of(source, name, cells[name], references.get(name)) for name in cells]
        self._terms = [INTERCEPT, *(term for each in self._covariates for term in each.terms)]
        if len(self._terms) > MOST_TERMS:
            raise UserError(
                f"That makes {len(self._terms)} terms, and the limit is {MOST_TERMS}. Change {mention('on')}."
            )

        sample = np.flatnonzero(labelled.is_random)
        placed = copies.place(sample.tolist())
        self._labelled_numbers = [number for number, _ in placed.values()]
        own = {
            name: [
                placed[row][1][name] if row in placed else labelled.cells[name][row] or "" for row in sample.tolist()
            ]
            for name in cells
        }
        inputs = self._inputs(own)
        is_whole = np.isfinite(inputs).all(axis=1)
        self._rows = sample[is_whole]
        self._sample = Observed(inputs[is_whole], labelled.truth[self._rows, self._outcome])
        if lacking := len(sample) - len(self._rows):
            source.warn(
                f"The regression leaves out {counted(lacking, 'labelled row')} with no value in {listed(cells)}."
            )
        self._check_sample()
        self._blocks: list[np.ndarray] = []  # of the other rows: their inputs, then the model's value and its answer
        self._incomplete = 0

    @property
    def _name(self) -> str:
        return self._labelled.target.names[self._outcome]

    def _inputs(self, cells: Mapping[str, Sequence[str]]) -> np.ndarray:
        parts = [each.inputs(cells[each.name]) for each in self._covariates]
        return np.column_stack([np.ones(len(parts[0])), *parts])

    def _check_sample(self) -> None:
        inputs, outcome = self._sample
        if len(outcome) < _ROWS_A_TERM * len(self._terms):
            raise UserError(
                f"{len(self._terms)} terms need at least {_ROWS_A_TERM * len(self._terms)} labelled random rows, and "
                f"there are {len(outcome)}. Label more, or give {mention('on')} fewer columns."
            )
        groups = {}
        for each in self._covariates:
            if isinstance(each, CategoryColumn):
                members = inputs[:, [self._terms.index(term) for term in each.terms]].T > 0
                groups[f"{each.name}: {each.reference}"] = ~members.any(axis=0)
                groups |= dict(zip(each.terms, members, strict=True))
        cases = {name: self._cases(outcome[rows]) for name, rows in groups.items()}
        if silent := [name for name, count in cases.items() if not count]:
            lack = f"with “{self._name}” and one without" if self._is_logistic else "and another to compare it with"
            raise UserError(
                f"Each value needs a labelled row {lack}, which {listed(silent)} lacks. Label more random rows, or "
                "merge rare values in the corpus's file."
            )
        if few := [name for name, count in cases.items() if count < _FEW_CASES]:
            self._source.warn(f"The intervals of {listed(few)} rest on very few labelled rows. Label more random rows.")
        if np.linalg.matrix_rank(inputs) < len(self._terms):
            raise UserError(
                f"In the labelled rows, one column follows from the others. Give {mention('on')} fewer columns."
            )

    def _cases(self, outcome: np.ndarray) -> float:
        return float(min(outcome.sum(), (1 - outcome).sum())) if self._is_logistic else max(len(outcome) - 1, 0)

    def _answers(self, predicted: Predicted) -> np.ndarray:
        return self._labelled.target.matrix(predicted.labels)[:, self._outcome]

    def add(self, block: Block, predicted: Predicted) -> None:
        rows = np.column_stack(
            [self._inputs(block.others), predicted.values[:, self._outcome], self._answers(predicted)]
        )
        is_whole = np.isfinite(rows).all(axis=1)
        self._incomplete += int((predicted.has_words & ~is_whole).sum())
        self._blocks.append(rows[predicted.has_words & is_whole & ~np.isin(block.numbers, self._labelled_numbers)])

    def findings(self, unseen: Predicted, command: str) -> RegressionFindings:
        """`unseen` are the predictions for the labelled rows."""
        if self._incomplete:
            self._source.note(f"The regression leaves out {counted(self._incomplete, 'row')} with a missing value.")
        rest = np.concatenate(self._blocks)
        predicted = unseen.values[self._rows, self._outcome].astype(float)
        try:
            found = ppi_regression.estimate(
                self._sample, predicted, Observed(rest[:, :-2], rest[:, -2]), self._is_logistic
            )
        except np.linalg.LinAlgError as error:
            raise UserError(
                f"The labelled rows are too few to estimate these coefficients, or the columns tell “{self._name}” for "
                f"certain. Label more random rows, or change {mention('on')}."
            ) from error
        in_units = _in_units(self._covariates, self._terms)
        estimates = in_units @ found.estimates
        reaches = found.reach * np.sqrt(np.diag(in_units @ found.covariance @ in_units.T))

        answers = np.concatenate([self._answers(unseen)[self._rows], rest[:, -1]])
        everything = Observed(np.vstack([self._sample.inputs, rest[:, :-2]]), answers)
        uncorrected: list[float | None] = [None] * len(self._terms)
        with suppress(np.linalg.LinAlgError):  # the model may never give this answer
            uncorrected = (in_units @ ppi_regression.plain_estimate(everything, self._is_logistic)).tolist()
        references = {
            term: each.reference for each in self._covariates if isinstance(each, CategoryColumn) for term in each.terms
        }
        return RegressionFindings(
            outcome=self._name,
            is_logistic=self._is_logistic,
            on=[each.name for each in self._covariates],
            rows=len(answers),
            labelled=len(self._rows),
            coefficients=[
                Coefficient(
                    term=term,
                    estimate=float(estimates[at]),
                    low=float(estimates[at] - reaches[at]),
                    high=float(estimates[at] + reaches[at]),
                    uncorrected=uncorrected[at],
                    reference=references.get(term),
                )
                for at, term in enumerate(self._terms)
            ],
            command=command,
        )


def _position(target: Target, outcome: str | None) -> int:
    if target.TASK == RATING:
        return 0
    names = list(map(class_identity, target.names))
    if outcome is None or class_identity(outcome) not in names:
        raise UserError(
            f"Give {mention('outcome')} one of: {listed(target.names, 30)}. If the labels are numbers on a scale, set "
            f"{mention('task')} to {RATING}."
        )
    return names.index(class_identity(outcome))


def _references(source: Source, settings: Sequence[str], columns: list[str]) -> dict[str, str]:
    top = source.stream.top
    found = {}
    for setting in settings:
        name, equals, value = setting.partition("=")
        column = top.find(name)
        if not equals or column is None or top.names[column] not in columns:
            raise UserError(f"Write {mention('reference')} as COLUMN=VALUE, with one of the columns {listed(columns)}.")
        found[top.names[column]] = value
    return found


def _in_units(covariates: list[Covariate], terms: list[str]) -> np.ndarray:
    """[terms, terms]: from the coefficients of standardised numbers to those of the numbers as they are written."""
    change = np.eye(len(terms))
    for each in covariates:
        if isinstance(each, NumberColumn):
            at = terms.index(each.name, 1)
            change[at, at] = 1 / each.spread
            change[0, at] = -each.centre / each.spread
    return change
