"""Each page's states, without a browser."""

import html
import re
import shutil
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
from conftest import ROOT, TINY, show, wait_for, write_reviews
from helpers.pages import TABS, messages, press
from markdown_it import MarkdownIt

import condattn
from condattn.classify.experiments.folder import Experiment
from condattn.classify.record import read_record
from condattn.core import model_store
from condattn.core.model_store import SHIPPED
from condattn.jobs.dependants import delete_model
from condattn.jobs.job import all_jobs
from condattn.resources.library import load_dataset
from condattn.text.tokenizer import Tokenizer
from condattn.ui.compare.sentence import EXAMPLES
from condattn.ui.messages import plain


def html_with(app, name):
    return next(element.proto.body for element in app.get("html") if f'{name}"' in element.proto.body)


def cards(app):
    return [card for element in app.get("html") for card in element.proto.body.split('class="card"')[1:]]


@pytest.mark.parametrize(("page", "tab"), [(page, tab) for page, (_, tabs) in TABS.items() for tab in tabs])
@pytest.mark.slow
def test_read_only_shows_every_tab_and_offers_no_change_even_beside_a_broken_model(
    page, tab, own_model, no_downloads, few_texts_measured, monkeypatch
):
    monkeypatch.setenv("CONDATTN_READ_ONLY", "1")
    (own_model / "run.json").write_text("{")
    app = show(page, **{TABS[page][0]: tab})
    assert not app.error and not app.get("file_uploader")
    assert not [
        each.label
        for each in app.button
        if each.label.startswith(("Start", "Download", "Delete", "Rename", "Add", "Align"))
    ]


@pytest.mark.parametrize("text", ["word", "good " * 300, "<b> $5-$10 😀", "Dies ist ein Satz", "これは ペン です"])
@pytest.mark.parametrize("measure", ["Attention", "Leave-one-out"])
def test_compare_takes_any_text(text, measure):
    app = show("compare", text=text[: 200 if measure != "Attention" else None], measure=measure)
    assert len(cards(app)) == 3 and not app.warning and not app.error
    for card in cards(app):  # read back as a browser would, each token is there as text
        shown = [html.unescape(token) for token in re.findall(r'<span class="token[ "][^>]*>([^<]*)</span>', card)]
        assert shown == list(Tokenizer()(text[: 200 if measure != "Attention" else None]).words)


def test_each_model_has_its_own_test_figures():
    app = show("compare")
    _, *figures = html_with(app, "test-figures").split('class="test-figures"')
    records = [read_record(ROOT / "checkpoints" / name / "run.json") for name in app.multiselect(key="models").value]
    for shown, record in zip(figures, records, strict=True):
        assert f"{record.score:.1%}" in shown and f"{record.lexicon_words.attention:.0%} of attention" in shown
    fixes, breaks = map(int, re.search(r"fixes (\d+) texts and breaks (\d+)", figures[2]).groups())
    assert fixes - breaks == np.trace(records[2].test.confusion) - np.trace(records[0].test.confusion)
    assert breaks and "guided (ours)" in figures[2]


def test_the_slider_moves_every_model_to_other_rows():
    app = show("compare")
    assert app.select_slider(key="rows").options == ["420", "1,000", "39,555"]
    assert app.select_slider(key="rows").set_value(39555).run().multiselect(key="models").value == list(SHIPPED[:3])
    assert app.query_params["models"] == list(SHIPPED[:3])


def test_why_shows_phrases_and_negation():
    rows = html_with(show("compare", tab="Why", text="not bad, fed up"), "why").split("<tr>")[1:]
    assert "afinn (negated): valence -3" in rows[1]
    assert "afinn (fed up): valence -3" in rows[3]


def test_a_cut_is_said():
    assert "last 88 were cut" in show("compare", text="good " * 600).warning[0].value


def test_five_models_and_a_change_of_task():
    app = show("compare", models=[name for name in SHIPPED if "goemotions" in name][:5])
    assert len(cards(app)) == 5
    app.selectbox(key="task").select("sst5").run()
    assert app.multiselect(key="models").value == ["sst5-baseline", "sst5-gate-emb-conc", "sst5-guided"]
    assert app.text_input(key="text").value == EXAMPLES["sst5"]["A mixed review"][0]
    app.text_input(key="text").set_value("my own words").run()
    assert app.selectbox(key="task").select("psychexp").run().text_input(key="text").value == "my own words"


def test_a_broken_model_is_named_and_the_page_goes_on(own_model):
    (own_model / "weights.safetensors").write_bytes(b"cut")
    app = show("compare", task="reviews")
    assert "weights.safetensors is cut short" in app.error[0].value
    assert app.selectbox(key="task").select("sst5").run() and len(cards(app)) == 3


def test_editing_a_value_changes_one_visitors_view_alone():
    edited = show("compare", tab="What if", text="a nice day", edit_word="nice", **{"edit nice afinn valence": -5.0})
    _, _, trained, before, after = (card.partition('class="tokens"')[2] for card in cards(edited))
    assert before != after
    assert cards(show("compare", text="a nice day"))[2].partition('class="tokens"')[2] == trained


