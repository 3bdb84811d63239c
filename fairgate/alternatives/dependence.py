"""The squared distance covariance of predictions and attributes, as a penalty on all rows."""

from collections.abc import Mapping
from itertools import combinations
from typing import Literal, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fairgate.alternatives.penalties import Penalty
from fairgate.alternatives.rows import group_codes, numbers, require_rows
from fairgate.arrays import Floats, Ints
from fairgate.data.attributes import Protected
from fairgate.errors import DataError, suggest
from fairgate.metrics.dependence.covariance import covariance
from fairgate.metrics.dependence.geometry import Axis, lay_out
from fairgate.metrics.dependence.spaces import Line

Form = Literal["ccdcov", "marginals", "jdcov"]


class DependencePenalty(Penalty):
    """The gate's `ccdcov`, or the sum of its marginals, or `jdcov`, which has the sum's gradient.

    `attributes` is a data frame or a mapping of columns. Numbers are quantities, so give codes
    as text or as pandas categories.
    """

    def __init__(
        self, attributes: Mapping[str, ArrayLike] | pd.DataFrame, *, form: Form = "ccdcov"
    ) -> None:
        if form not in get_args(Form):
            raise DataError(f"unknown form {form!r}. {suggest(form, get_args(Form))}")
        axes = [_axis(str(name), column) for name, column in attributes.items()]
        self._size = len(axes[0].codes) if axes else 0
        if self._size < 4:
            raise DataError("`attributes` has no column, or under 4 rows. Give more.")
        for axis in axes:
            require_rows(axis.codes.shape, axis.attribute.name, self._size)
        parts = [axes] if form == "ccdcov" else [[axis] for axis in axes]
        self._spaces = [lay_out(part).space for part in parts]
        pairs = combinations(self._spaces, 2) if form == "jdcov" else ()
        self._among_attributes = sum(covariance(*pair) for pair in pairs)

    def value(self, prediction: ArrayLike) -> float:
        line = Line(numbers(prediction, "prediction", self._size))
        return sum(covariance(line, space) for space in self._spaces) + self._among_attributes

    def gradient(self, prediction: ArrayLike) -> Floats:
        """Each row's sum of U-centred distances to the rows below it, less that to those above."""
        n, scores = self._size, numbers(prediction, "prediction", self._size)
        totals = np.asarray(sum(space.totals for space in self._spaces))
        own = totals / (n - 2) - totals.sum() / ((n - 1) * (n - 2))
        orders, signed = _orders(scores), np.zeros(n)
        for order in orders:
            ones, ranked = np.ones((1, n)), totals[order]
            before = sum(space.reordered(order).sums_before(ones)[0] for space in self._spaces)
            totals_apart = 2 * np.cumsum(ranked) - ranked - totals.sum()
            rows_apart = 2 * np.arange(n) - (n - 1)
            signed[order] += 2 * before - ranked - totals_apart / (n - 2) - own[order] * rows_apart
        return signed * (2 / len(orders) / (n * (n - 3)))


def _orders(scores: Floats) -> list[Ints]:
    """Trees give many ties. Taking each run both ways round makes a tie count for nothing."""
    order = np.argsort(scores)
    starts = np.flatnonzero(np.diff(scores[order], prepend=-np.inf))
    if len(starts) == len(scores):
        return [order]
    lengths = np.diff(starts, append=len(scores))
    return [order, order[np.repeat(2 * starts + lengths - 1, lengths) - np.arange(len(scores))]]


def _axis(name: str, column: ArrayLike) -> Axis:
    codes, series = group_codes(column, name), pd.Series(column)
    quantity = np.asarray(series.astype(float), np.float64) if series.dtype.kind in "iuf" else None
    if quantity is not None and np.isinf(quantity).any():
        raise DataError(f"`{name}` is infinite in some rows. Correct or blank those.")
    unnamed = [""] * (int(codes.max()) + 1)
    return Axis.of(Protected(name, "attributes", codes, unnamed, quantity=quantity), slice(None))
