import json
import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT

import condattn
from condattn.classify.belief import with_every_class
from condattn.classify.config import Config, Recipe
from condattn.classify.data import prepare
from condattn.classify.explain.gradients import gradients_of
from condattn.classify.explain.panels import closeness_rows
from condattn.classify.explain.what_if import Edit, WhatIf
from condattn.classify.fitting import fit
from condattn.classify.inputs import read_inputs, read_knowledge
from condattn.classify.objectives import objective_of
from condattn.classify.outputs import outputs_of
from condattn.classify.teaching import fit_belief
from condattn.core.errors import UserError
from condattn.data.codebook import Code, Codebook
from condattn.data.knowledge import Knowledge
from condattn.data.targets import Classes, Labels
from condattn.files.codebook_file import codebook_lines, read_codebook
from condattn.files.frames import as_codebook
from condattn.text.closeness import as_entries, closeness_lexicon, name_words
from condattn.text.encoding import Labelled, encode
from condattn.text.entries import match_to_tokens
from condattn.text.features import Features
from condattn.text.tokenizer import Tokenizer

KEYWORDS = {"delay": "late, wait*, on hold", "luggage": ["bag", "suitcase"], "food": "meal, sandwich"}
TEXTS = {
    "delay": ["we were late again", "still waiting at the gate", "delayed by two hours", "an hour late"],
    "luggage": ["my bag is gone", "they broke my suitcase", "no baggage came", "where are my bags"],
    "food": ["the meal was cold", "a stale sandwich", "dinner was inedible", "nothing to eat for lunch"],
}
ALL_TEXTS = [text for texts in TEXTS.values() for text in texts]
SMALL = {"lexicons": ("afinn",), "hidden_size": 8, "epochs": 2, "language": "en"}
CODEBOOK = read_codebook(as_codebook(KEYWORDS))


@pytest.mark.parametrize(
    "content",
    [
        'class,keywords,description\ndelay,"late, on hold",Not on time.\nother,,\n',
        "\ufeffClass;Key words;Definition\r\ndelay;late, on hold;Not on time.\r\n;;\r\nother;;\r\n",
        "description\tclass\tkeywords\nNot on time.\tdelay\tlate; on  hold;\n\tother\t\n",
        "class,keyword,description\ndelay,late,Not on time.\nDelay,on hold,\nother,,\n",
    ],
)
def test_a_codebook_is_read_as_people_save_it(tmp_path, content):
    (tmp_path / "codebook.csv").write_bytes(content.encode())
    codes = read_codebook(tmp_path / "codebook.csv").codes
    assert codes == (Code("delay", ("late", "on hold"), "Not on time."), Code("other"))


def test_keywords_that_spill_into_other_cells_are_refused(tmp_path):
    (tmp_path / "codebook.csv").write_text("class,keywords\ndelay,late,slow\nfood,meal\nbags,bag\n")
    with pytest.raises(UserError, match="Row 2"):
        read_codebook(tmp_path / "codebook.csv")


def test_keywords_with_no_column_of_classes_are_refused(tmp_path):
    (tmp_path / "codebook.csv").write_text("theme,keywords\ndelay,late\nfood,meal\n")
    with pytest.raises(UserError, match="no column 'class'"):
        read_codebook(tmp_path / "codebook.csv")


def test_a_written_codebook_reads_back(tmp_path):
    codebook = Codebook((Code("a, b", ("well, well", "x"), 'Says "so".'), Code("other")))
    (tmp_path / "codebook.csv").write_text("".join(codebook_lines(codebook)), newline="")
    assert read_codebook(tmp_path / "codebook.csv").codes == codebook.codes


def test_a_lexicon_with_a_column_for_each_class_is_a_codebook(tmp_path):
    (tmp_path / "words.csv").write_text("word,joy,fear\nglad,1,0\nafraid,0,1\nfine,0.2,0\n")
    assert read_codebook(tmp_path / "words.csv").codes == (Code("joy", ("glad",)), Code("fear", ("afraid",)))


@pytest.mark.parametrize(
    ("name", "words"),
    [("0", []), ("class_a", []), ("LABEL_1", []), ("yes", []), ("not sarcastic", []), ("LostBag", ["lost", "bag"])],
)
def test_only_words_in_a_name_count(name, words):
    assert name_words(name, Tokenizer()) == words


def test_keywords_have_one_near_words_less_and_negation_turns_them():
    features = Features().with_codebook(closeness_lexicon(CODEBOOK, Tokenizer()))
    rows, ids = features.table([["waiting", "baggage", "the", "not", "late"]])
    waiting, baggage, the, _, late = rows[ids][:, features.codebook_columns]
    assert waiting[0] == 1 and late[0] == -0.5 and not the.any()
    assert baggage.argmax() == 1 and 0 < baggage[1] < 1


