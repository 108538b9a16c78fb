"""The runs of one kind, shipped and the user's own, as a table for each dataset."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from condattn.core import paths
from condattn.core.checkpoint import RECORD
from condattn.core.errors import UserError
from condattn.core.model_store import folders_of_kind
from condattn.core.storage import fingerprint
from condattn.runs.record import ScoredRun, read_scored_run
from condattn.runs.table import Cell, ScoreTable, compared, sample_of

Models = dict[str, list[ScoredRun]]


def runs_of(kind: str) -> list[ScoredRun]:
    """The Library says what is wrong with those that cannot be read."""
    shipped = sorted((paths.BUNDLE / "results" / f"{kind}s").glob("*.json"))
    runs = []
    for file in (*shipped, *(folder / RECORD for folder in folders_of_kind(kind).values())):
        with suppress(UserError):
            runs.append(read_scored_run(file))
    return runs


def by_dataset(runs: Iterable[ScoredRun]) -> list[Models]:
    """A run that repeats another's data, recipe and seed counts once."""
    found: dict[str, dict[str, dict[int, ScoredRun]]] = defaultdict(lambda: defaultdict(dict))
    for run in runs:
        found[run.fingerprint][fingerprint(run.recipe)].setdefault(run.seed, run)
    return [_named([list(seeds.values()) for seeds in recipes.values()]) for recipes in found.values()]


def _named(groups: list[list[ScoredRun]]) -> Models:
    """Where two have one name, the later says how it differs."""
    firsts: dict[str, ScoredRun] = {}
    models = {}
    for runs in groups:
        earlier = firsts.setdefault(runs[0].model, runs[0]).recipe
        differences = [f"{name} {value}" for name, value in runs[0].recipe.items() if earlier.get(name) != value]
        differences += [f"without {name}" for name in earlier if name not in runs[0].recipe]  # an older version's
        models[", ".join([runs[0].model, *differences])] = runs
    return models


def table_of(models: Models) -> ScoreTable:
    """Each model is set against the first, on the dataset's own metric."""
    first = next(iter(models.values()))[0]
    cells: list[Cell] = []
    for metric in first.scores:
        baseline, *others = (
            Cell(model=model, dataset=first.dataset, metric=metric, sample=sample_of(runs, metric), records=runs)
            for model, runs in models.items()
        )
        cells += [baseline, *(compared(baseline, others) if metric == first.metric else others)]
    table = ScoreTable(f"{first.dataset}: trained on {first.rows['train']:,}, tested on {first.rows['test']:,}", cells)
    return replace(table, remarks=[table.sentence_on(cell.model) for cell in cells if cell.gap and cell.sample.n > 1])


def to_json(models: Models) -> dict[str, Any]:
    first = next(iter(models.values()))[0]
    verdicts = {c.model: c.verdict for c in table_of(models).cells if c.gap}
    found = [
        {"model": model, "scores": [run.scores for run in runs], "verdict": verdicts.get(model)}
        for model, runs in models.items()
    ]
    return {"dataset": first.dataset, "rows": first.rows, "models": found}
