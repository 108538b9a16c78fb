import html
import json
import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT, show
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from streamlit.testing.v1 import AppTest

import condattn
from benchmarks.made_up import MadeUp, write_files
from condattn.classify.in_memory import as_settings
from condattn.core.progress import Watcher
from condattn.data.records import Lexicon
from condattn.files.lexicon_file import read_lexicon
from condattn.studies import prose
from condattn.studies.audit import Audit, audit_split, column_effects
from condattn.studies.config import EFFORTS, MODELS, StudyConfig
from condattn.studies.disclosure import disclose
from condattn.studies.evaluator import Evaluator
from condattn.studies.findings import CurvePoint, Difference, Suggestion
from condattn.studies.folder import StudyFolder, Task, shipped_study
from condattn.studies.inputs import read_study_inputs
from condattn.studies.report import report_html
from condattn.studies.result import Study
from condattn.studies.revision import revised, workbook_bytes
from condattn.studies.revision_gains import revision_gains
from condattn.studies.rows import Rows, intraclass_correlation
from condattn.studies.runner import begin
from condattn.studies.worth import worth
from condattn.text.entries import match_to_tokens
from condattn.text.tokenizer import Tokenizer

ODD = "<script>alert(1)</script>"


def begun(folder, rows, lexicon, **settings):
    data, words = write_files(folder, rows, lexicon)
    return begin(
        read_study_inputs(StudyConfig.of({"data": data, "lexicons": [words], **settings})), folder / "study", Watcher()
    )


def curve_of(*gains):
    sizes = zip((200, 400, 800, 1600), (0.5, 0.6, 0.7, 0.8), gains, strict=True)
    return [
        CurvePoint(rows, score, score + gain, Difference(gain, gain - 0.05, gain + 0.05)) for rows, score, gain in sizes
    ]


@pytest.mark.parametrize(
    ("gains", "expected"),
    [
        (
            (0.2, 0.1, 0.02, 0.0),
            "IDF” with 200 training rows, this lexicon is worth about 600 more labelled rows (from 350 to 950); by 800",
        ),
        ((0.4, 0.3, 0.2, 0.1), "worth over 1,400 more labelled rows; at 1,600, the most that was tried, it adds 10.0"),
        ((0.0, 0.0, 0.0, 0.0), "not clearly worth any more labelled rows (at most 80)"),
    ],
)
def test_the_worth_in_rows_has_a_range_and_stays_within_what_was_tried(gains, expected):
    assert expected in worth(curve_of(*gains))


def test_folds_are_stratified_and_never_part_equal_texts_or_a_group(tmp_path):
    frame = pd.DataFrame(MadeUp(0).rows(200), columns=["Aussage", "Urteil"]).assign(author=lambda f: f.index // 4)
    frame.loc[199, ["Aussage", "Urteil"]] = frame.Aussage[1].upper(), frame.Urteil[1]
    frame.to_csv(tmp_path / "rows.csv", index=False)
    rows = read_study_inputs(StudyConfig.of({"data": tmp_path / "rows.csv", "group_column": "author"})).rows
    frame = frame.assign(fold=pd.Series(rows.folds(0, 0), np.subtract(rows.numbers, 2)))
    assert set(frame.groupby("author").fold.nunique()) == {1} and frame.fold[1] == frame.fold[199]
    assert set(pd.crosstab(frame.fold, frame.Urteil).to_numpy().flat) == {20}
    assert (rows.folds(0, 0) != rows.folds(0, 1)).any()


@pytest.mark.parametrize("model", ["counting", "tf-idf", "network"])
def test_a_folds_test_labels_reach_no_model(tmp_path, model):
    task = MadeUp(0)
    evaluator = Evaluator(begun(tmp_path, task.rows(80), task.lexicon(1)))
    folds = evaluator.rows.folds(0, 0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Rows, "folds", lambda *_: folds)
        before = {arm: each.values for arm, each in evaluator.run(Task(model, 0, 0)).items()}
        evaluator.labelled.labels[folds == 0] = 1 - evaluator.labelled.labels[folds == 0]
        assert {arm: each.values for arm, each in evaluator.run(Task(model, 0, 0)).items()} == before


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda rows: rows[:30], ["only 30 rows", "at least 50"]),
        (lambda rows: [*rows, ("one", "odd"), ("two", "odd")], ["too rare", "'odd' has 2"]),
        (
            lambda rows: [(f"nothing known {row * 'x'}", label) for row, (_, label) in enumerate(rows)],
            ["matches no word"],
        ),
    ],
)
def test_what_cannot_be_studied_is_refused_with_the_cause(tmp_path, cli, change, words):
    task = MadeUp(0)
    data, lexicon = write_files(tmp_path, change(task.rows(60)), task.lexicon(1))
    assert cli("study", "--data", data, "--lexicon", lexicon, "--out", tmp_path / "s").refused(*words)
    assert not (tmp_path / "s").exists()


