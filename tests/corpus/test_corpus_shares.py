import json
import random
import re

import pandas as pd
import pytest
from conftest import BAD, FILLER, GOOD, ROOT

import condattn
from condattn.core.errors import UserError
from condattn.corpus import example
from condattn.corpus.findings import read_findings, stored_findings
from condattn.corpus.jobs import read_result
from condattn.corpus.report import report_html

SHOPS = {"North": 0.8, "South": 0.3}  # their shares of negative reviews


@pytest.fixture(scope="module")
def reviews():
    draw, rows = random.Random(1), []
    for row in range(800):
        shop = draw.choice(list(SHOPS))
        is_bad = draw.random() < SHOPS[shop]
        word = draw.choice(BAD if is_bad == (draw.random() < 0.9) else GOOD)
        text = " ".join(["@shop", *draw.choices(FILLER, k=6), word])
        rows.append((f"2024-0{1 + row % 3}-1{row % 7} 09:30", shop, text, "negative" if is_bad else "positive"))
    return pd.DataFrame(rows, columns=["when", "shop", "text", "label"])


@pytest.fixture
def shares(reviews, cli, save, tmp_path):
    def run(*flags, corpus=reviews, labelled=reviews[:200]):
        files = save(corpus.drop(columns="label").to_csv(index=False)), save(labelled.to_csv(index=False), "some.csv")
        given = "--input", files[0], "--data", files[1], "--language=en", "--out", tmp_path / "out", "--json"
        return cli("corpus", "shares", *given, *flags)

    return run


def negative(found):
    return {each["group"]: each for each in found["shares"] if each["label"] == "negative"}


def test_shares_by_group_hold_the_truth_and_the_report_gives_the_answer_first(shares, reviews, tmp_path):
    found = shares("--by=Shop", labelled=reviews[["text", "label"]][:200]).json  # groups come from the corpus
    is_bad, by_group = reviews.label == "negative", negative(found)
    for group, truth in {None: is_bad.mean(), **is_bad.groupby(reviews.shop).mean()}.items():
        assert by_group[group]["low"] < truth < by_group[group]["high"]
    assert by_group["North"]["labelled"] == (reviews.shop[:200] == "North").sum()
    assert by_group[None]["worth"] > 280 and not found["warnings"]
    (gap,) = (each for each in found["differences"] if each["label"] == "negative")
    assert gap["first"] == "North" and gap["clear"] and gap["low"] < 0.5 < gap["high"]
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert found["report"] == str(tmp_path / "out/report.html") and str(tmp_path) not in page
    assert page.index(f"{by_group[None]['share']:.1%}") < page.index("<svg") < page.index("--input=reviews.csv")
    assert read_findings(json.loads((tmp_path / "out/shares.json").read_text())).by == "shop"


def test_labels_that_no_text_tells_are_not_learned_by_heart(shares, reviews):
    noise = reviews.assign(label=random.Random(0).choices(["negative", "positive"], k=len(reviews)))
    found = shares(labelled=noise[:200]).json
    assert found["accuracy"] < 0.6 and negative(found)[None]["worth"] < 215


@pytest.mark.parametrize(
    ("flags", "groups"),
    [
        (["--every=month"], ["2024-01", "2024-02", "2024-03"]),
        (["--by=when", "--every=year"], ["2024"]),
        (["--by=shop", "--every=year"], ["North, 2024", "South, 2024"]),
    ],
)
def test_periods(shares, flags, groups):
    assert list(negative(shares(*flags).json)) == [None, *groups]


def test_odd_groups_are_named_as_text_and_say_why_they_are_unsure(shares, reviews, tmp_path):
    corpus, odd = reviews.copy(), "=<img src=x> $a^$"
    corpus.loc[[1, 2, 3, 500], "shop"], corpus.loc[600:610, "shop"], corpus.loc[700, "text"] = odd, "", ""
    corpus.loc[300:310, "shop"] = "north "
    found = shares("--by=shop", corpus=corpus, labelled=corpus[:200]).json
    by_group = negative(found)
    assert set(by_group) == {None, "North", "South", odd, "(blank)"} and by_group[None]["rows"] == 799
    assert "only 3 labelled rows" in by_group[odd]["note"] and by_group[odd]["high"] - by_group[odd]["low"] > 0.5
    assert [by_group["(blank)"][name] for name in ("share", "low", "high")] == [None, 0, 1]
    assert "\n(blank),negative,,0.0,1.0," in (tmp_path / "out/shares.csv").read_text(encoding="utf-8")
    assert "(blank)" not in str(found["differences"])
    assert "<img" not in (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert f"\n'{odd}," in (tmp_path / "out/shares.csv").read_text(encoding="utf-8")


def test_a_sample_that_is_not_random_is_pointed_out(shares, reviews):
    lopsided = pd.concat([reviews[reviews.shop == "North"][:160], reviews[reviews.shop == "South"][:20]])
    assert re.search(
        "answers for them differ.*North has", " ".join(shares("--by=shop", labelled=lopsided).json["warnings"])
    )


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--by=city"], ["no column 'city'", "'shop'"]),
        (["--by=text"], ["column of texts"]),
        (["--every=day", "--date-column=shop"], ["Row 2", "no date"]),
        (["--date-order=dmy"], ["--every"]),
        (["--label-column=mood"], ["some.csv has no column 'mood'"]),
    ],
)
def test_mistakes_are_named(shares, flags, words, tmp_path):
    assert shares(*flags).refused(*words) and not (tmp_path / "out").exists()


