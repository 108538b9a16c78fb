"""The real app in the system's Chromium."""

import csv
import io
import re

import psutil
from conftest import TINY, wait_for, write_reviews
from helpers.browser import IN_CHROMIUM, choose, downloaded, idle, press, send, set_number
from helpers.targets import write_coded, write_rated
from playwright.sync_api import expect

import condattn
from benchmarks.browser import serving
from condattn.core.storage import write_json
from condattn.jobs.job import Job, all_jobs, start

pytestmark = IN_CHROMIUM
TRAINING = 240_000
ODD_CLASSES = ("<img src=x>", "![a](b) :smile: $5-$10")


def expect_tokens(page, tokens):
    for card in (0, 1):
        expect(page.locator(".card").nth(card).locator(".token")).to_have_text(tokens)


def started_and_held():
    (job,) = wait_for(all_jobs)
    for pid, _ in job.processes:
        psutil.Process(pid).suspend()  # so that it cannot finish first
    return job


def test_type_compare_train_and_compare_again(visit):
    with visit() as page:
        expect(page.locator(".card")).to_have_count(3)
        expect(page.locator(".js-plotly-plot")).to_be_in_viewport(ratio=1)
        sentence, words = page.get_by_label("Type a sentence"), ["the", "awful", "cat", "the", "<b>", "😀"]
        sentence.fill("")
        expect(page.get_by_text("Type a sentence above")).to_be_visible()
        sentence.press_sequentially("the awful cat the <b> 😀")
        expect_tokens(page, words)
        expect(page.locator(".heatmap .word")).to_have_text(words)
        page.goto(page.url)  # the address holds the view
        expect_tokens(page, words)
        figure = downloaded(page, "SVG")
        assert "&lt;b&gt;" in figure and "change in guided" in figure

        press(page, "What if", "tab")
        choose(page, "Hide words", "awful")
        before, after = (page.locator(".card").nth(card).locator(".token").nth(1) for card in (3, 4))
        assert before.get_attribute("title") != after.get_attribute("title")

        press(page, "Train", "link")
        page.get_by_text("More settings").click()
        set_number(page, "Epochs, at most", 1)
        press(page, "Start")
        expect(page.get_by_role("button", name="Cancel")).to_be_in_viewport()
        expect(page.get_by_role("button", name="Compare these")).to_be_visible(timeout=TRAINING)
        press(page, "Compare these")
        expect(page.locator(".card")).to_have_count(5)  # What if is still open, with its word hidden
        expect(page).to_have_url(re.compile("models=starter-baseline&models=starter-gate-emb-conc"))
        expect_tokens(page, words)


def test_from_an_upload_of_ratings_or_several_labels_to_compare(visit, tmp_path):
    with visit("train") as page:
        page.get_by_text("Your own file").click()
        for write, guess in ((write_rated, "a rating"), (write_coded, "several labels")):
            send(page, "A table with a text", write(tmp_path, rows=100)["data"].rename(tmp_path / f"{guess}.csv"))
            expect(page.get_by_placeholder(f"{guess} (a guess)")).to_be_visible()
        page.get_by_text("gate+emb.conc.", exact=True).click()
        page.get_by_text("More settings").click()
        set_number(page, "Epochs, at most", 2)
        press(page, "Start")
        expect(page.get_by_role("button", name="Compare these")).to_be_visible(timeout=TRAINING)
        press(page, "Compare these")
        expect(page.locator(".card")).to_have_count(2)
        expect(page.get_by_text("Each label has its own attention").first).to_be_visible()


def test_back_undoes_a_change_of_rows_or_task_and_an_arrival_from_another_page(visit):
    with visit("examples") as page:
        press(page, "Open in Compare")
        expect(page.get_by_role("slider")).to_be_visible()
        page.go_back()
        expect(page.get_by_role("heading", name="Examples")).to_be_visible()
    with visit() as page:
        figures = page.locator(".test-figures").first
        opening = figures.inner_text()
        page.get_by_role("slider").press("End")
        expect(page).to_have_url(re.compile("models=goemotions-baseline&"))
        idle(page)
        of_all_rows = figures.inner_text()
        choose(page, "Task", "sst5")
        expect(figures).to_contain_text("accuracy")
        for go, shown in ((page.go_back, of_all_rows), (page.go_back, opening), (page.go_forward, of_all_rows)):
            go()
            expect(figures).to_have_text(shown, use_inner_text=True)
            idle(page)
        assert opening != of_all_rows