def test_the_audit_finds_planted_faults_and_their_repair_is_measured_on_other_rows(tmp_path):
    task = MadeUp(0)
    flipped, removed = task.cues[:20:4][:3] + task.cues[1:20:4][:2], task.cues[2:20:4][:3] + task.cues[3:20:4][:2]
    spoiled = {
        word: -value if word in flipped else value for word, value in task.lexicon(1).items() if word not in removed
    }
    evaluator = Evaluator(begun(tmp_path, task.rows(1000), spoiled))
    misleading, missing = Audit(evaluator).misleading()[:10], Audit(evaluator).missing()[:10]
    assert sum(each.word in flipped for each in misleading) >= 4 <= sum(each.word in removed for each in missing)
    assert all(each.change == "flip" for each in misleading[:3])
    held = set(audit_split(evaluator)[1])
    assert held.isdisjoint(row for each in misleading + missing for row in each.examples)
    changes = [each for each in misleading + missing if each.word in flipped + removed and each.new_values]
    new = revised(evaluator.study.lexicons[0], changes, Tokenizer())
    assert all(new.values[new.words.index(each.word), 0] == task.lexicon(1)[each.word] for each in changes)
    measured = revision_gains(evaluator, changes)
    assert measured.rows == len(held) and measured.gains[0].gap.low > 0
    (above,) = (each for each in column_effects(evaluator) if each.column == "score above 0")
    assert above.label == "positive" and 0 < above.low < above.effect < above.high


def test_the_audit_of_a_sound_lexicon_calls_nothing_clear(tmp_path):
    task = MadeUp(0)
    audit = Audit(Evaluator(begun(tmp_path, task.rows(1000), task.lexicon(1))))
    assert not [each.word for each in audit.misleading() + audit.missing() if each.clear]


def test_a_revised_lexicon_reads_back_and_a_wildcard_does_not_undo_a_removal(tmp_path):
    lexicon = Lexicon(
        "mine", ("score",), ("=)", "happ*", "Cheap"), np.array([[2], [1], [-1]], np.float32), wildcards=True
    )
    rest = {"lexicon": "mine", "points_to": "", "evidence": 2, "texts": 3, "counts": {}, "examples": ()}
    changes = [Suggestion(word="happen", change="remove", new_values={}, **rest)]
    changes += [Suggestion(word="cheap", change="flip", new_values={"score": 1}, **rest)]
    (tmp_path / "new.xlsx").write_bytes(workbook_bytes(revised(lexicon, changes, Tokenizer())))
    read = read_lexicon(tmp_path / "new.xlsx")
    assert dict(zip(read.words, read.values[:, 0], strict=True)) == {"=)": 2, "happ*": 1, "happen": 0, "cheap": 1}
    matched, _ = match_to_tokens(read, Tokenizer())
    assert matched.row("happy", Tokenizer()) and not matched.row("happen", Tokenizer())


