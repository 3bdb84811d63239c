"""What a metric gives the judge.

Intervals are asked for by their normal quantile `z`: 1.96 for 95%, more after a correction for
many comparisons, and 0 for what would stay unknown however many rows there were.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from fairgate.arrays import Bools, Floats, Ints
from fairgate.labels import FEWEST_PUBLISHED_ROWS
from fairgate.summaries.groups import Groups


@lru_cache
def quantile(confidence: float, comparisons: int = 1) -> float:
    """The two-sided normal quantile, with Bonferroni's correction."""
    return -NormalDist().inv_cdf((1 - confidence) / 2 / max(comparisons, 1))


class Interval(NamedTuple):
    """Arrays of one shape. NaN is undefined."""

    value: Floats
    low: Floats
    high: Floats


class Estimates:
    """What levels and comparisons have in common. Groups are known by their position."""

    rows: Floats
    """Each group's rows in the metric's denominator."""
    name: str = ""
    """Tells the parts of a measurement apart."""
    assumes: str | None = None
    """What must hold for the intervals to, if no data can confirm it. It bars a plain pass."""
    when_rounded: str | None = None
    """The remedy, if it is rounding and not missing data that no number of rows would narrow."""

    @property
    def support(self) -> Floats:
        """What must reach 30 for a group to be assessed: rows, or rarer events."""
        return self.rows

    @property
    def publishable(self) -> Bools:
        """The groups whose figures rest on enough rows, or for amounts, on enough claims."""
        return self.support >= FEWEST_PUBLISHED_ROWS


class Levels(Estimates, ABC):
    """A value for each group by itself, such as its AUC."""

    @abstractmethod
    def interval(self, z: float) -> Interval:
        """One entry for each group."""

    def interval_at_parity(self, z: float) -> Interval | None:
        """Each group's if it were at parity. By default the judge scales the largest group's."""
        return None

    def details(self, group: int) -> dict[str, Any]:
        """The counts from which a reader can recompute the value."""
        return {}

    def describe(self, group: int) -> str:
        """A clause in plain words, if the value needs one."""
        return ""

    def doubt(self, group: int) -> str | None:
        """Why the value is undefined, or must not pass whatever its interval says."""
        return None


class Comparison(Estimates, ABC):
    """A value for any group against any reference. The judge chooses the references."""

    parity: float

    @abstractmethod
    def interval(self, group: Ints, reference: Ints, z: float) -> Interval:
        """One entry for each pair. The two arrays of positions broadcast together."""

    @abstractmethod
    def interval_at_parity(self, largest: int, z: float) -> Interval:
        """Each group against the largest, as it would be if it were treated just the same."""

    def comparable(self, group: Ints, reference: Ints) -> Bools:
        """Which pairs are enough alike to be worth comparing. The arrays broadcast together."""
        return np.ones(np.broadcast(group, reference).shape, dtype=bool)

    def differs(self, group: Ints, reference: Ints, z: float) -> bool:
        """Whether one pair differs from parity by more than chance."""
        _, low, high = self.interval(group, reference, z)
        return bool(low > self.parity or high < self.parity)

    def details(self, group: int, reference: int) -> dict[str, Any]:
        """The counts from which a reader can recompute the value."""
        return {}

    def describe(self, group: int, reference: int) -> str:
        """A clause in plain words, such as `30.0% are approved, against 60.0%`."""
        return ""

    def doubt(self, group: int, reference: int) -> str | None:
        """Why the value is undefined, or must not pass whatever its interval says."""
        return None


@dataclass(frozen=True)
class Measurement:
    """One grouping's estimates."""

    parts: Sequence[Levels | Comparison]
    """Usually one. Where there are more, all must hold, and the furthest from parity is shown."""
    bands: Mapping[str, Levels | Comparison] = field(default_factory=dict)
    """Slices of the score that are tested too, and add a finding only when they fail."""
    obstacle: str | None = None
    """Why nothing can be concluded from this grouping, whatever the figures are."""
    groups: Groups | None = None
    """Whom the estimates are of, if not the grouping's own groups."""
    when_too_small: str = ""
    """What else would help, if so many groups are too small that the check is inconclusive."""
