"""Counting words as LIWC and quanteda do."""

import pickle
import random
from fnmatch import fnmatchcase

import numpy as np
import pytest

from condattn.corpus.scores import Counting
from condattn.data.records import Lexicon
from condattn.text import dictionary as module
from condattn.text import spelling
from condattn.text.dictionary import Dictionary, readable
from condattn.text.html_text import shown_text
from condattn.text.matching import ANY_ENDING
from condattn.text.patterns import PatternIndex
from condattn.text.tokenizer import Tokenizer


def lexicon_of(name="mine", **columns):
    """Each column is a list of entries, or has a value for each."""
    valued = [own if isinstance(own, dict) else dict.fromkeys(own, 1) for own in columns.values()]
    words = tuple(dict.fromkeys(word for own in valued for word in own))
    values = np.array([[own.get(word, 0) for own in valued] for word in words], np.float32)
    return Lexicon(name, tuple(columns), words, values, wildcards=True)


def hits(text, *lexicons, only=(), match="exact"):
    """Each as its column and entry, with a minus if it is negated."""
    dictionary = Dictionary.of(lexicons, Tokenizer(match=match), only)
    return sorted(
        f"{'-' if negated else ''}{dictionary.columns[column].name}:{sense.entry}"
        for _, sense, negated in dictionary.occurrences(dictionary.words(readable(text)))
        for column, _ in sense.values
    )


def scored(texts, lexicon):
    return Counting(Dictionary.of([lexicon], Tokenizer()), True, None)(texts)


def test_each_category_is_looked_up_on_its_own():
    lexicon = lexicon_of(rain=["storm*", "wet"], day=["day*"], gloom=["stormy", "wet day", "wet", "Storms"])
    assert hits("stormy", lexicon) == ["gloom:stormy", "rain:stormy"]
    assert hits("a WET-day", lexicon) == ["day:day", "gloom:wet day", "rain:wet"]
    assert hits("a wet day", lexicon, only=["Rain"]) == ["rain:wet"]
    assert hits("walking", lexicon_of(one=["walking"], two=["walks"]), match="stem") == ["one:walking", "two:walking"]
    assert scored(["sun"], lexicon_of(one=["Sun", "moon"], two=["sun"])).scores.tolist() == [[1, 1]]


def test_the_most_exact_entry_of_a_column_gives_the_value_and_an_empty_one_is_an_exception():
    values = {"*ing": 1, "s*ing": 2, "si*": 3, "sin*": 4, "sing": 5, "since": 0, "sing along": 0}
    found = scored(["king", "swing", "sit", "sinking", "sing", "since", "sing along"], lexicon_of(value=values))
    assert np.nan_to_num(found.scores[:, 0]).tolist() == [1, 2, 3, 4, 5, 0, 0]
    assert hits("I like it, like this", lexicon_of(glad=["(i) like*"])) == ["glad:(i) like*"]


def test_a_contraction_is_one_word_and_no_category_passes_all_the_words():
    lexicon = lexicon_of(small=["we", "will", "we'll", "is", "not", ":)", "👍"], verb=["will"])
    assert hits("We’ll", lexicon) == ["small:we'll"]
    assert hits("we will", lexicon) == [
        "small:we",
        "small:will",
        "verb:will",
    ]
    found = scored(["we'll", "isn't", "we :) 👍🏽 :("], lexicon)
    assert found.words.tolist() == [1, 1, 3] and found.scores[:, 0].tolist() == [1, 0, 1]


def test_a_category_counts_its_negated_hits_and_says_how_many_they_are():
    found = scored(["never tell them", "They won't tell them.", "no,\nthem", "not\nthem"], lexicon_of(who=["the*"]))
    assert found.scores[:, 0].tolist() == pytest.approx([1 / 3, 2 / 4, 1 / 2, 1 / 2])
    assert found.negated[:, 0].tolist() == pytest.approx([1 / 3, 1 / 4, 0, 0])


def test_a_negator_is_spent_only_in_the_columns_of_its_phrase():
    lexicon = lexicon_of(one=["not bad", "fun"], two=["fun"])
    assert hits("not bad fun", lexicon) == [
        "-two:fun",
        "one:fun",
        "one:not bad",
    ]
    assert hits("can't wait, no doubt fun #notnow fun", lexicon_of(one=["fun", "wait"])) == ["one:fun"] * 2 + [
        "one:wait"
    ]


def test_capitals_meet_only_capitals_unless_the_lexicon_is_written_in_them():
    lexicon = lexicon_of(field=["IT", "AIDS", "SAD*"], other=["it", "I", "nursing"])
    assert hits("It aids i sadly", lexicon) == ["other:i", "other:it"]
    assert hits("IT, SADS", lexicon) == ["field:IT", "field:SADS", "other:IT"]
    assert hits("it", lexicon, only=["field"]) == []
    assert hits("it", lexicon_of(loud=["IT", "AIDS"])) == ["loud:it"]
    assert hits("it", lexicon_of(loud=["IT", "NURSING", "x"])) == ["loud:it"]


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("<p>was <EM>never</EM>\n ki<b>nd</b></p><p>Next&nbsp;&lt;3", "was never kind\n\nNext\xa0<3"),
        ("""<a title="1 > 0" href='/happy'>see</a><img alt=sad/>""", "see"),
        ("<style>p {color: red}</style><!-- bad -->a<o:p></o:p><script>if (a<b) fail()</script>", "a"),
        ("one&lt;br /&gt;two", "one\ntwo"),
        *((text, text) for text in ["<grin> a<b and c>d <3", "this&nothing < that", "<ann@example.org>"]),
    ],
)
def test_markup_is_read_as_a_browser_shows_it(typed, shown):
    assert shown_text(typed) == shown


def test_the_index_finds_the_patterns_that_trying_each_would():
    draw = random.Random(0)

    def letters(most):
        return "".join(draw.choices("abc", k=draw.randint(1, most)))

    shapes = ["{}*", "*{}", "*{}*", "{}*{}", "{}?{}", "*{}*{}", "{}??{}*"]
    patterns = {draw.choice(shapes).format(letters(3), letters(3)) for _ in range(100)}
    index = PatternIndex(pattern.replace("*", ANY_ENDING) for pattern in patterns)
    for word in (letters(7) for _ in range(100)):
        found = sorted(pattern.replace(ANY_ENDING, "*") for pattern in index.fitting(word))
        assert found == sorted(pattern for pattern in patterns if fnmatchcase(word, pattern))


def test_short_cuts_give_the_tokenisers_words_and_survive_forgetting(monkeypatch):
    monkeypatch.setattr(module, "_CHARACTERS_REMEMBERED", 20)
    dictionary = Dictionary.of([lexicon_of(one=["fine"])], Tokenizer())
    text = "@ann: @bob_1 https://a.example/b?c=1. Fine, sooo! #fine. May, XDD: wow?! www."
    expected = [word for word in Tokenizer()(text).words if word not in module._SILENT]
    assert [word.text for word in dictionary.words(text)] == expected


def test_a_worker_keeps_one_dictionary_for_all_blocks():
    sent = pickle.dumps(Dictionary.of([lexicon_of(one=["fine"])], Tokenizer()))
    assert pickle.loads(sent) is pickle.loads(sent)


@pytest.mark.parametrize("tag", ["a", "ilovethis", "NewYorkcity", "xqzv", "thisistheendoftheworldasweknowit"])
def test_hashtags_are_split_as_wordsegment_splits_them(tag):
    assert list(spelling.segment(tag)) == spelling._segmenter().segment(tag)
