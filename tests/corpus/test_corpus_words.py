"""Scores, words in context, and growing a list."""

import csv
import json
import re
import shutil

import openpyxl
import pandas as pd
import pytest
from conftest import ROOT

import condattn
from condattn.core.errors import UserError
from condattn.corpus import example, jobs
from condattn.files import text_stream
from condattn.files.lexicon_file import read_lexicon
from condattn.ui.measure.charts import drivers_chart

LIWC = "%\n1\tglad\n2\tcross\n%\nhapp*\t1\ngood\t1\nfed up\t2\nangry\t2\n"
TEXTS = [
    "Happy, happier, and fed up!",  # 5 words
    "I'm not happy :) but I can't stay angry",  # 8
    "",
    "@united GOOD for 2 days http://a.example #angry",  # 7
]


def lines(result):
    assert result.status == 0, result.err
    return list(map(json.loads, result.out.splitlines()))


@pytest.fixture
def score(cli, save, tmp_path):
    def run(texts, *flags, out="out.csv"):
        (tmp_path / out).unlink(missing_ok=True)
        corpus = save([("id", "text"), *enumerate(texts)])
        return cli("corpus", "score", "--input", corpus, "--out", tmp_path / out, *flags)

    return run


def test_categories_are_shares_of_the_words_as_counted_by_hand(score, save, tmp_path):
    found = lines(score(TEXTS, "--lexicon", save(LIWC, "my.dic"), "--json"))
    assert [(each["row"], each["words"]) for each in found] == [(2, 5), (3, 8), (4, 0), (5, 7)]
    expected = [(2 / 5, 1 / 5), (1 / 8, 1 / 8), (None, None), (1 / 7, 1 / 7)]
    assert [tuple(each["scores"].values()) for each in found] == [pytest.approx(each, abs=1e-6) for each in expected]
    table = pd.read_csv(tmp_path / "out.csv")
    assert list(table)[2:] == ["words", "glad (%)", "cross (%)", "glad negated (%)", "cross negated (%)", "id"]
    assert table["glad (%)"][0] == 40 and table["glad negated (%)"][:2].tolist() == [0, 12.5]
    assert found[1]["negated"] == {"glad": 1 / 8, "cross": 1 / 8}
    plain = lines(score(TEXTS, "--lexicon", tmp_path / "my.dic", "--no-negation", "--column=Cross", "--json"))
    assert plain[1]["scores"] == {"cross": 1 / 8} and "negated" not in plain[1]


def test_the_chart_of_entries_counts_as_the_scores_do(save):
    lexicon = save("word,signed,strength\nfine,2,0.5\nfoul,-2,0\n", "mine.csv")
    corpus = save("fine\nnot fine\n<i>fine</i>\nnever foul\n", "texts.txt")
    request = jobs.Request("score", {"input": str(corpus), "lexicons": [str(lexicon)]}, "scores.csv")
    signed, strength = jobs.at_once(request).found["columns"]
    assert [(each["hits"], each["negated"], each["total"]) for each in signed["drivers"]] == [(3, 1, 3), (1, 1, 1)]
    assert signed["mean"] == (3 + 1) / 4 and strength["drivers"][0]["total"] == 1


@pytest.mark.parametrize(("fixture", "total"), [("measurement-format-1-scores", 6), ("measurement-format-2", 1.5)])
def test_stored_scores_open_with_their_chart(fixture, total):
    (column,) = jobs.read_result(ROOT / "tests/fixtures" / fixture).found["columns"]
    assert drivers_chart(column["drivers"]).data["total"].tolist() == [total]


def test_a_frame_has_a_column_for_each_categorys_negated_hits():
    found = condattn.Corpus(["don't phone them"]).score({"who": ["them"]})
    assert found.iloc[0, 2:].to_dict() == pytest.approx({"words": 3, "who": 1 / 3, "who negated": 1 / 3}, abs=1e-6)


def test_hits_are_found_in_what_a_browser_shows_and_capitals_only_in_capitals():
    corpus = condattn.Corpus(['<p class="it">It is <b>not</b> IT&#39;s or IT.</p>'])
    assert corpus.find("IT").iloc[0, 1:5].tolist() == ["It is not IT's or", "IT", ".", True]
    assert corpus.find("it").match.tolist() == ["It", "IT"]


def test_values_are_means_and_a_negated_one_is_halved_and_turned():
    found = condattn.Corpus(["good but awful", "not good", "a table"]).score({"good": 3, "awful": -4})
    assert found.score[:2].tolist() == [-0.5, -1.5] and pd.isna(found.score[2])


def test_a_corpus_agrees_with_counts_by_regular_expression():
    texts, words = pd.read_csv(example.CORPUS["input"]).text, {"cold", "dirty", "lovely", "train", "room", "breakfast"}
    split = [re.findall("[a-z]+", text.lower()) for text in texts]
    found = condattn.Corpus(example.CORPUS["input"], language="en").score(words, negation=False)
    assert found.words.tolist() == list(map(len, split))
    assert found.listed.tolist() == pytest.approx(
        [sum(w in words for w in each) / len(each) for each in split], abs=1e-6
    )
    assert found.listed.gt(0).sum() > 1_000


def test_a_workbook_keeps_texts_unchanged_and_neither_file_holds_a_formula(score, tmp_path):
    texts = ["=1+1", "@united good", "- two\nlines", "007", "#N/A"]
    for out in ("out.xlsx", "out.csv"):
        assert score(texts, "--lexicon=afinn", out=out).status == 0
    cells = [row[1] for row in openpyxl.load_workbook(tmp_path / "out.xlsx").active][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in texts]
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row[1] for row in csv.reader(file)][1:4] == [f"'{text}" for text in texts[:3]]
    assert score(["a\x07b " + "x " * 20_000], "--lexicon=afinn", out="long.xlsx").refused("Use CSV")
    assert not list(tmp_path.glob("long*")) and not list(tmp_path.glob(".*partial"))


