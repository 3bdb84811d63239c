"""The unbiased (U-centred) squared distance covariance, exactly, and its jackknife.

With a and b the two distances, it is a function of four totals: of a(i, j) b(i, j), of a(i, j)
and of b(i, j) over all pairs, and of the product of each row's sum of a and its sum of b.
"""

from typing import NamedTuple, TypeVar

import numpy as np

from fairgate.arrays import Floats
from fairgate.metrics.dependence.spaces import Line, Space, Table

Total = TypeVar("Total", float, Floats)


class Jackknifed(NamedTuple):
    value: float
    without_each_row: Floats
    """For each entry, without one of its rows."""


def covariance(first: Space, second: Space) -> float:
    """Between two tables, or between a line and any space."""
    if isinstance(first, Table) and isinstance(second, Table):
        shape = len(first.distances), len(second.distances)
        cells = np.ravel_multi_index((first.cells, second.cells), shape)
        counts = np.bincount(cells, first.counts, shape[0] * shape[1]).reshape(shape)
        products = np.vdot(first.distances @ counts, counts @ second.distances)
        return _whole(float(products), first, second)
    if not isinstance(first, Line):
        assert isinstance(second, Line)
        return covariance(second, first)
    if first.order is not None:
        return covariance(first.reordered(first.order), second.reordered(first.order))
    (before,) = second.sums_before(first.counts[None])
    return _whole(2 * (first.counts * first.numbers) @ (2 * before - second.totals), first, second)


def jackknifed_covariance(score: Line, space: Space) -> Jackknifed:
    """The entries must be in order of score."""
    assert score.order is None
    numbers, counted = score.numbers, np.stack([score.counts, score.counts * score.numbers])
    before, scores_before = space.sums_before(counted)
    products = numbers * (2 * before - space.totals) - (2 * scores_before - space.sums(counted[1]))
    del before, scores_before, counted
    return _jackknifed(products, score, space)


def jackknifed_variance(space: Space) -> Jackknifed:
    return _jackknifed(space.squares(), space, space)


def _whole(products: float, first: Space, second: Space) -> float:
    a, b = first.counts * first.totals, second.totals
    return _u_centred(
        first.rows, float(products), float(a @ b), float(a.sum() * (first.counts @ b))
    )


def _jackknifed(products: Floats, first: Space, second: Space) -> Jackknifed:
    """`products` is each row's sum of a(i, j) b(i, j)."""
    a, b, counts = first.totals, second.totals, first.counts
    crossed = first.sums(counts * b)
    crossed += crossed if first is second else second.sums(counts * a)
    crossed += a * b
    crossed = (counts * a) @ b + products - crossed
    without = _u_centred(
        first.rows - 1,
        counts @ products - 2 * products,
        crossed,
        (counts @ a - 2 * a) * (counts @ b - 2 * b),
    )
    return Jackknifed(_whole(float(counts @ products), first, second), without)


def _u_centred(n: float, products: Total, crossed: Total, apart: Total) -> Total:
    return (products - 2 / (n - 2) * crossed + apart / ((n - 1) * (n - 2))) / (n * (n - 3))
