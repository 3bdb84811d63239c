"""The sums that avoid the matrix of all pairs, against that matrix."""

from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from fairgate.metrics.dependence import spaces
from fairgate.metrics.dependence.covariance import (
    covariance,
    jackknifed_covariance,
    jackknifed_variance,
)
from fairgate.metrics.dependence.mixed import Mixed
from fairgate.metrics.dependence.spaces import Line, Table
from tests.dependent_books import by_definition

seeds = st.integers(0, 10_000)


def table(random, rows, count):
    points, cells = random.random((count, 2)), random.integers(count, size=rows)
    return Table(cells, cdist(points, points)), cdist(points[cells], points[cells])


def line(random, rows, count):
    numbers = random.random(count)[random.integers(count, size=rows)]
    return Line(numbers), np.abs(numbers[:, None] - numbers)


def mixed(random, rows, count):
    labels, places = np.array([[0, 0], [0, 1], [1, 0], [2, 1]]), random.random((count, 1))
    kinds, cells = random.permutation(rows) % 4, random.integers(count, size=rows)
    distances = np.sqrt(np.add.outer([2, 1, 0], cdist(places, places) ** 2))
    mismatches = 2 * cdist(labels[kinds], labels[kinds], "hamming")
    matrix = np.sqrt(mismatches + cdist(places[cells], places[cells]) ** 2)
    return Mixed(kinds, labels, cells, distances), matrix


kinds = st.sampled_from([table, line, mixed])


@given(seeds, kinds, kinds, st.integers(5, 200), st.integers(1, 90), st.integers(7, 300))
def test_covariance_is_exact_whatever_the_ties_and_chunks(seed, one, other, rows, count, chunk):
    random = np.random.default_rng(seed)
    one = line if mixed in (one, other) else one
    (first, a), (second, b) = one(random, rows, 12), other(random, rows, count)
    with patch.object(spaces, "_CHUNK_ROWS", chunk):
        assert covariance(first, second) == pytest.approx(by_definition(a, b), abs=1e-12)


@given(seeds, kinds, st.integers(6, 40), st.integers(2, 50))
def test_the_jackknife_is_what_leaving_out_each_row_gives(seed, kind, rows, count):
    random = np.random.default_rng(seed)
    score, (space, b) = np.sort(random.integers(9, size=rows) / 3), kind(random, rows, count)
    a = np.abs(score[:, None] - score)
    for found, first, second in (
        (jackknifed_covariance(Line(score), space), a, b),
        (jackknifed_variance(Line(score)), a, a),
        (jackknifed_variance(space), b, b),
    ):
        others = [np.ix_(kept, kept) for kept in ~np.eye(rows, dtype=bool)]
        expected = [by_definition(first[each], second[each]) for each in others]
        assert found.without_each_row == pytest.approx(expected, abs=1e-11)
        assert found.value == pytest.approx(by_definition(first, second), abs=1e-12)


@given(seeds, kinds, st.integers(6, 40), st.integers(2, 50))
def test_an_entry_with_a_count_is_as_so_many_rows(seed, kind, rows, count):
    random = np.random.default_rng(seed)
    score, (space, _) = np.sort(random.integers(9, size=rows) / 3), kind(random, rows, count)
    counts = random.integers(1, 5, rows)
    each_row = np.repeat(np.arange(rows), counts)
    repeated = Line(score[each_row]), space.reordered(each_row)
    space.counts = counts.astype(float)
    counted = Line(score, space.counts), space.reordered(np.arange(rows))
    assert covariance(*counted) == pytest.approx(covariance(*repeated), abs=1e-12)
    for found, expected in (
        (jackknifed_covariance(*counted), jackknifed_covariance(*repeated)),
        *zip(map(jackknifed_variance, counted), map(jackknifed_variance, repeated), strict=True),
    ):
        without = found.without_each_row[each_row]
        assert without == pytest.approx(expected.without_each_row, abs=1e-11)
        assert found.value == pytest.approx(expected.value, abs=1e-12)


def test_numbers_far_from_zero_lose_nothing():
    first, second = np.random.default_rng(0).integers(50, size=(2, 300)).astype(float)
    near = covariance(Line(first), Line(first + second))
    assert covariance(Line(first + 1e10), Line(first + second + 1e10)) == pytest.approx(near)
