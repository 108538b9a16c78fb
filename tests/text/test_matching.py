import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from condattn.classify.config import Recipe
from condattn.classify.explain.coverage import coverage
from condattn.classify.shuffling import phrase_counts, shuffled
from condattn.data.records import Dataset, Lexicon, Split
from condattn.data.targets import Classes
from condattn.resources import library
from condattn.text.entries import match_to_tokens
from condattn.text.features import Features
from condattn.text.tokenizer import Tokenizer


def raw(entries, wildcards=True):
    values = np.array(list(entries.values()), np.float32).reshape(len(entries), -1)
    return Lexicon("mine", ("a", "b")[: values.shape[1]], tuple(entries), values, wildcards)


def lexicon_of(entries, wildcards=True, pipeline=3):
    return match_to_tokens(raw(entries, wildcards), Tokenizer(pipeline))[0]


def marked(entries, text, pipeline=3):
    """Each match as its tokens and value, with ¬ before a negated one."""
    words = Tokenizer(pipeline)(text).words
    matches = sorted(
        lexicon_of(entries, pipeline=pipeline).matches(words, Tokenizer(pipeline)), key=lambda match: match.positions
    )
    return [f"{'¬' * m.negated}{' '.join(words[at] for at in m.positions)} {m.row['a']:g}" for m in matches]


def test_entries_meet_tokens_after_the_same_normalisation():
    entries = {":)": 1, ":-)": 3, "GOOD": 2, "#good": 9, "#sad": -1, "143": 5, "No Fun": -2, "top 10": 1, "[*": 1}
    lexicon, unmatchable = match_to_tokens(raw(entries), Tokenizer())
    assert lexicon.rows == {"<happy>": {"a": 2}, "good": {"a": 2}, "sad": {"a": -1}, "no fun": {"a": -2}}
    assert unmatchable == ["143", "top 10", "[*"]


@pytest.mark.parametrize(
    ("entries", "text", "expected"),
    [
        ({"fed up": -3, "up": 1}, "fed up, up", ["fed up -3", "up 1"]),
        ({"fed up": -3}, "FED up and fed-up, fed. up", ["fed up -3", "fed up -3"]),
        ({"well-known": 1}, "well-known or well known", ["well known 1", "well known 1"]),
        ({"can't stand": -3}, "I can’t stand it, cannot stand it", ["can not stand -3", "cannot stand -3"]),
        ({"feel* good*": 2, "feel* fine": 1}, "feeling goodish, feels fine", ["feeling goodish 2", "feels fine 1"]),
        ({"feel* good*": 2, "feel good": 3}, "feel good", ["feel good 3"]),
        ({"a big": 1, "big fat lie": -2}, "a big fat lie", ["big fat lie -2"]),
        ({"kind of": 0, "kind": 2}, "kind of kind", ["kind 2"]),
        ({"ha*": 1, "happ*": 2, "happen": 0}, "hat happy happen h", ["hat 1", "happy 2"]),
        ({"ahhh*": 1, "sooo": 2}, "ahead, ahhhhh so sooooo", ["ah 1", "so 2"]),
        ({"👍": 2, "👎🏿": -1, "👎": -2}, "👍🏽 👎🏿 👎🏻", ["👍🏽 2", "👎🏿 -1", "👎🏻 -2"]),
        ({"let_down": -2}, "a let down, let-down, let_down", ["let down -2", "let down -2", "let_down -2"]),
        ({"let*_down": -2}, "letting down", ["letting down -2"]),
        ({"*ness": 1, "c?t": 2, "un*able": 3}, "kindness cut coat unlovable", ["kindness 1", "cut 2", "unlovable 3"]),
        (
            {"*app*": 1, "*piness": 2, "happi*": 3},
            ":) sappy sappiness happiness",
            ["sappy 1", "sappiness 2", "happiness 3"],
        ),
        ({"*ly good": 2, "so gr?at*": 3}, "really good, so greatly", ["really good 2", "so greatly 3"]),
        ({"f**k": -4, "really?": 1}, "f**k flock reallyy", ["f**k -4"]),
        ({"(we) want*": 2, "we": 1}, "We wanted what they want", ["we 1", "wanted 2"]),
        ({"(didn't) mind": 2, "(hop*) for": 1}, "didn't mind my mind, hoping for", ["¬mind 2", "for 1"]),
        ({"fed up": -3}, "well fed\nup next", []),
        ({"wonderful": 4}, "won\u00adder\u00adful", ["wonderful 4"]),
    ],
)
def test_matches(entries, text, expected):
    assert marked(entries, text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Not bad at all :)", ["¬bad -2", "<happy> 2"]),
        ("I don&#39;t like it", ["do not 1", "¬like 1"]),
        ("it isn't VERY good", ["¬good 2"]),
        ("never fed up", ["¬fed up -3"]),
        ("no, good", ["good 2"]),
        ("not long but good", ["good 2"]),
        ("not only good", ["good 2"]),
        ("not that it is good", ["good 2"]),
        ("no parking\r\ngood beds", ["good 2"]),
        ("no parking<BR>good beds", ["good 2"]),
        ("No WONDER people like it", ["like 1"]),
        ("without a doubt good", ["good 2"]),
        ("no doubt not good", ["¬good 2"]),
        ("can't stand bad tea", ["can not stand -3", "bad -2"]),
    ],
)
def test_negation(text, expected):
    entries = {"good": 2, "bad": -2, "like": 1, ":)": 2, "fed up": -3, "can't stand": -3, "don't": 1}
    assert marked(entries, text) == expected


