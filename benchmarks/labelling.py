"""How soon the next text shows after a key press, in a project of 100,000 made-up rows. Needs Chromium.

    python -m benchmarks.labelling

The project has 1,000 labels already, so the model is being refitted in the background while the keys are pressed.
"""

import csv
import os
import random
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.browser import chromium, serving
from condattn.corpus import example
from condattn.corpus.config import RANDOM
from condattn.corpus.projects import refitting
from condattn.corpus.projects.folder import Project, create_project
from condattn.corpus.projects.ledger import GivenLabel
from condattn.files.codebook_file import read_codebook
from tools.build_example_corpus import review

ROWS = 100_000
LABELLED = 1_000
PRESSES = 40
# Runs in the page, so that the driver's own delays stay out: from the key to the frame that has another text.
STOPWATCH = """() => { window.elapsed = new Promise(resolve => {
    const text = () => document.querySelector(".to-label")?.textContent
    const before = text()
    let pressed
    document.addEventListener("keydown", event => pressed = event.timeStamp, {capture: true, once: true})
    const isNew = () => text() && text() !== before
    const check = () => isNew() ? resolve(performance.now() - pressed) : requestAnimationFrame(check)
    check()
}) }"""


def large_project(folder: Path) -> Project:
    draw = random.Random(0)
    with (folder / "reviews.csv").open("w", encoding="utf-8", newline="") as file:
        rows = ([f"Review {row}. {review(draw, row % 3)}"] for row in range(ROWS))
        csv.writer(file).writerows([["text"], *rows])
    codebook = read_codebook(example.CODEBOOK)
    project = create_project("large", {"input": folder / "reviews.csv", "language": "en"}, codebook.codes)
    taken = project.take("ann", rows=LABELLED)
    project.ledger.add(GivenLabel(row, RANDOM, "ann", codebook.names[(row.number - 2) % 3]) for row in taken)
    return project


def main(project: Project) -> None:
    times = []
    with serving() as server, chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.goto(f"{server.url}/measure?project=large&coder=ann&measure_tab=Label")
        page.get_by_text("The model is learning").wait_for(timeout=90_000)
        for press in range(PRESSES):
            page.wait_for_timeout(500)
            page.evaluate(STOPWATCH)
            page.keyboard.press(str(1 + press % 3))
            times.append(page.evaluate("window.elapsed"))
    assert project.ledger.labelled_rows() == LABELLED + PRESSES
    median, most, slowest = np.percentile(times, [50, 95, 100])
    print(f"From a key to the next text: median {median:.0f} ms, 95% within {most:.0f} ms, slowest {slowest:.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["CONDATTN_HOME"] = home
        made = large_project(Path(home))
        try:
            main(made)
        finally:
            refitting.delete_project(made)  # which ends its job
