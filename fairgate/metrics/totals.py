"""A total of claims, with an interval that holds when they are few."""

from typing import NamedTuple

import numpy as np

from fairgate.arrays import Floats
from fairgate.metrics.estimates import Interval
from fairgate.metrics.gaps import RATIO, Side, compare


class Total(NamedTuple):
    """Sums of outcomes. Arrays of one shape."""

    value: Floats
    least: Floats
    most: Floats
    """`least` and `most` are the sum if the unobserved rows had no claims, or all had."""
    dispersion: Floats
    """Variance over mean: 1 for a Poisson count."""

    def interval(self, z: float) -> Interval:
        if z == 0:
            return Interval(self.value, self.least, self.most)
        low = np.fmin(np.fmax(self._limit(self.least, -z), 0), self.least)
        return Interval(self.value, low, self._limit(self.most + self.dispersion, z))

    def over(self, other: "Total", z: float) -> Interval:
        """The ratio to a total of other rows."""
        first, second = (
            Side.of(each.interval(z), each.interval(0), RATIO) for each in (self, other)
        )
        return compare(first, second, RATIO)

    def _limit(self, total: Floats, z: float) -> Floats:
        """Byar's Poisson limit, for the count that would be as precise as this total."""
        count = total / self.dispersion
        limit: Floats = count * (1 - 1 / (9 * count) + z / (3 * np.sqrt(count))) ** 3
        return limit * self.dispersion
