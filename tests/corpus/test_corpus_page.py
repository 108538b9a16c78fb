"""The Measure page."""

import re
import shutil

import pandas as pd
import pytest
from conftest import show, wait_for
from playwright.sync_api import expect

from benchmarks.browser import CHROMIUM, chromium, serving
from condattn.corpus import example, jobs
from condattn.resources import library
from condattn.resources.files.dataset_file import DataFile
from condattn.resources.files.lexicon_layout import LexiconFormat


def said(app):
    return " ".join(each.value for each in (*app.info, *app.error, *app.markdown, *app.caption))


def hits(app):
    return next(each.proto.body for each in app.get("html") if 'class="hits"' in each.proto.body)


def test_hits_in_ones_own_file_stay_text(save):
    state = {"measure texts stored": save("<img src=x> not good\nfine", "mine.txt"), "measure find words": "good"}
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
    jobs.execute(request.order, jobs.Watcher())
    opened = {"measure earlier": request.folder.name}
    scored = {"measure_tab": "Scores", "measure lexicons": ["inhouse"]}
    assert "secret" in hits(show("measure", **opened)) and "room" in said(show("measure", **scored))
    monkeypatch.setenv("CONDATTN_READ_ONLY", "1")
    app = show("measure", **opened)
    assert "quenby" not in str([each.options for each in app.selectbox]) + said(app) and "2,000 texts" in said(app)
    assert "private lexicon" in (told := said(show("measure", **scored))) and "room" not in told


@pytest.mark.slow
@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_from_an_upload_to_the_report(home, tmp_path):
    texts = pd.read_csv(example.CORPUS["input"])[::4].replace({"hotel": {"Pine Lodge": "<img src=x>"}})
    texts.to_csv(tmp_path / "mine.csv", index=False)
    labels = shutil.copy(example.LABELS["data"][0], tmp_path / "labels.csv")
    with serving(CONDATTN_HOME=home) as server, chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.set_default_timeout(120_000)

        def see(text):
            page.get_by_text(text).first.wait_for()
            expect(page.get_by_test_id("stApp")).to_have_attribute(
                "data-test-script-state", "notRunning", timeout=60_000
            )

        def send(label, path):
            page.get_by_test_id("stFileUploader").filter(has_text=label).locator("input").set_input_files(path)

        def choose(label, option):
            found = page.get_by_role("option", name=option)

            def is_offered():  # the list shuts if the page is still moving
                page.get_by_role("combobox", name=re.compile(label)).click()
                page.wait_for_timeout(700)
                return found.is_visible()

            wait_for(is_offered)
            found.click()

        page.goto(f"{server.url}/measure")
        see("of the 2,000 texts")
        expect(page.get_by_test_id("stVegaLiteChart")).to_be_in_viewport(ratio=1, timeout=60_000)
        page.get_by_role("tab", name="Scores").click()
        see("Click a bar")
        page.locator(".mark-rect.role-mark path").first.click()
        see("of them negated")

        page.get_by_role("tab", name="Shares").click()
        see("of the 2,000 texts")
        page.get_by_text("Use your own").click()
        send("Your texts", tmp_path / "mine.csv")
        see("Only for shares")  # which is visible, since the panel has stayed open
        send("a text and a label", labels)
        see("Measure the shares")
        page.get_by_text("Your texts and labels").click()
        choose("By$", "hotel")
        page.wait_for_timeout(500)
        see("Measure the shares")
        page.get_by_role("button", name="Measure the shares").click()
        page.get_by_role("button", name="Cancel").click()
        page.get_by_role("button", name="Measure the shares").click()
        see("of the 500 texts")
        with page.expect_download() as download:
            page.get_by_role("button", name="Report").click()
        report = download.value.path().read_text(encoding="utf-8")
        assert "Shares in mine.csv, by hotel" in report and "&lt;img src=x&gt;" in report and str(home) not in report

        page.reload()
        choose("Earlier results", "Shares in mine.csv")
        see("of the 500 texts")
        page.get_by_role("button", name="Delete…").click()
        page.get_by_role("button", name="Delete", exact=True).click()
        see("of the 2,000 texts")
        assert not page.get_by_test_id("stException").count() and not list(home.glob("uploads/*/*"))
