"""The real app in the system's Chromium. `conftest` gives every test these fixtures."""

import re
import shutil
import sys
from contextlib import contextmanager
from urllib.parse import urlparse

import pytest
from playwright.sync_api import expect

from benchmarks.browser import CHROMIUM, chromium, serving
from condattn.jobs.job import all_jobs

IN_CHROMIUM = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")]
# Its jobs keep their priority, as in `conftest`.
STREAMLIT = "from condattn.jobs import job; from streamlit.web import cli; job._NICENESS = 0; cli.main()"
_EXPANDERS_AT_REST = "() => [...document.querySelectorAll('details')].every(each => !each.getAnimations().length)"
_SCROLL_AND_SETTLE = """field => new Promise(settled => {
    field.scrollIntoView({block: "center"});
    requestAnimationFrame(() => requestAnimationFrame(settled));
})"""
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    """Its pages share a cache, so that Streamlit's scripts are fetched and compiled once."""
    with chromium() as browser:
        yield browser.new_context(viewport={"width": 1280, "height": 800}, reduced_motion="reduce")


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    """One server for all tests, started as the README says, with nothing downloaded."""
    folder = tmp_path_factory.mktemp("app")
    command = [sys.executable, "-c", STREAMLIT, "run", "app.py"]
    with serving(
        command,
        CONDATTN_HOME=folder / "home",
        CONDATTN_DATA=folder / "downloads",
        LOKY_MAX_CPU_COUNT=1,
        HF_HUB_OFFLINE=1,
        HF_HOME=folder,
    ) as server:
        yield server, folder / "home"


@pytest.fixture
def served_home(served, monkeypatch):
    """The server's own, which is the `home` of any test that visits it."""
    monkeypatch.setenv("CONDATTN_HOME", str(served[1]))
    yield served[1]
    for job in all_jobs():
        job.cancel()
    for made in ("jobs", "checkpoints", "experiments", "studies", "measurements", "uploads", "added", "reviews"):
        shutil.rmtree(served[1] / made, ignore_errors=True)
    shutil.rmtree(served[1] / "projects", ignore_errors=True)


@pytest.fixture
def visit(browser, served):
    """Opens a page as a new visitor. Whatever happens there must stay on loopback and raise nothing."""

    @contextmanager
    def visiting(path="", server=served[0]):
        with browser.new_page() as page:
            asked = []
            page.on("request", lambda request: asked.append(urlparse(request.url)))
            page.set_default_timeout(60_000)
            page.goto(f"{server.url}/{path}")
            yield page
            assert not page.get_by_test_id("stException").count()
            assert {url.hostname for url in asked if url.scheme.startswith("http")} == {"127.0.0.1"}
            assert not [url for url in asked if url.path in ("/x", "/b")]  # as a class named <img src=x> might

    return visiting


def idle(page):
    page.wait_for_timeout(300)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def press(page, name, role="button"):
    page.get_by_role(role, name=re.compile(rf"(^|\s){re.escape(name)}$")).first.click()
    idle(page)


def choose(page, label, option):
    field = page.get_by_role("combobox", name=re.compile(label))
    # A scroll after the click would shut the list. So the page must have stopped growing, and then scrolling.
    idle(page)
    page.wait_for_function(_EXPANDERS_AT_REST)
    field.evaluate(_SCROLL_AND_SETTLE)
    field.click()
    page.get_by_role("option", name=option, exact=True).click()
    idle(page)
    if page.get_by_role("listbox").is_visible():  # a multiselect's. Otherwise Escape would clear the choice
        page.keyboard.press("Escape")


def set_number(page, label, value):
    page.get_by_label(label, exact=True).fill(str(value))
    page.keyboard.press("Enter")
    idle(page)


def send(page, label, path):
    page.get_by_test_id("stFileUploader").filter(has_text=label).locator("input[type=file]").set_input_files(path)
    expect(page.get_by_text(path.name, exact=True).first).to_be_visible()
    idle(page)


def downloaded(page, name):
    with page.expect_download() as download:
        press(page, name)
    return download.value.path().read_text(encoding="utf-8-sig")
