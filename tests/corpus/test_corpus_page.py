"""The Measure page."""

from conftest import show

from condattn.core.progress import Watcher
from condattn.corpus import jobs
from condattn.files.dataset_file import DataFile
from condattn.files.lexicon_layout import LexiconFormat
from condattn.resources import library


def said(app):
    return " ".join(each.value for each in (*app.info, *app.error, *app.markdown, *app.caption))


def hits(app):
    return next(each.proto.body for each in app.get("html") if 'class="hits"' in each.proto.body)


def test_hits_in_ones_own_file_stay_text(save):
    texts = save("<b>&lt;img src=x&gt;</b> not good\nfine", "mine.txt")
    state = {"measure texts stored": texts, "measure find words": "good"}
    app = show("measure", measure_tab="Words in context", **state)
    assert "1 hit, 1 of them negated" in said(app) and "&lt;img src=x&gt; not" in hits(app)
    assert "What to label" in said(show("measure", **state))  # where shares have no labels yet


def test_ticked_and_typed_words_go_into_the_list():
    app = show("measure", measure_tab="Grow a list")
    app.checkbox[0].check()
    app.text_input("grow own").set_value("snooty, off hand").run()
    assert app.get("download_button")[0].proto.label == "Download with 3 new words"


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
