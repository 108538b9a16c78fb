import csv
import io
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from markdown_it import MarkdownIt
from scipy import stats

from condattn.classify.experiments import formats, verdict
from condattn.classify.experiments.bootstrap import Difference
from condattn.classify.experiments.table import cells_of, published_cells
from condattn.classify.record import read_record
from condattn.core.statistics import Summary, gaps, holm

NAMES = ["a_b 50% & co", "<img src=x>", "=1+1", "![a](b)", "[x]|y #1 $5-$10 \\ ~^{", "1. low"]


def summary(scores):
    return Summary(np.mean(scores), np.std(scores, ddof=1), len(scores))


def test_gaps_match_scipy_on_the_raw_scores():
    random = np.random.default_rng(0)
    baseline, *others = (random.normal(*each) for each in ((50, 1, 10), (55, 2, 7), (50.2, 0.5, 10), (48, 1, 5)))
    tests = [stats.ttest_ind(other, baseline, equal_var=False) for other in others]
    found = gaps(summary(baseline), list(map(summary, others)))
    low, middle, high = sorted(test.pvalue for test in tests)
    expected = np.maximum.accumulate([3 * low, 2 * middle, high])
    assert sorted(gap.p_adjusted for gap in found) == pytest.approx(expected)
    for gap, test in zip(found, tests, strict=True):
        assert (gap.low, gap.high) == pytest.approx(tuple(test.confidence_interval()))
    assert [gap.verdict for gap in found] == ["better", "no clear difference", "worse"]


def test_holm_never_lets_a_larger_p_come_out_smaller():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def test_few_runs_and_no_spread():
    found = gaps(Summary(50, 0, 5), [Summary(90, 0.1, 4), Summary(90, None, 1), Summary(50, 0, 5)])
    assert [gap and gap.verdict for gap in found] == ["too few runs", None, "no clear difference"]


def test_the_published_table_is_put_to_the_same_test():
    cells = {(cell.dataset, cell.variant): cell for cell in published_cells()}
    assert len(cells) == 42
    asked = (("sst5", "gate+emb.conc."), ("scv1", "affine"), ("scv2", "gate"), ("scv2", "state of the art (2019)"))
    assert [cells[key].verdict for key in asked] == ["better", "worse", "no clear difference", ""]
    assert [variant for (dataset, variant), cell in cells.items() if cell.best and dataset == "scv1"] == ["conc."]


def test_the_bootstrap_sees_the_noise_of_a_small_test_set_that_seeds_hide():
    def interval(rows):
        truth = np.arange(rows) % 2
        worse = np.where(np.arange(rows) < rows // 10, 1 - truth, truth)
        return verdict.bootstrap(truth, {"main": np.tile(truth, (5, 1)), "none": np.tile(worse, (5, 1))}, "accuracy", 2)

    small, large = interval(20)["none"], interval(2000)["none"]
    assert (small.gain, small.low) == pytest.approx((10, 0))
    margin = 196 * (0.1 * 0.9 / 2000) ** 0.5  # the binomial interval
    assert (large.low, large.high) == pytest.approx((10 - margin, 10 + margin), abs=0.15)


def test_the_bootstrap_sees_seed_noise_too():
    truth = np.arange(2000) % 2
    arms = {"main": np.tile(truth, (5, 1)), "none": np.array([1 - truth, *[truth] * 4])}
    found = verdict.bootstrap(truth, arms, "macro_f1", 2)["none"]
    assert (found.gain, found.low) == pytest.approx((20, 0))


def test_helps_needs_a_gain_over_both_other_arms():
    up, level, down = Difference(3, 1, 5), Difference(1, -1, 3), Difference(-3, -5, -1)
    answers = [verdict.judge(*pair)[0] for pair in ((up, up), (up, level), (level, up), (down, level))]
    assert answers == ["helps", "no clear difference", "no clear difference", "hurts"]


def test_the_reason_blames_the_lexicon_only_for_what_shuffling_takes_away():
    level, down, same = Difference(1, -1, 3), Difference(-3, -5, -1), Difference(0, 0, 0)
    assert "worse than with a shuffled copy" in verdict.judge(down, down)[1]
    assert "not clearly to a shuffled copy" in verdict.judge(down, level)[1]
    assert "changed no score" in verdict.judge(level, same)[1]
    assert "More test rows" in verdict.judge(level, level)[1]


@pytest.fixture
def odd_tables(tiny):
    records = [read_record(tiny(variant, seed) / "run.json") for variant in ("baseline", "gate") for seed in (0, 1)]
    return {name: cells_of(name, [replace(record, dataset=name) for record in records]) for name in NAMES}


def test_names_stay_text_in_csv_and_markdown(odd_tables):
    rows = list(csv.DictReader(io.StringIO(formats.as_csv(odd_tables, {}))))
    assert [row["dataset"] for row in rows[::2]] == [f"'{name}" if name[0] == "=" else name for name in NAMES]
    blocks = MarkdownIt().enable("table").parse(formats.as_markdown(odd_tables, {}))
    inline = [child for block in blocks for child in block.children or ()]
    assert {child.type for child in inline} == {"text", "strong_open", "strong_close"}
    assert {f"{name} (macro-F1)" for name in NAMES} <= {child.content for child in inline}


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_compiles(odd_tables, tmp_path):
    body = formats.as_latex(odd_tables | {"paper": published_cells()}, {})
    assert r"a\_b 50\% \& co" in body
    (tmp_path / "t.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}\begin{document}" f"\n{body}\\end{{document}}"
    )
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "t.tex"], cwd=tmp_path, capture_output=True
    )
    assert done.returncode == 0, done.stdout.decode()
