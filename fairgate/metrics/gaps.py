"""Differences and ratios between independent groups.

Each group's own interval is carried into the comparison (Zou and Donner's method of variance
estimates recovery), so what holds at a rate of 0 or 100% for one group holds for the pair.
"""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fairgate.arrays import Floats, Ints
from fairgate.metrics.estimates import Comparison, Interval, Levels

NEGATIVE_MEAN = "A mean score is negative, so ratios mean nothing. Use mean_score_difference."


class Sample(Levels):
    """Levels that were estimated from separate rows, and so can be compared."""

    @abstractmethod
    def interval_if_like(self, other: int, z: float) -> Interval:
        """Each group's interval if it kept its size and were distributed like `other`."""

    @abstractmethod
    def figure(self, group: int) -> str:
        """The group's value, as a reader would write it."""


@dataclass(frozen=True)
class Scale:
    """A comparison that is a difference once `link` is applied."""

    link: Callable[[Floats], Floats]
    unlink: Callable[[Floats], Floats]
    parity: float


DIFFERENCE = Scale(np.positive, np.positive, 0)
RATIO = Scale(lambda value: np.log(np.maximum(value, 0)), np.exp, 1)
ODDS_RATIO = Scale(lambda rate: np.log(rate / (1 - rate)), np.exp, 1)


class Side(NamedTuple):
    """One side of a comparison, on the scale where the comparison is a difference."""

    value: Floats
    low: Floats
    high: Floats
    least: Floats
    most: Floats
    """`least` and `most` are the interval that no number of rows would narrow."""

    @classmethod
    def of(cls, limits: Interval, exact: Interval, scale: Scale) -> "Side":
        return cls(*map(scale.link, (*limits, exact.low, exact.high)))

    def at(self, positions: Ints) -> "Side":
        return Side(*[each[positions] for each in self])


def compare(group: Side, reference: Side, scale: Scale) -> Interval:
    """Chance adds in quadrature, but what no rows would narrow adds in full."""

    def lowest(first: Side, second: Side) -> Floats:
        chance = np.hypot(first.least - first.low, second.high - second.most)
        # At the edge of the scale that is infinity less infinity: compare the far ends.
        return np.where(
            np.isfinite(chance), first.least - second.most - chance, first.low - second.high
        )

    gaps = group.value - reference.value, lowest(group, reference), -lowest(reference, group)
    return Interval(*map(scale.unlink, gaps))


class Gap(Comparison):
    def __init__(self, sample: Sample, scale: Scale, name: str = "") -> None:
        self.sample, self._scale, self.name = sample, scale, name
        self.rows, self.parity = sample.rows, scale.parity
        self._sides: dict[float, Side] = {}

    @property
    def support(self) -> Floats:
        return self.sample.support

    def interval(self, group: Ints, reference: Ints, z: float) -> Interval:
        if z not in self._sides:
            self._sides[z] = Side.of(self.sample.interval(z), self.sample.interval(0), self._scale)
        sides = self._sides[z]
        return compare(sides.at(group), sides.at(reference), self._scale)

    def interval_at_parity(self, largest: int, z: float) -> Interval:
        limits, exact = (self.sample.interval_if_like(largest, width) for width in (z, 0))
        sides = Side.of(limits, exact, self._scale)
        return compare(sides, sides.at(np.array(largest)), self._scale)

    def details(self, group: int, reference: int) -> dict[str, Any]:
        return {"group": self.sample.details(group), "reference": self.sample.details(reference)}

    def describe(self, group: int, reference: int) -> str:
        return f"{self.sample.describe(group)}, against {self.sample.figure(reference)}"

    def doubt(self, group: int, reference: int) -> str | None:
        return self.sample.doubt(group) or self.sample.doubt(reference)
