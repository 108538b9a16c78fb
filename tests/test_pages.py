"""Each page's states, without a browser."""

import pytest
from conftest import ROOT
from markdown_it import MarkdownIt
from streamlit.testing.v1 import AppTest

from condattn.drawing.panel import Panel
from condattn.inference.shelf import SHIPPED
from condattn.training.record import read_record
from condattn.ui.frame import plain
from condattn.ui.heatmap import heatmap

TABS = {
    "compare": ("tab", ["Where it moved", "Why", "What if", "Many texts"]),
    "train": ("unused", [""]),
    "results": ("unused", [""]),
    "examples": ("examples_tab", ["Texts", "Classes", "Words", "Can attention be believed?"]),
    "library": ("library_tab", ["Models", "Datasets", "Lexicons", "Vectors", "Look up a word"]),
}


def show(page, **state):
    app = AppTest.from_file(str(ROOT / "pages" / f"{page}.py"), default_timeout=120)
    for key, value in state.items():
        app.session_state[key] = value
    assert not app.run().exception
    return app


def cards(app):
    return [element.proto.body for element in app.get("html") if 'class="card"' in element.proto.body]


@pytest.mark.parametrize(("page", "tab"), [(page, tab) for page, (_, tabs) in TABS.items() for tab in tabs])
def test_read_only_shows_every_tab_and_offers_no_change_even_beside_a_broken_model(
    page, tab, own_model, no_downloads, monkeypatch
):
    monkeypatch.setenv("CONDATTN_READ_ONLY", "1")
    (own_model / "run.json").write_text("{")
    app = show(page, **{TABS[page][0]: tab})
    assert not app.error and not app.get("file_uploader")
    assert not [each.label for each in app.button if each.label.startswith(("Start", "Download", "Delete", "Rename"))]


@pytest.mark.parametrize("text", ["word", "good " * 300, "<b> $5-$10 😀", "Dies ist ein Satz", "これは ペン です"])
@pytest.mark.parametrize("measure", ["Attention", "Leave-one-out"])
def test_compare_takes_any_text(text, measure):
    app = show("compare", text=text[: 200 if measure != "Attention" else None], measure=measure)
    assert len(cards(app)) == 3 and not app.warning and not app.error
    assert all("<b> <span" not in card.partition('class="tokens"')[2] for card in cards(app))


def test_each_card_gives_its_own_test_figures():
    for card, name in zip(cards(show("compare")), SHIPPED[:3], strict=True):
        record = read_record(ROOT / "checkpoints" / name / "run.json")
        assert (
            f"{record.score:.1%}" in card and f"<b>{record.lexicon_words.attention:.0%}</b> of test attention" in card
        )
    assert "guided (ours)" in card


def test_why_shows_phrases_and_negation():
    said = list(show("compare", tab="Why", text="not bad, fed up").dataframe[0].value["What the lexicons say"])
    assert "afinn (negated): valence -3" in said[1]
    assert "afinn (fed up): valence -3" in said[3]


def test_a_cut_is_said():
    assert "last 88 were cut" in show("compare", text="good " * 600).warning[0].value


def test_five_models_and_a_change_of_task():
    app = show("compare", models=[name for name in SHIPPED if "goemotions" in name])
    assert len(cards(app)) == 5
    app.selectbox(key="task").select("sst5").run()
    assert app.multiselect(key="models").value == ["sst5-baseline", "sst5-gate-emb-conc", "sst5-guided"]
    assert "plot" in app.text_input(key="text").value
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


def test_the_heatmap_keeps_repeated_words_apart_and_shows_the_difference():
    panels = [Panel("", "", ("the", "<b>", "the"), weights, ()) for weights in ((0.5, 0.25, 0.25), (0.25, 0.25, 0.5))]
    figure = heatmap(["a", "b"], panels)
    assert (figure.layout.xaxis.tickvals, figure.layout.xaxis.ticktext) == ((0, 1, 2), ("the", "&lt;b&gt;", "the"))
    assert list(figure.data[1].z[0]) == [-0.25, 0, 0.25]


@pytest.mark.parametrize("text", ["<img src=x>", "![a](b)", "1. low", "- x", "$5-$10", "**a**_b_ `c` &amp; :red[x]"])
def test_plain_text_stays_text_in_markdown(text):
    opening, inline, _ = MarkdownIt().parse(plain(text))
    assert (opening.type, [child.type for child in inline.children]) == ("paragraph_open", ["text"])
    assert inline.children[0].content.replace("\u2060", "") == text
