import pytest
from conftest import ROOT

from benchmarks import alignment, few_rows, paper


def test_the_manuals_tables_of_results_are_what_the_records_give():
    assert "n=10" in paper.report()
    assert paper.report() in (ROOT / "docs" / "results.md").read_text(encoding="utf-8")


def test_the_table_on_few_rows_is_what_the_benchmark_stored():
    assert len(few_rows.SCORES.read_text().splitlines()) == 1 + len(few_rows.CELLS) * few_rows.SEEDS
    assert few_rows.report() in (ROOT / "docs" / "results.md").read_text(encoding="utf-8")


def test_the_manuals_cluster_has_a_worker_a_core():
    manual = (ROOT / "docs/command-line-and-python.md").read_text(encoding="utf-8")
    assert "--nthreads 1 --nworkers -1" in manual  # Dask's `auto` gives about the root of the cores


def test_the_table_of_alignments_is_what_the_records_give():
    assert alignment.report().count("German") == 6
    assert alignment.report() in (ROOT / "docs" / "languages.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(("command", "page"), [("qa", "questions"), ("caption", "captions")])
def test_the_scores_of_readers_and_captioners_are_what_the_records_give(command, page, cli):
    tables = cli(command, "results", "--markdown").out
    assert "| model |" in tables and tables in (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")
