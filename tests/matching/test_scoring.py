"""Words, nearest neighbours and the competition between pairs."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from semantic.matching.candidates import Candidates, nearest
from semantic.matching.scoring import compete
from semantic.matching.words import split_words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("maxHTTPRetries_v2", "max http retries v 2"),
        ("imageURLs", "image urls"),
        ("speech-to-text", "speech to text"),
        ("Peyer's patch", "peyer patch"),
        ("La Tène", "la tene"),
        ("文本", "文 本"),
    ],
)
def test_names_are_split_into_words(text, words):
    assert split_words(text) == tuple(words.split())


@given(st.sets(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1), st.randoms())
def test_a_terms_probabilities_never_add_up_to_much_more_than_one(pairs, chance):
    candidates = Candidates.of(pairs)
    probabilities = compete(np.array([chance.uniform(-8, 8) for _ in pairs]), candidates)
    for terms in candidates.rows, candidates.columns:
        assert np.bincount(terms, probabilities).max() < 1.1


def test_a_rival_that_is_taken_elsewhere_does_not_count():
    alone, contested, freed = (
        compete(np.array(odds), Candidates.of([(0, 0), (1, 0), (1, 1)]))[0]
        for odds in ([2.0, -20, -20], [2.0, 2, -20], [2.0, 2, 12])
    )
    assert contested == pytest.approx(np.e**2 / (1 + 2 * np.e**2), abs=1e-3)
    assert freed == pytest.approx(alone, abs=1e-3)


def test_blocks_find_the_neighbours_that_the_full_matrix_has():
    ones, others = np.random.default_rng(1).random((2, 2100, 4))
    every = np.arange(2100)
    full = ones @ others.T
    expected = {pair for row in every for pair in product([row], np.argsort(-full[row])[:2])}
    expected |= {pair for column in every for pair in product(np.argsort(-full[:, column])[:2], [column])}
    assert set(nearest(ones, others, every, every, 2)) == expected
