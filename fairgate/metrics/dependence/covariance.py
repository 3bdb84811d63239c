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


def covariance(first: Space, second: Space) -> float:
    """Between two tables, or between a line and any space."""
    if isinstance(first, Table) and isinstance(second, Table):
        shape = len(first.distances), len(second.distances)
        cells = np.ravel_multi_index((first.cells, second.cells), shape)
        counts = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
        products = np.vdot(first.distances @ counts, counts @ second.distances)
        return _whole(float(products), first, second)
    if not isinstance(first, Line):
        assert isinstance(second, Line)
        return covariance(second, first)
    if first.order is not None:
        return covariance(first.reordered(first.order), second.reordered(first.order))
    (before,) = second.sums_before(np.ones((1, first.size)))
    return _whole(2 * first.numbers @ (2 * before - second.totals), first, second)


def jackknifed_covariance(score: Line, space: Space) -> Jackknifed:
    """The rows must be in order of score."""
    assert score.order is None
    numbers = score.numbers
    before, scores_before = space.sums_before(np.stack([np.ones(score.size), numbers]))
    products = numbers * (2 * before - space.totals) - (2 * scores_before - space.sums(numbers))
    del before, scores_before
    return _jackknifed(products, score, space)


def jackknifed_variance(space: Space) -> Jackknifed:
    return _jackknifed(space.squares(), space, space)


def _whole(products: float, first: Space, second: Space) -> float:
    a, b = first.totals, second.totals
    return _u_centred(first.size, float(products), float(a @ b), float(a.sum() * b.sum()))


def _jackknifed(products: Floats, first: Space, second: Space) -> Jackknifed:
    """`products` is each row's sum of a(i, j) b(i, j)."""
    a, b = first.totals, second.totals
    crossed = first.sums(b)
    crossed += crossed if first is second else second.sums(a)
    crossed += a * b
    crossed = a @ b + products - crossed
    without = _u_centred(
        first.size - 1,
        products.sum() - 2 * products,
        crossed,
        (a.sum() - 2 * a) * (b.sum() - 2 * b),
    )
    return Jackknifed(_whole(products.sum(), first, second), without)


def _u_centred(n: int, products: Total, crossed: Total, apart: Total) -> Total:
    return (products - 2 / (n - 2) * crossed + apart / ((n - 1) * (n - 2))) / (n * (n - 3))
