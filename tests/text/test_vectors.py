"""The default word vectors."""

import numpy as np
import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st

from condattn.core.storage import size_on_disk
from condattn.text.vector_choice import word_vectors


def matrix(*words):
    return word_vectors("condattn-en").matrix(words).astype(float)


def test_they_are_the_released_table_and_fit_in_the_repository():
    assert word_vectors("condattn-en").fingerprint == "459eff97dcb911db"  # which stored models name
    assert size_on_disk(ROOT / "condattn/resources/condattn-en") < 25_000_000


@given(st.text(min_size=1, max_size=80))
def test_every_word_has_a_vector_of_one_length(word):
    assert np.sqrt(np.square(matrix(word)).mean()) == pytest.approx(0.25, abs=0.001)


@pytest.mark.parametrize(
    ("word", "near", "far"),
    [
        ("superb", "excellent", "tuesday"),
        ("😡", "😠", "🍕"),
        ("heartbrokenly", "sad", "table"),
        ("Dog", "puppy", "tax"),
    ],
)
def test_like_words_lie_close(word, near, far):
    own, *others = matrix(word, near, far)
    assert own @ others[0] > own @ others[1] + 0.1 * own @ own
