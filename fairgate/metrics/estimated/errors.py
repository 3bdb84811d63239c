"""How far chance could move the groups' levels, alone or in any pair, under each assumption."""

from collections.abc import Callable

import numpy as np

from fairgate.arrays import Floats, Ints
from fairgate.summaries.memberships import STEP

Gap = Callable[[Floats, Floats], Floats]
"""From a group's level and its reference's."""
Slope = tuple[Ints, Floats]
"""Some groups, and how fast a value changes with each one's level."""


class Errors:
    """The jackknife over clusters, and the delta method for rows that stand alone."""

    def __init__(self, levels: Floats, clusters: int) -> None:
        """`levels` is indexed by assumption, replicate and group."""
        moves = levels[:, 1:] - levels[:, :1]
        clustered, alone = moves[:, :clusters], moves[:, clusters:] / STEP
        squares, self._clusters = clustered**2, clusters
        self._between, self._alone = _products(clustered, clustered), _products(alone, alone)
        self._even, self._odd = (
            _products(squares, squares),
            _products(squares * clustered, clustered),
        )

    def of_one(self, group: Ints, slope: Floats, z: float) -> Floats:
        """The reach of a value that depends on one level alone."""
        return self.reach((group, slope), (group, 0 * slope), z)

    def reach(self, first: Slope, second: Slope, z: float) -> Floats:
        """The standard error times Student's t, which is larger where few clusters dominate."""
        (g, a), (r, b) = first, second
        between, alone = (
            np.maximum(a**2 * sums[:, g, g] + 2 * a * b * sums[:, g, r] + b**2 * sums[:, r, r], 0)
            for sums in (self._between, self._alone)
        )
        variance, even, odd = between + alone, self._even, self._odd
        if self._clusters < 2:
            return np.asarray(z * np.sqrt(variance))
        fourth = a**4 * even[:, g, g] + 6 * (a * b) ** 2 * even[:, g, r] + b**4 * even[:, r, r]
        fourth += 4 * a * b * (a**2 * odd[:, g, r] + b**2 * odd[:, r, g])
        uneven = (fourth - between**2 / self._clusters) / 2
        # Satterthwaite's degrees of freedom, then Wallace's formula for the quantile.
        freedom = variance**2 / np.maximum(uneven, between**2 / (self._clusters - 1))
        freedom = np.clip(np.nan_to_num(freedom, nan=1e9), 3, 1e9)
        t = np.sqrt(freedom * np.expm1(z**2 * (freedom - 1.5) / (freedom - 1) ** 2))
        return np.asarray(t * np.sqrt(variance))


def slopes_of(gap: Gap, first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """How fast a gap changes with each of its levels."""
    step = 1e-5 * np.where(second == 0, 1, np.abs(second))
    return (
        (gap(first + step, second) - gap(first - step, second)) / (2 * step),
        (gap(first, second + step) - gap(first, second - step)) / (2 * step),
    )


def _products(first: Floats, second: Floats) -> Floats:
    """For each pair of groups, the sum over replicates."""
    return first.swapaxes(1, 2) @ second
