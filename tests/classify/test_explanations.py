import json
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest
from conftest import BAD, GOOD, TINY, write_reviews

import condattn
from condattn.classify.explain import faithfulness as measures
from condattn.classify.explain.examples import Comparison, Example, GrowingComparison, compare_on
from condattn.classify.explain.gradients import Attribution, Gradients
from condattn.classify.explain.measures import Measured
from condattn.classify.explain.movement import moved, word_shifts
from condattn.classify.explain.panels import panels_of
from condattn.classify.explain.removals import logits_without_each
from condattn.classify.explain.tokens import drops, explain, leave_one_out
from condattn.classify.explain.what_if import Edit, WhatIf
from condattn.classify.objectives.base import Answers, Decision
from condattn.classify.outputs import outputs_of
from condattn.classify.variants import VARIANTS
from condattn.data.records import Split
from condattn.data.targets import Classes
from condattn.resources import library
from condattn.text.encoding import encode

TEXT = "the good plot was so dull"


def test_leave_one_out_equals_a_second_prediction(tiny):
    model, words = condattn.load(tiny()), TEXT.split()
    explanation = explain(model, TEXT)
    label = explanation.prediction.label
    shortened = model.predict(" ".join(words[:gone] + words[gone + 1 :]) for gone in range(len(words)))
    expected = [explanation.prediction.probabilities[label] - each.probabilities[label] for each in shortened]
    assert explanation.leave_one_out == pytest.approx(expected, abs=1e-6)
    assert max(map(abs, expected)) > 1e-3


def assert_shared_reading_changes_nothing(model, text):
    text = model.reading.tokens(text)
    texts = [text, *(text.skipping({gap}) for gap in range(len(text.tokens)))]
    expected = outputs_of(model.model, encode(texts, model.embedder, model.features)).logits
    assert logits_without_each(model, text).numpy() == pytest.approx(expected.numpy(), abs=1e-4)


@pytest.mark.parametrize("variant", VARIANTS)
def test_shortened_texts_may_share_their_reading(tiny, variant):
    assert_shared_reading_changes_nothing(condattn.load(tiny(variant)), "good plot , not the dull so good film")


@pytest.mark.parametrize("name", ["goemotions-guided-420", "goemotions-28-guided-300", "emobank-guided-300"])
def test_a_gap_may_make_or_break_a_phrase_or_a_negation(name):
    text = (
        "fed really up , not one bit very good . I can't stand it and do not like FED up cats , never cats dogs birds "
        'happy , not only great but no " fun " cool stuff'
    )
    assert_shared_reading_changes_nothing(WhatIf(hidden_words=("cool",)).applied_to(condattn.load(name)), text)


def test_leave_one_out_on_a_long_text(tiny):
    model = condattn.load(tiny())
    text = model.reading.tokens(f"{TEXT} " * 10)
    expected = drops(model, text, [{gap} for gap in range(60)])
    assert leave_one_out(model, text) == pytest.approx(expected, abs=1e-6) and abs(expected).max() > 1e-5


@pytest.mark.parametrize("variant", VARIANTS)
def test_hiding_a_word_moves_every_models_attention_but_the_baselines(tiny, variant):
    model = condattn.load(tiny(variant))
    before = model.predict([TEXT])
    (hidden,) = WhatIf(hidden_words=("dull",)).applied_to(model).predict([TEXT])
    assert (hidden.attention != before[0].attention) == (variant != "baseline")
    assert model.predict([TEXT]) == before


def test_three_ways_to_silence_the_lexicon_agree(tiny):
    model = condattn.load(tiny())
    zeros = tuple(Edit(word, "words", "score", 0) for word in ("good", "dull"))
    ways = (WhatIf(hidden_words=("good", "dull")), WhatIf(lexicons_off=("words",)), WhatIf(edits=zeros))
    first, second, third = (way.applied_to(model).predict([TEXT]) for way in ways)
    assert first == second == third != model.predict([TEXT])


def test_explain_command(tiny, cli):
    shown = cli(
        "explain", tiny(), "GOOD but dull", "--without-lexicon", "Dull", "--edit=but:words:score=1", "--json"
    ).json
    assert shown["tokens"] == ["<allcaps>", "good", "</allcaps>", "but", "dull"]
    assert shown["lexicon"] == [{}, {"words": {"score": 2}}, {}, {"words": {"score": 1}}, {}]
    assert shown["gate"][0] == pytest.approx(shown["gate"][4]) != shown["gate"][1]
    assert len(shown["leave_one_out"]) == 5
    assert cli("explain", tiny("baseline"), "so good", "--json").json["gate"] == [None, None]
    assert "shift" in cli("explain", tiny("affine"), "so good").out
    assert cli("explain", tiny(), "", "--json").json["leave_one_out"] == []
    assert cli("explain", tiny(), "good", "--lexicon-off=afinn").refused("afinn", "words")
    assert cli("explain", tiny(), "good", "--edit=good=1").refused("good=1")