@pytest.mark.slow
def test_a_study_from_end_to_end(tmp_path, cli, home, monkeypatch):
    monkeypatch.setitem(EFFORTS, "quick", EFFORTS["quick"]._replace(repeats=2, curve_repeats=1))
    monkeypatch.setitem(MODELS["network"].network, "epochs", 2)
    monkeypatch.setattr("condattn.resources.encoders.find_spec", lambda name: None)
    task = MadeUp(0)
    rows = [(f"{text} {ODD}", label) for text, label in task.rows(200)]
    rows[0] = (" ".join(task.cues[:20:2]) + f" {ODD}", "negative")  # nothing but positive cues
    data, words = write_files(tmp_path, rows, task.lexicon(1))
    out = home / "studies" / "mine"
    command = ("study", "--data", data, "--lexicon", words, "--out", out, "--jobs=1", "--json")
    found = cli(*command).json
    assert found["verdict"] == "helps" and "pip install" in " ".join(found["warnings"])
    assert [(each["name"], each["lexicon"]) for each in found["models"]][:2] == [
        ("majority class", False),
        ("counting lexicon words", True),
    ]
    assert found["models"][0]["mean"] == pytest.approx(1 / 3, abs=0.01) and [
        point["rows"] for point in found["curve"]
    ] == [
        50,
        100,
        160,
    ]
    assert 2 in [each["row"] for each in found["disputed"]]

    report = (out / "report.html").read_text(encoding="utf-8")
    assert "<script" not in report and html.escape(ODD) in report and not re.search(r'(src|href)="(?!#)', report)
    listed = found["audit"]["misleading"][:12] + found["audit"]["missing"][:12]
    assert report.count("may be chance") == sum(not each["clear"] for each in listed) > 0
    assert report.index("The lexicon helps") < report.index("<svg") and (out / "curve.pdf").read_bytes()[:4] == b"%PDF"

    texts, labels = zip(*task.rows(200), strict=True)
    for checkpoint in (found["checkpoint"], found["compare"][1]):
        predicted = [each.label for each in condattn.load(checkpoint).predict(texts)]
        assert np.mean(np.equal(predicted, labels)) > 0.75
    assert cli("predict", found["checkpoint"], texts[0], "--json").json["tokens"] == texts[0].split()
    assert "mine/network-with-lexicon" in [each["name"] for each in cli("models", "list", "--json").json]
    page = show("study")
    next(each for each in page.button if each.label == "Use the best model").click().run()
    there = show("measure", arriving=page.session_state["arriving"])
    assert there.selectbox("score model").value == f"mine/{Path(found['checkpoint']).name}"
    assert cli("examples", *found["compare"], "--data", data).refused("learned from every one")

    untouched = (out / "pieces/3/tf-idf-0-1.json").stat().st_mtime_ns
    for name in ("findings.json", "pieces/3/tf-idf-0-0.json"):
        (out / name).unlink()
    assert "stopped before" in show("study").warning[0].value
    again = cli(*command, "--no-texts").json
    assert again["models"] == found["models"] and (out / "pieces/3/tf-idf-0-1.json").stat().st_mtime_ns == untouched
    assert "alert" not in (out / "report.html").read_text(encoding="utf-8") + json.dumps(again)
    assert cli(*command, "--seed=1").refused("other seed")
    monkeypatch.setenv("CONDATTN_READ_ONLY", "1")
    assert "Report" not in [each.proto.label for each in show("study").get("download_button")]


@pytest.mark.parametrize("tab", ["Revise the lexicon", "Columns", "Fixed and broken", "Rows to look at again"])
def test_the_page_opens_on_the_shipped_study(tab):
    page = show("study", findings_tab=tab)
    assert not page.error and "The best model is" in (page.success or page.info)[0].value


def test_the_shipped_verdict_is_about_its_best_model_and_the_page_offers_no_word_of_chance():
    found = shipped_study().findings()
    assert found.verdict.answer == "unclear" and found.best.key in found.verdict.keys and found.best.key != "tf-idf"
    suggestions = found.audit.misleading + found.audit.missing
    assert len(show("study").checkbox) == sum(each.clear for each in suggestions) < len(suggestions)


def test_typed_words_outlast_a_reload():
    page = show("study")
    page.text_input[0].set_value("rebook=oops/1").run()
    again = AppTest.from_file(str(ROOT / "pages/study.py"), default_timeout=60)
    again.query_params.update(page.query_params)
    assert again.run().text_input[0].value == "rebook=oops/1"


