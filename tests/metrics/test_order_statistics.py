"""Order statistics found in passes, against a plain sort."""

from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairgate.parts.local import LocalParts
from fairgate.summaries import distribution
from fairgate.summaries.distribution import Distribution

numbers = st.floats() | st.sampled_from([0.0, -0.0, 1.0]) | st.floats(1, 1 + 1e-13)
columns = st.lists(numbers, min_size=1, max_size=80).map(lambda some: np.array([*some, 1.0]))


def in_pieces(values, count):
    return Distribution.of(LocalParts.of(lambda: np.array_split(values, count)))


@given(columns, st.integers(1, 5), st.integers(2, 40))
def test_every_rank_is_exact_whatever_the_parts_and_the_budget(values, parts, budget):
    in_order = np.sort(values[~np.isnan(values)])
    ranks = np.arange(0, len(in_order), 3)
    with patch.object(distribution, "MOST_BINS", budget):
        found = in_pieces(values, parts)
        value, below, rows = found.at(ranks)
        assert found.bins.low.tolist() == in_pieces(values[::-1], 1).bins.low.tolist()
    assert value.tolist() == in_order[ranks].tolist()
    assert below.tolist() == [np.sum(in_order < each) for each in value]
    assert rows.tolist() == [np.sum(in_order == each) for each in value]


@given(columns, st.integers(1, 5), st.integers(2, 8))
def test_even_edges_are_the_nearest_that_ties_allow(values, parts, bands):
    known = values[~np.isnan(values)]
    expected = starts = np.unique(known)[1:]
    if len(starts) >= bands:
        below = np.array([np.sum(known < each) for each in starts])
        misses = [np.abs(below * bands - len(known) * band) for band in range(1, bands)]
        expected = np.unique(starts[np.argmin(misses, axis=1)])
    with patch.object(distribution, "MOST_BINS", 8):
        assert in_pieces(values, parts).even_edges(bands).tolist() == expected.tolist()


@pytest.mark.parametrize(("digits", "most_passes"), [(3, 1), (15, 2)])
def test_a_thousand_ranks_take_few_passes(digits, most_passes):
    values, passes = np.random.default_rng(0).lognormal(size=300_000).round(digits), []
    parts = LocalParts.of(lambda: passes.append(1) or np.array_split(values, 3))
    found = Distribution.of(parts).at(np.arange(0, 300_000, 300))
    assert found.value.tolist() == np.sort(values)[::300].tolist()
    assert len(passes) == most_passes


def test_single_precision_is_ranked_too():
    assert in_pieces(np.float32([3, -1, 2]), 2).at(np.arange(3)).value.tolist() == [-1, 2, 3]