def test_explain_shows_phrases_and_negation(tiny, cli):
    shown = cli("explain", tiny(), "not good, so so", "--edit=so-so:words:score=-1", "--json").json
    assert shown["negated"] == [False, True, False, False, False]
    assert shown["entry"] == [{}, {"words": "good"}, {}, {"words": "so so"}, {"words": "so so"}]
    assert "words (negated): score 2" in cli("explain", tiny(), "not good").out
    assert not any(cli("explain", tiny(), "not good", "--without-lexicon=not", "--json").json["negated"])


@pytest.mark.parametrize("variant", ["baseline", "guided"])
def test_the_record_gives_the_test_texts_attention_on_lexicon_words(tiny, variant):
    model = condattn.load(tiny(variant))
    record = model.record
    readings = model.predict(library.load_dataset(record.config.source).test.texts)
    known = [np.isin(each.tokens, GOOD + BAD) for each in readings]
    attention = np.mean([np.dot(each.attention, marks) for each, marks in zip(readings, known, strict=True)])
    found = record.lexicon_words
    assert found.lexicons == ["words"]
    assert (found.attention, found.tokens) == pytest.approx((attention, np.mean([*map(np.mean, known)])), abs=1e-3)


def test_faithfulness_on_a_case_worked_out_by_hand(tiny, monkeypatch):
    """The probability is 0.5 plus each present word's worth. Of four tokens, the top sets hold 1, 1, 1, 1 and 2."""
    worth, attention = {"good": 0.25, "plot": 0.10, "so": -0.05, "the": 0.01}, (0.4, 0.1, 0.3, 0.2)

    def probabilities(predictor, texts):
        first = np.array([0.5 + sum(worth[word] for word in text.words) for text in texts])
        return Answers(np.stack([first, 1 - first], axis=1), np.zeros(len(texts), int))

    monkeypatch.setattr("condattn.classify.explain.tokens.answers_of", probabilities)
    prediction = SimpleNamespace(attention=attention, spans=((0, 4), (5, 9), (10, 12), (13, 16)))
    monkeypatch.setattr(Measured, "prediction", prediction)
    monkeypatch.setattr(Measured, "gradients", Gradients(*[Attribution((1, 2, 3, 4), (0, 0, 0, 0))] * 2))
    model, text = condattn.load(tiny()), "good plot so the"
    found = measures.faithfulness(model, [text] * 200 + [""], model.features, rationales={text: "good plot"})
    by_attention, by_removal, by_gradients, _, at_random, _ = found.measures.values()
    assert found.texts == found.marked_texts == 200
    # "plot" is out of order with "so" and with "the".
    assert by_attention == pytest.approx(((4 * 0.25 + 0.20) / 5, (4 * 0.06 + 0.11) / 5, (4 - 2) / 6, 0.75, 0.5))
    assert by_removal == pytest.approx(((4 * 0.25 + 0.35) / 5, (4 * 0.06 - 0.04) / 5, 1, 1, 1))
    assert (by_gradients.kendall_tau, by_gradients.token_f1) == pytest.approx((-1, 0))
    assert at_random.comprehensiveness == pytest.approx(0.31 / 4 * 6 / 5, abs=0.02)
    assert at_random.sufficiency == pytest.approx(0.31 - at_random.comprehensiveness)
    assert found.to_json()["comprehensiveness_random"] == at_random.comprehensiveness
    assert (found.attention_on_lexicon_words, found.share_of_lexicon_words) == pytest.approx((0.4, 0.25))


def reading(label, attention=(0.5, 0.5), tokens=("a", "b")):
    return SimpleNamespace(target=Classes(("x", "y")), answer=label, attention=attention, tokens=tokens)


def test_movement():
    first, second = reading("x", (0.7, 0.2, 0.1), ("a", "b", "a")), reading("x", (0.2, 0.6, 0.2), ("a", "b", "a"))
    assert moved(first, second) == pytest.approx(0.5)
    shifts = [(each.word, each.count, round(each.mean_change, 6)) for each in word_shifts([first], [second], least=1)]
    assert shifts == [("b", 1, 0.4), ("a", 2, -0.2)]


def test_counts_mcnemar_and_filters():
    answers = [("y", "x")] * 5 + [("x", "y"), ("x", "x"), ("x", "x"), ("y", "y")]
    examples = [
        Example("x", reading(first, tokens=("a", "odd" if row % 2 else "b")), reading(second), row)
        for row, (first, second) in enumerate(answers)
    ]
    comparison = Comparison(Classes(("x", "y")), examples)
    assert comparison.counts == {"fixed": 5, "broken": 1, "both right": 2, "both wrong": 1}
    assert comparison.mcnemar_p == pytest.approx(2 * (1 + 6) / 2**6)
    assert [scores.confusion for scores in comparison.scores] == [[[3, 6], [0, 0]], [[7, 2], [0, 0]]]
    assert [each.moved for each in comparison.select(["fixed"], ["x"], "ODD")] == [3, 1]
    assert comparison.select(classes=["y"]) == []