def test_the_first_pipeline_knows_words_alone():
    entries = {"fed up": -3, "good": 2, "ahhh*": 1, "👍": 2}
    assert marked(entries, "fed up, not good ahead 👍🏽", pipeline=1) == ["good 2", "ahead 1"]


def test_the_second_pipeline_keeps_its_rules():
    entries = {"good": 2, "let_down": -2, "*ly": 1, "(i) like": 1}
    assert marked(entries, "no doubt good, no\ngood, I like a sadly let down", pipeline=2) == ["¬good 2", "¬good 2"]
    assert Tokenizer(2, "tr")("KIŞ").words[1] == "kiş"


def test_turkish_has_two_letters_i():
    tokenizer = Tokenizer(language="tr")
    assert tokenizer.typed_words("Işık İnce SIKICI #ÇokİyiFilm") == ("ışık", "ince", "sıkıcı", "çok", "iyi", "film")
    assert list(match_to_tokens(raw({"ILIK": 1, "*LIK": 2}), tokenizer)[0].rows) == ["ılık", "…lık"]


def vectors(features, text):
    table, rows = features.table([text.split()])
    return table[rows].tolist()


def test_the_numbers_that_a_model_gets():
    entries = {"good": (2, 100), "bad": (-4, 50), "fed up": (-4, 0)}
    plain, negated, phrase = vectors(Features((lexicon_of(entries),)), "good cat bad"), [0.5, -0.25, 1], [-0.5, 0, 0]
    assert plain == [[0.5, 1, 0], [0, 0, 0], [-1, 0.5, 0]]
    assert vectors(Features((lexicon_of(entries),)), "not bad , fed up")[1:] == [negated, [0, 0, 0], phrase, phrase]
    assert vectors(Features((lexicon_of(entries),), Tokenizer(1)), "not bad") == [[0, 0], [-1, 0.5]]
    assert vectors(Features((lexicon_of(entries),), scale=8**0.5), "good") == [pytest.approx([1, 2, 0])]


def test_a_hidden_word_breaks_its_phrase_and_a_hidden_negator_negates_nothing():
    features = Features((lexicon_of({"fed up": -4, "up": 2}),), hidden=frozenset({"fed", "not"}))
    assert vectors(features, "not fed up") == [[0, 0], [0, 0], [0.5, 0]]


@given(st.lists(st.sampled_from(["a", "ab", "b", "not", "-", ",", "<elongated>", "<allcaps>"]), max_size=12))
def test_no_token_is_matched_twice_and_a_known_word_always_is(words):
    lexicon = lexicon_of({"ab": 1, "ab b": 2, "a* b a*": 3, "not ab": 4, "b-ab": 5})
    positions = [position for match in lexicon.matches(words, Tokenizer()) for position in match.positions]
    assert len(positions) == len(set(positions))
    assert {at for at, word in enumerate(words) if word == "ab"} <= set(positions)


def test_the_control_shuffles_a_phrases_row_too():
    features = Features((lexicon_of({"fed* up": -3}),))
    counts = phrase_counts(features, [["feds", "up", "and", "fed", "up"]]) | {f"word{n}": 2 for n in range(9)}
    assert counts["fed… up"] == 2
    ((heir, row),) = shuffled(features, counts, 0).lexicons[0].rows.items()
    assert (heir.startswith("word"), row) == (True, {"a": -3})


def test_coverage_counts_phrases_and_negation():
    rows = Split(("so fed up", "not good", "good cake", "cake"), (0, 0, 1, 1))
    found = coverage(
        raw({"fed up": -3, "good": 2}), Dataset("d", Classes(("n", "p")), rows, rows, rows), Recipe().reading
    )
    assert (found.overall.tokens, found.overall.texts, found.negated) == (4 / 8, 3 / 4, 1 / 3)
    assert (found.matches, found.misses) == ([("good", 2), ("fed up", 1)], [("cake", 2)])


@pytest.mark.parametrize("entry", ["feel* good*", "feel* good"])
def test_a_file_may_hold_wildcards_inside_a_phrase(tmp_path, entry):
    (tmp_path / "list.txt").write_text(f"{entry}\nnice\nlovely\n")
    lexicon, _ = match_to_tokens(library.load_lexicon(str(tmp_path / "list.txt")), Tokenizer())
    assert [match.entry for match in lexicon.matches(["feeling", "good"], Tokenizer())] == [entry]


@pytest.mark.parametrize(
    ("name", "content", "found"),
    [
        ("list.txt", "*ing\nnice\n", ["wishing"]),
        ("list.txt", "w?nt\nnice\n", ["want", "want"]),
        ("list.txt", "*ish*\nw*nt\nnice\n", []),
        ("rules.dic", "%\n1\tjoy\n%\n(we) want*\t1\n", ["want"]),
        ("rules.dic", "%\n1\tjoy\n53\thope\n%\n(53) to\t1\nwish*\t53\n", ["wishing", "to"]),
    ],
)
def test_a_file_may_hold_globs_and_rules_on_context(tmp_path, name, content, found):
    (tmp_path / name).write_text(content)
    read, words = library.load_lexicon(str(tmp_path / name)), ["we", "want", "wishing", "to", "want", "to"]
    evidence = Features.of([read], Tokenizer()).evidence(words)
    assert [word for word, known in zip(words, evidence, strict=True) if known] == found
    assert found or "--lexicon-wildcards" in read.notes[-1]
