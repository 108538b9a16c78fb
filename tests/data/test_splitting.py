from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from condattn.data.records import Split
from condattn.data.splitting import balanced_sample_of, hold_out


def pairs(split):
    return list(zip(split.texts, split.labels, strict=True))


def test_a_balanced_sample_takes_as_many_of_each_class_while_they_last():
    rows = Split.of((f"text {i}", (i >= 80) + (i >= 96)) for i in range(100))
    small, large = (balanced_sample_of(rows, size) for size in (9, 24))
    assert Counter(small.labels) == {0: 3, 1: 3, 2: 3} and Counter(large.labels) == {0: 10, 1: 10, 2: 4}
    assert set(pairs(small)) < set(pairs(large)) < set(pairs(rows))


def test_every_class_gives_its_share():
    rest, held = hold_out(Split.of((f"text {i}", int(i >= 900)) for i in range(1000)), 0.2)
    assert Counter(held.labels) == {0: 180, 1: 20}
    assert Counter(rest.labels) == {0: 720, 1: 80}


def test_the_choice_is_fixed_and_ignores_the_order_of_rows():
    rows = [(f"text {i}", 0) for i in range(10)]
    lowest_hashes = ("text 0", "text 6", "text 9")
    assert hold_out(Split.of(rows), 0.3)[1].texts == lowest_hashes
    assert hold_out(Split.of(reversed(rows)), 0.3)[1].texts == lowest_hashes[::-1]


@pytest.mark.parametrize("share", [0.01, 0.99])
def test_a_tiny_class_lands_on_both_sides(share):
    rest, held = hold_out(Split.of([("a", 0), ("b", 0), ("alone", 1)]), share)
    assert (sorted(rest.labels), held.labels) == ([0, 1], (0,))


def test_a_much_repeated_text_does_not_swamp_the_held_side():
    _, held = hold_out(Split.of([("again", 0)] * 50 + [(f"text {i}", 0) for i in range(50)]), 0.1)
    assert len(set(held.texts)) == len(held) == 10


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(st.lists(st.tuples(st.text("aAb \n", max_size=4), st.integers(0, 2))), st.floats(0.05, 0.95))
def test_no_row_is_lost_and_no_text_is_on_both_sides(rows, share):
    rest, held = hold_out(Split.of(rows), share)
    assert sorted(pairs(rest) + pairs(held)) == sorted(rows)
    left, right = ({"".join(text.lower().split()) for text in side.texts} for side in (rest, held))
    assert not left & right
