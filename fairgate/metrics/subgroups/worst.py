"""`worst_subgroup`: found on one half of the rows, and measured on the other.

The second half shows, free of the search's luck, how bad the worst subgroup is at least. It cannot
show that no other is worse, since the search may have picked wrongly. So the interval's adverse
end is the furthest that any subgroup's reaches, and a pass holds for them all.

Rows too many to hold are not split. They all pick and measure, and the interval's other end then
holds for every pair at once, by Bonferroni's correction.
"""

from typing import Any

import numpy as np

from fairgate.arrays import Array, Bools, Floats, Ints
from fairgate.metrics.catalogue.intersections import SubgroupOptions
from fairgate.metrics.estimates import Comparison, Interval, Measurement
from fairgate.metrics.subgroups.search import Search
from fairgate.summaries.groups import Groups
from fairgate.summaries.summaries import Summaries

_WHOLE_BOOK = ("the whole book",)
_UNSEARCHED = ("(too small to search)",)


def worst_subgroup(summaries: Summaries, options: SubgroupOptions) -> Measurement:
    search = Search(summaries, options)
    if found := search.worst():
        pair, measured = found
        sides = np.concatenate(measured.positions([pair]))
    if not found or sides[0] < 0:
        obstacle = search.obstacle or search.doubt or "Too few rows are in each half of the book."
        everyone = summaries.regrouped((), summaries.segment).groups
        return Measurement([], obstacle=obstacle, groups=everyone)
    labels = [pair.group, pair.reference or _WHOLE_BOOK]
    if search.passed_over:
        # A third group with no rows, which the judge finds unassessed: what is skipped warns.
        labels, sides = [*labels, _UNSEARCHED], np.append(sides, sides[0])
    rows, weight = (
        _of_sides(size, sides) for size in (measured.groups.rows, measured.groups.weight)
    )
    return Measurement(
        [_Worst(part, sides, search, at) for at, part in enumerate(measured.parts)],
        bands={name: _Chosen(band, sides, search) for name, band in measured.bands.items()},
        obstacle=search.obstacle or measured.obstacle,
        groups=Groups(pair.by, labels, rows, weight, reference=1, is_one_way=True),
    )


def _of_sides(by_group: Array, sides: Ints) -> Array:
    chosen = by_group[sides]
    chosen[2:] = 0
    return chosen


class _Chosen(Comparison):
    """Two groups of a comparison, as the subgroup and its reference."""

    def __init__(self, comparison: Comparison, sides: Ints, search: Search) -> None:
        self._comparison, self._sides, self._search = comparison, sides, search
        self.rows, self.parity = _of_sides(comparison.rows, sides), comparison.parity
        self.name = comparison.name

    @property
    def support(self) -> Floats:
        return _of_sides(self._comparison.support, self._sides)

    @property
    def publishable(self) -> Bools:
        return _of_sides(self._comparison.publishable, self._sides)

    def interval(self, group: Ints, reference: Ints, z: float) -> Interval:
        group, reference = np.broadcast_arrays(self._sides[group], self._sides[reference])
        return self._comparison.interval(group, reference, self._search.widened(z))

    def interval_at_parity(self, largest: int, z: float) -> Interval:
        """The search has already set aside the subgroups that are too small."""
        return Interval(*np.full((3, len(self._sides)), float(self.parity)))

    def differs(self, group: Ints, reference: Ints, z: float) -> bool:
        z = self._search.widened(z)
        return self._comparison.differs(self._sides[group], self._sides[reference], z)

    def details(self, group: int, reference: int) -> dict[str, Any]:
        return self._comparison.details(*self._sides[:2].tolist())

    def describe(self, group: int, reference: int) -> str:
        words = self._comparison.describe(*self._sides[:2].tolist())
        if words and self._search.is_split:
            return f"in the half of the rows that the search did not see, {words}"
        return words

    def doubt(self, group: int, reference: int) -> str | None:
        return self._comparison.doubt(*self._sides[:2].tolist())


class _Worst(_Chosen):
    def __init__(self, comparison: Comparison, sides: Ints, search: Search, part: int) -> None:
        super().__init__(comparison, sides, search)
        self._part = part

    def interval(self, group: Ints, reference: Ints, z: float) -> Interval:
        value, low, high = super().interval(group, reference, z)
        if not z:
            return Interval(value, low, high)
        lowest, highest = self._search.reach(self._part, z)
        low = low if lowest is None else np.minimum(value, lowest)
        return Interval(value, low, high if highest is None else np.maximum(value, highest))

    def details(self, group: int, reference: int) -> dict[str, Any]:
        return super().details(group, reference) | self._search.table(self._part)

    def describe(self, group: int, reference: int) -> str:
        clauses = super().describe(group, reference), "the interval allows for every other subgroup"
        return "; ".join(filter(None, clauses))

    def doubt(self, group: int, reference: int) -> str | None:
        return super().doubt(group, reference) or self._search.doubt
