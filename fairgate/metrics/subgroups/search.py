"""Measures every subgroup, on all the rows and on any half that picks the worst."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from math import comb
from statistics import NormalDist
from typing import Any

import numpy as np

from fairgate.arrays import Bools, Floats, Ints
from fairgate.metrics.catalogue.intersections import SubgroupOptions
from fairgate.metrics.estimates import Comparison, Interval, quantile
from fairgate.metrics.subgroups.halving import halves
from fairgate.metrics.subgroups.pairs import Measured, Pair
from fairgate.metrics.subgroups.screening import skipped_breaches
from fairgate.summaries.summaries import Summaries

MOST_GROUPINGS = 200

_LISTED = 10


@dataclass(frozen=True)
class _Grouping:
    whole: Measured
    pairs: list[Pair]


class Search:
    def __init__(self, summaries: Summaries, options: SubgroupOptions) -> None:
        self._summaries, self._options = summaries, options
        self._metric = options.searched(summaries.policy)
        check = summaries.check_of(options)
        self.harm = -1 if check.low_is_adverse else 1
        self._one_way = bool(check.spec.one_way) and check.tolerance.is_one_sided
        self._tolerance = check.tolerance
        self._names = summaries.by or tuple(summaries.policy.protected)
        if estimated := [n for n in self._names if summaries.policy.protected[n].is_estimated]:
            message = (
                f"worst_subgroup can give no range for {estimated[0]!r}, which is only estimated. "
                "List the attributes to search, as in `by: [[sex, age]]`."
            )
            raise summaries.mistake(options, message)
        self._halves = halves(summaries, self._names, options.columns())
        self.obstacle: str | None = None
        self.doubt: str | None = None
        self.passed_over = 0
        """How many subgroups are too small to search."""
        self._groupings = [each for each in map(self._survey, self._subsets()) if each.pairs]
        self._pair_count = sum(len(each.pairs) for each in self._groupings)

    @property
    def is_split(self) -> bool:
        return self._halves is not None

    def widened(self, z: float) -> float:
        """Allows for the luck of the search, where the rows that picked also measure."""
        if self.is_split or not z:
            return z
        normal = NormalDist()
        return -normal.inv_cdf(normal.cdf(-z) / max(self._pair_count, 1))

    def worst(self) -> tuple[Pair, Measured] | None:
        """The pair that seems worst, and its grouping on the rows that are to measure it."""
        found = [each for grouping in self._groupings for each in self._worst_in(grouping)]
        if not found:
            return None
        _, pair, whole = max(found, key=lambda each: each[0])
        return pair, self._measure(self._halves.second, pair.by) if self._halves else whole

    def _worst_in(self, grouping: _Grouping) -> Iterator[tuple[list[float], Pair, Measured]]:
        whole = grouping.whole
        seen = self._measure(self._halves.first, whole.groups.by) if self._halves else whole
        for part in seen.parts:
            keys = self._badness(part, *seen.positions(grouping.pairs))
            at = int(np.lexsort(-keys[::-1])[0])
            yield keys[:, at].tolist(), grouping.pairs[at], whole

    def _badness(self, part: Comparison, group: Ints, reference: Ints) -> Floats:
        """Keys to rank pairs by: an adverse breach, the size of one on the other side, and harm."""
        z = quantile(self._summaries.policy.statistics.confidence, self._pair_count)
        value, low, high = part.interval(group, reference, z)
        breach = np.zeros(len(value))
        if self._has_two_sides or not self.is_split:
            differs = (group >= 0) & ((low > part.parity) | (high < part.parity))
            breach[differs] = [max(self._tolerance.excess(each), 0) for each in value[differs]]
        is_adverse = self.harm * (value - part.parity) > 0
        if self.is_split:
            _, low, high = part.interval(group, reference, 1)
        # Standard errors are taken off, or the smallest subgroups would win by luck.
        harm = np.where(group < 0, np.nan, -high if self.harm < 0 else low)
        other = np.where(self._has_two_sides & ~is_adverse, breach, 0)
        return np.array([is_adverse & (breach > 0), other, np.nan_to_num(harm, nan=-np.inf)])

    @property
    def _has_two_sides(self) -> bool:
        """A pair is also searched the other way round, so its adverse side speaks for both."""
        is_alone = not self._groupings[0].pairs[0].reference
        return is_alone and not self._tolerance.is_one_sided

    def reach(self, part: int, z: float) -> tuple[float | None, float | None]:
        """How far any subgroup's interval goes, on all rows, on each side that has a limit."""
        _, low, high = map(
            np.concatenate, zip(*(e for _, e in self._intervals(part, z)), strict=True)
        )
        both = self._has_two_sides
        return (
            float(low.min()) if both or self.harm < 0 else None,
            float(high.max()) if both or self.harm > 0 else None,
        )

    def table(self, part: int) -> dict[str, Any]:
        """The worst subgroups on all the rows, each against the reference that is worst for it."""
        z = quantile(self._summaries.policy.statistics.confidence)
        worst: dict[tuple[Any, ...], dict[str, Any]] = {}
        for grouping, ends in self._intervals(part, z):
            comparison = grouping.whole.parts[part]
            group, reference = grouping.whole.positions(grouping.pairs)
            shown = comparison.publishable[group] & comparison.publishable[reference]
            order = np.argsort(-self.harm * ends.value, kind="stable")
            for at in order[(shown & np.isfinite(ends.value))[order]]:
                pair = grouping.pairs[at]
                if (pair.by, pair.group) not in worst:
                    figures = {name: end[at] for name, end in ends._asdict().items()}
                    rows = {"rows": int(comparison.rows[group[at]])}
                    worst[pair.by, pair.group] = pair._asdict() | rows | figures
        ranked = sorted(worst.values(), key=lambda line: -self.harm * line["value"])
        searched = sum(len({pair.group for pair in each.pairs}) for each in self._groupings)
        facts = {"searched": searched, "too_small": self.passed_over, "subgroups": ranked[:_LISTED]}
        return facts if self.is_split else facts | {"pairs_allowed_for": self._pair_count}

    def _intervals(self, part: int, z: float) -> Iterator[tuple[_Grouping, Interval]]:
        for each in self._groupings:
            yield each, each.whole.parts[part].interval(*each.whole.positions(each.pairs), z)

    def _subsets(self) -> Iterator[tuple[str, ...]]:
        depths = range(1, self._options.depth + 1)
        count = sum(comb(len(self._names), depth) for depth in depths)
        if not 0 < count <= MOST_GROUPINGS:
            raise self._summaries.mistake(
                self._options,
                f"worst_subgroup would search {count:,} groupings, and takes from 1 to "
                f"{MOST_GROUPINGS}. Change `depth`, or the attributes under `protected` or `by`.",
            )
        for depth in depths:
            yield from combinations(self._names, depth)

    def _survey(self, by: tuple[str, ...]) -> _Grouping:
        whole = self._measure(self._halves.both if self._halves else self._summaries, by)
        allowed = self._summaries.policy.statistics.max_unassessed
        searchable = whole.searchable(self._options.min_rows)
        pairs = list(whole.pairs(searchable, allowed, one_way=self._one_way))
        self.passed_over += int(np.count_nonzero(~searchable))
        self.obstacle = self.obstacle or whole.obstacle
        self.doubt = self.doubt or next(self._doubts(whole, pairs, searchable, allowed), None)
        return _Grouping(whole, pairs)

    def _doubts(
        self, whole: Measured, pairs: list[Pair], searchable: Bools, allowed: float
    ) -> Iterator[str]:
        by = " and ".join(whole.groups.by)
        if len(whole.groups) and (share := whole.groups.share(~searchable)) > allowed:
            yield (
                f"By {by}, subgroups too small to search hold {share:.1%} of the book, and the "
                f"policy allows {allowed * 100:g}%. Test on more rows, or lower `depth`."
            )
        if whole.groups.missing_reference:
            yield f"By {by}, the reference has too few rows. Name a larger group, or none."
        if not pairs:
            yield f"By {by}, there is nothing to compare. Leave it out of `by`."
            return
        for pair, *sides in zip(pairs, *whole.positions(pairs), strict=True):
            for part in whole.parts:
                if doubt := part.doubt(*map(int, sides)):
                    yield f"By {by}, {', '.join(pair.group)} cannot be cleared. {doubt}"
        for breach in skipped_breaches(whole, pairs, searchable, self._tolerance):
            yield f"By {by}, {breach}. Give {self._options.of} a check of its own to see how far."

    def _measure(self, rows: Summaries, by: tuple[str, ...]) -> Measured:
        assert self._metric.parity is not None
        options = self._options.options
        return Measured.of(
            rows.regrouped(by, rows.segment),
            lambda summaries: self._metric.measure(summaries, options),
            self._metric.parity,
        )
