"""In Chromium: what is in use on every page is renamed and deleted in the Library."""

import re
import shutil

import pytest
from conftest import ROOT, TINY
from helpers.browser import IN_CHROMIUM, choose, idle, press
from playwright.sync_api import expect

import condattn
from condattn.resources import added

pytestmark = IN_CHROMIUM


@pytest.fixture
def resources(files, cli, home):
    for name, file in {"tickets": files["data"], "moods": files["lexicons"][0], "mini": files["vectors"]}.items():
        assert cli("resources", "add", name, file).status == 0
    yield {"dataset": "tickets", "lexicons": ["moods"], "vectors": "mini"}
    for made in ("added", "reviews"):
        shutil.rmtree(home / made, ignore_errors=True)


def go(page, name, tab=None):
    if in_menu := name in ("Translate", "Questions"):
        press(page, "More tools")
    press(page, name, "menuitem" if in_menu else "link")
    if tab:
        press(page, tab, "tab")


def expect_texts(page, *sentences):
    for sentence in sentences:
        expect(page.get_by_text(sentence).first).to_be_visible()


def expect_address(page, pattern):
    """A link stays as it was until the visitor does something, or Back would lead forward again."""
    expect(page.locator(".js-plotly-plot")).to_be_visible()
    idle(page)
    press(page, "Why", "tab")
    press(page, "Where it moved", "tab")
    expect(page).to_have_url(re.compile(pattern))


def rename(page, tab, name, new_name):
    go(page, "Library", tab)
    choose(page, "ename or delete", name)
    page.get_by_label("New name").fill(new_name)
    idle(page)
    press(page, "Rename")
    expect_texts(page, f"Renamed {name} to {new_name}.")


def delete(page, tab, *consequences):
    """That which was renamed last on this tab, and is still chosen."""
    go(page, "Library", tab)
    press(page, "Delete…")
    expect_texts(page.get_by_role("dialog"), *consequences)
    press(page, "Delete")
    expect(page.get_by_role("dialog")).to_be_hidden()
    idle(page)


def test_every_page_says_what_became_of_its_resources(visit, resources, home):
    condattn.train(**resources, **TINY, out=home / "checkpoints/mine")
    forms = [("Train", None), ("Study", "Start a new study"), ("Questions", "Train your own")]
    with visit("examples?task=tickets") as page:
        expect_texts(page, "24 texts")
        for name, tab in forms:
            go(page, name, tab)
            choose(page, "Lexicons", "moods")
            if name != "Questions":
                page.get_by_text("A dataset from the library").click()
                choose(page, "Dataset", "tickets: From reviews.csv")
            if name == "Train":
                page.get_by_text("More settings").click()
                choose(page, "Word vectors", "mini")
        go(page, "Translate", "Align your own")
        choose(page, "Vectors in the texts", "mini")
        press(page, "Translate a lexicon", "tab")
        choose(page, "^(Selected.*)?Lexicon$", "moods")

        rename(page, "Datasets", "tickets", "calls")
        rename(page, "Lexicons", "moods", "feelings")
        rename(page, "Vectors", "mini", "small")
        for name, tab in [*forms, ("Translate", "Translate a lexicon")]:
            go(page, name, tab)
            expect_texts(page, "moods has been renamed to feelings")
            expect_texts(page, *["tickets has been renamed to calls"] * (name in ("Train", "Study")))
            expect_texts(page, *["mini has been renamed to small"] * (name == "Train"))
        press(page, "Align your own", "tab")
        expect_texts(page, "mini has been renamed to small")
        go(page, "Examples")
        expect_texts(page, "24 texts")  # the model still finds its test rows

        for tab in ("Datasets", "Lexicons", "Vectors"):
            delete(page, tab, "Made with it: the model mine.")
        assert not added.all_added()
        for (name, tab), start in zip(forms, ("Start", "Does the lexicon help?", None), strict=True):
            go(page, name, tab)
            expect_texts(page, "The lexicon feelings has been deleted")
            expect_texts(page, *["The dataset calls has been deleted"] * (name != "Questions"))
            expect_texts(page, *["The set of vectors small has been deleted"] * (name == "Train"))
            expect(page.get_by_role("button", name=start or "Start", disabled=False)).to_have_count(0)
        go(page, "Translate", "Align your own")
        expect_texts(page, "The set of vectors small has been deleted")
        press(page, "Translate a lexicon", "tab")
        expect_texts(page, "The lexicon feelings has been deleted, so this is vader")
        go(page, "Examples")
        expect_texts(page, "has been moved or replaced")


def test_every_page_says_what_became_of_its_models(visit, tiny, home):
    for name, variant in {"plain": "baseline", "gated": "gate", "mine": "gate+emb.conc."}.items():
        shutil.copytree(tiny(variant), home / "checkpoints" / name)
    with visit("?task=reviews&models=plain&models=gated&models=mine") as page:
        expect_address(page, "ids=")
        link = page.url.rpartition("/")[2]
        go(page, "Examples")
        expect_texts(page, "24 texts")

        rename(page, "Models", "mine", "better")
        for name in ("Compare", "Examples"):
            go(page, name)
            expect_texts(page, "mine has been renamed to better")
        with visit(link) as other:
            expect_texts(other, "mine has been renamed to better")
            expect_address(other, "models=plain&models=gated&models=better")

        delete(page, "Models")
        for name in ("Compare", "Examples"):
            go(page, name)
            expect_texts(page, "The model better is not here")
        for address in (link, re.sub("&ids=[^&]*", "", link)):
            with visit(address) as other:
                expect_texts(other, "The model mine is not here")
                expect_address(other, "models=plain&models=gated(?!&models)")


@pytest.mark.parametrize(
    ("name", "fixture"),
    [
        ("Translate", "alignment-format-1"),
        ("Questions", "reader-format-1/checkpoint"),
    ],
)
def test_the_other_tools_say_what_became_of_their_models(name, fixture, visit, home):
    shutil.copytree(ROOT / "tests/fixtures" / fixture, home / "checkpoints/mine")
    with visit(name.lower()) as page:
        if name == "Translate":
            choose(page, "Alignment", "mine")
        else:
            page.get_by_test_id("stPopover").get_by_role("button").first.click()
            page.get_by_role("button", name="Clear all").click()
            choose(page, "side by side", "mine")
        rename(page, "Models", "mine", "better")
        go(page, name)
        expect_texts(page, "mine has been renamed to better")
        delete(page, "Models")
        go(page, name)
        expect_texts(page, "better has been deleted")


def test_edits_to_a_translated_lexicon_outlast_a_reload_and_its_download_is_named(visit, resources):
    with visit("translate") as page:
        press(page, "Translate a lexicon", "tab")
        choose(page, "^(Selected.*)?Lexicon$", "afinn")
        page.get_by_test_id("stDataFrame").click(position={"x": 25, "y": 52})  # the first word, on a canvas
        for key in ("ArrowRight", "Enter"):  # its tick
            idle(page)
            page.keyboard.press(key)
        expect_texts(page, "Undo edits to 1 word")
        page.reload()
        press(page, "Undo edits to 1 word")
        page.reload()
        expect_texts(page, "The commonest words come first")
        idle(page)
        expect(page.get_by_text("Undo edits")).to_have_count(0)
        page.get_by_label("Name", exact=True).fill("my words")
        page.keyboard.press("Enter")
        idle(page)
        with page.expect_download() as download:
            page.get_by_text("Download as CSV").click()
        assert download.value.suggested_filename == "my-words.csv"
