"""The Measure page in Chromium."""

import sys

from helpers.browser import IN_CHROMIUM, STREAMLIT, downloaded, idle, press, send
from playwright.sync_api import expect

from benchmarks.browser import serving
from condattn.corpus.projects.folder import project_named

pytestmark = IN_CHROMIUM
JOB = 240_000
KEYS = {"awful": "1", "lovely": "2"}
TEXTS = [f"<img src=x> visit {row} was {word}" for row in range(10) for word in KEYS]
CODEBOOK = "class,keywords,description\nbad,awful,The guest complains.\ngood,lovely,\n"


def begin(page, coder):
    page.get_by_label("Your name").fill(coder)
    press(page, "Begin")


def label(page, counts, is_right=True):
    """With the keyboard, until the page has said that each of these counts is saved."""
    for count in counts:
        word = page.locator(".to-label").inner_text().split()[-1]
        page.keyboard.press(KEYS[word] if is_right else next(key for other, key in KEYS.items() if other != word))
        expect(page.get_by_text(f"You have labelled {count} text")).to_be_visible()


def test_from_a_corpus_and_a_codebook_through_two_coders_and_a_kill_to_the_report(visit, home, save):
    command = [sys.executable, "-c", STREAMLIT, "run", "app.py"]
    with serving(command, CONDATTN_HOME=home, LOKY_MAX_CPU_COUNT=1) as first, visit("measure", first) as ann:
        press(ann, "Use your own texts")
        send(ann, "Your texts", save("\n".join(TEXTS), "mine.txt"))
        send(ann, "A codebook", save(CODEBOOK, "codebook.csv"))
        press(ann, "Start the project")
        expect(ann.get_by_text("The guest complains.")).to_be_visible()
        project_named("mine").update(shared=1.0)
        with visit(ann.url.removeprefix(f"{first.url}/"), first) as bob:
            begin(ann, "Ann")
            begin(bob, "Bob")
            label(bob, [1], is_right=False)
            label(ann, [1, 2, 3, 4])
            label(bob, [2, 3, 4])
        label(ann, [5])
        first.process.kill()
        address = ann.url.removeprefix(f"{first.url}/")

    with visit(address) as ann:  # on another server, with the same home
        expect(ann.get_by_text("You have labelled 5 texts")).to_be_visible()
        idle(ann)
        label(ann, range(6, 13))
        press(ann, "Agreement", "tab")
        expect(ann.get_by_text("2 coders shared 4 rows, and disagreed on 1.")).to_be_visible()
        press(ann, "good")
        expect(ann.get_by_text("0 rows to decide")).to_be_visible()
        press(ann, "Shares", "tab")
        press(ann, "Measure the shares")
        expect(ann.get_by_text("of the 20 texts")).to_be_visible(timeout=JOB)
        report = downloaded(ann, "Report")
    for part in ("The guest complains.", "12 were drawn at random", "A decision replaced", "@book{krippendorff2004"):
        assert part in report
    assert str(home) not in report
