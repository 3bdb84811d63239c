"""`ccdcov` and `distance_correlation`."""

from dataclasses import dataclass
from itertools import combinations
from math import sqrt
from typing import Any

import numpy as np

from fairgate.arrays import Floats
from fairgate.extensions import MetricOptions
from fairgate.labels import FEWEST_PUBLISHED_ROWS
from fairgate.metrics.dependence.covariance import (
    covariance,
    jackknifed_covariance,
    jackknifed_variance,
)
from fairgate.metrics.dependence.entries import Blur, Entries
from fairgate.metrics.dependence.geometry import MOST_CELLS, Axis, lay_out
from fairgate.metrics.dependence.squared import Squared
from fairgate.metrics.estimates import Interval, Levels, Measurement
from fairgate.summaries.groups import Groups
from fairgate.summaries.summaries import Summaries
from fairgate.summaries.triples import BUCKETED, WHEN_BUCKETED

ONE_SCORE = "Every row has the same score, so the scores show nothing. Check the score."

_ROUNDED = (
    f"the numbers make over {MOST_CELLS:,} combinations, so the interval allows for rounding them "
    "(coarser numbers, or one at a time, would be exact)"
)
_WHEN_ROUNDED = "Round the numbers in the data, or test each attribute alone."
# With fewer, the jackknife is too rough to rest a pass on.
_FEWEST_ROWS = 30
# Below this share of its mean distance, a distance variance is floating point's own noise.
_NO_SPREAD = 1e-6


def ccdcov(summaries: Summaries, options: MetricOptions) -> Measurement:
    return _measure(summaries, options, _Covariance)


def distance_correlation(summaries: Summaries, options: MetricOptions) -> Measurement:
    return _measure(summaries, options, _Correlation)


@dataclass(frozen=True)
class _Dependence:
    covariance: Squared
    correlation: Squared
    score_spread: float
    attribute_spread: float
    """Each spread is the root of a distance variance."""
    rounding: float
    """The most by which a grid can have moved the attributes' spread."""
    blur: Blur
    doubt: str | None
    decomposition: dict[str, Any]
    """Only if the policy has a check of `ccdcov`, whose details it is."""

    @property
    def rounding_bound(self) -> float:
        return self.rounding * (self.score_spread + self.blur.spread)

    def slack(self, z: float) -> float:
        """What the covariance's limits must allow for rounded attributes and bucketed scores."""
        # On the scale of `Squared`, a limit lies z + 1 root units out.
        margin = (z + 1) ** 2 * self.blur.standard_error if z else 0
        return self.rounding_bound + self.blur.covariance + margin


def _measure(
    summaries: Summaries, options: MetricOptions, levels: type["_Distance"]
) -> Measurement:
    if summaries.policy.weight:
        raise summaries.mistake(
            options,
            f"{summaries.check_of(options).metric.name} does not take `weight`. Use "
            "js_divergence, which does, or run this check in a policy without weights.",
        )
    cells, found = summaries.shared(_dependence)
    if isinstance(found, str):
        return Measurement([], obstacle=found, groups=cells)
    return Measurement([levels(cells, found)], groups=cells)


