"""The Measure page."""

from conftest import show
from helpers.pages import press

from condattn.core.progress import Watcher
from condattn.corpus import jobs
from condattn.corpus.projects.folder import create_project
from condattn.data.codebook import Code
from condattn.files.dataset_file import DataFile
from condattn.files.lexicon_layout import LexiconFormat
from condattn.resources import library
from condattn.ui.measure.hits import look_for


def said(app):
    return " ".join(each.value for each in (*app.info, *app.error, *app.markdown, *app.caption))


def hits(app):
    return next(each.proto.body for each in app.get("html") if 'class="hits"' in each.proto.body)


def test_hits_in_ones_own_file_stay_text(save):
    texts = save("<b>&lt;img src=x&gt;</b> not good\nfine", "mine.txt")
    create_project("mine", {"input": texts}).remember({"find words": "good"})
    state = {"measure project": "mine"}
    app = show("measure", measure_tab="Words in context", **state)
    assert "1 hit, 1 of them negated" in said(app) and "&lt;img src=x&gt; not" in hits(app)
    assert "Label them under" in said(show("measure", **state))  # where shares have no labels yet


def test_ticked_and_typed_words_outlast_other_seeds_and_a_reload(save):
    texts = save("the rude and impolite waiter\na clean and tidy room\n" * 2, "mine.txt")
    create_project("mine", {"input": texts, "language": "en"}).remember({"grow words": "rude"})
    state = {"measure project": "mine", "measure_tab": "Grow a list"}
    app = show("measure", **state)
    assert "impolite" in app.checkbox[0].check().label
    app.text_input[1].set_value("snooty, off hand").run()
    app.text_input[0].set_value("clean").run()
    app = show("measure", **state)
    assert [each.label.split("**")[1] for each in app.checkbox if each.value] == ["impolite"]
    assert app.text_input[0].value == "clean"
    assert app.get("download_button")[0].proto.label == "Download with 3 new words"


def test_an_earlier_result_names_its_inputs_and_its_bars_open_its_own_corpus(save, monkeypatch):
    config = {"input": str(save("a superb zebra", "zoo.txt")), "lexicons": ["afinn"]}
    jobs.execute((request := jobs.Request("score", config, "scores.csv")).order, Watcher())
    state = {"measure earlier": request.folder.name}
    assert "Texts: zoo.txt · Lexicons: afinn" in said(show("measure", **state))
    with monkeypatch.context() as patch:  # AppTest cannot click a chart
        patch.setattr("streamlit.session_state", state)
        look_for("superb", request)
    assert "zebra" in hits(show("measure", **state))


def test_several_labels_are_ticked_saved_and_undone(save):
    project = create_project("mine", {"input": save("one text\nanother", "mine.txt")}, [Code("a"), Code("b")], "labels")
    app = show("measure", measure_tab="Label", **{"measure project": "mine", "measure coder": "ann"})
    for button in ("b", "a", "Save", "None applies"):
        press(app, button)
    assert [each.label for each in project.ledger.labels()] == [("a", "b"), ()]
    assert "You have labelled 1 text." in said(press(app, "Undo"))


def test_a_visitor_sees_no_project(save, monkeypatch):
    create_project("quenby", {"input": save("secret plans", "quenby.txt")})
    assert "quenby" in str(show("library", library_tab="Projects").dataframe[0].value)
    monkeypatch.setenv("CONDATTN_READ_ONLY", "1")
    assert not show("library", library_tab="Projects").dataframe
    app = show("measure", **{"measure project": "quenby", "measure new": True})
    app.query_params["project"] = "quenby"
    assert "2,000 texts" in said(app.run()) and "quenby" not in str([each.options for each in app.selectbox])


def test_a_word_of_an_audit_leads_to_its_hits():
    app = show("study")
    app.text_input[0].set_value("finally=1").run()
    (words,) = (each for each in app.pills if each.label == "Read a word in context")
    word = words.options[0]
    words.set_value(word).run()  # which cannot switch the page of a single script, but says what it would open
    there = show("measure", arriving=app.session_state["arriving"])
    assert f"<mark>{word}</mark>" in hits(there).lower() and "rows of the study" in said(there)


def test_a_visitor_gets_no_result_and_no_lexicon_of_the_owners(save, monkeypatch):
    library.add("inhouse", DataFile(str(save("word,score\nroom,7\n", "words.csv"))), LexiconFormat(), "lexicon")
    request = jobs.Request(
        "find", {"input": str(save("secret plans", "quenby.txt")), "patterns": ["plans"]}, "hits.csv"
    )
    jobs.execute(request.order, Watcher())
    opened = {"measure earlier": request.folder.name}
    scored = {"measure_tab": "Scores", "measure lexicons": ["inhouse"]}
    assert "secret" in hits(show("measure", **opened)) and "room" in said(show("measure", **scored))
    monkeypatch.setenv("CONDATTN_READ_ONLY", "1")
    app = show("measure", **opened)
    assert "quenby" not in str([each.options for each in app.selectbox]) + said(app) and "2,000 texts" in said(app)
    assert "private lexicon" in (told := said(show("measure", **scored))) and "room" not in told