@pytest.mark.parametrize("text", ["<img src=x>", "![a](b)", "1. low", "- x", "$5-$10", "**a**_b_ `c` &amp; :red[x]"])
def test_plain_text_stays_text_in_markdown(text):
    opening, inline, _ = MarkdownIt().parse(plain(text))
    assert (opening.type, [child.type for child in inline.children]) == ("paragraph_open", ["text"])
    assert inline.children[0].content == text


@pytest.mark.parametrize("word", ["https://a.org/b_c", "www.a.org", "me@a.org", ":smile:", "`:a:`"])
def test_an_address_is_shown_as_it_is_and_is_no_link(word):
    children = MarkdownIt().parse(plain(f"see {word} now"))[1].children
    assert [(child.type, child.content) for child in children] == [
        ("text", "see "),
        ("code_inline", word),
        ("text", " now"),
    ]


def test_read_only_keeps_the_owners_models_and_rows_unless_told(own_model, monkeypatch):
    monkeypatch.setenv("CONDATTN_READ_ONLY", "1")
    assert not show("library", **{"picked model": "mine"}).get("download_button")
    assert not show("examples", task="reviews").dataframe
    monkeypatch.setenv("CONDATTN_SHARE_MODELS", "1")
    monkeypatch.setenv("CONDATTN_SHARE_ROWS", "1")
    assert show("library", **{"picked model": "mine"}).get("download_button")
    assert len(show("examples", task="reviews").dataframe[0].value) == 24


def test_a_replaced_dataset_is_not_called_the_test_set(files, cli, tmp_path):
    cli("resources", "add", "mine", files["data"])
    condattn.train("mine", variant="baseline", **TINY)
    assert show("examples", task="mine").selectbox[-1].value == "mine test set"
    cli("resources", "remove", "mine")
    cli("resources", "add", "mine", write_reviews(tmp_path, rows=60)["data"])
    app = show("examples", task="mine")
    assert "mine test set" not in app.selectbox[-1].options and "moved or replaced" in messages(app)


def test_compare_follows_a_renamed_model_and_tells_of_a_replaced_one(own_model, tiny):
    app = show("compare", task="reviews")
    renamed = model_store.rename(own_model, "better")
    assert app.run().multiselect(key="models").value == ["better"] and "mine has been renamed" in messages(app)
    delete_model(renamed)
    shutil.copytree(tiny("gate"), renamed)
    assert "another now has its name" in messages(app.run())


def test_the_library_confirms_a_rename_and_stays_on_the_model(own_model):
    app = press(show("library", **{"picked model": "mine", "rename mine": "better"}), "Rename")
    assert app.selectbox(key="picked model").value == "better" and "Renamed mine to better" in messages(app)


def test_what_if_outlasts_another_tab_and_claims_no_overridden_edit():
    state = {"text": "a nice day", "edit_word": "nice", "edit nice afinn valence": -5.0}
    app = show("compare", tab="What if", **state)
    app.multiselect(key="hidden").select("nice")
    for tab in ("What if", "Why", "What if"):
        app.session_state["tab"] = tab
        app.run()
    assert app.multiselect(key="hidden").value == ["nice"]
    assert "does nothing while that word is hidden" in messages(app) and "valence" not in cards(app)[-1]