def _dependence(summaries: Summaries) -> tuple[Groups, _Dependence | str]:
    """The combinations of values, unnamed, and the dependence or else why there is none."""
    entries = Entries.of(summaries)
    score, layout, n = entries.score, lay_out(entries.axes), entries.score.rows
    counts = layout.cell_rows
    cells = Groups(summaries.by, [()] * len(counts), counts.astype(np.intp), counts)
    if n < _FEWEST_ROWS or n - counts.max() < FEWEST_PUBLISHED_ROWS:
        return cells, "Too few rows differ from the rest to show any dependence. Test on more rows."
    if not np.ptp(score.numbers[np.searchsorted(score.counts.cumsum(), [2, n - 1])]):
        return cells, ONE_SCORE
    joint = jackknifed_covariance(score, layout.space)
    is_shown = any(each.metric == "ccdcov" for each in summaries.policy.checks.values())
    decomposition = _decomposed(joint.value, entries) if is_shown else {}
    spreads, relative = [], joint.without_each_row.copy()
    for space in (score, layout.space):
        variance, without_each_row = jackknifed_variance(space)
        if not variance > (_NO_SPREAD * (space.counts @ space.totals) / n**2) ** 2:
            return cells, "Hardly any two rows are more alike than others. Check the attributes."
        spreads.append(sqrt(variance))
        # The ratio is linearised, since without one row a variance may be 0.
        relative -= joint.value / (2 * variance) * without_each_row
    scale = spreads[0] * spreads[1]
    return cells, _Dependence(
        covariance=_squared(joint.value, joint.without_each_row, score.counts, scale),
        correlation=_squared(joint.value / scale, relative / scale, score.counts, 1),
        score_spread=spreads[0],
        attribute_spread=spreads[1],
        # Two rows' distance moves by at most the sum of their moves; then Cauchy and Schwarz.
        rounding=2 * (entries.rounding + layout.rounding) * sqrt((n - 1) / (n - 3)),
        blur=entries.blur,
        doubt=_squashed(entries.axes),
        decomposition=decomposition,
    )


def _decomposed(joint: float, entries: Entries) -> dict[str, Any]:
    spaces = {axis.attribute.name: lay_out([axis]).space for axis in entries.axes}
    marginal = {name: covariance(entries.score, space) for name, space in spaces.items()}
    total = sum(marginal.values())
    between = sum(covariance(*pair) for pair in combinations(spaces.values(), 2))
    return {"marginal": marginal, "eta": joint - total, "jdcov": total + between}


def _squared(value: float, without_each_row: Floats, counts: Floats, scale: float) -> Squared:
    n = counts.sum()
    unit = scale / sqrt(n * (n - 3))
    influence = counts @ without_each_row / n - without_each_row
    squares = counts * influence**2
    return Squared(value, float(squares.sum()), float(squares @ influence), 2 * unit**2, unit)


def _squashed(axes: list[Axis]) -> str | None:
    for axis in axes:
        if axis.is_squashed:
            return (
                f"A few extreme values of {axis.attribute.name} set its scale, and hide the "
                "differences among the rest. Cap them, or blank any that stand for unknown."
            )
    return None


class _Distance(Levels):
    def __init__(self, cells: Groups, found: _Dependence) -> None:
        self._found = found
        self.rows = np.array([cells.weight.sum()])
        self.when_rounded = _WHEN_ROUNDED if found.rounding else WHEN_BUCKETED

    def describe(self, group: int) -> str:
        clauses = {_ROUNDED: self._found.rounding, BUCKETED: self._found.blur.spread}
        return "; ".join(clause for clause, applies in clauses.items() if applies)

    def doubt(self, group: int) -> str | None:
        return self._found.doubt

    def details(self, group: int) -> dict[str, Any]:
        found = self._found
        return {
            "ccdcov": found.covariance.value,
            "score_distance_variance": found.score_spread**2,
            "attribute_distance_variance": found.attribute_spread**2,
            "rounding_bound": found.rounding_bound,
        } | ({"bucketing_bound": found.blur.covariance} if found.blur.spread else {})


class _Covariance(_Distance):
    def interval(self, z: float) -> Interval:
        found = self._found
        value, (low, high) = found.covariance.value, found.covariance.limits(z)
        slack = found.slack(z)
        return Interval(
            *np.array(
                [[value], [min(max(low - slack, 0), value - found.blur.covariance)], [high + slack]]
            )
        )

    def details(self, group: int) -> dict[str, Any]:
        return super().details(group) | self._found.decomposition


class _Correlation(_Distance):
    def interval(self, z: float) -> Interval:
        found = self._found
        low, high = found.correlation.limits(z)
        slack = found.slack(z) / (found.score_spread * found.attribute_spread)
        moves = np.array(
            [found.blur.spread / found.score_spread, found.rounding / found.attribute_spread]
        )
        high = (high + slack) / np.prod(1 - moves) if moves.max() < 1 else 1
        squares = [[found.correlation.value], [(low - slack) / np.prod(1 + moves)], [high]]
        return Interval(*np.sqrt(np.clip(squares, 0, 1)))