def test_examples_command_agrees_with_the_records(tiny, cli, tmp_path):
    pair = (tiny("baseline"), tiny())
    shown = cli("examples", *pair, "--faithfulness=5", "--json").json
    assert shown["confusions"] == [json.loads((each / "run.json").read_text())["test"]["confusion"] for each in pair]
    assert shown["models"][0]["share_of_lexicon_words"] == shown["models"][1]["share_of_lexicon_words"] > 0
    assert "mcnemar_p" in cli("examples", *pair).out
    (tmp_path / "other.csv").write_text("text,label\nso good, Positive\nso bad,NEGATIVE\n")
    assert sum(cli("examples", *pair, "--data", tmp_path / "other.csv", "--json").json["counts"].values()) == 2
    assert cli("examples", *pair, "--dataset=starter").refused("no class 'anger'")


def test_compare_writes_figures_in_which_text_stays_text(tiny, cli, tmp_path):
    def figure(name):
        cli("compare", tiny("baseline"), tiny(), "--text", "@ann <script> & good", "--out", tmp_path / name)
        return (tmp_path / name).read_bytes()

    assert {"<user>", "<script>", "&"} <= {text.strip() for text in ElementTree.fromstring(figure("f.svg")).itertext()}
    page = figure("f.HTML").decode()
    assert "&lt;script&gt;" in page
    assert not any(sign in page for sign in ("<script", "http", "src="))
    assert figure("f.png").startswith(b"\x89PNG")
    assert figure("f.pdf").startswith(b"%PDF")
    assert cli("compare", tiny(), "--text=good", "--out", tmp_path / "f.gif").refused("gif", "svg")
    assert cli("compare", tiny(), "sst5-baseline", "--text=good", "--out", tmp_path / "f.svg").refused(
        "different classes"
    )


def test_a_model_is_never_scored_on_its_training_rows(files, tiny, cli, tmp_path):
    models, copy = (tiny("baseline"), tiny()), tmp_path / "copy.csv"
    copy.write_text(files["data"].read_text() + "a lovely new story indeed,positive\n")
    result = cli("examples", *models, "--data", copy, "--json")
    assert sum(result.json["counts"].values()) == 24 + 1 and "Left out 96 texts" in result.err


def test_a_moved_training_file_is_known_by_its_content(cli, tmp_path):
    files = write_reviews(tmp_path)
    model = condattn.train(**files, **TINY).checkpoint
    moved = files["data"].rename(tmp_path / "moved.csv")
    assert sum(cli("examples", model, model, "--data", moved, "--json").json["counts"].values()) == 24
    moved.write_text("\n".join(moved.read_text().splitlines()[:50]))
    assert "scores are flattered" in cli("examples", model, model, "--data", moved).err


@pytest.mark.parametrize("measure", ["Leave-one-out", "Integrated gradients", "Gradient × input"])
def test_models_that_answer_differently_are_explained_for_one_class(tiny, measure):
    first, second = condattn.load(tiny()), condattn.load(tiny())
    second.model.decide_by(Decision(np.ones(2), np.array([0, 1.0])))  # the same model, but it always says "negative"
    panels = panels_of([first, second], "a great film", measure)
    assert panels[0].weights == panels[1].weights and "the colours are for positive" in panels[1].subtitle


def test_a_comparison_grows_a_chunk_at_a_time(tiny, monkeypatch):
    model = condattn.load(tiny())
    rows = Split(("good film", "dull film", "so good"), (1, 1, 0))
    whole = compare_on(model, model, rows, {})
    monkeypatch.setattr("condattn.classify.explain.examples.TEXTS_PER_CHUNK", 2)
    growing = GrowingComparison(model, model, rows, {})
    growing.read_more()
    assert len(growing.so_far.examples) == sum(growing.so_far.counts.values()) == 2 and not growing.is_whole
    assert growing.read_the_rest().counts == whole.counts and growing.is_whole


def test_the_filter_tells_numbers_apart(tiny):
    rows = Split(("good since 2077", "good since 1999", "good 20770"), (1, 1, 1))
    comparison = compare_on(condattn.load(tiny()), condattn.load(tiny()), rows, {})
    assert [each.first.text for each in comparison.select(word="2077")] == ["good since 2077"]
    assert len(comparison.select(word="<number>")) == 3


def test_an_unknown_label_in_the_first_row_is_not_blamed_on_the_header(tiny, cli, tmp_path):
    (tmp_path / "new.csv").write_text("text,label\nso so today,mixed\nnice one today,positive\nvile today,negative\n")
    assert cli("examples", tiny(), tiny(seed=1), "--data", tmp_path / "new.csv").refused("no class 'mixed'")