def test_a_models_prediction_stands_beside_the_scores(score, tiny, tmp_path):
    first, empty = lines(score(["a superb film", ""], "--lexicon=afinn", "--model", tiny(), "--json"))
    (expected,) = condattn.load(tiny()).predict(["a superb film"])
    assert first["label"] == expected.label and first["probabilities"] == pytest.approx(
        expected.probabilities, abs=1e-4
    )
    assert first["scores"] == {"valence": 5} and empty["label"] is None
    assert list(pd.read_csv(tmp_path / "out.csv"))[4:] == ["label", "p(negative)", "p(positive)", "id"]


@pytest.mark.parametrize(
    ("flags", "out", "words"),
    [
        ([], "out.csv", "nothing to score with"),
        (["--lexicon=afinn"], "out.pdf", ".csv or .xlsx"),
        (["--lexicon=afinn"], "reviews.csv", "is already there"),
        (["--lexicon=afinn", "--column=joy"], "out.csv", "'valence'"),
        (["--lexicon=afinn", "--text-column=tweet"], "out.csv", "no column 'tweet'"),
    ],
)
def test_mistakes_in_scoring_are_named(score, flags, out, words):
    assert score(TEXTS, *flags, out=out).refused(words)


@pytest.mark.slow
def test_a_cluster_gives_the_same_rows_in_the_same_order(monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(text_stream, "BLOCK_ROWS", 3)
    texts = [f"{'good ' * (row % 5)}and {'bad ' * (row % 3)}" for row in range(120)]
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=2, processes=False, protocol="inproc", dashboard_address=None
    ) as cluster:
        there = condattn.Corpus(texts, scheduler=cluster.scheduler_address, language="en").score("afinn")
    assert there.equals(condattn.Corpus(texts, language="en").score("afinn"))


def test_hits_have_their_row_their_neighbours_and_their_negation(cli, save):
    def find(*words):
        return cli("corpus", "find", "--input", save([("id", "text"), *enumerate(TEXTS)]), *words, "--json")

    def short(*words):
        return [(hit["row"], hit["match"], hit["negated"]) for hit in lines(find(*words))]

    assert short("happ*") == [(2, "Happy", False), (2, "happier", False), (3, "happy", True)]
    assert short("--lexicon", save(LIWC, "my.dic"), "--column=cross") == [
        (2, "fed up", False), (3, "angry", True), (5, "angry", False),
    ]  # fmt: skip
    assert short("@United", "2 days", "#angry") == [(5, "@united", False), (5, "2 days", False), (5, "#angry", False)]
    (hit,) = lines(find("but", "--width=12"))
    assert (hit["left"], hit["right"]) == ("happy :)", "I can't")
    assert find().refused("either words") and find("*").refused("every word") and not lines(find("zebra"))


NICE, NASTY = ["polite", "courteous", "helpful", "friendly"], ["impolite", "disrespectful", "unfriendly"]
STAFF = [f"The {who} was {word}" for word in [*NICE, *NASTY, "rude", "tall"] for who in ("waiter", "driver")]


def test_a_grown_list_keeps_its_sign_and_reads_back(cli, save, tmp_path):
    files = "--input", save("\n".join(STAFF), "staff.txt"), "--out", tmp_path / "grown.xlsx", "--json"
    found = lines(cli("corpus", "grow", *files, "rude", "unhelpful"))
    assert {each["word"] for each in found[:3]} == set(NASTY) and not {"rude", *NICE} & {each["word"] for each in found}
    assert found[0]["count"] == 2 and found[0]["examples"][0] == f"The waiter was [{found[0]['word']}]"

    (tmp_path / "grown.xlsx").unlink()
    mine = save("word,score\nrude,-3\nkind,2\n=),1\n", "mine.csv")
    found = lines(cli("corpus", "grow", *files, "--lexicon", mine, "--add=tall=0.5"))
    lexicon = read_lexicon(tmp_path / "grown.xlsx")
    values = dict(zip(lexicon.words, lexicon.values[:, 0].tolist(), strict=True))
    assert lexicon.columns == ("score",) and lexicon.words[0] == found[0]["word"]
    assert all(values[word] == -3 for word in NASTY) and all(values[word] > 0 for word in NICE)
    assert (values["tall"], values["=)"]) == (0.5, 1)
    (tmp_path / "grown.xlsx").unlink()
    assert cli("corpus", "grow", *files, "--lexicon", mine, "--add=tall").refused("needs a value", "tall=2")


def test_each_word_goes_to_its_own_column():
    corpus = condattn.Corpus(["the soup and the salad", "my sister and my uncle"] * 2)
    found = corpus.grow({"food": ["bread", "stew"], "family": ["brother", "aunt"]})
    assert dict(zip(found.word, found.column, strict=True)) == {
        "soup": "food", "salad": "food", "sister": "family", "uncle": "family",
    }  # fmt: skip
    with pytest.raises(UserError, match="Unknown setting 'best'"):
        corpus.grow(["bread"], best=3)


@pytest.mark.slow
def test_revise_takes_words_of_ones_own(cli, tmp_path):
    study = shutil.copytree(ROOT / "tests/fixtures/study-format-2", tmp_path / "study")
    assert cli("revise", study, "rebook", "--out", tmp_path / "new.xlsx").refused("'rebook' needs a value")
    assert cli("revise", study, "Rebook=-2", "--out", tmp_path / "new.xlsx", "--json").json["changes"] == 1
    lexicon = read_lexicon(tmp_path / "new.xlsx")
    assert lexicon.values[lexicon.words.index("rebook"), 0] == -2
