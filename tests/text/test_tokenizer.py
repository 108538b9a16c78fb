import re
import socket
from itertools import pairwise
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from condattn.core.errors import UserError
from condattn.text import spelling, tokenizer
from condattn.text.tokenizer import Tokenizer

tokenize = Tokenizer()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the 20th time", "the 20th time"),
        ("I <3 it :))) xD", "i <heart> it <happy> <laugh>"),
        ("I DON'T care", "<allcaps> i do not </allcaps> care"),
        ("it’s Ann’s, can’t, won't, shouldn't've", "it 's ann 's , can not , will not , should not have"),
        ("👨‍👩‍👧👍🏽❤️🇬🇷", "👨‍👩‍👧 👍🏽 ❤ 🇬🇷"),
        ("cafe\u0301 नमस्ते", "café नमस्ते"),
        ("#ilovethis #NoWay2020", "<hashtag> i love this </hashtag> <hashtag> no way <number> </hashtag>"),
        ("#café", "<hashtag> café </hashtag>"),
        ("sooooo goood?!?", "so <elongated> good <elongated> ? ! <repeated>"),
        ("*very* f**k", "very <emphasis> f**k <censored>"),
        ("$5-$10, 5% at 5pm on May 5, 2020", "<money> - <money> , <percent> at <time> on <date>"),
        ("@bob a@b.com www.x.org/a 555-123-4567 1,000.50", "<user> <email> <url> <phone> <number>"),
        ("<b> (see this): Windows XP", "<b> ( see this ) : windows xp"),
        ("tea &amp; cake &lt;3 I don&#39;t mind<br />ok", "tea & cake <heart> i do not mind <newline> ok"),
        ("don&amp;#x27;t&nbsp;go&lt;BR&gt;R&D; a&b", "do not go <newline> r & d ; a & b"),
        ("\nONE\r\n\r\nTWO\n", "<allcaps> one </allcaps> <newline> <allcaps> two </allcaps>"),
        ("a ﬂawless ｍｅａｌ, itâ€™s a cafÃ© ðŸ˜€ voilÃ  tout", "a flawless meal , it 's a café 😀 voilà tout"),
        ("won\u00adder&shy;ful", "wonderful"),
        (" \t\n\u200b\x00", ""),
    ],
)
def test_tokens(text, expected):
    assert " ".join(tokenize(text).words) == expected


def test_spans_point_at_what_was_typed():
    text = "I can’t, SOOO #badday"
    typed = [(token.text, text[token.start : token.end]) for token in tokenize(text).tokens]
    assert typed == [
        ("i", "I"), ("can", "ca"), ("not", "n’t"), (",", ","), ("<allcaps>", ""), ("so", "SOOO"), ("<elongated>", ""),
        ("</allcaps>", ""), ("<hashtag>", ""), ("bad", "bad"), ("day", "day"), ("</hashtag>", ""),
    ]  # fmt: skip


def test_spans_reach_over_what_was_repaired():
    text = "don&#39;t<br>won\u00adderful &lt;3"
    assert [text[token.start : token.end] for token in tokenize(text).tokens] == [
        "do", "n&#39;t", "", "won\u00adderful", "&lt;3",
    ]  # fmt: skip
    text = "ﬁne isnâ€™t ｏｋ"
    assert [text[token.start : token.end] for token in tokenize(text).tokens] == ["ﬁne", "is", "nâ€™t", "ｏｋ"]
    assert Tokenizer(pipeline=2)("ﬁne&amp;amp;b<br>c\nd").words == ("ﬁne", "&", "b", "c", "d")
    assert Tokenizer(pipeline=1)("a&amp;b<br>").words == ("a", "&", "amp", ";", "b", "<br>")


