from conftest import ROOT


def test_the_results_page_of_the_manual_is_what_the_records_give(cli):
    tables = cli("results", "--published", "--format=markdown").out
    assert "n=10" in tables
    assert tables in (ROOT / "docs" / "results.md").read_text(encoding="utf-8")