def test_in_another_language_only_the_keywords_match():
    codebook = Codebook((Code("Verspätung", ("spät",)), Code("Essen")))
    assert set(closeness_lexicon(codebook, Tokenizer(language="de")).rows) == {"verspätung", "spät", "essen"}


@pytest.fixture(scope="module")
def unlabelled_model():
    recipe = Recipe(variant="guided", codebook=as_codebook(KEYWORDS), **SMALL)
    return fit([], [], read_knowledge(recipe), recipe, unlabelled=ALL_TEXTS)


def encoded_by(model, texts):
    return encode(list(map(model.reading.tokens, texts)), model.embedder, model.features)


def test_no_labels_are_needed(unlabelled_model):
    texts = ["my backpack never arrived", "the breakfast was awful", "so many delays"]
    assert [each.label for each in unlabelled_model.predict(texts)] == ["luggage", "food", "delay"]
    assert unlabelled_model.held_out is None


def test_the_direct_path_is_the_belief(unlabelled_model):
    model = unlabelled_model
    texts = encoded_by(model, ALL_TEXTS)
    objective = with_every_class(objective_of(model.target, []))
    belief = fit_belief(Labelled(texts.take(np.arange(0)), np.array([])), texts, model.features, objective)
    blend = model.model.blend.clone()
    model.model.blend.copy_(blend.new_tensor([0, 1]))
    gaps = outputs_of(model.model, texts).logits.numpy() - belief.logits(texts)
    model.model.blend.copy_(blend)
    assert np.ptp(gaps, axis=0).max() < 0.02  # they differ by a bias, and by rounding


def test_integrated_gradients_add_up_through_the_belief(unlabelled_model):
    found = gradients_of(unlabelled_model, unlabelled_model.reading.tokenizer("my suitcase never came"))
    assert sum(found.integrated.total) == pytest.approx(found.logit_change, rel=0.01)
    assert np.argmax(found.integrated.total) == 1


def test_labels_overrule_a_wrong_codebook(unlabelled_model):
    model = unlabelled_model
    texts = encoded_by(model, ALL_TEXTS * 10)
    wrong = np.tile(np.repeat([1, 2, 0], 4), 10)
    belief = fit_belief(Labelled(texts, wrong), None, model.features, objective_of(model.target, wrong))
    assert (belief.logits(texts).argmax(axis=1) == wrong).all()


def test_a_balanced_sample_with_the_included_codebook(cli):
    prepared = prepare(
        read_inputs(Config("starter", max_rows=21, balanced_sample=True, codebook="seven-emotions", **SMALL))
    )
    assert np.bincount(prepared.dataset.train.labels).tolist() == [3] * 7
    assert prepared.features.evidence(["died"])[0]["codebook"].row["sadness"] == 1
    assert cli("train", "--dataset=starter", "--balanced-sample").refused("--max-rows")


def test_several_labels_need_none_either():
    recipe = Recipe(variant="guided", codebook=as_codebook(KEYWORDS), **SMALL)
    model = fit([], [], read_knowledge(recipe), recipe, target=Labels(()), unlabelled=ALL_TEXTS)
    assert model.predict(["late and no suitcase came, only a bag"])[0].values["food"] < 0.2
    assert set(model.predict(["my bag was late"])[0].labels) == {"delay", "luggage"}


def test_a_class_may_have_one_row_or_none(tmp_path):
    rows = pd.DataFrame(
        {"text": ["an hour late", "slow to leave", "my bag is gone"], "label": ["delay"] * 2 + ["luggage"]}
    )
    with pytest.warns(UserWarning, match="No training row is labelled 'food'"):
        trained = condattn.train(rows, codebook=KEYWORDS, out=tmp_path / "model", **SMALL)
    assert trained.test is None and trained.rows == {"train": 3, "validation": 0, "test": 0}
    model = condattn.load(tmp_path / "model")
    assert model.record.score_text == "no score yet" and model.record.config.variant == "guided"
    assert model.predict(["a stale sandwich"])[0].label == "food"


def test_names_that_are_no_words_change_nothing():
    labels = ["class_a", "class_b", "0"] * 4
    recipes = (Recipe(codebook=codebook, **SMALL) for codebook in (None, "names"))
    plain, named = (fit(ALL_TEXTS, labels, read_knowledge(recipe), recipe) for recipe in recipes)
    assert plain.predict(ALL_TEXTS) == named.predict(ALL_TEXTS)


