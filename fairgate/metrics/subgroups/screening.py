"""Looks for plain breaches in what the search skips: small subgroups, and bands of the score."""

from collections.abc import Iterator
from statistics import NormalDist

import numpy as np

from fairgate.arrays import Bools
from fairgate.labels import FEWEST_PUBLISHED_ROWS
from fairgate.metrics.subgroups.pairs import Measured, Pair
from fairgate.policy.tolerance import Tolerance

_FALSE_ALARMS_A_GROUPING = 0.002


def skipped_breaches(
    whole: Measured, pairs: list[Pair], searchable: Bools, tolerance: Tolerance
) -> Iterator[str]:
    groups, small = whole.groups, np.flatnonzero(~searchable)
    against = np.argmax(groups.rows) if groups.reference is None else groups.reference
    screens = [
        ("", part, small, np.full(len(small), against)) for part in whole.parts if len(small)
    ]
    screens += [
        (f" in {name}", band, *whole.positions(pairs)) for name, band in whole.bands.items()
    ]
    tests = sum(len(group) for _, _, group, _ in screens)
    for where, comparison, group, reference in screens:
        z = -NormalDist().inv_cdf(_FALSE_ALARMS_A_GROUPING / tests)
        values, support = comparison.interval(group, reference, 0).value, comparison.support
        for value, one, other in zip(values, group, reference, strict=True):
            if (
                tolerance.excludes(value)
                and min(support[one], support[other]) >= FEWEST_PUBLISHED_ROWS
                and comparison.differs(np.array(one), np.array(other), z)
            ):
                yield f"{', '.join(groups.labels[one])} is plainly outside the tolerance{where}"
