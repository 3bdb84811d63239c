"""`js_divergence`: the mutual information of the subgroup and the score's bin."""

from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from fairgate.arrays import Array, Floats
from fairgate.data.attributes import even_edges
from fairgate.labels import RARE
from fairgate.metrics.catalogue.intersections import DivergenceOptions
from fairgate.metrics.dependence.distance import ONE_SCORE
from fairgate.metrics.dependence.squared import Squared
from fairgate.metrics.estimates import Interval, Levels, Measurement
from fairgate.summaries.batch import Batch
from fairgate.summaries.summaries import Summaries


def js_divergence(summaries: Summaries, options: DivergenceOptions) -> Measurement:
    included, by = summaries.included, summaries.by
    joint = summaries.regrouped(by, included)
    edges = even_edges(joint.in_score_order().score, options.bins)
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
        free = (1 - of_group) * (1 - of_bin)
        # Williams's second-order term, which matters where few rows are expected.
        excess = free * row * (1 + np.minimum(row / expected, 1) / 6) / 2
        self._bias = float(excess.sum())
        null_variance = float(np.vdot(excess, row))
        self._corrected = Squared(
            value=self._raw - self._bias,
            variance=float(np.vdot(squares, (surprise - self._raw) ** 2)),
            null_variance=null_variance,
            null_unit=null_variance / (2 * self._bias) if self._bias else np.nan,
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
