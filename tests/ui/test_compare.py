"""What Compare concludes and draws."""

from dataclasses import replace
from xml.etree import ElementTree

import pandas as pd
import pytest
from conftest import ROOT, show
from helpers.pages import messages

import condattn
from condattn.classify.explain.conclusion import conclusion
from condattn.classify.explain.movement import changes_within_spread
from condattn.classify.prediction import Member, Prediction
from condattn.classify.record import read_record
from condattn.data.targets import Classes
from condattn.drawing.export import figure_bytes
from condattn.drawing.heatmap import Heatmap, HeatmapRow
from condattn.ui.charts import colours_by_variant
from condattn.ui.compare.sentence import EXAMPLES


def reading(label, shares, known=(False, True)):
    """Of two words, with each member's attention on the second."""
    members = tuple(Member(label, {label: 1}, (1 - share, share)) for share in shares)
    mean = sum(shares) / len(shares)
    return Prediction(
        text="so sad",
        target=Classes((label,)),
        answer=label,
        values={label: 1},
        focus=label,
        tokens=("so", "sad"),
        attention=(1 - mean, mean),
        spans=((0, 2), (3, 6)),
        in_lexicon=known,
        unknown=(False, False),
        gate=None,
        shift=None,
        tokens_cut=0,
        members=members * (len(members) > 1),
    )


BASELINE = reading("joy", (0.1, 0.3), known=(False, False))
SAME = "The answer is joy, with or without the lexicon."
CHANCE = ", which may be chance."


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        (
            [reading("sadness", (0.7, 0.9))],
            "With the lexicon, the answer changes from joy to sadness. "
            "The word sad gets 20% of the attention in a and 80% in b.",
        ),
        (
            [reading("joy", (0.2, 0.6)), reading("fear", (0.7, 0.9))],
            "The answer is joy in a and b, but fear in c. "
            "The word sad gets 20% of the attention in a, 40% in b and 80% in c.",
        ),
        ([reading("joy", (0.25, 0.27))], SAME),
        ([reading("joy", (0.2, 0.6))], f"{SAME} The word sad gets 20% of the attention in a and 40% in b{CHANCE}"),
        ([reading("joy", (0.9,))], f"{SAME} The word sad gets 20% of the attention in a and 90% in b{CHANCE}"),
        ([reading("joy", (0.01, 0.03))], f"{SAME} The underlined words get 20% of the attention in a and 2% in b."),
        ([reading("joy", (0.4, 0.6), known=(False, False))], f"{SAME} No lexicon knows any of these words."),
    ],
)
def test_the_conclusion(others, expected):
    assert conclusion("abc"[: len(others) + 1], [BASELINE, *others], adds_lexicon=True) == expected


def test_the_conclusion_tells_of_a_surer_answer_only_beyond_the_seeds_spread():
    def as_sure_as(*chances):
        members = (
            each._replace(values={"joy": chance}) for each, chance in zip(BASELINE.members, chances, strict=True)
        )
        return replace(BASELINE, members=tuple(members))

    def said(first, second):
        return conclusion("ab", [first, second], adds_lexicon=True)

    assert "the lexicon makes it more certain" in said(as_sure_as(0.3, 0.4), as_sure_as(0.6, 0.7))
    assert "the lexicon makes it less certain" in said(as_sure_as(0.6, 0.7), as_sure_as(0.3, 0.4))
    assert said(as_sure_as(0.3, 0.6), as_sure_as(0.5, 0.9)).startswith(SAME)


def test_a_model_keeps_its_colour_whatever_its_name_has_to_say():
    few, many = (read_record(ROOT / f"checkpoints/goemotions-guided{rows}/run.json") for rows in ("-1000", ""))
    alone = colours_by_variant(["guided (ours)"], [many])["guided (ours)"]
    assert colours_by_variant(["1,000 rows", "39,555 rows"], [few, many])["39,555 rows"] == alone


def test_a_figure_of_no_words_can_be_downloaded():
    assert figure_bytes(Heatmap([], [], []), "svg").startswith(b"<svg")


def test_a_difference_within_the_seeds_spread_is_faint_and_has_no_figure():
    assert changes_within_spread(BASELINE, reading("joy", (0.2, 0.6))) == [True, True]
    assert changes_within_spread(BASELINE, reading("joy", (0.4, 0.6))) == [False, False]
    heatmap = Heatmap(
        ["so", "sad"], [HeatmapRow("a", (0.5, 0.5))], [HeatmapRow("change", (-0.25, 0.25), (True, False))]
    )
    faint, strong = heatmap.blocks()[1][0][1]
    assert (faint.label, strong.label) == ("", "+25%") and 0 < -faint.shade < strong.shade / 2


def test_the_downloaded_figure_is_the_heatmap_with_every_word_and_names_on_each_band():
    words = ["the", "<b>", "the", *(f"word{number}" for number in range(37))]
    heatmap = Heatmap(words, [HeatmapRow("baseline", [0.025] * 40)], [HeatmapRow("change", [0] * 39 + [-0.5])])
    texts = [each.text for each in ElementTree.fromstring(figure_bytes(heatmap, "svg")).findall("{*}text")]
    assert [text for text in texts if text in words] == words
    assert texts.count("baseline") == texts.count("change") > 1 and "−50%" in texts


def opening_models(task):
    return [condattn.load(name) for name in show("compare", task=task).multiselect(key="models").value]


def test_the_page_opens_on_sensible_models_and_says_what_they_were_given(cli):
    app = show("compare")
    names = [each["name"] for each in cli("models", "list", "--json").json if each["opens"]]
    assert app.multiselect(key="models").value == names
    assert "Each learned from 420 labelled texts, balanced by class;" in messages(app)
    assert "gate+emb.conc. and guided (ours) also got 2 lexicons and a codebook" in messages(app)
    assert any("answer changes" in each.value and "**tears**" in each.value for each in app.markdown)

    sentences = pd.read_csv(ROOT / "benchmarks/plain_sentences/held-out.csv")
    for name in names[1:]:
        answers = [each.likeliest for each in condattn.load(name).predict(sentences["text"])]
        assert (sentences["label"] == answers).mean() >= 0.85


@pytest.mark.parametrize("task", EXAMPLES)
def test_the_opening_sentence_is_answered_as_it_should_be(task):
    text, truth = next(iter(EXAMPLES[task].values()))
    _, *conditioned = opening_models(task)
    assert {", ".join(model.predict(text)[0].with_the_likeliest().labels) for model in conditioned} == {truth}
