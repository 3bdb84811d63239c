"""One group's estimate, with all that the rules need to know about it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from math import inf, isnan, nan
from statistics import NormalDist
from typing import Any

import numpy as np

from fairgate.arrays import Bools, Floats
from fairgate.labels import FEWEST_PUBLISHED_ROWS
from fairgate.metrics.estimates import Interval, Levels, quantile
from fairgate.policy.tolerance import Tolerance

FEWEST_ASSESSED_ROWS = 30
_POWER_AT_PARITY = 0.95
_USUAL_CONFIDENCE = 0.95


@dataclass(frozen=True)
class Reading:
    group: int
    rows: int
    too_small: bool
    reference: int | None = None
    part: str = ""
    value: float = nan
    low: float = nan
    high: float = nan
    least: float = nan
    most: float = nan
    """`least` and `most` are the interval that no number of rows would narrow."""
    differs: Callable[[float], bool] = lambda z: False
    """Whether it differs from parity at a quantile `z`. If withheld: and is outside tolerance."""
    withheld: bool = False
    """Its figures would rest on too few rows to publish."""
    doubt: str | None = None
    assumes: str | None = None
    when_rounded: str | None = None
    words: str = ""
    details: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        slack = 1e-9 * max(abs(self.value), 1) if abs(self.value) < inf else 0
        if not isnan(self.value) and (
            self.low > self.value + slack or self.high < self.value - slack
        ):
            raise ValueError(f"the interval {self.low} to {self.high} leaves out {self.value}")


def too_small(
    support: Floats, at_parity: Callable[[float], Interval], tolerance: Tolerance, z: float
) -> Bools:
    """The groups that would too often miss a pass even if they were treated like the largest."""
    # Asking for more confidence must not excuse more groups.
    z = min(z, quantile(_USUAL_CONFIDENCE))
    value, low, high = at_parity(z)
    normal = NormalDist().cdf
    misses = np.zeros(len(support))
    for limit, end in ((tolerance.min, low), (tolerance.max, high)):
        if abs(limit) < inf:
            # A ratio's interval keeps its width on the log scale.
            is_ratio = (value == 1) & (limit > 0)
            room = np.where(is_ratio, np.log(limit) / np.log(end), (limit - value) / (end - value))
            misses += list(map(normal, (z * (1 - np.abs(room))).tolist()))
    return (support < FEWEST_ASSESSED_ROWS) | ~(misses <= 1 - _POWER_AT_PARITY)


def level_readings(
    levels: Levels, tolerance: Tolerance, parity: float | None, confidence: float
) -> list[Reading]:
    z, support = quantile(confidence), levels.support
    publishable, interval_at = levels.publishable, cache(levels.interval)
    interval, exact = interval_at(z), interval_at(0)
    small = support < FEWEST_ASSESSED_ROWS
    largest = int(np.lexsort((interval.value, support))[-1])
    value = float(interval.value[largest])
    centre = value if parity is None else parity

    def at_parity(z: float) -> Interval:
        wider = np.sqrt(support[largest] / support)
        ends = (centre + (end[largest] - value) * wider for end in interval_at(z))
        return levels.interval_at_parity(z) or Interval(*ends)

    if tolerance.holds(centre):
        small |= too_small(support, at_parity, tolerance, z) & (support < support[largest])

    def reading(group: int) -> Reading:
        rows = int(levels.rows[group])

        def differs(z: float) -> bool:
            _, low, high = interval_at(z)
            return parity is not None and bool(low[group] > parity or high[group] < parity)

        if not publishable[group]:
            may_fail = support[group] >= FEWEST_PUBLISHED_ROWS
            judged = exact[1:] if levels.assumes else [interval.value]
            is_outside = may_fail and tolerance.excludes(*(each[group] for each in judged))
            return Reading(
                group=group,
                rows=rows,
                too_small=bool(small[group]),
                differs=lambda z: is_outside and differs(z),
                withheld=True,
                doubt=levels.doubt(group),
            )
        return Reading(
            group=group,
            rows=rows,
            too_small=bool(small[group]),
            part=levels.name,
            value=float(interval.value[group]),
            low=float(interval.low[group]),
            high=float(interval.high[group]),
            least=float(exact.low[group]),
            most=float(exact.high[group]),
            differs=differs,
            doubt=levels.doubt(group),
            assumes=levels.assumes,
            when_rounded=levels.when_rounded,
            words=levels.describe(group),
            details=levels.details(group),
        )

    return [reading(group) for group in range(len(support))]