def test_an_empty_column_and_ambiguous_dates_are_refused(shares, reviews):
    assert shares("--by=shop", corpus=reviews.assign(shop="")).refused("'shop'", "is empty")
    typed = reviews.assign(when="3/4/2024")
    assert shares("--every=month", corpus=typed, labelled=typed[:200]).refused("3 April 2024", "4 March 2024")
    assert shares("--every=month", "--date-order=mdy", "--date-format=m/d/yyyy").refused("says the order too")
    found = shares("--every=month", "--date-format=m/d/yyyy", corpus=typed, labelled=typed[:200])
    assert "2024-03" in negative(found.json)


def test_a_stored_model_is_counted_as_it_predicts_unless_it_learned_the_labelled_rows(shares, reviews, tiny, files):
    labels = [each.label for each in condattn.load(tiny()).predict(reviews.text)]
    found = shares("--model", tiny()).json
    assert negative(found)[None]["counted"] == pytest.approx(labels.count("negative") / 800) and not found["folds"]
    found = shares("--model", tiny(), labelled=pd.read_csv(files["data"])).json
    assert "was trained on" in found["warnings"][0] and found["folds"] == 10


def test_a_model_of_other_classes_feeds_the_linear_one(shares, reviews, tiny):
    renamed = reviews.replace({"label": {"negative": "complaint", "positive": "praise"}})
    assert "the answers of" in shares("--model", tiny(), labelled=renamed[:200]).json["model"]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_filled_sheet_trains_and_only_its_random_rows_correct(suffix, shares, reviews, cli, tmp_path):
    before, truth = negative(shares().json)[None], dict(zip(reviews.text, reviews.label, strict=True))
    read, write = (pd.read_csv, "to_csv") if suffix == "csv" else (pd.read_excel, "to_excel")
    for pick, labelled, picked in (("uncertain", 200, 40), ("random", 240, 0)):
        sheet, files = (
            tmp_path / f"{pick}.{suffix}",
            ["--input", tmp_path / "reviews.csv", "--data", tmp_path / "some.csv"],
        )
        command = "corpus", "next", *files, "--language=en", "--rows=40", f"--pick={pick}", "--out", sheet, "--json"
        rows = list(map(json.loads, cli(*command).out.splitlines()))
        assert [reviews.text[each["row"] - 2] for each in rows] == [each["text"] for each in rows]
        assert len({each["row"] for each in rows}) == 40 and min(each["row"] for each in rows) >= 202
        assert cli(*command).refused("may hold labels")
        assert shares("--data", sheet).refused("no usable row", "no label")
        getattr(read(sheet).assign(label=[truth[each["text"]] for each in rows]), write)(sheet, index=False)
        found = shares("--data", sheet).json
        assert (negative(found)[None]["labelled"], found["picked"]) == (labelled, picked)
        assert negative(found)[None]["share"] != before["share"] and "lacks" not in str(found["notes"])


def test_uncertain_rows_are_the_mixed_ones_and_cannot_stand_in_for_a_sample(reviews):
    mixed = [f"@shop {good} {bad}" for good in GOOD for bad in BAD]
    clear = [f"@shop {word} {word} and {filler} {word}" for word in GOOD + BAD for filler in FILLER]
    corpus = condattn.Corpus([*mixed, *mixed, *clear, ""], language="en")
    sheet = corpus.next(rows=3, data=reviews[:200])
    assert sheet.text.nunique() == 3 and sheet.text.isin(mixed).sum() >= 2
    with pytest.raises(UserError, match="need a random sample"):
        corpus.shares(sheet.assign(label=["negative", "positive", "negative"]))


def test_the_shipped_example_is_what_the_code_gives():
    shipped = read_findings(json.loads((example.FOLDER / "shares.json").read_text(encoding="utf-8")))
    found = condattn.Corpus(example.CORPUS["input"], language="en").shares(**example.LABELS, by="hotel")
    for name in ("share", "low", "high"):
        assert list(found[name]) == pytest.approx([getattr(each, name) for each in shipped.shares], abs=0.002)


def test_the_first_formats_still_open_and_a_newer_one_is_refused():
    stored = read_result(ROOT / "tests/fixtures/measurement-format-1").found
    assert "Station Inn" in report_html(read_findings(stored))
    with pytest.raises(UserError, match="Upgrade"):
        read_findings(stored | {"format_version": 3})


def test_a_group_without_labels_has_no_share_in_either_format():
    stored = json.loads((ROOT / "tests/fixtures/shares-format-2/shares.json").read_text(encoding="utf-8"))
    found = read_findings(stored)
    assert stored_findings(found) == stored and "<b>unknown</b>" in report_html(found)
    guessed = [each | {"share": each["share"] or 0.4} for each in stored["shares"]]
    assert guessed != stored["shares"] and read_findings(stored | {"format_version": 1, "shares": guessed}) == found
