"""Decides whom each group is compared with."""

from dataclasses import replace
from functools import partial

import numpy as np

from fairgate.arrays import Bools, Floats, Ints
from fairgate.judge.readings import FEWEST_ASSESSED_ROWS, Reading, too_small
from fairgate.labels import FEWEST_PUBLISHED_ROWS
from fairgate.metrics.estimates import Comparison, quantile
from fairgate.policy.binding import BoundCheck
from fairgate.policy.checks import Statistics
from fairgate.summaries.groups import Groups


class Pairing:
    """Reads a comparison against the named reference, or else against the best treated."""

    def __init__(
        self, comparison: Comparison, groups: Groups, check: BoundCheck, statistics: Statistics
    ) -> None:
        self._comparison, self._groups, self._check = comparison, groups, check
        self._statistics, self._z = statistics, quantile(statistics.confidence)
        self._harm = -1 if check.low_is_adverse else 1
        self._support = comparison.support
        self._publishable = comparison.publishable
        # A group with far fewer claims than it should have gets no figures, but can still fail.
        self._testable = self._publishable | (self._support >= FEWEST_PUBLISHED_ROWS)
        largest = self._best_treated(self._support == self._support.max())
        at_parity = partial(comparison.interval_at_parity, largest)
        self._small = too_small(self._support, at_parity, check.tolerance, self._z)
        self._compared = np.zeros((len(groups), len(groups)), dtype=bool)

    @property
    def comparisons(self) -> int:
        """How many pairs `readings` looked at, in either order."""
        return int(np.count_nonzero(self._compared | self._compared.T)) // 2

    def readings(self, *, only_suspects: bool = False) -> list[Reading]:
        """`only_suspects` skips the groups that cannot fail, where nothing else is reported."""
        pairs = self._pairs()
        for group, references in pairs:
            if self._can_test(group, references):
                self._compared[group, references] = True
        if only_suspects:
            suspects = self._suspects()
            pairs = [(group, references) for group, references in pairs if suspects[group]]
        return [self._read(*pair) for pair in pairs]

    def _pairs(self) -> list[tuple[int, Ints]]:
        everyone, named = range(len(self._groups)), self._groups.reference
        pairs: list[tuple[int, Ints]] = []
        compared_with_best = list(everyone)
        if named is not None:
            pairs = [(group, np.array([named])) for group in everyone if group != named]
            may_hide_harm = self._check.tolerance.is_one_sided and not self._check.spec.one_way
            compared_with_best = [named] if may_hide_harm else []
        pool = self._pool() if compared_with_best else np.zeros(len(self._groups), dtype=bool)
        best, rivals = self._best_treated(pool) if pool.any() else None, np.flatnonzero(pool)
        return pairs + [(g, self._rivals_of(g, rivals)) for g in compared_with_best if g != best]

    def _rivals_of(self, group: int, pool: Ints) -> Ints:
        """Two groups that cannot be compared need not be, since each still meets the largest."""
        others: Ints = pool[pool != group]
        is_largest = self._support >= self._support[pool].max(initial=0)
        if is_largest[group]:
            return others
        return others.compress(is_largest[others] | self._comparison.comparable(group, others))

    def _can_test(self, group: int, references: Ints) -> bool:
        return bool(self._testable[group] and self._testable[references].any())

    def _suspects(self) -> Bools:
        """The groups with an estimate outside the tolerance, and an interval clear of parity."""
        groups, references = np.nonzero(self._compared)
        value, low, high = self._comparison.interval(groups, references, self._z)
        tolerance, parity = self._check.tolerance, self._comparison.parity
        is_low = (value < tolerance.min) & (high < parity)
        is_high = (value > tolerance.max) & (low > parity)
        return np.isin(np.arange(len(self._groups)), groups[is_low | is_high])

    def _pool(self) -> Bools:
        """The groups that may be the best treated: as a rule, those that are not too small."""
        candidates = self._groups.may_be_reference & self._testable
        pool = candidates & ~self._small
        if np.count_nonzero(candidates) < 2:
            return candidates
        if np.count_nonzero(pool) < 2:
            # A group alone in the pool would be compared with nobody, however badly it fared.
            pool |= candidates & (self._support >= np.sort(self._support[candidates])[-2])
        # Small groups that are provably favoured count too, once they hold a material share.
        others = np.flatnonzero(candidates & ~pool & (self._support >= FEWEST_ASSESSED_ROWS))
        z = quantile(self._statistics.confidence, len(others))
        _, low, high = self._comparison.interval(np.array(self._best_treated(pool)), others, z)
        tolerance, favoured = self._check.tolerance, np.zeros_like(pool)
        favoured[others] = (
            high < tolerance.min if self._check.low_is_adverse else low > tolerance.max
        )
        return (
            pool | favoured
            if self._groups.share(favoured) > self._statistics.max_unassessed
            else pool
        )

    def _best_treated(self, among: Bools) -> int:
        members = np.flatnonzero(among)
        harm = self._harm * self._comparison.interval(members[:, None], members, 0).value
        np.fill_diagonal(harm, -np.inf)
        most_harm = np.fmax.reduce(harm, axis=1)
        # A group that compares with no other must get a finding, so it is not the best.
        most_harm[np.isnan(harm).sum(axis=1) == len(members) - 1] = np.inf
        return int(members[np.lexsort((-self._support[members], most_harm))[0]])

    def _read(self, group: int, references: Ints) -> Reading:
        comparison, one = self._comparison, np.array(group)
        rows, small = int(comparison.rows[group]), bool(self._small[group])
        named = int(references[0]) if len(references) == 1 else None
        if not self._can_test(group, references):
            return Reading(group, rows, small, named, comparison.name, withheld=True)
        value, low, high = comparison.interval(one, references, self._z)
        _, least, most = comparison.interval(one, references, 0)
        harm = np.nan_to_num(self._harm * value, nan=-np.inf)
        chosen = np.lexsort((self._support[references], harm))[-1]
        reference = int(references[chosen])
        differs = partial(comparison.differs, one, np.array(reference))
        if not self._publishable[[group, reference]].all():
            withheld = Reading(group, rows, small, reference, comparison.name, withheld=True)
            judged = (least, most) if comparison.assumes else (value,)
            is_outside = self._check.tolerance.excludes(*(each[chosen] for each in judged))
            return replace(withheld, differs=differs) if is_outside else withheld
        if len(references) > 1:
            # The best treated is itself an estimate. The adverse end must hold against each
            # candidate, and the other end must allow for having picked the luckiest.
            z = quantile(self._statistics.confidence, len(references))
            _, wide_low, wide_high = comparison.interval(one, references, z)
            low, high = (low, wide_high) if self._check.low_is_adverse else (wide_low, high)
        return Reading(
            group=group,
            rows=rows,
            too_small=small,
            reference=reference,
            part=comparison.name,
            value=float(value[chosen]),
            low=self._most_adverse(low),
            high=self._most_adverse(high),
            least=self._most_adverse(least),
            most=self._most_adverse(most),
            differs=differs,
            doubt=comparison.doubt(group, reference),
            assumes=comparison.assumes,
            words=comparison.describe(group, reference),
            details=comparison.details(group, reference),
        )

    def _most_adverse(self, ends: Floats) -> float:
        """NaN against any one reference leaves the end undefined, and so never within tolerance."""
        return float(self._harm * np.max(self._harm * ends))
