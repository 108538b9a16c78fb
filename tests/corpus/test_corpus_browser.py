"""The Measure page in Chromium."""

import re
from pathlib import Path

import pandas as pd
from helpers.browser import IN_CHROMIUM, choose, downloaded, idle, press, send
from playwright.sync_api import expect

from condattn.corpus import example

pytestmark = IN_CHROMIUM
JOB = 240_000


def test_from_an_upload_to_the_report(visit, home, tmp_path):
    texts = pd.read_csv(example.CORPUS["input"])[::4].replace({"hotel": {"Pine Lodge": "<img src=x>"}})
    texts.to_csv(tmp_path / "mine.csv", index=False)
    with visit("measure") as page:
        expect(page.get_by_text("of the 2,000 texts")).to_be_visible()
        expect(page.get_by_test_id("stVegaLiteChart")).to_be_in_viewport(ratio=1)
        press(page, "Scores", "tab")
        expect(page.get_by_text("Click a bar")).to_be_visible()
        idle(page)
        page.locator(".mark-rect.role-mark path").first.click()
        expect(page.locator(".hits mark").first).to_have_text("wonderful")

        press(page, "Shares", "tab")
        page.get_by_text("Use your own").click()
        send(page, "Your texts", tmp_path / "mine.csv")
        send(page, "a text and a label", Path(example.LABELS["data"][0]))
        choose(page, "By$", "hotel")
        for button in ("Measure the shares", "Cancel", "Measure the shares"):
            press(page, button)
        expect(page.get_by_text("of the 500 texts")).to_be_visible(timeout=JOB)
        report = downloaded(page, "Report")
        assert "Shares in mine.csv, by hotel" in report and "&lt;img src=x&gt;" in report and str(home) not in report

        page.reload()
        expect(page.get_by_text("of the 2,000 texts")).to_be_visible()
        idle(page)
        page.get_by_role("combobox", name=re.compile("Earlier results")).click()
        page.get_by_role("option", name="Shares in mine.csv").click()
        expect(page.get_by_text("of the 500 texts")).to_be_visible()
        press(page, "Delete…")
        press(page, "Delete")
        expect(page.get_by_text("of the 2,000 texts")).to_be_visible()
        assert not list(home.glob("uploads/*/*"))