def test_the_baseline_never_sees_it():
    labels = [name for name, texts in TEXTS.items() for _ in texts]
    recipes = (Recipe(variant="baseline", codebook=codebook, **SMALL) for codebook in (None, as_codebook(KEYWORDS)))
    plain, given = (fit(ALL_TEXTS, labels, read_knowledge(recipe), recipe) for recipe in recipes)
    assert plain.predict(ALL_TEXTS) == given.predict(ALL_TEXTS)


def test_a_codebook_of_other_classes_is_refused():
    with pytest.raises(UserError, match="same names"):
        fit(
            ["a", "b"], ["0", "1"], Knowledge(codebook=read_codebook(as_codebook(KEYWORDS))), target=Classes(("0", "1"))
        )


def test_only_one_model_takes_the_names_by_default():
    assert Config.for_training({"dataset": "starter"}).codebook == "names"
    assert Config.for_training({"dataset": "starter", "variant": "baseline"}).codebook is None
    assert Config.of({"dataset": "starter"}).codebook is None


def test_a_command_from_before_codebooks_has_none():
    stored = {"hidden_size": 64, "learning_rate": 0.007, "epochs": 80, "embedding_dropout": 0.45, "word_dropout": 0.3}
    assert Config.for_training({"dataset": "starter", **stored}).codebook is None


@pytest.mark.parametrize("codebook", [None, "names", "codebook.csv"])
@pytest.mark.parametrize("variant", ["gate+emb.conc.", "guided"])
def test_a_command_gives_its_config_again(codebook, variant):
    config = Config("starter", codebook=codebook, variant=variant)
    flags = dict(flag.removeprefix("--").split("=") for flag in shlex.split(config.command)[2:])
    assert Config.for_training(flags) == config


def test_a_corpus_offers_the_rows_that_the_codebook_is_unsure_of():
    plain = [text for texts in TEXTS.values() for text in texts[:2]]
    corpus = condattn.Corpus([*plain, "my bag was late"], language="en")
    assert "my bag was late" in list(corpus.next(codebook=KEYWORDS, rows=2).text)


def test_shares_have_the_codebooks_classes_too():
    pairs = [(text, name) for name in ("delay", "luggage") for text in TEXTS[name]]
    rows = pd.DataFrame([*pairs, *((f"{text} today", name) for text, name in pairs)], columns=["text", "label"])
    corpus = condattn.Corpus([*rows.text, *(f"{text} again" for text in rows.text)], language="en")
    shares = corpus.shares(rows, codebook=KEYWORDS)
    assert list(shares.label) == ["delay", "luggage", "food"]
    assert shares.share[2] < 0.1 and shares.high[2] > 0


def test_the_heatmap_has_the_closest_classes_and_a_what_if_edits_them(unlabelled_model):
    rows = closeness_rows(unlabelled_model, ["not", "late", ",", "bag"])
    assert [(row.name, row.values) for row in rows] == [
        ("close to luggage", [0, 0, 0, 1]),
        ("close to delay", [0, -0.5, 0, 0]),
    ]
    edited = WhatIf(edits=(Edit("bag", "codebook", "luggage", 0), Edit("bag", "codebook", "food", 1)))
    assert edited.applied_to(unlabelled_model).predict(["my bag"])[0].label == "food"


def test_the_control_shuffles_it_and_an_ablation_leaves_it_out():
    config = Config("starter", codebook="names", lexicons=("afinn",), language="en")
    prepared = prepare(read_inputs(config))
    real, shuffled, without = (
        prepared.features_for(replace(config, arm=arm)) for arm in ("main", "shuffled", "without codebook")
    )
    assert real.lexicons[-1].rows["fear"]["fear"] == 1
    assert shuffled.has_codebook and shuffled.lexicons[-1].rows.get("afraid") != real.lexicons[-1].rows["afraid"]
    assert not without.has_codebook


def test_a_study_keeps_the_closeness_as_it_is():
    closeness = closeness_lexicon(CODEBOOK, Tokenizer())
    kept, _ = match_to_tokens(as_entries(closeness), Tokenizer())
    for word in ("waited", "baggage", "on hold", "dinner"):
        assert kept.row(word, Tokenizer()) == closeness.row(word, Tokenizer()) != {}


def test_a_checkpoint_with_no_score_still_opens():
    folder = ROOT / "tests/fixtures/format-5"
    expected = json.loads((folder / "unscored.json").read_text())
    model = condattn.load(folder / "unscored")
    assert model.predict([expected["text"]])[0].probabilities == pytest.approx(expected["probabilities"], abs=1e-5)
    assert model.record.test is None and model.features.has_codebook
