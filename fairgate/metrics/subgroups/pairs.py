"""The pairs of a subgroup and its reference that one grouping offers to the search."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fairgate.arrays import Bools, Floats, Ints
from fairgate.labels import RARE
from fairgate.metrics.estimates import Comparison, Interval, Levels, Measurement
from fairgate.summaries.groups import Groups
from fairgate.summaries.summaries import Summaries

Label = tuple[str, ...]

# Enough for about 30 in each half of the rows.
_LEAST_SUPPORT = 60


class Pair(NamedTuple):
    by: tuple[str, ...]
    group: Label
    reference: Label
    """Empty where the metric takes each group by itself."""


class _Alone(Comparison):
    """Levels, such as a calibration ratio, as a comparison that ignores its reference."""

    def __init__(self, levels: Levels, parity: float) -> None:
        self._levels, self.parity = levels, parity
        self.rows, self.name = levels.rows, levels.name

    @property
    def support(self) -> Floats:
        return self._levels.support

    @property
    def publishable(self) -> Bools:
        return self._levels.publishable

    def interval(self, group: Ints, reference: Ints, z: float) -> Interval:
        return Interval(*(end[group] for end in self._levels.interval(z)))

    def interval_at_parity(self, largest: int, z: float) -> Interval:
        return self._levels.interval_at_parity(z) or self._levels.interval(z)

    def details(self, group: int, reference: int) -> dict[str, Any]:
        return self._levels.details(group)

    def describe(self, group: int, reference: int) -> str:
        return self._levels.describe(group)

    def doubt(self, group: int, reference: int) -> str | None:
        return self._levels.doubt(group)


@dataclass(frozen=True)
class Measured:
    """The searched metric on one grouping of some rows."""

    groups: Groups
    parts: list[Comparison]
    bands: dict[str, Comparison]
    obstacle: str | None

    @classmethod
    def of(
        cls, summaries: Summaries, measure: Callable[[Summaries], Measurement], parity: float
    ) -> "Measured":
        def compared(part: Levels | Comparison) -> Comparison:
            return _Alone(part, parity) if isinstance(part, Levels) else part

        if len(summaries.groups) < 2:
            return cls(summaries.groups, [], {}, None)
        found = measure(summaries)
        bands = {name: compared(band) for name, band in found.bands.items()}
        groups = found.groups or summaries.groups
        return cls(groups, list(map(compared, found.parts)), bands, found.obstacle)

    def positions(self, pairs: list[Pair]) -> tuple[Ints, Ints]:
        """Of each pair's two sides among these groups. Both are -1 if either is missing."""
        place = {label: at for at, label in enumerate(self.groups.labels)}
        sides = [(pair.group, pair.reference or pair.group) for pair in pairs]
        found = np.array([[place.get(side, -1) for side in each] for each in sides], np.intp)
        found[(found < 0).any(axis=1)] = -1
        return found[:, 0], found[:, 1]

    def searchable(self, min_rows: int) -> Bools:
        large = (self.groups.rows >= min_rows) & [RARE not in each for each in self.groups.labels]
        for part in self.parts:
            large &= part.support >= _LEAST_SUPPORT
        return np.asarray(large)

    def pairs(self, searchable: Bools, negligible: float, *, one_way: bool) -> Iterator[Pair]:
        """Each subgroup against the named reference and back, or against all that may be best."""
        if not self.parts:
            return
        groups, named = self.groups, self.groups.reference
        subgroups = np.flatnonzero(searchable).tolist()
        if isinstance(self.parts[0], _Alone):
            yield from (Pair(groups.by, groups.labels[at], ()) for at in subgroups)
            return
        # The smallest groups would only add noise as the best treated.
        sizes = np.sort(groups.rows)
        passed_over = np.count_nonzero(sizes[:-2].cumsum() <= negligible * sizes.sum())
        least = sizes[passed_over]
        rivals = np.flatnonzero(searchable & groups.may_be_reference & (groups.rows >= least))
        for group in subgroups:
            references = rivals.tolist()
            if named is not None and searchable[named] and (group != named or one_way):
                references = [named]
            for reference in references:
                if reference != group:
                    yield Pair(groups.by, groups.labels[group], groups.labels[reference])
