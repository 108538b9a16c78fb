"""How well coders agree: Krippendorff's alpha, Cohen's kappa, and the rows in dispute.

A label is a row of its target's `matrix`, and two labels differ by their squared distance. That is alpha's nominal
distance for classes, and its interval distance for ratings. With several labels, it counts those that differ.
"""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.corpus import ppi
from condattn.corpus.findings import RESAMPLES, ClassAgreement, CoderAgreement
from condattn.data.judgements import JudgementTable
from condattn.data.targets import CLASSES, RATING, Cell, Target
from condattn.files.coding_tools import DISPUTED, SHEET
from condattn.files.sheets import writing_sheet


class Dispute(NamedTuple):
    row_id: str  # empty if the files have none
    text: str
    labels: dict[str, Cell]  # by coder
    decision: Cell | None


def by_coder(table: JudgementTable) -> dict[int, dict[str, Cell]]:
    """The labels of each row that has several."""
    rows: dict[int, dict[str, Cell]] = defaultdict(dict)
    for each in table.judgements:
        rows[each.row][each.coder] = each.label
    return {row: labels for row, labels in rows.items() if len(labels) > 1}


def disputes_in(table: JudgementTable) -> list[Dispute]:
    labels = by_coder(table)
    return [
        Dispute(
            row_id=next((entry.row_id for entry in table.entries[row] if entry.row_id), ""),
            text=table.entries[row][0].text,
            labels=labels[row],
            decision=table.decisions.get(row),
        )
        for row in table.disputed
    ]


def measure_agreement(table: JudgementTable, target: Target) -> CoderAgreement:
    """Of the coders' own labels, whatever has been decided since."""
    if not (rows := list(by_coder(table).values())):
        raise UserError(
            f"No row has labels from two coders. Give {mention('data')} a file for each coder, or give "
            f"{mention('coder-column')} the column that names them, or else each coder's own column."
        )
    matrices = [target.matrix(np.array([target.label(cell) for cell in row.values()])) for row in rows]
    sums = np.array([_sums(matrix - matrices[0][0]) for matrix in matrices])  # [rows, 4, names]
    observed, expected = _disagreements(sums.sum(axis=0))
    if not expected.any():
        raise UserError("All rows that several coders labelled have the same label, so agreement cannot be measured.")
    alpha = float(1 - observed.sum() / expected.sum())
    low, high = _interval(sums, target)
    coders = sorted({coder for row in rows for coder in row})
    classes = [
        ClassAgreement(
            label=name,
            alpha=float(1 - observed[at] / expected[at]) if expected[at] else None,
            rows=sum(bool(matrix[:, at].any()) for matrix in matrices),
            agreed=sum(bool(matrix[:, at].all()) for matrix in matrices),
        )
        for at, name in enumerate(target.names)
        if target.TASK != RATING
    ]
    return CoderAgreement(
        task=target.TASK,
        alpha=alpha,
        low=min(low, alpha),
        high=max(high, alpha),
        kappa=_kappa(matrices, rows, coders) if target.TASK == CLASSES and len(coders) == 2 else None,
        rows=len(rows),
        coders=len(coders),
        disagreements=len(table.disputed),
        decided=sum(row in table.decisions for row in table.disputed),
        classes=classes,
    )


def _sums(labels: np.ndarray) -> np.ndarray:
    """[4, names]: what a row adds to alpha: its labels' count, sum, squares and differences from each other."""
    count = len(labels)
    total = labels.sum(axis=0)
    squares = np.square(labels).sum(axis=0)
    return np.stack([np.full_like(total, count), total, squares, 2 * (count * squares - total**2) / (count - 1)])


def _disagreements(sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """By name: the mean difference between two labels of one row, and between any two labels."""
    count, total, squares, within = sums
    return within / count, 2 * (count * squares - total**2) / (count * (count - 1))


def _interval(sums: np.ndarray, target: Target) -> tuple[float, float]:
    """From resampling the rows."""
    draw = np.random.default_rng(0)
    rows = len(sums)
    alphas = []
    for _ in range(RESAMPLES):
        times = np.bincount(draw.integers(rows, size=rows), minlength=rows)
        observed, expected = _disagreements(np.tensordot(times, sums, 1))
        if expected.any():
            alphas.append(1 - observed.sum() / expected.sum())
    low, high = np.quantile(alphas, [0.025, 0.975])
    if target.TASK != RATING:
        # Resampling finds no dispute that the rows lack, so a few rows without any would give 1 to 1. The share of
        # disputed rows may be as high as the end of its Wilson interval.
        observed, expected = _disagreements(sums.sum(axis=0))
        disputed = sums[:, 3].any(axis=1).mean()
        a_dispute = observed.sum() / disputed if disputed else 2.0
        low = min(low, 1 - ppi.wilson(disputed, rows)[1] * a_dispute / expected.sum())
    return max(float(low), -1.0), float(high)


def _kappa(matrices: list[np.ndarray], rows: list[dict[str, Cell]], coders: list[str]) -> float:
    pairs = np.array(
        [matrix if list(row) == coders else matrix[::-1] for matrix, row in zip(matrices, rows, strict=True)]
    )
    agreed = (pairs[:, 0] * pairs[:, 1]).sum(axis=1).mean()
    by_chance = pairs[:, 0].mean(axis=0) @ pairs[:, 1].mean(axis=0)
    return float((agreed - by_chance) / (1 - by_chance))


def write_disputes(path: Path, disputes: list[Dispute], target: Target) -> None:
    """A sheet whose `label` is for the decision."""
    coders = sorted({coder for each in disputes for coder in each.labels})

    def written(cell: Cell | None) -> Cell:
        return target.written(cell) if isinstance(cell, tuple) else cell

    with writing_sheet(path, {"label": target.names if target.TASK == CLASSES else ()}) as append:
        append([*SHEET, *(f"by {coder}" for coder in coders)])
        for each in disputes:
            labels = (written(each.labels.get(coder)) for coder in coders)
            append([each.row_id, each.text, written(each.decision), DISPUTED, *labels])
