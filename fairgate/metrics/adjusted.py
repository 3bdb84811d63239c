"""The gap between groups that is left after controls, by linear regression with robust errors."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np

from fairgate.arrays import Array, Bools, Floats, Ints
from fairgate.data.dataset import Dataset
from fairgate.errors import DataError
from fairgate.metrics.catalogue.decisions import AdjustedOptions
from fairgate.metrics.estimates import Comparison, Interval, Measurement
from fairgate.metrics.means import Noise
from fairgate.metrics.rates import one_decision
from fairgate.parts.parts import added
from fairgate.summaries.batch import Batch
from fairgate.summaries.summaries import Summaries
from fairgate.summaries.tally import tally

MAX_TERMS = 200
CELLS_AT_ONCE = 1 << 20
_MOST_INCOMPLETE = 0.05


def adjusted_difference(summaries: Summaries, options: AdjustedOptions) -> Measurement:
    of_decision = options.subject(summaries.policy) == "decision"
    design = _Design(summaries.portfolio.outline.dataset, options.controls, of_decision)
    obstacle = one_decision(summaries.shared(tally)) if of_decision else None
    return Measurement([_AdjustedGap(summaries, design)], obstacle=obstacle)


class _Design:
    """Builds the regression's columns. A control made of labels becomes one column a label."""

    def __init__(self, dataset: Dataset, controls: list[str], of_decision: bool) -> None:
        self.of_decision = of_decision
        self._numbers = [name for name in controls if dataset.holds_numbers(name)]
        self._labels = [name for name in controls if name not in self._numbers]
        levels = (len(dataset.common_labels(name).names) - 1 for name in self._labels)
        terms = len(self._numbers) + sum(levels)
        if terms > MAX_TERMS:
            raise DataError(
                f"{dataset.name}: the controls {', '.join(controls)} make {terms:,} terms, and the "
                f"limit is {MAX_TERMS}. Merge their labels, or check for text among numbers."
            )
        self._height = terms + 1

    def total(self, sums: Callable[[Batch], list[Array]], batch: Batch) -> list[Array]:
        """Over pieces of the batch, so that many terms take no more memory than few."""
        return reduce(added, map(sums, _pieces(batch, CELLS_AT_ONCE // self._height)))

    def of(self, batch: Batch) -> tuple[Floats, Floats]:
        """The controls and then the response, one to a row, and the weights: 0 if incomplete."""
        terms, row = np.empty((self._height, len(batch.group))), len(self._numbers)
        for at, name in enumerate(self._numbers):
            terms[at] = batch.numbers(name)
        complete: Bools = np.asarray(np.isfinite(terms[:row]).all(axis=0))
        for labels in map(batch.labels, self._labels):
            complete &= ~labels.rows_with([labels.find("")])
            levels = np.arange(1, len(labels.names))
            terms[row : row + len(levels)] = labels.codes == levels[:, None]
            row += len(levels)
        terms[: len(self._numbers), ~complete] = 0
        terms[-1] = batch.favoured if self.of_decision else batch.score
        weight = batch.weight * complete
        return terms, weight if self.of_decision else weight * batch.exposure


def _pieces(batch: Batch, size: int) -> Iterator[Batch]:
    rows = batch.positions
    if isinstance(rows, slice):
        first, end, _ = rows.indices(len(batch.codes))
        pieces = [slice(at, min(at + size, end)) for at in range(first, end, size)]
        return (replace(batch, positions=piece) for piece in pieces)
    return (
        replace(batch, positions=piece) for piece in np.array_split(rows, len(rows) // size + 1)
    )


class _AdjustedGap(Comparison):
    """One regression with an intercept for each group, fitted on deviations from their means."""

    parity = 0

    def __init__(self, summaries: Summaries, design: _Design) -> None:
        self._design, self._all_rows = design, summaries.groups.rows
        self.rows, weight, squares, totals = summaries.total(partial(design.total, self._totals))
        self._means = np.nan_to_num(totals / weight)
        controls = self._means[:-1] - (self._means[:-1] @ weight / weight.sum())[:, None]

        (products,) = summaries.total(partial(design.total, self._products))
        # Scaled, so that a control in millions does not make one in fractions look redundant.
        spread = np.diag(products)[:-1] + controls**2 @ weight
        is_constant = spread <= 1e-24 * self._means[:-1] ** 2 @ weight
        scale = np.where(is_constant, 0, 1 / np.sqrt(spread))
        scaled = products[:-1, :-1] * np.outer(scale, scale)
        values, vectors = np.linalg.eigh(scaled)
        kept = values > 1e-10
        inverse = np.outer(scale, scale) * (vectors[:, kept] / values[kept] @ vectors[:, kept].T)
        self._slopes = inverse @ products[:-1, -1]
        self._levels = np.where(self.rows > 0, self._means[-1] - self._slopes @ controls, np.nan)
        # A gap along a control that never varies within groups cannot be told from the group.
        self._confounded = vectors[:, ~kept].T @ (controls * scale[:, None]) * np.sqrt(weight.sum())

        second, third, cross, meat = summaries.total(partial(design.total, self._residuals))
        rows = self.rows.sum()
        correction = rows / np.maximum(rows - kept.sum() - np.count_nonzero(self.rows), 0)
        variance = second / squares * correction
        self._noise = Noise.of(weight**2 / squares, weight, variance, third / squares)
        leverage = inverse @ controls
        mixed = np.nan_to_num(cross / weight).T @ leverage
        self._shared = (leverage.T @ meat @ leverage - mixed - mixed.T) * correction

    def interval(self, group: Ints, reference: Ints, z: float) -> Interval:
        apart = sum(abs(along[group] - along[reference]) for along in self._confounded)
        value = np.where(apart > 1e-6, np.nan, self._levels[group] - self._levels[reference])
        return self._around(value, self._noise, group, reference, z)

    def interval_at_parity(self, largest: int, z: float) -> Interval:
        noise, everyone = self._noise.if_like(largest), np.arange(len(self.rows))
        return self._around(np.zeros_like(self.rows), noise, everyone, np.array(largest), z)

    def details(self, group: int, reference: int) -> dict[str, Any]:
        return {
            side: {
                "rows": int(self.rows[each]),
                "incomplete_rows": int(self._all_rows[each] - self.rows[each]),
                "mean": self._means[-1, each],
                "adjusted_mean": self._levels[each],
            }
            for side, each in (("group", group), ("reference", reference))
        } | {"complete_rows": int(self.rows.sum())}

    def describe(self, group: int, reference: int) -> str:
        first, second = self._levels[group], self._levels[reference]
        if self._design.of_decision:
            return f"with equal controls, {first:.1%} are approved, against {second:.1%}"
        return f"with equal controls, the mean score is {first:.4g}, against {second:.4g}"

    def doubt(self, group: int, reference: int) -> str | None:
        if (
            max(1 - self.rows[each] / self._all_rows[each] for each in (group, reference))
            > _MOST_INCOMPLETE
        ):
            return (
                f"Over {_MOST_INCOMPLETE:.0%} of one group's rows lack a control, and they may be "
                "the ones that differ. Fill them in, or drop that control."
            )
        if abs(self._confounded[:, group] - self._confounded[:, reference]).sum() > 1e-6:
            return (
                "The controls tell the groups apart exactly. Drop the one that restates the group."
            )
        return None

    def _around(
        self, value: Floats, noise: Noise, group: Ints, reference: Ints, z: float
    ) -> Interval:
        shared, (below, above) = self._shared, noise.reach(z)
        slopes = shared[group, group] + shared[reference, reference] - 2 * shared[group, reference]
        down = np.sqrt(below[group] ** 2 + above[reference] ** 2 + z**2 * slopes)
        up = np.sqrt(above[group] ** 2 + below[reference] ** 2 + z**2 * slopes)
        return Interval(value, value - down, value + up)

    def _totals(self, batch: Batch) -> list[Array]:
        terms, weight = self._design.of(batch)
        sums = [batch.sum_by_group(each) for each in (weight > 0, weight, weight**2)]
        return [*sums, np.array([batch.sum_by_group(weight * term) for term in terms])]

    def _deviations(self, batch: Batch) -> tuple[Floats, Floats]:
        terms, weight = self._design.of(batch)
        terms -= self._means.take(batch.group, axis=1)
        return terms, weight

    def _products(self, batch: Batch) -> list[Array]:
        terms, weight = self._deviations(batch)
        terms *= np.sqrt(weight)
        return [terms @ terms.T]

    def _residuals(self, batch: Batch) -> list[Array]:
        terms, weight = self._deviations(batch)
        controls, residual = terms[:-1], terms[-1] - self._slopes @ terms[:-1]
        squared = (weight * residual) ** 2
        cross = [batch.sum_by_group(squared * control) for control in controls]
        controls *= weight * residual
        return [
            batch.sum_by_group(squared),
            batch.sum_by_group(squared * residual),
            np.reshape(cross, (len(controls), batch.group_count)),
            controls @ controls.T,
        ]
