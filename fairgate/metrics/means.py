"""Each group's mean, with a t interval that allows for skew."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtr, stdtrit

from fairgate.arrays import Floats
from fairgate.metrics.estimates import Interval
from fairgate.metrics.gaps import Sample
from fairgate.summaries.moments import Moments


@dataclass(frozen=True)
class Noise:
    """How far each group's mean may be from the truth."""

    size: Floats
    variance: Floats
    """Of one row."""
    left_skew: Floats
    right_skew: Floats

    @classmethod
    def of(cls, size: Floats, weight: Floats, variance: Floats, third: Floats) -> "Noise":
        """A small group often misses the long tail, and so looks more precise than it is.

        Its variance and skew are therefore raised towards the book's, and never lowered.
        """
        pooled = np.nansum(weight * variance) / weight.sum()
        pooled_skew = np.nansum(weight * third) / weight.sum() / pooled**1.5
        # The longer the tail, the more rows it takes to see it.
        loan = 50 + 10 * np.nan_to_num(pooled_skew) ** 2

        def borrowed(own: Floats, books: float) -> Floats:
            blend = (size * np.nan_to_num(own) + loan * books) / (size + loan)
            return np.asarray(np.fmax(np.fmax(own, blend), 0))

        skew = third / variance**1.5
        left, right = borrowed(-skew, -pooled_skew), borrowed(skew, pooled_skew)
        return cls(size, borrowed(variance, pooled), left, right)

    def if_like(self, other: int) -> "Noise":
        """Each group keeps its size, and is distributed like `other`."""
        shape = (self.variance, self.left_skew, self.right_skew)
        return Noise(self.size, *(np.full_like(self.size, each[other]) for each in shape))

    def reach(self, z: float) -> tuple[Floats, Floats]:
        """Below the mean and above it: Student's t, stretched on the side of the long tail."""
        t = -stdtrit(np.maximum(self.size - 1, 1), ndtr(-z))
        cornish_fisher = (2 * z**2 + 1) / (6 * np.sqrt(self.size)) * (z > 0)
        error = np.sqrt(self.variance / self.size)
        below, above = (t + cornish_fisher * skew for skew in (self.left_skew, self.right_skew))
        return error * below, error * above


class Means(Sample):
    def __init__(self, moments: Moments, what: str) -> None:
        self.moments, self._what = moments, what
        self.rows, size = moments.rows, moments.effective_rows
        variance = np.fmax(moments.variance_of_mean * size, moments.variance)
        unbiased = variance * size / np.maximum(size - 1, 1)
        self._noise = Noise.of(size, moments.weight, unbiased, moments.third)

    def interval(self, z: float) -> Interval:
        return _around(self.moments.mean, self._noise, z)

    def interval_if_like(self, other: int, z: float) -> Interval:
        mean = np.full_like(self.rows, self.moments.mean[other])
        return _around(mean, self._noise.if_like(other), z)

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


def _around(mean: Floats, noise: Noise, z: float) -> Interval:
    below, above = noise.reach(z)
    return Interval(mean, mean - below, mean + above)
