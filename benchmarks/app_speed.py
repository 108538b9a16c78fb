"""How quickly the app answers, and how much memory it holds. Needs Chromium, and goemotions for the Examples page.

python -m benchmarks.app_speed         `explain`, a key press and Examples, in under two minutes
python -m benchmarks.app_speed crowd   also while a job trains, and with eight browsers
"""

import os
import sys
import tempfile
import time
from statistics import median

import torch
from playwright.sync_api import Browser, Page

import condattn
from benchmarks.browser import Server, chromium, serving
from condattn.classify.explain.tokens import explain
from condattn.jobs.job import start
from condattn.resources.library import load_dataset

SENTENCE = "I waited all week for this concert and now I am so very sad that the whole thing was called"
WORDS = ["quits", "short", "silly", "great", "dull", "odd", "fine", "grim", "sweet", "rude", "calm", "late"]
# Runs in the page, so that the driver's own delays stay out: from the last key or click to the change on screen.
STOPWATCH = """([selector, count, text]) => { window.elapsed = new Promise(resolve => {
    let typed = performance.now()
    for (const event of ["input", "click"]) document.addEventListener(event, () => typed = performance.now(), true)
    const found = () => [...document.querySelectorAll(selector)].filter(each => each.textContent.includes(text))
    const check = () => found().length >= count ? resolve(performance.now() - typed) : requestAnimationFrame(check)
    check()
}) }"""


def report(title: str, milliseconds: list[float]) -> None:
    print(f"{title}: median {median(milliseconds):.0f} ms, slowest {max(milliseconds):.0f} ms", flush=True)


def time_prediction() -> None:
    torch.set_num_threads(1)
    model = condattn.load("goemotions-gate-emb-conc")
    times = []
    for word in WORDS * 5:
        started = time.perf_counter()
        model.predict([SENTENCE.replace("called", word)])
        times.append(1000 * (time.perf_counter() - started))
    report("A warm prediction for 20 words", times[1:])
    long = " ".join(" ".join(load_dataset("goemotions").train.texts[:200]).split()[:1000])
    model.predict([long])
    started = time.perf_counter()
    tokens = explain(model, long).prediction.tokens
    print(f"`explain` on {len(tokens)} tokens, five seeds: {time.perf_counter() - started:.1f} s", flush=True)


def timed_fill(page: Page, label: str, value: str, awaited: tuple[str, int, str]) -> float:
    page.evaluate(STOPWATCH, awaited)
    page.get_by_label(label, exact=True).fill(value)
    elapsed = float(page.evaluate("window.elapsed"))
    page.wait_for_timeout(700)
    return elapsed


def open_compare(browser: Browser, server: Server) -> Page:
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.goto(server.url)
    page.locator(".js-plotly-plot").wait_for(timeout=120_000)
    return page


def time_typing(page: Page, title: str) -> None:
    report(title, [timed_fill(page, "Type a sentence", f"{SENTENCE} {w}", (".heatmap .word", 1, w)) for w in WORDS])


def time_examples(page: Page) -> None:
    for turn in ("first", "second"):
        page.get_by_role("link", name="Compare").click()
        page.locator(".js-plotly-plot").wait_for()
        page.wait_for_timeout(1000)
        page.evaluate(STOPWATCH, ("p", 1, "by how far attention moved"))
        page.evaluate("() => { window.first = window.elapsed }")
        page.evaluate(STOPWATCH, ("p", 1, "McNemar"))
        page.get_by_role("link", name="Examples").click()
        first, whole = (page.evaluate(f"window.{name}") / 1000 for name in ("first", "elapsed"))
        print(
            f"Examples, the {turn} time: its first texts in {first:.1f} s, and all 4,968 in {whole:.1f} s", flush=True
        )
        page.wait_for_timeout(2000)
    words = ("love", "sorry", "people", "thanks", "game", "never")
    report("Filtering by a word", [timed_fill(page, "With the word", w, ("p", 1, f"with “{w}”")) for w in words])


def crowd(browser: Browser, server: Server) -> None:
    pages = [open_compare(browser, server) for _ in range(8)]
    for turn in range(1, 16):
        for number, page in enumerate(pages):
            page.get_by_label("Type a sentence").fill(f"{WORDS[number]} visitor{number}x{turn}")
        for number, page in enumerate(pages):
            page.locator(".card", has_text=f"visitor{number}x{turn}").nth(1).wait_for(timeout=60_000)
            assert page.locator(".card").first.inner_text().count("visitor") == 1
            assert not page.get_by_test_id("stException").count()
        if turn % 5 == 0:
            print(f"Eight browsers, after {turn} sentences each: {megabytes(server)} MB", flush=True)


def megabytes(server: Server) -> int:
    return int(server.process.memory_info().rss >> 20)


def time_under_load(browser: Browser, server: Server) -> None:
    endless = {"kind": "classifier", "config": {"dataset": "starter", "epochs": 9999, "patience_steps": 999_999}}
    job = start("load", [endless] * (os.cpu_count() or 1), 1, "macro_f1")
    try:
        page = open_compare(browser, server)
        time_typing(page, "From the last key to the heatmap, while a job trains on every core")
        page.close()
        crowd(browser, server)
        assert job.state() == "running"
    finally:
        job.cancel()


def main() -> None:
    time_prediction()
    with serving() as server, chromium() as browser:
        page = open_compare(browser, server)
        time_typing(page, "From the last key to the heatmap")
        print(f"The app holds {megabytes(server)} MB")
        time_examples(page)
        print(f"The app holds {megabytes(server)} MB")
        page.close()
        if sys.argv[1:] == ["crowd"]:
            time_under_load(browser, server)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["CONDATTN_HOME"] = home
        main()
