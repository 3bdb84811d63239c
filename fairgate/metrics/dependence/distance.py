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
from fairgate.metrics.dependence.geometry import MOST_CELLS, Axis, lay_out
from fairgate.metrics.dependence.spaces import Line
from fairgate.metrics.dependence.squared import Squared
from fairgate.metrics.estimates import Interval, Levels, Measurement
from fairgate.summaries.groups import Groups
from fairgate.summaries.summaries import Summaries

ONE_SCORE = "Every row has the same score, so the scores show nothing. Check the score."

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
    doubt: str | None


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
    return Measurement([levels(summaries, cells, found)], groups=cells)


def _in_score_order(summaries: Summaries) -> tuple[Line, list[Axis]]:
    rows = summaries.regrouped((), summaries.included).in_score_order()
    attributes = [summaries.book.attributes[name] for name in summaries.by]
    return Line(rows.score), [Axis.of(each, rows.positions) for each in attributes]


def _dependence(summaries: Summaries) -> tuple[Groups, _Dependence | str]:
    """The combinations of values, unnamed, and the dependence or else why there is none."""
    score, axes = _in_score_order(summaries)
    layout, n = lay_out(axes), score.size
    counts = layout.cell_rows
    cells = Groups(summaries.by, [()] * len(counts), counts, counts.astype(np.float64))
    if n < _FEWEST_ROWS or n - counts.max() < FEWEST_PUBLISHED_ROWS:
        return cells, "Too few rows differ from the rest to show any dependence. Test on more rows."
    if score.numbers[1] == score.numbers[-2]:
        return cells, ONE_SCORE
    joint = jackknifed_covariance(score, layout.space)
    spreads, relative = [], joint.without_each_row.copy()
    for space in (score, layout.space):
        variance, without_each_row = jackknifed_variance(space)
        if not variance > (_NO_SPREAD * space.totals.mean() / n) ** 2:
            return cells, "Hardly any two rows are more alike than others. Check the attributes."
        spreads.append(sqrt(variance))
        # The ratio is linearised, since without one row a variance may be 0.
        relative -= joint.value / (2 * variance) * without_each_row
    scale = spreads[0] * spreads[1]
    return cells, _Dependence(
        covariance=_squared(joint.value, joint.without_each_row, scale),
        correlation=_squared(joint.value / scale, relative / scale, 1),
        score_spread=spreads[0],
        attribute_spread=spreads[1],
        # Two rows' distance moves by at most the sum of their moves; then Cauchy and Schwarz.
        rounding=2 * layout.rounding * sqrt((n - 1) / (n - 3)),
        doubt=_squashed(axes),
    )


def _squared(value: float, without_each_row: Floats, scale: float) -> Squared:
    n = len(without_each_row)
    unit = scale / sqrt(n * (n - 3))
    influence = without_each_row.mean() - without_each_row
    squares = influence**2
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
    def __init__(self, summaries: Summaries, cells: Groups, found: _Dependence) -> None:
        self._summaries, self._found = summaries, found
        self.rows = np.array([cells.weight.sum()])

    def describe(self, group: int) -> str:
        if not self._found.rounding:
            return ""
        return (
            f"the numbers make over {MOST_CELLS:,} combinations, so the interval allows for "
            "rounding them (coarser numbers, or one at a time, would be exact)"
        )

    def doubt(self, group: int) -> str | None:
        return self._found.doubt

    def details(self, group: int) -> dict[str, Any]:
        found = self._found
        return {
            "ccdcov": found.covariance.value,
            "score_distance_variance": found.score_spread**2,
            "attribute_distance_variance": found.attribute_spread**2,
            "rounding_bound": found.rounding * found.score_spread,
        }


class _Covariance(_Distance):
    def interval(self, z: float) -> Interval:
        found = self._found
        value, (low, high) = found.covariance.value, found.covariance.limits(z)
        slack = found.rounding * found.score_spread
        return Interval(*np.array([[value], [min(max(low - slack, 0), value)], [high + slack]]))

    def details(self, group: int) -> dict[str, Any]:
        score, axes = _in_score_order(self._summaries)
        spaces = {axis.attribute.name: lay_out([axis]).space for axis in axes}
        marginal = {name: covariance(score, space) for name, space in spaces.items()}
        total = sum(marginal.values())
        return super().details(group) | {
            "marginal": marginal,
            "eta": self._found.covariance.value - total,
            "jdcov": total + sum(covariance(*pair) for pair in combinations(spaces.values(), 2)),
        }


class _Correlation(_Distance):
    def interval(self, z: float) -> Interval:
        found = self._found
        low, high = found.correlation.limits(z)
        slack = found.rounding / found.attribute_spread
        high = (high + slack) / (1 - slack) if slack < 1 else 1
        squares = [[found.correlation.value], [(low - slack) / (1 + slack)], [high]]
        return Interval(*np.sqrt(np.clip(squares, 0, 1)))
