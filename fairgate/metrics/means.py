"""Each group's mean, with a t interval that allows for skew."""

from typing import Any

import numpy as np
from scipy.special import ndtr, stdtrit

from fairgate.arrays import Floats
from fairgate.metrics.estimates import Interval
from fairgate.metrics.gaps import Sample
from fairgate.summaries.moments import Moments

_BORROWED_ROWS = 60


def borrow_variance(own: Floats, pooled: Floats, size: Floats) -> Floats:
    """A small group often misses the long tail, and looks more precise than it is.

    So its variance is raised towards the pooled one, and never lowered.
    """
    return np.fmax(own, (size * own + _BORROWED_ROWS * pooled) / (size + _BORROWED_ROWS))


def student(z: float, size: Floats) -> Floats:
    """Student's quantile with the same tail as `z`."""
    return -np.asarray(stdtrit(np.maximum(size - 1, 1), ndtr(-z)), dtype=np.float64)


class Means(Sample):
    def __init__(self, moments: Moments, what: str) -> None:
        self.moments, self._what = moments, what
        self.rows, self._size = moments.rows, moments.effective_rows
        share = moments.weight / moments.weight.sum()
        pooled_variance = np.nansum(share * moments.variance)
        pooled_skew = np.nansum(share * moments.third) / pooled_variance**1.5
        own = np.fmax(moments.variance_of_mean * self._size, moments.variance)
        unbiased = own * self._size / np.maximum(self._size - 1, 1)
        self._variance = borrow_variance(unbiased, pooled_variance, self._size)
        skew = moments.third / moments.variance**1.5
        self._right_skew = np.fmax(np.fmax(skew, pooled_skew), 0)
        self._left_skew = np.fmax(np.fmax(-skew, -pooled_skew), 0)

    def interval(self, z: float) -> Interval:
        return self._interval(slice(None), z)

    def interval_if_like(self, other: int, z: float) -> Interval:
        return self._interval(np.full(len(self.rows), other), z)

    def details(self, group: int) -> dict[str, Any]:
        return {
            "rows": int(self.rows[group]),
            "weight": self.moments.weight[group],
            "mean": self.moments.mean[group],
            "standard_deviation": np.sqrt(self.moments.variance[group]),
        }

    def figure(self, group: int) -> str:
        mean = self.moments.mean[group]
        return f"{mean:,.0f}" if abs(mean) >= 1000 else f"{mean:.4g}"

    def describe(self, group: int) -> str:
        return f"{self._what} is {self.figure(group)}"

    def _interval(self, like: Any, z: float) -> Interval:
        mean, error = self.moments.mean[like], np.sqrt(self._variance[like] / self._size)
        # The Cornish-Fisher term, applied only to the end on the side of the long tail.
        stretch = (2 * z**2 + 1) / (6 * np.sqrt(self._size)) * (z > 0)
        t = student(z, self._size)
        return Interval(
            mean,
            mean - error * (t + stretch * self._left_skew[like]),
            mean + error * (t + stretch * self._right_skew[like]),
        )
