"""Variance inflation factors.

A column of labels has Fox and Monette's generalised factor, to the power of one over its degrees
of freedom, which for a number is the ordinary 1 / (1 - R squared). The interval comes from each
row's influence on the factor's logarithm, so it does not assume normal inputs.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.linalg import block_diag
from scipy.special import ndtr, ndtri

from fairgate.arrays import Array, Floats
from fairgate.errors import DataError
from fairgate.metrics.catalogue.collinearity import VifOptions
from fairgate.metrics.estimates import Interval, Levels, Measurement
from fairgate.models.inputs import is_quantity, read_numbers
from fairgate.summaries.batch import Batch
from fairgate.summaries.summaries import Summaries

MOST_COLUMNS = 500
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
    design = _Design(summaries, names)
    rows, products = summaries.total(design.products, with_inputs=True)
    fits = [_Fit.of(each, design.spans) for each in products]

    def squared_influences(batch: Batch) -> list[Floats]:
        sums = np.zeros((batch.group_count, len(names)))
        for group, values, weight in design.complete_rows(batch):
            sums[group] = fits[group].influences(values) ** 2 @ weight**2
        return [sums]

    (squares,) = summaries.total(squared_influences, with_inputs=True)
    errors = np.sqrt(squares) / products[:, :1, 0]
    return Measurement([_Largest(names, fits, errors, rows, summaries.groups.rows)])


class _Design:
    """A row of ones, a row for each number, and a row of zeros and ones for each label."""

    def __init__(self, summaries: Summaries, names: Sequence[str]) -> None:
        dataset, self._names = summaries.portfolio.outline.dataset, names
        numbers = [name for name in names if is_quantity(dataset, name)]
        # Centred, so that the sums of squares keep their precision.
        firsts = summaries.reduce(partial(_firsts, names=numbers), _earlier, with_inputs=True)
        self._origins = dict(zip(numbers, np.nan_to_num(firsts).tolist(), strict=True))
        self.spans: list[slice] = []
        self._height = 1
        for name in names:
            height = 1 if name in numbers else len(dataset.common_labels(name).names)
            self.spans.append(slice(self._height, self._height + height))
            self._height += height
        if self._height - 1 > MOST_COLUMNS:
            raise DataError(
                f"{dataset.name}: vif takes at most {MOST_COLUMNS} numbers and categories, and "
                f"these inputs have {self._height - 1:,}. List fewer as the check's `inputs`."
            )

    def complete_rows(self, batch: Batch) -> Iterator[tuple[int, Floats, Floats]]:
        """Each group's values and weights."""
        values = np.ones((self._height, len(batch.group)))
        for name, span in zip(self._names, self.spans, strict=True):
            if name in self._origins:
                values[span] = _numbers(batch, name) - self._origins[name]
            else:
                values[span] = (
                    batch.labels(name).codes == np.arange(span.stop - span.start)[:, None]
                )
        complete = np.isfinite(values).all(axis=0)
        for group in np.flatnonzero(np.bincount(batch.group[complete])).tolist():
            chosen = complete & (batch.group == group)
            yield group, values if chosen.all() else values[:, chosen], batch.weight[chosen]

    def products(self, batch: Batch) -> list[Floats]:
        rows = np.zeros(batch.group_count)
        products = np.zeros((batch.group_count, self._height, self._height))
        for group, values, weight in self.complete_rows(batch):
            rows[group], products[group] = len(weight), values * weight @ values.T
        return [rows, products]


def _numbers(batch: Batch, name: str) -> Floats:
    return batch.take(batch.book.read(read_numbers, name))


def _firsts(batch: Batch, names: list[str]) -> Floats:
    """Each column's first finite number, or NaN."""
    columns = (np.append(_numbers(batch, name), np.nan) for name in names)
    firsts = np.array([each[np.isfinite(each).argmax()] for each in columns])
    return np.where(np.isfinite(firsts), firsts, np.nan)


def _earlier(first: Floats, second: Floats) -> Floats:
    return np.where(np.isnan(first), second, first)


@dataclass(frozen=True)
class _Fit:
    """One group's inputs, each turned into uncorrelated parts of unit variance."""

    logarithms: Floats
    """Of each input's factor. NaN for one that does not vary."""
    to_parts: Floats
    to_residuals: Floats
    averaging: Floats
    """From parts to inputs."""

    @classmethod
    def of(cls, products: Floats, spans: list[slice]) -> "_Fit":
        moments = np.nan_to_num(products / products[0, 0])
        covariance = moments - np.outer(moments[0], moments[0])
        blocks = [_whitening(covariance[s, s], np.trace(moments[s, s])) for s in spans]
        whiten = block_diag(np.zeros((0, 1)), *blocks)
        precision = np.linalg.inv(whiten @ covariance @ whiten.T + _RIDGE * np.eye(len(whiten)))
        sizes = np.array([len(block) for block in blocks])
        owns = np.arange(len(spans))[:, None] == np.repeat(np.arange(len(spans)), sizes)
        own_blocks = [precision[np.ix_(own, own)] for own in owns]
        logarithms = np.array([np.linalg.slogdet(block)[1] for block in own_blocks]) / sizes
        whiten[:, 0] = -whiten @ moments[0]
        to_residuals = block_diag(*(_whitening(block, 0) for block in own_blocks)) @ precision
        return cls(np.maximum(logarithms, 0), whiten, to_residuals, owns / sizes[:, None])

    def influences(self, values: Floats) -> Floats:
        """A row adds to an input's variance, and to what the other inputs leave unexplained."""
        parts = self.to_parts @ values
        return self.averaging @ (parts**2 - (self.to_residuals @ parts) ** 2)


def _whitening(covariance: Floats, size: float) -> Floats:
    variances, directions = np.linalg.eigh(covariance)
    varies = variances > _NO_VARIANCE * size
    whitening: Floats = (directions[:, varies] / np.sqrt(variances[varies])).T
    return whitening


class _Largest(Levels):
    def __init__(
        self, names: list[str], fits: list[_Fit], errors: Floats, rows: Floats, all_rows: Array
    ) -> None:
        self._names, self._errors, self.rows, self._all_rows = names, errors, rows, all_rows
        self._logarithms = np.array([fit.logarithms for fit in fits])
        self._parts = np.array([len(fit.to_parts) for fit in fits])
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
