"""Each group's rate of something, with Wilson's score interval."""

from typing import Any, NamedTuple

import numpy as np

from fairgate.arrays import Floats, Ints
from fairgate.metrics.estimates import Interval
from fairgate.metrics.gaps import Gap, Sample
from fairgate.summaries.tally import Count

_FEW_EVENTS = 4


def wilson(rate: Floats, size: Floats, z: float) -> Interval:
    low, high = _lower_limit(rate, size, z), 1 - _lower_limit(1 - rate, size, z)
    return Interval(rate, np.minimum(low, rate), np.maximum(high, rate))


def _lower_limit(rate: Floats, size: Floats, z: float) -> Floats:
    if z == 0:
        return rate
    events = rate * size
    score = (events + z**2 / 2 - z * np.sqrt(events * (1 - rate) + z**2 / 4)) / (size + z**2)
    # With under four events Wilson's limit is too tight; Byar's Poisson limit is not.
    poisson = rate * (1 - 1 / (9 * events) - z / (3 * np.sqrt(events))) ** 3
    return np.maximum(np.where(events < _FEW_EVENTS, np.fmin(score, poisson), score), 0)


def _rate_and_size(hits: Count, misses: Count) -> tuple[Floats, Floats]:
    """Weights shrink the size to the smaller of Kish's and the sandwich variance's."""
    both = hits + misses
    rate = hits.weight / both.weight
    spread = hits.squares * (1 - rate) ** 2 + misses.squares * rate**2
    return rate, both.weight**2 * np.fmin(1 / both.squares, rate * (1 - rate) / spread)


class Unknown(NamedTuple):
    """The rows with no outcome that could have counted, and on which side."""

    all: Count
    maybe_hits: Count
    maybe_misses: Count


class Proportions(Sample):
    """Hits over hits and misses. Rows with no outcome might be either, and widen the interval."""

    def __init__(
        self, hits: Count, misses: Count, what: str, unknown: Unknown | None = None
    ) -> None:
        """`what` completes "30% ..."."""
        self._hits, self._what = hits, what
        self._both = hits + misses
        self.rows = self._both.rows
        self.rate, self.size = _rate_and_size(hits, misses)
        self.least = self.most = (self.rate, self.size)
        self._unknown = np.zeros_like(self.rows)
        if unknown:
            self.least = _rate_and_size(hits, misses + unknown.maybe_misses)
            self.most = _rate_and_size(hits + unknown.maybe_hits, misses)
            self._unknown = unknown.all.rows

    def interval(self, z: float) -> Interval:
        return Interval(self.rate, wilson(*self.least, z).low, wilson(*self.most, z).high)

    def interval_if_like(self, other: int, z: float) -> Interval:
        return wilson(np.full_like(self.rate, self.rate[other]), self.size, z)

    def details(self, group: int) -> dict[str, Any]:
        hits, both = self._hits, self._both
        details = {
            "count": int(hits.rows[group]),
            "of": int(both.rows[group]),
            "rate": self.rate[group],
        }
        if both.weight[group] != both.rows[group] or both.squares[group] != both.rows[group]:
            details["weighted_count"] = hits.weight[group]
            details["weighted_of"] = both.weight[group]
            details["effective_rows"] = self.size[group]
        if self._unknown[group]:
            details["unobserved"] = int(self._unknown[group])
            details["rate_bounds"] = [self.least[0][group], self.most[0][group]]
        return details

    def figure(self, group: int) -> str:
        return f"{self.rate[group]:.1%}"

    def describe(self, group: int) -> str:
        return f"{self.figure(group)} {self._what}"


class RateGap(Gap):
    """A gap between rates, tested by likelihood ratio: safer than a score test in small groups."""

    sample: Proportions

    def differs(self, group: Ints, reference: Ints, z: float) -> bool:
        least, most = self.sample.least, self.sample.most
        return any(
            _rises(most[0][lower], most[1][lower], least[0][upper], least[1][upper], z)
            for lower, upper in ((group, reference), (reference, group))
        )


def _rises(low: Floats, low_size: Floats, high: Floats, high_size: Floats, z: float) -> bool:
    """A G test, with each count moved half a row towards equality."""
    hits = np.array([low * low_size + 0.5, high * high_size - 0.5])
    sizes = np.array([low_size, high_size])
    if not hits[0] / low_size < hits[1] / high_size:
        return False
    observed = np.array([hits, sizes - hits])
    expected = np.outer(observed.sum(axis=1), sizes) / sizes.sum()
    return bool(2 * np.nansum(observed * np.log(observed / expected)) > z**2)
