import csv
import io
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from scipy import stats

from benchmarks.verdict import share_found
from condattn.classify.experiments.folder import shipped_experiments
from condattn.classify.experiments.results import FORMATS, Results
from condattn.classify.experiments.table import cells_of, published_cells
from condattn.classify.experiments.vectors_and_rows import LexiconGain, sentences_on
from condattn.classify.experiments.verdict import reason_for
from condattn.classify.record import read_record
from condattn.classify.scores import ClassScores, jackknife_of
from condattn.data.targets import Classes
from condattn.runs.formats import entries
from condattn.runs.table import ScoreTable
from condattn.runs.verdict import Difference, Sample, judge, lexicon_verdict, on_a_split, over_folds

NAMES = ["a_b 50% & co", "<img src=x>", "=1+1", "![a](b)", "[x]|y #1 $5-$10 \\ ~^{", "1. low"]


def against(baseline, *others):
    return judge(*(on_a_split(other, baseline) for other in others))


def test_without_rows_it_is_welchs_test_with_holms_correction():
    random = np.random.default_rng(0)
    baseline, *others = (random.normal(*each) for each in ((50, 1, 10), (55, 2, 7), (50.2, 0.5, 10), (48, 1, 5)))
    tests = [stats.ttest_ind(other, baseline, equal_var=False) for other in others]
    found = against(*map(Sample.of, [baseline, *others]))
    low, middle, high = sorted(test.pvalue for test in tests)
    assert sorted(gap.p_adjusted for gap in found) == pytest.approx(np.maximum.accumulate([3 * low, 2 * middle, high]))
    assert (found[1].low, found[1].high) == pytest.approx(tuple(tests[1].confidence_interval()))
    assert [(gap.verdict, gap.weighs_rows) for gap in found] == [
        (verdict, False) for verdict in ("better", "no clear difference", "worse")
    ]


@given(st.lists(st.tuples(st.floats(-3, 3), st.floats(0, 2)), min_size=1, max_size=7))
def test_an_interval_leaves_out_zero_exactly_when_the_corrected_p_is_small(others):
    for gap in against(Sample(0, 1, 5), *(Sample(mean, sd, 5) for mean, sd in others)):
        assert (gap.low > 0 or gap.high < 0) == (gap.p_adjusted < 0.05)


def test_few_runs_and_no_spread():
    found = against(Sample(50, 0, 5), Sample(90, 0.1, 4), Sample(90, None, 1), Sample(50, 0, 5))
    assert [gap.verdict for gap in found] == ["too few runs", "too few runs", "no clear difference"]


def test_the_published_table_is_put_to_welchs_test():
    cells = {(cell.dataset, cell.variant): cell for cell in published_cells()}
    assert len(cells) == 42
    asked = (("sst5", "gate+emb.conc."), ("scv1", "affine"), ("scv2", "gate"), ("scv2", "state of the art (2019)"))
    assert [cells[key].verdict for key in asked] == ["better", "worse", "no clear difference", ""]
    table = Results.published(published_cells()).table
    assert "Welch" in table.key


@pytest.mark.parametrize(("runs", "asks_for_more"), [(4, True), (5, False)])
def test_a_table_of_one_model_asks_for_five_runs_only_if_it_has_fewer(runs, asks_for_more):
    baseline = replace(published_cells()[0], sample=Sample(50, 1, runs), gap=None)
    assert ("It takes five runs" in ScoreTable("one", [baseline]).key) == asks_for_more


def sample(truth, runs):
    scores = [ClassScores.of(truth, run, 2)["accuracy"] for run in runs]
    return Sample.of(scores, [jackknife_of(Classes.numbered(2), truth, run, "accuracy") for run in runs])