def test_an_entry_points_where_the_lexicon_says_even_if_it_is_mostly_negated(tmp_path):
    kinds = [("good", "positive"), ("bad", "negative"), ("not bad", "positive"), ("not good", "negative")] * 3
    kinds.append(("no problem", "negative"))
    rows = [(f"{words} {filler}", label) for filler, (words, label) in zip(MadeUp(0).fillers, kinds * 30, strict=False)]
    study = begun(tmp_path, rows, {"good": 2, "bad": -2, "problem": -2}, language="en")
    entry = Audit(Evaluator(study)).misleading()[0]
    assert (entry.word, prose.points_to(entry)) == ("problem", "negative (score -2)")


def test_a_stopped_study_goes_on_with_its_own_judge_and_a_network_gets_more_folds_once_it_matters(tmp_path):
    task = MadeUp(0)
    rows = task.rows(60)
    begun(tmp_path / "judged", rows, task.lexicon(1), judge="tf-idf")
    assert begun(tmp_path / "judged", rows, task.lexicon(1)).config.judge == "tf-idf"
    study = begun(tmp_path, rows, task.lexicon(1))
    before = set(study.tasks())
    study.write("finalists", ["network"])
    added = {(each.model, each.repeat, each.control) for each in set(study.tasks()) - before}
    assert added == {("network", 0, True), ("network", 1, False), ("network", 1, True)}


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_study_and_a_linear_model_of_every_format_still_open(cli, tmp_path, version):
    folder = ROOT / f"tests/fixtures/study-format-{version}"
    expected = json.loads((folder / "expected.json").read_text())
    (prediction,) = condattn.load(folder / "checkpoint").predict(expected["text"])
    assert prediction.probabilities == pytest.approx(expected["probabilities"], abs=1e-5)
    assert "Methods" in report_html(disclose(StudyFolder(folder), texts=True))
    word = Study(StudyFolder(folder)).missing.word[0]
    assert cli("revise", folder, word, "--out", tmp_path / "new.xlsx", "--json").json["changes"] == 1
    assert word in read_lexicon(tmp_path / "new.xlsx").words


@pytest.mark.parametrize(
    "lexicon",
    [
        {"gift": "joy", "# ghost": "fear"},
        {"joy": ["gift"], "fear": {"# ghost"}},
        {"gift": {"joy": 1}, "# ghost": {"fear": 1}},
        pd.DataFrame({"joy": [1, 0], "fear": [0, 1]}, ["gift", "# ghost"]),
        pd.DataFrame({"word": ["gift", "# ghost"], "category": ["joy", "fear"]}),
    ],
)
def test_lexicons_in_memory(lexicon):
    read = read_lexicon(*as_settings(None, {"lexicons": lexicon})["lexicons"])
    assert (read.words, read.columns, read.values.tolist()) == (("gift", "# ghost"), ("joy", "fear"), [[1, 0], [0, 1]])


def test_the_estimator_works_in_a_pipeline_keeps_its_labels_and_pickles():
    task = MadeUp(0)
    frame = pd.DataFrame(task.rows(160), columns=["text", "label"])
    labels = np.where(frame.label == "positive", 10, 2)
    classifier = condattn.LexiconClassifier(task.lexicon(1), hidden_size=8, epochs=2)
    pipeline = make_pipeline(FunctionTransformer(lambda table: table.text), classifier)
    assert cross_val_score(pipeline, frame, labels, cv=2).min() > 0.75
    probabilities = classifier.fit(frame[["text"]], labels).predict_proba(frame.text)
    assert classifier.classes_.tolist() == [2, 10] and probabilities.sum(axis=1) == pytest.approx(1)
    assert (
        pickle.loads(pickle.dumps(classifier)).predict(frame.text) == classifier.classes_[probabilities.argmax(axis=1)]
    ).all()


