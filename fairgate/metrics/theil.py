"""Theil's index of how unequally the benefit of decisions is spread."""

from typing import Any

import numpy as np

from fairgate.arrays import Floats
from fairgate.metrics.estimates import Interval, Levels, Measurement
from fairgate.metrics.rates import APPROVED, BAD, DECLINED, GOOD, UNKNOWN, errors_unknown
from fairgate.summaries.summaries import Summaries
from fairgate.summaries.tally import Tally, tally

_BENEFIT = np.array([0.0, 1.0, 2.0])
_BENEFIT_LOG_BENEFIT = np.array([0.0, 0.0, 2 * np.log(2)])


def theil_index(summaries: Summaries, _: Any) -> Measurement:
    counts = summaries.shared(tally)
    obstacle = errors_unknown(counts)
    if not obstacle and counts.count(turned=UNKNOWN).rows.any():
        obstacle = "Some outcomes are unobserved, and Theil's index needs every row's."
    return Measurement([_Theil(counts)], obstacle=obstacle)


def _index(shares: Floats) -> Floats:
    mean = shares @ _BENEFIT
    index: Floats = shares @ _BENEFIT_LOG_BENEFIT / mean - np.log(mean)
    return index


class _Theil(Levels):
    """The benefit is 0 if wrongly declined, 1 if rightly decided, 2 if wrongly approved."""

    def __init__(self, counts: Tally) -> None:
        right = counts.count(APPROVED, GOOD) + counts.count(DECLINED, BAD)
        self._counts = [counts.count(DECLINED, GOOD), right, counts.count(APPROVED, BAD)]
        self._weight = np.array([count.weight.sum() for count in self._counts])
        self._squares = np.array([count.squares.sum() for count in self._counts])
        self.rows = np.array([sum(count.rows.sum() for count in self._counts)])

    def interval(self, z: float) -> Interval:
        """The delta method, with a few rows added to each benefit so that none is empty."""
        value = _index(self._weight / self._weight.sum())
        typical = self._squares.sum() / self._weight.sum()
        weight, squares = self._weight + typical * z**2 / 3, self._squares + typical**2 * z**2 / 3
        shares = weight / weight.sum()
        mean = shares @ _BENEFIT
        slope = (
            _BENEFIT_LOG_BENEFIT - _BENEFIT * (shares @ _BENEFIT_LOG_BENEFIT / mean + 1)
        ) / mean
        reach = z * np.sqrt(squares @ (slope - shares @ slope) ** 2) / weight.sum()
        low, high = (
            np.clip(_index(shares) - reach, 0, value),
            np.maximum(_index(shares) + reach, value),
        )
        return Interval(*np.array([[value], [low], [high]]))

    def details(self, group: int) -> dict[str, Any]:
        weight = np.array([count.weight for count in self._counts]).T
        benefit, size = weight @ _BENEFIT, weight.sum(axis=1)
        share = benefit / benefit.sum()
        between = np.nansum(share * np.log(share * size.sum() / size))
        return {
            "between": between,
            "within": self.interval(0).value[0] - between,
            "rows_by_benefit": [int(count.rows.sum()) for count in self._counts],
        }