def test_forty_words_on_a_phone_keep_their_rows_names_and_are_not_cut(visit):
    words = ["disappointment", "wonderful"] * 20
    with visit(f"?text={'+'.join(words)}") as page:
        page.set_viewport_size({"width": 390, "height": 800})
        ticks = page.locator(".heatmap .word")
        expect(ticks).to_have_text(words)
        ticks.last.scroll_into_view_if_needed()
        for shown in (ticks.last, page.locator(".heatmap").get_by_title("baseline")):
            expect(shown).to_be_in_viewport(ratio=0.9)
        first, second = (ticks.nth(index).bounding_box() for index in (0, 1))
        assert first["x"] + first["width"] < second["x"]
        press(page, "Why", "tab")
        box = page.locator(".why td").last.bounding_box()
        assert box["x"] + box["width"] <= 390


def test_from_two_uploads_to_a_report(visit, tmp_path):
    files = write_reviews(tmp_path, ODD_CLASSES, rows=60)
    lists = {"words.csv": "good,2\ngreat,2\nbad,-4\nawful,-4\n", "wrong.csv": "so,1\n", "more.csv": "lovely,2\n"}
    with visit("study") as page:
        press(page, "Start a new study", "tab")
        send(page, "A table with a text", files["data"])
        expect(page.get_by_role("tab", name="60 rows")).to_be_visible()
        for name, entries in lists.items():
            (tmp_path / name).write_text(f"word,score\n{entries}")
            send(page, "your own word list", tmp_path / name)
        press(page, "wrong.csv")
        page.get_by_role("button", name="Does the lexicon help?").click()  # `press` would wait while the job runs on
        job = started_and_held()
        press(page, "Cancel")
        wait_for(lambda: job.state() == "cancelled", 60)
        press(page, "Resume")
        expect(page.get_by_text("The best model is")).to_be_in_viewport(timeout=TRAINING)
        report = downloaded(page, "Report")
        assert "Does words + more help with reviews?" in report and "<img" not in report
        assert "condattn study --data=reviews.csv" in report and "--split-column" not in report

        with page.expect_download() as first:
            press(page, "Report")
        page.get_by_role("button", name="More downloads").click()
        with page.expect_download() as second:
            press(page, "Report without the texts")
        assert first.value.suggested_filename != second.value.suggested_filename
        page.keyboard.press("Escape")

        page.get_by_label("Words of your own, with commas between", exact=True).fill("superb:words=2")
        page.keyboard.press("Enter")
        expect(page.get_by_text("had no part in the audit")).to_be_visible()
        expect(page.get_by_role("button", name="Download the revised words")).to_be_visible()
        press(page, "Library", "link")
        press(page, "Study", "link")  # a second visit finds everything as it was left
        expect(page.get_by_text("had no part in the audit")).to_be_visible()
        press(page, "Start a new study", "tab")
        for kept in ("reviews.csv", "words.csv", "more.csv"):
            expect(page.get_by_text(kept).first).to_be_visible()
        press(page, "Findings", "tab")
        press(page, "Columns", "tab")
        page.reload()
        expect(page.get_by_text("had no part in the audit, 1 change")).to_be_visible()

        press(page, "Open in Compare")
        expect(page).to_have_url(re.compile("models=reviews"))
        page.reload()
        for name in ODD_CLASSES:
            expect(page.locator(".card").nth(1)).to_contain_text(name)
        expect(page.get_by_text("Cross-validated on")).to_be_visible()


def test_an_experiments_card_leads_to_its_verdict(visit, tmp_path, home):
    files = write_reviews(tmp_path, ODD_CLASSES)
    condattn.experiment(**files, **TINY, variants="guided", control=True, seeds=5, jobs=1)
    done = Job(home / "jobs/done", "mine", 0, 15, "macro_f1", "reviews", [])
    write_json(done.folder / "job.json", {name: value for name, value in vars(done).items() if name != "folder"})
    with visit("train") as page:
        expect(page.get_by_text("Against the lexicon shuffled")).to_be_visible()
        page.mouse.wheel(0, 2000)
        press(page, "See the results")
        expect(page.get_by_role("heading", name="Results")).to_be_in_viewport()
        assert "Lexicon: words. Model: guided." in downloaded(page, "CSV")
        press(page, "Open in Compare")
        expect(page.locator(".card").nth(1)).to_contain_text("guided (ours)")
        expect(page.locator(".card").nth(1)).not_to_contain_text("shuffled")
        press(page, "Examples", "link")
        press(page, "Classes", "tab")
        expect(page.locator("svg text", has_text=ODD_CLASSES[0]).first).to_be_attached()


