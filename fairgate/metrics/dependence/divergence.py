"""`js_divergence`: the mutual information of the subgroup and the score's bin."""

from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from fairgate.arrays import Array, Floats
from fairgate.labels import RARE
from fairgate.metrics.catalogue.intersections import DivergenceOptions
from fairgate.metrics.dependence.distance import ONE_SCORE
from fairgate.metrics.dependence.squared import Squared
from fairgate.metrics.estimates import Interval, Levels, Measurement
from fairgate.summaries.batch import Batch
from fairgate.summaries.summaries import Summaries

_MANY = 30


def js_divergence(summaries: Summaries, options: DivergenceOptions) -> Measurement:
    included, by = summaries.included, summaries.by
    joint = summaries.regrouped(by, included)
    edges = summaries.scores.even_edges(options.bins)
    if not len(edges) or len(joint.groups) < 2:
        return Measurement([], obstacle=ONE_SCORE, groups=joint.groups)
    divergence = _Divergence(joint, edges)
    for pair in combinations(by, 2):
        alone = divergence if pair == by else _Divergence(joint.regrouped(pair, included), edges)
        divergence.pairs[" and ".join(pair)] = alone.interval(0).value[0]
    return Measurement([divergence], groups=joint.groups)


class _Divergence(Levels):
    def __init__(self, summaries: Summaries, edges: Floats) -> None:
        groups = summaries.groups
        self._shape = len(groups), len(edges) + 1
        self.rows = np.array([groups.rows.sum()], dtype=float)
        self.pairs: dict[str, float] = {}
        self._pooled = groups.share(np.array([RARE in labels for labels in groups.labels]))
        self._most_pooled = summaries.policy.statistics.max_unassessed

        def histograms(batch: Batch) -> list[Array]:
            cell = batch.group * self._shape[1] + np.searchsorted(edges, batch.score, "right")
            size = self._shape[0] * self._shape[1]
            return [np.bincount(cell, batch.weight**power, size) for power in (1, 2)]

        weight, squares = (each.reshape(self._shape) for each in summaries.total(histograms))
        self._estimate(weight / weight.sum(), squares / weight.sum() ** 2)

    def _estimate(self, share: Floats, squares: Floats) -> None:
        """Chance alone adds about half of a row's share for each degree of freedom."""
        of_group, of_bin = share.sum(axis=1, keepdims=True), share.sum(axis=0)
        expected = of_group * of_bin
        surprise = np.log(np.where(share > 0, share / expected, 1))
        self._raw = float(np.vdot(share, surprise))
        group_row, bin_row = squares.sum(axis=1, keepdims=True) / of_group, squares.sum(0) / of_bin
        # What a row would weigh in each cell, were the score independent of the group.
        row = group_row * bin_row / squares.sum()
        in_cells = _chance_surprise(expected / row)
        margins = [(group_row, of_group), (bin_row, of_bin), (squares.sum(), 1)]
        groups, bins, book = (np.sum(one * _chance_surprise(size / one)) for one, size in margins)
        self._bias = float(np.vdot(row, in_cells) - groups - bins + book)
        free = (1 - of_group) * (1 - of_bin)
        unit = row * np.maximum(in_cells, 0.5)
        influence = surprise - self._raw
        self._corrected = Squared(
            value=self._raw - self._bias,
            variance=float(np.vdot(squares, influence**2)),
            third=float(np.nansum(squares**2 / share * influence**3)),
            null_variance=float(2 * np.vdot(free, unit**2)),
            null_unit=float(np.vdot(free, unit**2) / np.vdot(free, unit)),
        )
        # A cell that dependence keeps empty adds no bias, so the upper limit takes off less.
        seen = np.nansum(squares / share) - group_row.sum() - bin_row.sum() + squares.sum()
        least_bias = np.clip(seen / 2, 0, self._bias)
        self._cautious = replace(self._corrected, value=self._raw - least_bias)

    def interval(self, z: float) -> Interval:
        value, low = self._corrected.value, self._corrected.limits(z)[0]
        high = self._cautious.limits(z)[1] if z else value
        return Interval(*np.maximum([[value], [low], [high]], 0))

    def doubt(self, group: int) -> str | None:
        if self._pooled <= self._most_pooled:
            return None
        return (
            f"Subgroups too small to tell apart hold {self._pooled:.1%} of the book. Merge labels "
            "with `groups`, or intersect fewer attributes."
        )

    def details(self, group: int) -> dict[str, Any]:
        subgroups, bins = self._shape
        return {
            "uncorrected": self._raw,
            "bias": self._bias,
            "subgroups": subgroups,
            "bins": bins,
            "pairs": self.pairs,
        }


def _chance_surprise(mean: Floats) -> Floats:
    """The expected N ln(N / mean) of a Poisson count N. It tends to a half as the mean grows."""
    summed, chance = np.zeros(np.shape(mean)), np.exp(-mean)
    for count in range(1, 3 * _MANY):
        chance = chance * mean / count
        summed += chance * count * np.log(count / mean)
    return np.where(mean < _MANY, summed, 1 / 2 + (1 + 1 / mean) / (12 * mean))
