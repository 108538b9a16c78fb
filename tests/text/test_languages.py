import json

import numpy as np
import pytest
from conftest import TINY, TINY_FLAGS, show
from hypothesis import given, settings
from hypothesis import strategies as st

import condattn
from condattn.classify.config import Config
from condattn.classify.data import prepare
from condattn.classify.inputs import read_inputs
from condattn.classify.shuffling import shuffled
from condattn.data.records import Lexicon
from condattn.resources import library
from condattn.text import languages
from condattn.text.entries import match_to_tokens
from condattn.text.features import Features
from condattn.text.languages import Negation, guess_language, language_of_words
from condattn.text.tokenizer import Tokenizer, stored_tokenizer

THINGS = ["Der Film", "Die Schifffahrt", "Das Essen", "Unsere Reise", "Die Musik", "Das Zimmer"]
WHEN = ["gestern", "leider wieder", "auch heute", "für uns alle", "am Wochenende"]


def write_german(folder):
    rows = (
        f"{thing} war {when} {word},{label}\n"
        for thing in THINGS
        for when in WHEN
        for word, label in (("schön", "gut"), ("schrecklich", "schlecht"))
    )
    (folder / "texte.csv").write_text("text,label\n" + "".join(rows), encoding="utf-8")
    (folder / "liste.csv").write_text("word,score\nschön,1\nschrecklich,-1\n", encoding="utf-8")
    return folder / "texte.csv", folder / "liste.csv"


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("de", "Schifffahrt Kaffeeersatz geht's", "schifffahrt kaffeeersatz geht's"),
        ("de", "sooo suuuuper", "so <elongated> super <elongated>"),
        ("de", "#wasistdas #GuteLaune", "<hashtag> wasistdas </hashtag> <hashtag> gute laune </hashtag>"),
        ("de", "don't @du :)", "don't <user> <happy>"),
        ("fr", "Je n’aime pas l'école aujourd'hui", "je n' aime pas l' école aujourd'hui"),
        ("zh", "我喜欢这部电影，花了100元", "我 喜欢 这部 电影 , 花 了 <number> 元"),
        ("ja", "この映画は面白いです", "この 映画 は 面白い です"),
        ("en", "goood don't", "good <elongated> do not"),
    ],
)
def test_english_rules_apply_to_english_alone(language, text, words):
    assert " ".join(Tokenizer(language=language)(text).words) == words


@settings(max_examples=60)
@given(st.text("aäl'我喜欢はい #!1　İ", max_size=30), st.sampled_from(["de", "fr", "zh", "ja"]))
def test_tokens_keep_their_places_in_every_language(text, language):
    tokens = Tokenizer(language=language)(text).tokens
    places = [place for token in tokens for place in (token.start, token.end)]
    assert places == sorted(places) and all(place <= len(text) for place in places)
    assert all(
        text[token.start : token.end].lower().startswith(token.text[0])
        for token in tokens
        if token.text[0] != "<" and token.text != "!"
    )


def features(entries, **reading):
    tokenizer = Tokenizer(**reading)
    lexicon = Lexicon("l", ("v",), tuple(entries), np.array([[value] for value in entries.values()], np.float32))
    return Features((match_to_tokens(lexicon, tokenizer)[0],), tokenizer)


def matched(features, text):
    return [
        (m.row["v"], m.negated) for each in features.evidence(features.tokenizer(text).words) for m in each.values()
    ]


@pytest.mark.parametrize(
    ("language", "word", "negated", "plain"),
    [
        ("de", "gut", "kein gut", "nicht billig sondern gut"),
        ("de", "gut", "gar nicht so gut", "no not gut"),
        ("es", "bueno", "no es bueno", "no barato pero bueno"),
        ("fr", "aime", "je n'aime pas", "pas cher mais j'aime"),
        ("it", "buono", "non è buono", "non caro ma buono"),
        ("en", "good", "not good", "nicht good"),
    ],
)
def test_each_language_has_its_own_negators(language, word, negated, plain):
    known = features({word: 1}, language=language)
    assert (matched(known, negated), matched(known, plain)) == ([(1, True)], [(1, False)])


