"""A message names a setting as its reader knows it."""

import json
import re

import pytest
from conftest import ROOT, show, wait_for

from condattn.classify.config import Config
from condattn.classify.experiments.plan import Plan
from condattn.classify.jobs import start_plan
from condattn.cli.output import emit_json
from condattn.core.errors import UserError, plain_message
from condattn.core.mentions import download_command, mention, with_flags
from condattn.corpus.projects.folder import create_project
from condattn.corpus.projects.ledger import GivenLabel
from condattn.data.codebook import Code
from condattn.files.dataset_file import NO_SPLIT, DataFile, read_labelled
from condattn.resources.library import load_dataset
from condattn.ui.messages import CONTROLS, in_page_words

# No page sets these, or leaves them in a state that a message is about.
NO_CONTROL = {"captions", "control", "dataset", "max-rows", "out", "phrases", "pictures", "scheduler", "variant", "yes"}
NO_CONTROL |= {"input"}
ROWS = [["text", "label"], ["a fine day", "good"], ["a dull day", "bad"]]


@pytest.mark.parametrize(
    ("message", "on_command_line", "in_python", "on_page"),
    [
        (mention("label-column"), "--label-column", "`label_column`", "“Label column”"),
        (mention("lexicon"), "--lexicon", "`lexicons`", "“Lexicons”"),
        (NO_SPLIT, '--split-column ""', '`split_column=""`', "“Split column”"),
        (download_command("sst5"), *["Run: condattn resources get sst5"] * 2, "Download it in the Library."),
        ("Stored by a release: set --language.",) * 4,
    ],
)
def test_each_reader_gets_their_own_words(message, on_command_line, in_python, on_page):
    stored = json.loads(json.dumps(plain_message(UserError(message))))
    assert (with_flags(stored), str(UserError(message)), in_page_words(stored)) == (on_command_line, in_python, on_page)


@pytest.mark.parametrize("column", ["--label-column", mention("sheet"), download_command("x")])
def test_a_users_names_stay_as_they_are(column, save):
    with pytest.raises(UserError) as raised:
        read_labelled(DataFile(str(save(ROWS, "a --sheet b.csv")), label_column=column))
    assert in_page_words(plain_message(raised.value)).startswith(
        f"a --sheet b.csv has no column {column!r}. Give “Label column” one of"
    )


def test_json_names_flags_in_messages_alone(capsys):
    text = mention("sheet")
    emit_json([{"text": text, "record": {"warnings": [text]}}])
    assert json.loads(capsys.readouterr().out) == [{"text": text, "record": {"warnings": ["--sheet"]}}]


def test_the_command_line_names_flags_in_errors_and_notes(cli, save):
    assert cli("resources", "inspect", "--data", save(ROWS), "--label-column=mood").refused("Give --label-column one")
    old = save("text,label\nun café très bon,good\nun été raté,bad\n".encode("cp1252"))
    assert "set --encoding." in cli("resources", "inspect", "--data", old).out
    assert "set --encoding." in " ".join(cli("resources", "inspect", "--data", old, "--json").json["notes"])


@pytest.mark.slow
def test_a_failed_jobs_log_names_controls(save):
    config = Config(data=DataFile(str(save(ROWS)), label_column="mood"), variant="baseline")
    job = start_plan(Plan((config,), ("baseline",), 1), load_dataset("starter"))
    wait_for(lambda: job.state() == "failed")
    assert "Give “Label column” one of" in show("train").code[0].value


def test_every_setting_that_is_mentioned_has_a_label():
    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "condattn").rglob("*.py"))
    mentioned = {setting for _, setting in re.findall(r"""(?:mention|\.flag)\((["'])(.+?)\1\)""", source)}
    assert mentioned - set(CONTROLS) == NO_CONTROL


@pytest.mark.slow
def test_every_label_is_a_controls(files, save, tmp_path):
    table = save([[*row, "author", "why"] for row in ROWS])
    train = {"train data": "Your own file", "train file stored": table, "train list stored": files["lexicons"]}
    train |= {f"train file {table} more": True, "more_settings": True, "encoder": "a/transformer"}
    project = create_project("mine", {"input": table, "text_column": "text"}, [Code("good"), Code("bad")])
    project.ledger.add([GivenLabel(project.take("ann")[0], "random", "ann", "good")])
    project.remember({"every": "day", "find": "A lexicon", "lexicons": ["empath"]})
    own_corpus = {"measure project": "mine", "measure coder": "ann", "measure sheets": True}
    workbook = tmp_path / "unread.xlsx"
    workbook.touch()
    pages = [
        show("train", **train),
        show("train", **train, **{f"train file {table} test stored": table}),
        show("study", study_tab="Start a new study", **{"study file stored": table}),
        show("questions", questions_tab="Train your own", **{"qa data": "Your own file", "qa file stored": workbook}),
        *(show("measure", measure_tab=tab, **own_corpus) for tab in ("Shares", "Regression", "Words in context")),
        show("measure", measure_tab="Label", **own_corpus, **{"measure labels 0 stored": table}),
        show("translate", translate_tab="Translate a lexicon"),
        show("translate", translate_tab="Align your own"),
    ]
    pytest.importorskip("transformers")
    captions = {"caption data": "Your own file", "caption file stored": table}
    pages.append(show("captions", captions_tab="Train your own", **captions))
    labels = {getattr(element, "label", None) for page in pages for element in page.main}
    assert not set(CONTROLS.values()) - labels
