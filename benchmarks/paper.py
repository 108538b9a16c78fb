"""The shipped table `defaults` against the paper's, from its records.

python -m benchmarks.paper
"""

from collections.abc import Callable
from statistics import fmean

from condattn.classify.config import MAIN
from condattn.classify.experiments.folder import Experiment
from condattn.classify.experiments.table import VariantCell, cells_of, published_cells
from condattn.classify.variants import BASELINE, DEFAULT_VARIANT
from condattn.core import paths

Column = dict[str, VariantCell]  # by variant


def column_of(cells: list[VariantCell], dataset: str) -> Column:
    return {cell.variant: cell for cell in cells if (cell.dataset, cell.arm) == (dataset, MAIN)}


def chosen(ours: Column) -> VariantCell:
    return max(ours.values(), key=lambda cell: fmean(record.validation_score for record in cell.records))


def gap(ours: VariantCell, theirs: VariantCell) -> str:
    return f"{ours.sample.mean - theirs.sample.mean:+.1f}".replace("-", "−")


def deviation(column: Column) -> str:
    return f"{fmean(column[variant].sample.sd or 0 for variant in (BASELINE, DEFAULT_VARIANT)):.1f}"


ROWS: dict[str, Callable[[Column, Column], str]] = {
    "`baseline`, ours less the paper's": lambda ours, paper: gap(ours[BASELINE], paper[BASELINE]),
    "`gate+emb.conc.`, likewise": lambda ours, paper: gap(ours[DEFAULT_VARIANT], paper[DEFAULT_VARIANT]),
    "Our best variant on the validation rows": lambda ours, _: f"`{chosen(ours).variant}`",
    "That, less the paper's `gate+emb.conc.`": lambda ours, paper: gap(chosen(ours), paper[DEFAULT_VARIANT]),
    "Mean sd of those two, ours / the paper's": lambda ours, paper: f"{deviation(ours)} / {deviation(paper)}",
}


def report() -> str:
    cells = cells_of("defaults", Experiment(paths.BUNDLE / "results" / "defaults").records()[0])
    datasets = list(dict.fromkeys(cell.dataset for cell in cells))
    columns = [(column_of(cells, dataset), column_of(published_cells(), dataset)) for dataset in datasets]
    rows = [["", *(f"`{dataset}`" for dataset in datasets)], ["---", *["--:"] * len(datasets)]]
    rows += [[title, *(figure(*pair) for pair in columns)] for title, figure in ROWS.items()]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


if __name__ == "__main__":
    print(report(), end="")
