"""Measures every subgroup, on all the rows and on the half that picks the worst."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from math import comb
from typing import Any

import numpy as np

from fairgate.arrays import Array, Bools
from fairgate.data.segments import Segment
from fairgate.metrics.catalogue.intersections import SubgroupOptions
from fairgate.metrics.estimates import Interval, quantile
from fairgate.metrics.subgroups.pairs import Measured, Pair
from fairgate.metrics.subgroups.screening import skipped_breaches
from fairgate.summaries.hashing import by_frequency, column_content, row_hashes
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
        self._segment = summaries.segment.marks(summaries.book)
        self._picks = self._first_half()
        self.obstacle: str | None = None
        self.doubt: str | None = None
        self.passed_over = 0
        """How many subgroups are too small to search."""
        self._groupings = [each for each in map(self._survey, self._subsets()) if each.pairs]

    def worst(self) -> tuple[Pair, Measured] | None:
        """The pair that the first half shows worst, and its grouping on the second half."""
        found: list[tuple[float, Pair]] = []
        for grouping in self._groupings:
            half = self._measure(grouping.whole.groups.by, self._segment & self._picks)
            group, reference = half.positions(grouping.pairs)
            for part in half.parts:
                # A standard error is taken off, or the smallest subgroups would win by luck.
                _, low, high = part.interval(group, reference, 1)
                harm = np.where(group < 0, np.nan, -high if self.harm < 0 else low)
                harm = np.nan_to_num(harm, nan=-np.inf)
                found.append((float(harm.max()), grouping.pairs[harm.argmax()]))
        if not found:
            return None
        _, pair = max(found, key=lambda each: each[0])
        return pair, self._measure(pair.by, self._segment & ~self._picks)

    def reach(self, part: int, z: float) -> tuple[float | None, float | None]:
        """How far any subgroup's interval goes, on all rows, on each side that has a limit."""
        _, low, high = map(
            np.concatenate, zip(*(e for _, e in self._intervals(part, z)), strict=True)
        )
        # A pair is also searched the other way round, so its adverse side speaks for both.
        is_alone = not self._groupings[0].pairs[0].reference
        both = is_alone and not self._tolerance.is_one_sided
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
        return {"searched": searched, "too_small": self.passed_over, "subgroups": ranked[:_LISTED]}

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
        whole = self._measure(by, self._segment)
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

    def _measure(self, by: tuple[str, ...], rows: Bools) -> Measured:
        assert self._metric.parity is not None
        options = self._options.searched_options
        return Measured.of(
            self._summaries.regrouped(by, Segment(among=lambda _: rows)),
            lambda summaries: self._metric.measure(summaries, options),
            self._metric.parity,
        )

    def _first_half(self) -> Bools:
        hashes = row_hashes(self._content(), self._summaries.policy.statistics.seed)
        half = np.zeros(len(self._segment), dtype=bool)
        half[self._segment] = hashes % 2 == 0
        return half

    def _content(self) -> Iterator[Array]:
        book, rows = self._summaries.book, self._segment
        yield from (values[rows] for values in book.roles.values())
        for attribute in (book.attributes[name] for name in self._names):
            if attribute.quantity is not None:
                yield attribute.quantity[rows]
            elif attribute.codes is not None:
                yield by_frequency(attribute.codes[rows])
        yield from (column_content(book.dataset, name)[rows] for name in self._options.columns())