def test_it_sees_the_noise_of_a_small_test_set_that_seeds_hide():
    def gap(rows):
        truth = np.arange(rows) % 2
        worse = np.where(np.arange(rows) < rows // 10, 1 - truth, truth)
        return against(sample(truth, [worse] * 5), sample(truth, [truth] * 5))[0]

    paired = stats.ttest_1samp([1, 1] + [0] * 18, 0).confidence_interval()
    assert (gap(20).low, gap(20).high) == pytest.approx(tuple(paired), abs=1e-4)
    assert (gap(20).verdict, gap(2000).verdict) == ("no clear difference", "better")
    assert gap(2000).high - 0.1 == pytest.approx(1.96 * (0.1 * 0.9 / 2000) ** 0.5, rel=0.2)  # the binomial interval


def test_it_sees_one_unlucky_seed_however_many_rows_there_are():
    truth = np.arange(2000) % 2
    (found,) = against(sample(truth, [1 - truth, *[truth] * 4]), sample(truth, [truth] * 5))
    assert (found.gain, found.verdict) == (pytest.approx(0.2), "no clear difference")


def test_folds_get_nadeau_and_bengios_interval():
    (found,) = judge(over_folds([3, 1, 2, 4, 0], [0] * 5, folds=5))
    assert found.high - 2 == pytest.approx(2.776 * (2.5 * (1 / 5 + 1 / 4)) ** 0.5, abs=1e-3)


def test_it_seldom_finds_a_gain_that_is_not_there_and_mostly_one_that_is():
    assert share_found(5, "both", 0, trials=40) <= 0.15 and share_found(5, "both", 0.04, trials=10) >= 0.8


UP, LEVEL, DOWN = Difference(3, 1, 5), Difference(1, -1, 3), Difference(-3, -5, -1)


def test_helps_needs_a_gain_over_both_other_arms():
    answers = [lexicon_verdict(*pair) for pair in ((UP, UP), (UP, LEVEL), (LEVEL, UP), (DOWN, LEVEL))]
    assert answers == ["helps", "no clear difference", "no clear difference", "hurts"]


def test_the_reason_blames_the_lexicon_only_for_what_shuffling_takes_away():
    assert "worse than with a shuffled copy" in reason_for(DOWN, DOWN)
    assert "not clearly to a shuffled copy" in reason_for(DOWN, LEVEL)
    assert "changed no score" in reason_for(LEVEL, Difference(0, 0, 0))
    assert "More test rows" in reason_for(LEVEL, LEVEL)


def made_up_results(record, seed, runs=5):
    """Of three variants and a control, whose gains are about as large as their noise."""
    random, truth, records = np.random.default_rng(seed), np.arange(100) % 2, []
    for variant, arm in (*((each, "main") for each in ("baseline", "gate", "gate+emb.conc.", "guided")), SHUFFLED):
        accuracy = random.uniform(0.6, 0.8)
        for _ in range(runs):
            predicted = np.where(random.random(100) < accuracy, truth, 1 - truth)
            scores = {
                "test": ClassScores.of(truth, predicted, 2),
                "jackknife": jackknife_of(Classes.numbered(2), truth, predicted, "macro_f1"),
            }
            records.append(replace(record, config=replace(record.config, variant=variant, arm=arm), **scores))
    return Results.of(Path("made up"), records)


SHUFFLED = "guided", "shuffled"


def test_no_mark_disagrees_with_its_sentence(tiny):
    record, seen = read_record(tiny() / "run.json"), set()
    shipped = [Results.of(each.folder, each.records()[0]) for each in shipped_experiments()]
    for results in [*shipped, Results.published(published_cells()), *(made_up_results(record, n) for n in range(15))]:
        marks = {
            (name.text, dataset): entry.mark
            for name, *row in entries(results.table)[1:]
            for (dataset, _), entry in zip(results.table.columns, row, strict=True)
        }
        for cell in results.cells:
            if cell.arm == "main":
                clauses = [
                    part for line in results.conclusion if line.startswith(f"{cell.model} ") for part in line.split(";")
                ]
                sentence = " ".join(part for part in clauses if f" {cell.dataset}" in part)
                assert marks[cell.model, cell.dataset] == "▲" * ("is better" in sentence) + "▼" * (
                    "is worse" in sentence
                )
        for verdict in results.on_lexicons:
            mark = next(
                mark
                for (model, on), mark in marks.items()
                if (model.split()[0], on) == (verdict.variant, verdict.dataset)
            )
            assert mark == {"helps": "▲", "better,": "▲", "hurts": "▼", "no": ""}[verdict.headline.split()[0]]
            seen.add(verdict.headline)
    assert len(seen) >= 4


def test_under_five_runs_are_too_few_and_never_no_clear_difference(tiny):
    said = " ".join(made_up_results(read_record(tiny() / "run.json"), 0, runs=4).conclusion)
    assert "For gate, there are too few runs" in said and "no clear difference" not in said.lower()


def test_the_latex_caption_is_two_sentences(tiny):
    latex = FORMATS["latex"]([made_up_results(read_record(tiny() / "run.json"), 0)])
    (caption,) = (line for line in latex.splitlines() if line.startswith(r"\caption"))
    assert caption.count(".") == 2 and "of 5 runs" in caption


def test_the_sentences_on_vectors_and_rows_follow_the_gains():
    gains = [
        LexiconGain("random vectors", "sst5", 100, 20, Difference(6, 4, 8)),
        LexiconGain("random vectors", "sst5", 900, 30, Difference(2, -1, 5)),
        LexiconGain("frozen RoBERTa", "sst5", 100, 40, Difference(1, -1, 3)),
        LexiconGain("frozen RoBERTa", "sst5", 900, 50, Difference(-3, -4, -2)),
    ]
    by_vectors, by_rows, clear = sentences_on(gains)
    assert "+4.0 points with random vectors and -1.0 points with frozen RoBERTa" in by_vectors
    assert by_vectors.startswith("The less") and sentences_on(gains[::-1])[0].startswith("On average")
    assert "+3.5 points with 100 training rows, and by -0.5 with all" in by_rows
    assert "4 settings, 1 show a clear gain and 1 a clear loss" in clear


@pytest.fixture
def odd_tables(tiny):
    records = [read_record(tiny(variant, seed) / "run.json") for variant in ("baseline", "gate") for seed in (0, 1)]
    return [Results(Path(), cells_of(name, [replace(each, dataset=name) for each in records])) for name in NAMES]


def test_names_stay_text_in_csv_and_markdown(odd_tables):
    rows = list(csv.DictReader(io.StringIO(FORMATS["csv"](odd_tables))))
    assert [row["dataset"] for row in rows[::2]] == [f"'{name}" if name[0] == "=" else name for name in NAMES]
    blocks = MarkdownIt().enable("table").parse(FORMATS["markdown"](odd_tables))
    inline = [child for block in blocks for child in block.children or ()]
    assert {child.type for child in inline} == {"text", "strong_open", "strong_close"}
    assert {f"{name} (macro-F1)" for name in NAMES} <= {child.content for child in inline}


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_compiles(odd_tables, tmp_path):
    body = FORMATS["latex"]([*odd_tables, Results.published(published_cells())])
    assert r"a\_b 50\% \& co" in body
    (tmp_path / "t.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}\begin{document}" f"\n{body}\\end{{document}}"
    )
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "t.tex"], cwd=tmp_path, capture_output=True
    )
    assert done.returncode == 0, done.stdout.decode()
