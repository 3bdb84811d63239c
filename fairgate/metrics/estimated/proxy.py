"""One grouping by an estimated attribute: its groups, and their levels under each assumption."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fairgate.arrays import Bools, Floats
from fairgate.data.segments import Segment
from fairgate.errors import DataError
from fairgate.labels import FEWEST_PUBLISHED_ROWS, RARE
from fairgate.metrics.estimated.assumptions import as_given, assumptions_of
from fairgate.summaries.apportioning import Terms
from fairgate.summaries.groups import Groups, with_reference
from fairgate.summaries.memberships import Memberships
from fairgate.summaries.summaries import Summaries

MAX_GROUPS = 200


@dataclass(frozen=True)
class Slice:
    """Some strata of the score. Arrays end in the group."""

    levels: Floats
    """Indexed first by assumption and replicate. The first replicate is the book itself."""
    as_given: Floats
    rows: Floats
    events: Floats
    expected_events: Floats


class Proxy:
    def __init__(self, summaries: Summaries, terms: Terms, *, at_equal_score: bool = False) -> None:
        cells, self._at_equal_score = summaries.observed, at_equal_score
        (name,) = set(summaries.by) - set(cells.by)
        self.spec, self.attribute = (
            summaries.policy.protected[name],
            summaries.portfolio.outline.attributes[name],
        )
        present = np.count_nonzero(summaries.portfolio.headcount(Segment()).sizes[name])
        if (count := len(cells.groups) * present) > MAX_GROUPS:
            raise DataError(
                f"{self.attribute.place}: {' by '.join(summaries.by)} makes {count:,} groups, and "
                f"the limit with an estimated attribute is {MAX_GROUPS}. Merge some, or intersect "
                "fewer attributes."
            )
        self._sums = Memberships(cells, self.attribute, terms)
        self.clusters = self._sums.clusters
        self.assumptions = assumptions_of(self.spec, self.attribute, self._sums.whole)
        at = summaries.by.index(name)
        labels = [
            (*cell[:at], label, *cell[at:])
            for cell in cells.groups.labels
            for label in self.attribute.groups
        ]
        rows = self._sums.rows.sum(axis=-1).ravel()
        self._is_named = (rows >= FEWEST_PUBLISHED_ROWS) & [RARE not in each for each in labels]
        self._is_rare = ~self._is_named & (rows > 0)
        labels = [each for each, named in zip(labels, self._is_named, strict=True) if named]
        labels += [(RARE,) * len(summaries.by)] * int(self._is_rare.any())
        every = np.ones(terms.stratum_count, dtype=bool)
        sizes = (self._count(each, every) for each in (self._sums.rows, self._sums.weight))
        groups = Groups(summaries.by, labels, next(sizes).round().astype(np.intp), next(sizes))
        self.groups = with_reference(groups, summaries.portfolio.outline)

    def slices(self, chosen: list[Bools], *, is_relative: bool = False) -> list[Slice]:
        """If relative, a level is over that of all groups together."""
        cases = [each.unmix for each in self.assumptions.cases]
        found: list[list[list[Floats]]] = [[[] for _ in (*cases, as_given)] for _ in chosen]
        for mixed in self._sums.replicates():
            given = as_given(mixed)
            unmixed = [unmix(mixed) for unmix in cases] + [given] * (mixed is self._sums.whole)
            for strata, by_case in zip(chosen, found, strict=True):
                everyone: Floats | float = 1
                if is_relative:
                    totals = (each[..., strata] for each in (given.numerator, given.denominator))
                    everyone = np.divide(*(each.sum(axis=(1, 2, 3))[:, None] for each in totals))
                for each, levels in zip(unmixed, by_case, strict=False):
                    level, base = each.levels(strata, at_equal_score=self._at_equal_score)
                    levels.append(self._of_groups(level, base) / everyone)
        return [self._slice(*each) for each in zip(chosen, found, strict=True)]

    @cached_property
    def density(self) -> Floats:
        """The share of each group's rows in each stratum."""
        each = np.eye(self._sums.rows.shape[-1], dtype=bool)
        rows = np.column_stack([self._count(self._sums.rows, stratum) for stratum in each])
        return np.asarray(rows / rows.sum(axis=1, keepdims=True))

    def _slice(self, strata: Bools, by_case: list[list[Floats]]) -> Slice:
        sums, base = self._sums, as_given(self._sums.whole).denominator[0]
        frequency = np.nan_to_num(sums.events.sum(axis=(0, 1)) / base.sum(axis=(0, 1)))
        return Slice(
            levels=np.array([np.concatenate(levels) for levels in by_case[:-1]]),
            as_given=by_case[-1][0][0],
            rows=self._count(sums.counted, strata),
            events=self._count(sums.events, strata),
            expected_events=self._count(base * frequency, strata),
        )

    def _count(self, counts: Floats, strata: Bools) -> Floats:
        each = (counts @ strata).ravel()
        pooled = [each[self._is_rare].sum()] * int(self._is_rare.any())
        # Probabilities that add up to 30 rows should not come to 29.999999.
        return np.append(each[self._is_named], pooled).round(6)

    def _of_groups(self, level: Floats, base: Floats) -> Floats:
        level, base = (each.reshape(len(each), -1) for each in (level, base))
        if not self._is_rare.any():
            return level[:, self._is_named]
        share = np.where(np.isnan(level), 0, base)[:, self._is_rare]
        pooled = np.nansum(level[:, self._is_rare] * share, axis=1) / share.sum(axis=1)
        return np.column_stack([level[:, self._is_named], pooled])
