"""The shipped tables and the paper's, as the manual has them.

python -m benchmarks.paper
"""

from dataclasses import replace

from condattn.classify.experiments.folder import shipped_experiments
from condattn.classify.experiments.results import Results
from condattn.classify.experiments.table import published_cells
from condattn.runs.formats import as_markdown


def report() -> str:
    defaults, *others = (Results.of(each.folder, each.records()[0]) for each in shipped_experiments())
    tables = [replace(each.table, remarks=()) for each in (*others, Results.published(published_cells()))]
    return as_markdown([replace(defaults.table, remarks=defaults.conclusion), *tables])


if __name__ == "__main__":
    print(report(), end="")
