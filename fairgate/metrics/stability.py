"""The population stability index: how far a distribution has moved from a baseline's."""

from functools import partial
from statistics import NormalDist
from typing import Any

import numpy as np
from scipy.special import chndtr, chndtrinc

from fairgate.arrays import Array, Floats
from fairgate.labels import FEWEST_PUBLISHED_ROWS, label_key
from fairgate.metrics.catalogue.population import StabilityOptions
from fairgate.metrics.common_bins import Binning, common_bins
from fairgate.metrics.estimates import Interval, Levels, Measurement
from fairgate.summaries.batch import Batch
from fairgate.summaries.summaries import Summaries

# From here on the noncentral chi-squared is as good as normal, and slow to invert.
_NORMAL_FROM = 1e4


def population_stability(summaries: Summaries, options: StabilityOptions) -> Measurement:
    (baseline,) = (
        each for each in summaries.portfolio.outline.dataset.baselines if each.options is options
    )
    before = baseline.groupings[summaries.groups.by]
    bins, binning = common_bins(summaries, before, options)
    now, then = (
        np.array(each.total(partial(_counts, binning=binning, bins=bins))).reshape(3, -1, bins)
        for each in (summaries, before)
    )
    position = {tuple(map(label_key, names)): at for at, names in enumerate(before.groups.labels)}
    alike = [position.get(tuple(map(label_key, names)), -1) for names in summaries.groups.labels]
    # A group that the baseline lacks takes the zeros at the end.
    then = np.append(then, np.zeros((3, 1, bins)), axis=1)[:, alike]
    return Measurement([_Stability(now, then)])


def _counts(batch: Batch, binning: Binning, bins: int) -> list[Array]:
    cell, size = batch.group * bins + binning(batch), batch.group_count * bins
    return [np.bincount(cell, batch.weight**power, size) for power in range(3)]


class _Stability(Levels):
    """The index over its variance per bin is about a noncentral chi-squared, which is inverted."""

    def __init__(self, now: Floats, then: Floats) -> None:
        """Each is indexed by rows, weight and squared weight, then by group, then by bin."""
        self._now, self._then = now, then
        self.rows, self._baseline_rows = now[0].sum(axis=1), then[0].sum(axis=1)
        self._is_used = used = now[0] + then[0] > 0
        ours, theirs = self._shares = [_shares(each, used) for each in (now, then)]
        log_ratio = np.where(used, np.log(ours / theirs), 0)
        self._value = ((ours - theirs) * log_ratio).sum(axis=1)
        # Thin bins inflate the index, so the lower limit rests on counts with a row added to each.
        padded = [
            (shares * rows[:, None] + 1) / (rows + used.sum(axis=1))[:, None]
            for shares, rows in ((ours, self.rows), (theirs, self._baseline_rows))
        ]
        terms = (padded[0] - padded[1]) * np.log(padded[0] / padded[1])
        self._padded = np.minimum(self._value, terms.sum(axis=1, where=used))
        self._freedom = np.maximum(used.sum(axis=1) - 1, 1)
        noise = sum(each[2].sum(axis=1) / each[1].sum(axis=1) ** 2 for each in (now, then))
        variance = _variance(now, ours, log_ratio - theirs / ours) + _variance(
            then, theirs, -log_ratio - ours / theirs
        )
        # Far from the baseline, the delta method's variance exceeds the chi-squared's.
        self._unit = np.fmax(noise, np.where(self._value > 1e-12, variance / 4 / self._value, 0))

    @property
    def support(self) -> Floats:
        fewer: Floats = np.minimum(self.rows, self._baseline_rows)
        return fewer

    def interval(self, z: float) -> Interval:
        value = self._value
        if z == 0:
            return Interval(value, value, value)
        low, high = self._limit(self._padded, z), self._limit(value, -z)
        # An index of almost 0 is less than chance would give, and must not narrow the interval.
        return Interval(value, np.minimum(low, value), np.fmax(high, value + z**2 * self._unit))

    def _limit(self, value: Floats, z: float) -> Floats:
        statistic, level = value / self._unit, NormalDist().cdf(z)
        modest = np.minimum(statistic, _NORMAL_FROM)
        is_above_zero = chndtr(modest, self._freedom, 0) > level
        exact = np.where(is_above_zero, chndtrinc(modest, self._freedom, level), 0)
        normal = (np.sqrt(statistic - self._freedom + 1) - z) ** 2
        limit: Floats = self._unit * np.where(statistic > _NORMAL_FROM, normal, exact)
        return limit

    def doubt(self, group: int) -> str | None:
        if self._baseline_rows[group] < FEWEST_PUBLISHED_ROWS:
            return "The baseline has too few such rows."
        return None

    def details(self, group: int) -> dict[str, Any]:
        def shown(counts: Floats, shares: Floats) -> list[float]:
            is_few = counts[0, group] < FEWEST_PUBLISHED_ROWS
            return list(np.where(is_few, np.nan, shares[group])[self._is_used[group]])

        return {
            "baseline_rows": int(self._baseline_rows[group]),
            "shares": shown(self._now, self._shares[0]),
            "baseline_shares": shown(self._then, self._shares[1]),
        }


def _shares(counts: Floats, used: Array) -> Floats:
    """A bin that only the other side fills gets half a row, or the index would be infinite."""
    rows, weight, _ = counts
    half_a_row = 0.5 / rows.sum(axis=1, keepdims=True)
    shares: Floats = weight / weight.sum(axis=1, keepdims=True)
    np.copyto(shares, half_a_row, where=used & (rows == 0))
    return shares


def _variance(counts: Floats, shares: Floats, slope: Floats) -> Floats:
    centred = slope - np.nansum(shares * slope, axis=1, keepdims=True)
    variance: Floats = np.nansum(counts[2] * centred**2, axis=1) / counts[1].sum(axis=1) ** 2
    return variance