@pytest.fixture
def train_page(files, home, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # so that a job starts no workers of its own

    def opened(word_list=files["lexicons"][0], **state):
        uploads = {"train file stored": files["data"], "train list stored": [word_list]}
        return show("train", **{"train data": "Your own file", "train lexicons": []}, **uploads, **state)

    yield opened
    for job in all_jobs():
        job.cancel()


def test_the_papers_settings_reach_the_job_and_the_form_overrides_them(train_page, monkeypatch):
    app = train_page()
    app.segmented_control("train preset").set_value("The paper's settings").run()
    assert "'spacy-lg' is not on this machine yet" in messages(app).replace("\\", "")

    start_plan = Mock(return_value=Mock(folder=Path("job")))
    monkeypatch.setattr("condattn.ui.train.form.start_plan", start_plan)
    app.selectbox("vectors").set_value("wordllama")
    app.multiselect("train lexicons").set_value([])
    app.number_input("epochs").set_value(2).run()
    press(app, "Start")
    (config,) = start_plan.call_args.args[0].bases
    assert (config.hidden_size, config.calibrate) == (300, False)
    assert (config.vectors, config.epochs) == ("wordllama", 2)


def test_a_lexicon_that_matches_nothing_starts_no_job(train_page, tmp_path):
    (tmp_path / "german.txt").write_text("herrlich\nfurchtbar\n")
    assert "matches no word" in press(train_page(tmp_path / "german.txt"), "Start").error[0].value
    assert not all_jobs()


@pytest.mark.slow
def test_a_stopped_experiment_says_so_and_is_resumed_or_removed(train_page, home):
    app = train_page(runs=2, epochs=1, variants=["baseline"])
    press(press(app, "Start"), "Start")
    (job,) = all_jobs()  # and not one a click
    job.cancel()
    wait_for(lambda: not job._alive())
    assert "was stopped" in messages(app.run())
    press(app, "Resume")
    wait_for(lambda: [job.state() for job in all_jobs()] == ["done"])
    (home / "experiments/reviews/runs/reviews-baseline-seed1.json").unlink()
    results = show("results", experiments=["reviews"])
    assert "stopped after 1 of 2 runs" in messages(results)
    assert {"Resume", "Remove…"} <= {button.label for button in results.button}
    Experiment(home / "experiments/reviews").remove()
    assert not all_jobs() and not list(home.glob("experiments/*"))


@pytest.mark.slow
def test_old_cards_keep_their_own_scores_and_can_all_be_shown(train_page, tiny, home):
    app = press(train_page(epochs=1, variants=["baseline"]), "Start")
    (job,) = all_jobs()
    wait_for(lambda: job.state() == "done")
    (record,) = map(read_record, job.records().values())
    delete_model(home / "checkpoints/reviews-baseline")
    shutil.copytree(tiny("gate"), home / "checkpoints/reviews-baseline")
    assert read_record(job.records()["reviews-baseline"]) == record and "another now has its name" in messages(
        app.run()
    )
    for copy in range(9):
        shutil.copytree(job.folder, job.folder.with_name(f"copy{copy}"))
    assert app.run().toggle(key="older_jobs").label == "Show 2 older jobs"
    assert sum(button.label == "Dismiss" for button in app.toggle(key="older_jobs").set_value(True).run().button) == 10


def test_what_if_keeps_an_edit_when_another_is_picked_and_can_undo_both():
    state = {"text": "a nice warm day", "edit_word": "nice", "edit nice afinn valence": -5.0}
    app = show("compare", tab="What if", **state)
    app.session_state["tab"] = "What if"
    app.selectbox(key="edit_word").select("warm").run()
    app.session_state["tab"] = "What if"
    app.number_input(key="edit warm afinn valence").set_value(-4.0).run()
    assert "nice: afinn valence = -5, warm: afinn valence = -4" in cards(app)[-1]
    app.session_state["tab"] = "What if"
    assert "Change what the lexicons say" in messages(press(app, "Undo 2 edits"))


def test_an_edit_that_a_phrase_overrides_is_not_shown_as_applied(cli):
    app = show("compare", tab="What if", text="it is not good", edit_word="good", **{"edit good afinn valence": -5.0})
    assert "phrase “not good” comes first" in messages(app) and "valence" not in cards(app)[-1]
    explaining = ["explain", "sst5-guided", "--edit=good:afinn:valence=-5"]
    assert "“not good” comes first" in cli(*explaining, "it is not good").err
    assert not cli(*explaining, "it is good").err


def linked(page="compare", **address):
    from streamlit.testing.v1 import AppTest

    app = AppTest.from_file(str(ROOT / f"pages/{page}.py"), default_timeout=120)
    app.query_params.update(address)
    assert not app.run().exception
    return app


def test_a_link_keeps_its_measure_and_its_models_task():
    app = linked(models=["sst5-baseline", "sst5-guided"], measure="Leave-one-out")
    assert (app.selectbox(key="task").value, len(cards(app))) == ("sst5", 2)
    assert "Every row is about" in messages(app)
    assert "sst5-guided has other classes than psychexp" in messages(linked(task="psychexp", models=["sst5-guided"]))


def test_a_link_keeps_the_label_that_was_looked_at():
    app = linked(task="goemotions-28", text="I am furious and scared")
    other = app.pills(key="looked at").options[1]
    app.pills(key="looked at").set_value(other).run()
    assert f"Every row is about **{other}**" in messages(linked(**app.query_params))


def test_examples_keeps_its_models_in_its_address(no_downloads):
    app = linked("examples")
    app.selectbox(key="Second model goemotions").select("goemotions-guided-1000").run()
    assert linked("examples", **app.query_params).selectbox(key="Second model goemotions").value.endswith("-1000")


def test_cleared_models_stay_cleared_until_others_are_chosen():
    app = show("compare").multiselect(key="models").set_value([]).run().run()
    assert not app.multiselect(key="models").value and "Choose two or more" in messages(app)
    assert len(cards(app.multiselect(key="models").select("goemotions-guided").run())) == 1


def test_a_cards_headline_is_its_longest_bar():
    model = condattn.load("goemotions-baseline-1000")
    texts = load_dataset("starter").test.texts
    odd = next(each for each in model.predict(texts) if each.label != each.likeliest)
    app = show("compare", models=["goemotions-baseline-1000"], text=odd.text)
    assert f'font-weight:600">{odd.likeliest} <' in cards(app)[0]
    assert f"would answer {odd.label} for baseline" in messages(app)


def test_examples_cards_give_the_true_class(no_downloads):
    app = show("examples", outcomes=["fixed"])
    truth = app.dataframe[0].value["true class"][0]
    assert f"✗ the true class is {truth}" in cards(app)[0] and "✓ right" in cards(app)[1]