def test_a_model_keeps_its_negators_when_its_language_gets_others(tmp_path, monkeypatch):
    def stored(language):
        return json.loads(json.dumps(Tokenizer(language=language).to_json()))

    english = stored("en")
    before = stored("nl")
    unnegated = features({"goed": 1}, language="nl").fingerprint
    dutch = Negation(frozenset(["niet", "geen"]), frozenset(["maar"]), (("niet", "alleen"),))
    with monkeypatch.context() as patch:
        patch.setattr("condattn.text.tokenizer.negation_in", lambda code: dutch)
        after = stored("nl")
        assert features({"goed": 1}, language="nl").fingerprint != unnegated
        assert stored("en") == english and after["pipeline_version"] == before["pipeline_version"]
        assert stored_tokenizer(tmp_path, before).negation == Negation()
        assert stored_tokenizer(tmp_path, after) == Tokenizer(language="nl")
    assert stored_tokenizer(tmp_path, after).negation == dutch


def test_entries_match_by_stem_or_lemma_and_a_spelled_one_comes_first():
    entries = {"schön": 1, "schöne": 3, "gehen": -1}
    text = "schöne schönes ging"
    assert matched(features(entries, language="de"), text) == [(3, False)]
    assert matched(features(entries, language="de", match="stem"), text) == [(3, False), (2, False)]
    assert [value for value, _ in matched(features(entries, language="de", match="lemma"), text)] == [3, 2, -1]
    control = shuffled(features(entries, language="de", match="stem"), {"schönes": 1, "haus": 1}, 0)
    assert (matched(control, "schönes schönen"), matched(control, "haus")) == ([], [(2, False)])


def test_the_language_is_guessed_stored_and_can_be_said(tmp_path, cli):
    data, words = write_german(tmp_path)
    flags = ["train", "--data", data, "--lexicon", words, *TINY_FLAGS, "--json"]
    result = cli(*flags, "--match=stem")
    assert "Took the texts to be German" in result.err and "not made for German" in result.err
    model = condattn.load(result.json["checkpoint"])
    assert model.record.config.language == "de" and "--language=de" in model.record.command
    assert model.predict(["Schifffahrt schönes"])[0].in_lexicon == (False, True)
    explained = cli("explain", result.json["checkpoint"], "nicht schön", "--json").json
    assert explained["negated"] == [False, True]
    assert condattn.load(cli(*flags, "--language=EN-gb").json["checkpoint"]).reading.tokenizer == Tokenizer()
    assert Config("starter", language="German").language == "de"
    assert cli(*flags, "--language=klingon").refused("'klingon'", "two-letter")
    assert cli(*flags, "--language=ko", "--match=stem").refused("no stems for Korean")


def test_an_english_lexicon_on_german_texts_is_warned_of_wherever_it_is_chosen(tmp_path, cli):
    data, _ = write_german(tmp_path)
    assert "'vader' looks English" in cli("resources", "inspect", "--data", data, "--lexicon=vader").err
    with pytest.warns(UserWarning) as caught:
        condattn.train(data=data, lexicons=["vader"], **TINY)
    assert any("looks English" in str(w.message) and "condattn translate" in str(w.message) for w in caught)
    page = show("train", **{"train data": "Your own file", "train file stored": data})
    lexicons, vectors = (each.value for each in page.warning)
    assert "'empath' look English" in lexicons and "on the Translate page" in lexicons and "for German" in vectors
    assert prepare(read_inputs(Config("starter"))).warnings == []


def test_without_the_extra_chinese_still_trains_and_says_what_is_missing(tmp_path, cli, monkeypatch):
    rows = (f"这部电影非常{word}，我们看了{row}遍,{word}\n" for row in range(30) for word in ("好看", "难看"))
    (tmp_path / "zh.csv").write_text("text,label\n" + "".join(rows), encoding="utf-8")
    monkeypatch.setattr(languages, "find_spec", lambda name: None)
    result = cli("train", "--data", tmp_path / "zh.csv", "--variant=baseline", *TINY_FLAGS, "--json")
    assert any("look Chinese" in note and "[languages]" in note for note in json.loads(result.out)["notes"])


def test_real_texts_and_lexicons_are_placed_in_their_languages(real_data):
    for name, language in (("tweets_de", "de"), ("irony18", "en"), ("scv2", "en")):
        assert guess_language(library.load_dataset(name).train.texts) == language
    for name, language in (("sentiws", "de"), ("afinn", "en"), ("empath", "en"), ("mpqa", "en"), ("semeval15", "en")):
        assert language_of_words(library.load_lexicon(name).words) == language