@pytest.mark.slow
def test_the_example_notebook_runs(monkeypatch):
    monkeypatch.setitem(EFFORTS, "quick", EFFORTS["quick"]._replace(repeats=1, curve_repeats=1))
    monkeypatch.setitem(MODELS["network"].network, "epochs", 1)
    names = {}
    for cell in json.loads((ROOT / "docs/notebook.ipynb").read_text(encoding="utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert all("<" in names[name]._repr_html_() for name in ("study", "trained", "results"))
    assert list(names["results"].to_frame().variant) == ["baseline", "gate"] and len(names["study"].models) == 6
    own = (
        names["search"]
        .estimator.set_params(conditioning=names["Additive"])
        .fit(names["reviews"].text, names["reviews"].label)
    )
    assert isinstance(own.predictor_.model.attention.conditioning, names["Additive"])


def test_a_word_that_only_marks_a_text_as_not_neutral_is_not_suggested(tmp_path):
    kinds = [("neutral", "plain")] * 6 + [("positive", "profit good"), ("positive", "profit rose")] * 2
    kinds += [("negative", "profit bad"), ("negative", "profit fell"), ("negative", "profit fell")]
    rows = [(f"{words} {filler}", label) for filler, (label, words) in zip(MadeUp(0).fillers, kinds * 30, strict=False)]
    missing = {
        each.word: each.points_to for each in Audit(Evaluator(begun(tmp_path, rows, {"good": 1, "bad": -1}))).missing()
    }
    assert (missing["rose"], missing["fell"]) == ("positive", "negative") and "profit" not in missing


def clear_words(study):
    audit = Audit(Evaluator(study))
    return {each.word for each in audit.misleading() + audit.missing() if each.clear}


def test_the_audit_passes_over_an_authors_pet_words_and_finds_what_holds_across_authors(tmp_path):
    telling = {"positive": ["good", "", "", ""], "negative": ["bad", "dreadful", "", ""]}
    rows = [
        (f"{text} {telling[label][row % 4]}", label, author)
        for row, (text, label, author) in enumerate(MadeUp(0).grouped_rows(80, 16, loyalty=1))
    ]
    lexicon = {"good": 1, "bad": -1}
    assert clear_words(begun(tmp_path / "ungrouped", rows, lexicon)) > {"dreadful"}
    assert clear_words(begun(tmp_path / "grouped", rows, lexicon, group_column="author")) == {"dreadful"}


def test_the_correlation_within_groups_is_the_analysis_of_variances():
    labels, groups = np.array([[1, 1, 1, 1, 1, 0, 0, 0, 0]]).T, np.repeat([0, 1, 2], 3)
    between, within = 7 / 9, 1 / 9  # the mean squares, worked out by hand
    assert intraclass_correlation(labels, groups) == pytest.approx((between - within) / (between + 2 * within))
    assert intraclass_correlation(labels, np.arange(9)) == 0


def test_words_of_style_and_words_that_only_come_with_long_texts_are_not_missing(tmp_path):
    task, random, rows = MadeUp(0), np.random.default_rng(0), []
    for row in range(800):
        is_long = random.random() < (0.15, 0.85)[row % 2]
        words = [*random.choice(task.fillers[:60], 20 if is_long else 3), *[("good", "bad")[row % 2]] * (row % 10 < 2)]
        words += ["because"] * (row % 6 == 1) + ["cancelled"] * (row % 8 == 3)
        rows.append((" ".join(words), ("positive", "negative")[row % 2]))
    assert clear_words(begun(tmp_path, rows, {"good": 1, "bad": -1}, language="en")) == {"cancelled"}


def test_on_airline_tweets_the_missing_words_say_something(real_data, tmp_path):
    (data,) = (real_data / "airline").glob("*.csv")
    settings = {"data": data, "label_column": "airline_sentiment", "lexicons": ["bing_liu"], "max_rows": 3000}
    missing = {
        each.word
        for each in Audit(
            Evaluator(begin(read_study_inputs(StudyConfig.of(settings)), tmp_path / "s", Watcher()))
        ).missing()
    }
    assert {"cancelled", "on hold"} <= missing and missing.isdisjoint({"and", "one", "because"})


def test_the_page_rounds_a_percentage_as_the_report_does():
    disclosure = disclose(shipped_study(), texts=True)
    shown = show("study", findings_tab="Rows to look at again").dataframe[0].value["the models say"].tolist()
    assert (
        shown == [f"{each.predicted}, {round(100 * each.probability)}%" for each in disclosure.findings.disputed] != []
    )
    assert shown[0] in report_html(disclosure)
