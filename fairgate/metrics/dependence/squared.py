"""Intervals for a squared length, such as a distance covariance, whose truth may be 0.

Near 0 such an estimate is distributed like a sum of chi-squares, and its variance grows with the
truth: it is 4 x unit x truth, plus the variance under independence. The jackknife alone then
covers too seldom. A square root steadies that variance, so the limits are set on that scale.
"""

from dataclasses import dataclass
from math import sqrt


@dataclass(frozen=True)
class Squared:
    value: float
    """Unbiased, so it can be negative."""
    variance: float
    """From the jackknife or the delta method."""
    third: float
    """The third moment, found in the same way."""
    null_variance: float
    """Under independence."""
    null_unit: float
    """The weight of the largest of the chi-squares under independence, or a bound on it."""

    def limits(self, z: float) -> tuple[float, float]:
        if not z:
            return self.value, self.value
        noise = self.null_variance / (2 * self.null_unit)
        unit = max(self.null_unit, self.variance / (4 * (max(self.value, 0) + noise)))
        shift = max(self.null_variance / (4 * unit) - unit / 2, 0)
        # Dependence that rests on a few rows is skewed, as a small count is: this is the
        # stretch of Wilson's interval for one, with half a row for continuity.
        stretch = (z**2 + 1) / 2 * self.third / max(self.variance, self.null_variance) ** 1.5
        below, above = ((z + max(side * stretch, 0)) * sqrt(unit) for side in (-1, 1))
        low = max(sqrt(max(self.value + shift, 0)) - below, 0) ** 2 - shift
        high = (sqrt(max(self.value + shift + unit, 0)) + above) ** 2 - shift
        return max(low, 0), max(high, above**2)
