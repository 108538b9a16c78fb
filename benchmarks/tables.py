"""Runs a shipped table's experiments, or prints the shipped tables as the manual has them.

python -m benchmarks.tables NAME [--out DIR] [--jobs N]
python -m benchmarks.tables
"""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

import condattn
from condattn.classify.experiments import vectors_and_rows
from condattn.classify.experiments.folder import shipped_experiments
from condattn.classify.experiments.results import Results
from condattn.classify.experiments.table import published_cells
from condattn.classify.presets import PAPER, PAPER_DATASETS, PRESETS
from condattn.classify.variants import BASELINE, DEFAULT_VARIANT, GUIDED, VARIANTS
from condattn.resources.catalogue import RANDOM_VECTORS
from condattn.runs.formats import as_markdown

LEXICONS = PRESETS[PAPER]["lexicons"]
ROBERTA = "FacebookAI/roberta-base"
TABLES: dict[str, dict[str, Any]] = {
    "paper": {"preset": PAPER},
    "defaults": {"dataset": PAPER_DATASETS, "lexicons": LEXICONS, "variants": list(VARIANTS), "control": True},
    "transformer": {"dataset": PAPER_DATASETS, "lexicons": LEXICONS, "encoder": ROBERTA, "control": True},
    "tuned": {
        "dataset": ["psychexp", "scv2"],
        "encoder": ROBERTA,
        "fine_tune": True,
        "variants": [BASELINE, GUIDED],
        "seeds": 5,
    },
}
VECTORS: dict[str, dict[str, Any]] = {
    "random": {"vectors": RANDOM_VECTORS},
    "spacy-lg": {"vectors": "spacy-lg", "normalise_vectors": True},  # as the others have one length
    "default": {},
    "roberta": {"encoder": ROBERTA},
}


def experiments_of(table: str) -> dict[str, dict[str, Any]]:
    """The settings of each, by its folder."""
    if table in TABLES:
        return {table: TABLES[table]}
    shared = {"lexicons": LEXICONS, "variants": [BASELINE, DEFAULT_VARIANT], "seeds": 5}
    experiments = {}
    for name, vectors in VECTORS.items():
        for rows in (100, 300, 1000, None):
            datasets = ["sst5"] if rows == 1000 else ["psychexp", "sst5"]  # psychexp has 900 in all
            experiments[f"{table}/{name}-{rows or 'all'}"] = shared | vectors | {"dataset": datasets, "max_rows": rows}
    return experiments


def reports() -> list[str]:
    found = [Results.of(each.folder, each.records()[0]) for each in shipped_experiments()]
    tables = [replace(each.table, remarks=each.conclusion) for each in found]
    tables.append(replace(Results.published(published_cells()).table, remarks=()))

    gains = vectors_and_rows.shipped_gains()
    header, *rows = ("| " + " | ".join(row) + " |" for row in vectors_and_rows.table_of(gains))
    rule = "|---" + "|--:" * (header.count("|") - 2) + "|"
    on_gains = ["\n".join([header, rule, *rows]), vectors_and_rows.TABLE_KEY, *vectors_and_rows.sentences_on(gains)]
    return [*(as_markdown([table]) for table in tables), "\n\n".join(on_gains) + "\n"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", nargs="?", choices=[*TABLES, vectors_and_rows.FOLDER])
    parser.add_argument("--out", type=Path, default=Path("experiments"), help="`results` completes the shipped table.")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    if not arguments.table:
        print("\n".join(reports()), end="")
        return
    for folder, settings in experiments_of(arguments.table).items():
        print(condattn.experiment(**settings, precision="fp32", out=arguments.out / folder, jobs=arguments.jobs))


if __name__ == "__main__":
    main()
