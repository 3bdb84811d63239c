"""Variance inflation factors.

A column of labels has Fox and Monette's generalised factor, to the power of one over its degrees
of freedom, which for a number is the ordinary 1 / (1 - R squared). The interval comes from each
row's influence on the factor's logarithm, so it does not assume normal inputs.
"""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import ndtr, ndtri
from threadpoolctl import threadpool_limits

from fairgate.arrays import Array, Floats
from fairgate.errors import DataError
from fairgate.metrics.catalogue.collinearity import VifOptions
from fairgate.metrics.estimates import Interval, Levels, Measurement
from fairgate.metrics.vif_design import Design, Moments, merged
from fairgate.parts.memory import return_freed_memory
from fairgate.summaries.batch import Batch
from fairgate.summaries.summaries import Summaries

TABLE_CELLS = 1 << 22
"""Each group has a table of products. Groups take as many turns as keep those within this."""
_CACHED_CELLS = 1 << 16
# Added to each unit variance, so that an exact combination has a huge factor and not none.
_RIDGE = 1e-9
_NO_VARIANCE = 1e-10
_LEAST_COMPLETE_SHARE = 0.5


def vif(summaries: Summaries, options: VifOptions) -> Measurement:
    dataset = summaries.portfolio.outline.dataset
    names = list(options.inputs or dataset.features)
    if len(names) < 2:
        raise DataError(
            f"{dataset.name}: vif compares a model's inputs, and there are not two of them. Name "
            "a `model`, or list columns in the check: `inputs: [income, debt]`."
        )
    return_freed_memory()
    design, count = Design(dataset, names), len(summaries.groups)
    size = max(TABLE_CELLS // design.height**2, 1)
    blocks = (range(start, min(start + size, count)) for start in range(0, count, size))
    # Parts have a thread each already, and BLAS's own threads would spin waiting for their cores.
    with threadpool_limits(1, "blas"):
        measured = zip(*(_measure(summaries, design, block) for block in blocks), strict=True)
    logarithms, errors, parts, rows = map(np.concatenate, measured)
    return Measurement([_Largest(names, logarithms, errors, parts, rows, summaries.groups.rows)])


def _measure(summaries: Summaries, design: Design, groups: range) -> list[Floats]:
    """For those groups: the factors' logarithms and errors, the parts that vary, and the rows."""
    moments = summaries.reduce(partial(design.moments, groups=groups), merged, with_inputs=True)
    shape = len(groups), len(design.spans)
    logarithms, (parts, rows, weights) = np.full(shape, np.nan), np.zeros((3, len(groups)))
    fits: dict[int, _Fit] = {}
    while moments:
        group, own = moments.popitem()
        fits[group] = fit = _Fit.of(own, design.spans)
        at = group - groups.start
        logarithms[at], parts[at] = fit.logarithms, len(fit.to_residuals)
        rows[at], weights[at] = own.rows, own.products[0, 0]

    def squared_influences(batch: Batch) -> list[Floats]:
        sums = np.zeros(shape)
        for group, values, weight in design.complete_rows(batch, groups):
            sums[group - groups.start] += fits[group].squared_influences(values, weight)
        return [sums]

    (squares,) = summaries.total(squared_influences, with_inputs=True)
    return [logarithms, np.sqrt(squares) / weights[:, None], parts, rows]


@dataclass(frozen=True)
class _Fit:
    """One group's inputs, each turned into uncorrelated parts of unit variance."""

    logarithms: Floats
    """Of each input's factor. NaN for one that does not vary."""
    to_parts: csr_array
    to_residuals: Floats
    averaging: csr_array
    """From parts to inputs."""

    @classmethod
    def of(cls, own: Moments, spans: list[slice]) -> "_Fit":
        moments = own.products / own.products[0, 0]
        covariance = moments - np.outer(moments[0], moments[0])
        blocks = [_whitening(covariance[s, s], moments[s, s].trace()) for s in spans]
        whiten = _diagonal([np.zeros((0, 1)), *blocks])
        sparse = csr_array(whiten)
        precision = np.linalg.inv(sparse @ (sparse @ covariance).T + _RIDGE * np.eye(len(whiten)))
        sizes = np.array([len(block) for block in blocks])
        own_blocks = [precision[a:b, a:b] for a, b in pairwise([0, *sizes.cumsum()])]
        logarithms = np.array([np.linalg.slogdet(block)[1] for block in own_blocks]) / sizes
        whiten[:, 0] = -whiten @ (moments[0] + own.origin)
        to_residuals = csr_array(_diagonal([_whitening(b, 0) for b in own_blocks])) @ precision
        averaging = np.repeat(np.eye(len(sizes)), sizes, axis=1) / np.repeat(sizes, sizes)
        return cls(np.maximum(logarithms, 0), csr_array(whiten), to_residuals, csr_array(averaging))

    def squared_influences(self, values: Floats, weight: Floats) -> Floats:
        """A row adds to an input's variance, and to what the other inputs leave unexplained."""
        sums, size = np.zeros(len(self.logarithms)), _CACHED_CELLS // len(values)
        for start in range(0, len(weight), size):
            rows = slice(start, start + size)
            parts = self.to_parts @ values[:, rows]
            residuals = self.to_residuals @ parts
            np.square(parts, out=parts)
            parts -= np.square(residuals, out=residuals)
            influences = self.averaging @ parts
            sums += np.square(influences, out=influences) @ weight[rows] ** 2
        return sums


def _diagonal(blocks: list[Floats]) -> Floats:
    """As SciPy's `block_diag`, which takes longer over 200 blocks than the rest of a fit."""
    matrix, row, column = np.zeros(np.sum([each.shape for each in blocks], axis=0)), 0, 0
    for block in blocks:
        height, width = block.shape
        matrix[row : row + height, column : column + width] = block
        row, column = row + height, column + width
    return matrix


def _whitening(covariance: Floats, size: float) -> Floats:
    if len(covariance) == 1:
        return 1 / np.sqrt(covariance) if covariance[0, 0] > _NO_VARIANCE * size else covariance[:0]
    variances, directions = np.linalg.eigh(covariance)
    varies = variances > _NO_VARIANCE * size
    whitening: Floats = (directions[:, varies] / np.sqrt(variances[varies])).T
    return whitening


class _Largest(Levels):
    def __init__(
        self,
        names: list[str],
        logarithms: Floats,
        errors: Floats,
        parts: Floats,
        rows: Floats,
        all_rows: Array,
    ) -> None:
        self._names, self._errors, self.rows, self._all_rows = names, errors, rows, all_rows
        self._logarithms, self._parts = logarithms, parts
        self._logarithms[(~np.isnan(self._logarithms)).sum(axis=1) < 2] = np.nan
        self._logarithms[self._parts + 1 >= rows] = np.nan

    def interval(self, z: float) -> Interval:
        """The largest of many estimates is biased upwards, so the low end allows for them all."""
        corrected = -ndtri(ndtr(-z) / len(self._names)) if z else 0
        # Even unrelated columns explain a little of one another, by chance.
        by_chance = -np.log1p(-self._parts / self.rows)[:, None] if z else 0
        low = np.maximum(self._logarithms - corrected * self._errors - by_chance, 0)
        ends = (self._logarithms, low, self._logarithms + z * self._errors)
        return Interval(*(np.exp(np.fmax.reduce(end, axis=1)) for end in ends))

    def details(self, group: int) -> dict[str, Any]:
        return {"factors": self._factors(group)}

    def describe(self, group: int) -> str:
        if not (factors := self._factors(group)):
            return ""
        name = max(factors, key=factors.__getitem__)
        return f"the other inputs explain {1 - 1 / factors[name]:.1%} of {name!r}"

    def doubt(self, group: int) -> str | None:
        if self.rows[group] < _LEAST_COMPLETE_SHARE * self._all_rows[group]:
            return "Most rows have a blank input. List the check's `inputs` without it."
        if not self._factors(group):
            return "It needs two inputs that vary, and more rows than numbers and categories."
        return None

    def _factors(self, group: int) -> dict[str, float]:
        factors = zip(self._names, np.exp(self._logarithms[group]).tolist(), strict=True)
        return {name: factor for name, factor in factors if not np.isnan(factor)}