def test_examples_filters_on_starter_in_a_fresh_clone(visit):
    with visit("examples") as page:
        expect(page.get_by_text("140 texts")).to_be_visible()
        expect(page.get_by_role("button", name="Download goemotions")).to_be_visible()
        choose(page, "True class", "fear")
        expect(page.get_by_text("20 texts")).to_be_visible()
        page.get_by_label("With the word").fill("THE")
        expect(page.get_by_text("with “THE”")).to_be_visible()
        idle(page)
        for there_and_back in (("Words", "Texts", "tab"), ("Library", "Examples", "link")):
            for name in there_and_back[:2]:
                press(page, name, there_and_back[2])
            expect(page.get_by_text("with “THE”")).to_be_visible()
        first = page.locator(".card").first.inner_text()
        page.get_by_test_id("stDataFrame").click(position={"x": 200, "y": 85})  # the second sentence
        wait_for(lambda: page.locator(".card").first.inner_text() != first, 30)
        idle(page)
        tokens = page.locator(".card").first.locator(".token").all_inner_texts()
        assert "the" in tokens
        press(page, "Open in Compare")
        expect(page.get_by_label("Type a sentence")).to_be_visible()
        expect_tokens(page, tokens)


def test_results_by_a_link(visit):
    with visit("results") as page:
        scores, verdicts = (page.locator("table.results").nth(index) for index in (0, 1))
        expect(scores).to_contain_text("guided (ours), shuffled")
        expect(scores).to_contain_text("published 64.1 (0.5)")
        expect(verdicts).to_contain_text("against the lexicon shuffled")
        expect(page.get_by_text("When does a lexicon help?")).to_be_visible()
        page.get_by_text("The paper's settings", exact=True).click()
        expect(scores).not_to_contain_text("guided")
        expect(scores).to_contain_text("affine")
        expect(page.get_by_role("link", name="Library")).to_be_visible()


def test_library_import_delete_and_a_file_of_texts(visit, files, tmp_path, cli, home):
    model = condattn.train(**files, **TINY, out=tmp_path / "m").checkpoint
    cli("models", "export", model, tmp_path / "gift.zip", "--yes")
    (tmp_path / "texts.txt").write_text("I love it\n\n=1+1\n")
    with visit("library") as page:
        page.locator("input[type=file]").set_input_files(tmp_path / "gift.zip")
        expect(page.get_by_text("Imported as gift")).to_be_visible()
        press(page, "Delete…")
        assert (home / "checkpoints/gift").exists()
        press(page, "Delete")
        wait_for(lambda: not (home / "checkpoints/gift").exists())
        expect(page.get_by_text("Deleted gift")).to_be_visible()

        press(page, "Measure", "link")
        press(page, "Use your own texts")
        send(page, "one text on each line", tmp_path / "texts.txt")
        press(page, "Start the project")
        press(page, "Scores", "tab")
        choose(page, "Model$", "goemotions-baseline")
        press(page, "CSV", "radio")
        press(page, "Score the texts")
        rows = list(csv.DictReader(io.StringIO(downloaded(page, "Download 3 rows"))))
        assert [row["text"] for row in rows] == ["I love it", "", "'=1+1"] and rows[0]["label"] == "joy"


def test_a_job_outlives_the_app_and_is_cancelled_or_shown_as_failed(visit):
    with serving() as cold, visit("train", cold) as page:  # its very first visit is a link to a page
        press(page, "Start")
        started_and_held()
    killed = start("killed", [{"kind": "classifier", "config": {"dataset": "starter"}}], 1, "macro_f1")
    psutil.Process(killed.processes[0][0]).kill()
    with visit("train") as page:
        expect(page.get_by_text("This job stopped before it was finished")).to_be_visible()
        press(page, "Cancel")
        expect(page.get_by_text("cancelled", exact=True)).to_be_visible()
