"""What a study tells whom, and in what words."""

import html
import json
import re
import shutil

import pytest
from conftest import show

import condattn
from benchmarks.made_up import MadeUp
from condattn.classify.record import read_record
from condattn.core import file_names
from condattn.studies.common_words import common_words
from condattn.studies.config import EFFORTS, MODELS
from condattn.studies.disclosure import disclose
from condattn.studies.folder import StudyFolder
from condattn.studies.report import report_html
from condattn.studies.result import Study

pytestmark = pytest.mark.slow
FOLDER, NAMES, ENTRIES = "clients-of-mine", ("okonkwo", "rose", "qx7741"), ("zorblat", "frindle", "glimpy")
TABS = ["Revise the lexicon", "Columns", "Fixed and broken", "Rows to look at again"]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Both lexicons have an entry the wrong way round. Two names, a code and "refund" tell the label too."""
    folder, fillers = tmp_path_factory.mktemp(FOLDER), iter(MadeUp(0).fillers * 2)
    good = ["zorblat", "awful", "good", "great", "nice", "superb", "happy", "lovely", *["frindle"] * 4, *["table"] * 6]
    bad = ["Okonkwo", "Rose", "QX7741", "refund", "bad", "ugly", "sad", "terrible", *["glimpy"] * 6, *["table"] * 2]
    rows = [
        f"{next(fillers)} {cues[row % len(cues)]} {next(fillers)} {next(fillers)},{label}\n"
        for row in range(360)
        for cues, label in ((good, "positive"), (bad, "negative"))
    ]
    (folder / "rows.csv").write_text("text,label\n" + "".join(rows))
    (folder / "own.csv").write_text("word,score\nzorblat,-1.375\nfrindle,1.375\nglimpy,-1.375\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CONDATTN_HOME", str(folder / "home"))
        patch.setitem(EFFORTS, "quick", EFFORTS["quick"]._replace(repeats=1, curve_repeats=1))
        patch.setitem(MODELS["network"].network, "epochs", 1)
        lexicons = [folder / "own.csv", "afinn"]
        found = condattn.study(folder / "rows.csv", lexicons=lexicons, language="en", sentence_encoder="none", jobs=1)
    return StudyFolder(found.report.parent)


@pytest.fixture(autouse=True)
def home(study, monkeypatch):
    monkeypatch.setenv("CONDATTN_HOME", str(study.folder.parent.parent))
    monkeypatch.setitem(EFFORTS, "quick", EFFORTS["quick"]._replace(repeats=1, curve_repeats=1))


def found_in(text, words):
    return {word for word in words if re.search(rf"\b{re.escape(word)}", text, re.IGNORECASE)}


def report_of(study, **allowed):
    return html.unescape(re.sub("<svg.*?</svg>", "", report_html(disclose(study, **allowed)), flags=re.DOTALL))


def page_text():
    pages = [show("study", findings_tab=tab) for tab in TABS]
    assert not any(page.error for page in pages)
    return " ".join(str(getattr(element, "proto", "")) for page in pages for element in page.main)


def test_the_report_without_texts_has_no_name_path_or_private_entry(study):
    planted = {*NAMES, "zorblat", "1.375"}
    assert found_in(report_of(study, texts=True), [*planted, FOLDER]) == planted
    report, disclosure = report_of(study, texts=False), disclose(study, texts=False)
    assert not found_in(report + repr(disclosure), [*NAMES, *ENTRIES, "1.375", FOLDER])
    assert "<b>refund</b>" in report and "<b>awful</b>" in report and "--data=rows.csv" in report
    for kind, listed in study.findings().audit.lists.items():
        hidden = len(listed) - len(disclosure.findings.audit.lists[kind])
        assert f"since they might be private: {hidden} suggestion" in report


def test_a_visitor_sees_neither_rows_nor_a_private_lexicon_until_they_are_shared(study, monkeypatch):
    monkeypatch.setenv("CONDATTN_READ_ONLY", "1")
    assert not found_in(page_text(), [*NAMES, *ENTRIES, FOLDER])
    monkeypatch.setenv("CONDATTN_SHARE_ROWS", "1")
    findings = disclose(study, texts=True, private_lexicons=False).findings
    assert {each.lexicon for each in findings.audit.misleading + findings.audit.missing} == {"afinn"}
    shared = page_text()
    assert "**awful**" in shared and not re.search(rf"\*\*zorblat|“zorblat|1\\*\.375|<mark|{FOLDER}", shared)
    monkeypatch.setenv("CONDATTN_SHARE_MODELS", "1")
    assert "**zorblat**" in page_text()


def test_the_verdict_and_each_suggestion_name_their_lexicon(study):
    verdict, *_, audit = repr(Study(study)).splitlines()[1:]
    assert verdict.startswith("Adding “own” and “afinn” takes the best model's score")
    assert "“awful” in afinn" in audit and "“zorblat” in own" in audit
    assert "reverse in afinn to" in report_of(study, texts=True)


def test_a_study_that_has_no_scores_yet_names_its_lexicons(study, tmp_path, monkeypatch):
    monkeypatch.setenv("CONDATTN_HOME", str(tmp_path))
    begun = StudyFolder(shutil.copytree(study.folder, tmp_path / "studies" / study.folder.name))
    for file in (begun.folder / "findings.json", *map(begun.file_of, begun.tasks())):
        file.unlink()
    assert "**Does own + afinn help with rows?**" in [each.value for each in show("study").markdown]


def test_checkpoints_hold_the_scores_that_the_study_shows(study):
    found = study.findings()
    shown = [each.mean for each in found.models if each.key == "network"]
    files = [study.folder / "checkpoints" / name / "run.json" for name in found.compare]
    assert [read_record(file).score for file in files] == shown
    assert [json.loads(file.read_text())["test"]["macro_f1"] for file in files] == shown


def test_fixed_and_broken_rows_are_those_of_the_verdicts_models(study):
    found = study.findings()
    assert (found.changed.name, found.changed.against) == (found.verdict.with_lexicon.name, found.verdict.without.name)


def test_common_words_are_not_names_however_they_are_written():
    texts = ["john smith sent a refund to Rose, Mark and okonkwo", "the HILL order qx7741 was late", "Late, so late"]
    assert common_words(texts, "en") == {"sent", "a", "refund", "to", "and", "the", "order", "was", "late", "so"}
    assert not common_words(texts, "de")


def test_a_capital_that_opens_a_sentence_hides_a_word_only_if_it_nearly_always_has_one():
    texts = ["Thanks", "@united Thanks", "OK. Thanks", "thanks", *["Rose"] * 9, "rose"]
    assert common_words(texts, "en") & {"thanks", "rose"} == {"thanks"}


@pytest.mark.parametrize(
    ("value", "name"),
    [
        ("/home/me/a.csv", "a.csv"),
        (r"C:\Users\me\a.csv", "a.csv"),
        ("~/a.csv", "a.csv"),
        ("maker/model", "maker/model"),
    ],
)
def test_a_path_of_any_system_becomes_a_file_name(value, name):
    assert file_names.of(value) == name