def test_agrees_with_ekphrasis_where_that_has_no_fault(monkeypatch):
    monkeypatch.setattr("colorama.init", lambda **options: None)  # it would wrap stdout for good
    from ekphrasis.classes.preprocessor import TextPreProcessor
    from ekphrasis.classes.tokenizer import SocialTokenizer
    from ekphrasis.dicts.emoticons import emoticons

    original = TextPreProcessor(
        mode="fast",
        normalize=["url", "email", "percent", "money", "phone", "user", "time", "date", "number"],
        annotate={"hashtag", "elongated", "allcaps", "repeated", "emphasis", "censored"},
        unpack_contractions=True,
        tokenizer=SocialTokenizer(lowercase=True).tokenize,
        dicts=[emoticons],
    )
    original.mode, original.unpack_hashtags, original.spell_corrector = "normal", True, spelling._corrector()
    original.spell_corrector.N = 1  # the total count, which only scales the odds
    original.segmenter = type("Segmenter", (), {"segment": staticmethod(lambda text: " ".join(spelling.segment(text)))})
    for text in (
        "CANT WAIT for the new season of #TwinPeaks!!! #davidlynch :)))",
        "@ann I didn't pay $10 for this, it was *really* baaaad :-( http://example.com/a",
        "We'll meet on Dec 3rd at 10:30, and 45% of the 12 guests won't come. Sh*t.",
    ):
        assert list(tokenize(text).words) == original.pre_process_doc(text)


def test_needs_no_network(monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    spelling._segmenter.cache_clear()
    spelling._corrector.cache_clear()
    assert tokenize("#offlinetest yesssss").words[1:5] == ("offline", "test", "</hashtag>", "yes")


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("7" * 50_000, 1),
        ("a" * 50_000, 2),
        ("aaabbbcccdddeeefffggghhhiiijjjkkklllmmmnnnoooppp", 2),
        ("#" + "ab" * 25_000, 3),
    ],
    ids=["digits", "letters", "elongations", "hashtag"],
)
def test_input_that_would_take_ekphrasis_hours(text, count):
    assert len(tokenize(text).tokens) == count


def test_refuses_a_text_past_the_limit():
    with pytest.raises(UserError, match="100,001 characters"):
        tokenize("a" * 100_001)


PIECES = [
    "#",
    "@",
    "'",
    "’",
    "n't",
    " ",
    "A",
    "ooo",
    "İ",
    "ß",
    "1",
    ":",
    ")",
    "!",
    "…",
    "*",
    "\u0301",
    "\ufe0f",
    "😀",
    "-",
    "&#39;",
    "&amp;",
    "\u00ad",
]
TEXTS = st.text() | st.lists(st.sampled_from(PIECES)).map("".join)


@given(TEXTS)
def test_spans_are_in_order_and_only_tags_are_empty(text):
    tokens = tokenize(text).tokens
    assert all(token.text and 0 <= token.start <= token.end <= len(text) for token in tokens)
    assert all(token.text in tokenizer.TAGS for token in tokens if token.start == token.end)
    assert all(before.end <= after.start for before, after in pairwise(tokens))
    covered = {position for token in tokens for position in range(token.start, token.end)}
    assert all(position in covered for position, character in enumerate(text) if character.isalnum())


@given(TEXTS, st.sets(st.integers(0, 8)))
def test_removing_tokens_keeps_the_others_on_their_characters(text, removed):
    whole = tokenize(text)
    rest = whole.without(removed)
    kept = [token for position, token in enumerate(whole.tokens) if position not in removed]
    assert [(t.text, rest.text[t.start : t.end]) for t in rest.tokens] == [
        (t.text, text[t.start : t.end]) for t in kept
    ]


@given(
    st.lists(st.sampled_from(["May", "May 5", "xD", "Dx", "U.S.", "www", "Word", "a", "5", "@", *"..,!?   "])).map(
        "".join
    )
)
def test_the_short_cuts_change_no_token(text):
    quick = Tokenizer()(text)
    with patch.object(tokenizer, "_ORDINARY", re.compile("(?!)")):
        assert Tokenizer()(text) == quick
    assert Tokenizer().finds_any(text) == bool(quick.tokens)
