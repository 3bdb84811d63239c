"""Decides whom each group is compared with."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from fairgate.arrays import Bools
from fairgate.judge.contrasts import Contrast, Contrasts, Pairs, blocks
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
        self._contrasts = Contrasts(
            comparison, statistics.confidence, low_is_adverse=check.low_is_adverse
        )
        self._support = comparison.support
        self._publishable = comparison.publishable
        # A group with far fewer claims than it should have gets no figures, but can still fail.
        self._testable = self._publishable | (self._support >= FEWEST_PUBLISHED_ROWS)
        largest = self._contrasts.best_treated(self._support == self._support.max())
        at_parity = partial(comparison.interval_at_parity, largest)
        self._small = too_small(self._support, at_parity, check.tolerance, self._z)
        self._compared = np.zeros((len(groups), len(groups)), dtype=bool)

    @property
    def comparisons(self) -> int:
        """How many pairs `readings` looked at, in either order."""
        return int(np.count_nonzero(self._compared | self._compared.T)) // 2

    def readings(self, *, only_suspects: bool = False) -> list[Reading]:
        """`only_suspects` skips the groups that cannot fail, where nothing else is reported."""
        readings: list[Reading] = []
        for block in self._blocks():
            has_rival = (block.wanted & self._testable[block.references]).any(axis=1)
            can_test = self._testable[block.groups] & has_rival
            tested = block.of(can_test)
            self._compared[tested.groups[:, None], tested.references] = tested.wanted
            if not only_suspects:
                readings += self._untested(block.of(~can_test))
            elif len(tested.groups):
                tested = tested.of(self._suspects(tested))
            if len(tested.groups):
                readings += map(self._read, tested.groups.tolist(), self._contrasts.worst(tested))
        return readings

    def _blocks(self) -> Iterator[Pairs]:
        groups, named = np.arange(len(self._groups)), self._groups.reference
        if named is not None:
            yield from blocks(groups[groups != named], np.array([named]))
            may_hide_harm = self._check.tolerance.is_one_sided and not self._check.spec.one_way
            if not may_hide_harm:
                return
            groups = np.array([named])
        pool = self._pool()
        rivals = np.flatnonzero(pool)
        if len(rivals):
            groups = groups[groups != self._contrasts.best_treated(pool)]
        largest_first = rivals[self._support[rivals].argsort(kind="stable")[::-1]]
        yield from map(self._comparable, blocks(groups, largest_first))

    def _comparable(self, pairs: Pairs) -> Pairs:
        """Two groups that cannot be compared need not be, since each still meets the largest."""
        groups, rivals = pairs.groups[:, None], pairs.references
        is_largest = self._support >= self._support[rivals].max(initial=0)
        kept = is_largest[groups] | is_largest[rivals] | self._comparison.comparable(groups, rivals)
        return pairs._replace(wanted=pairs.wanted & kept)

    def _suspects(self, pairs: Pairs) -> Bools:
        """The groups with an estimate outside the tolerance, and an interval clear of parity."""
        value, low, high = self._contrasts.interval(pairs, self._z)
        tolerance, parity = self._check.tolerance, self._comparison.parity
        is_low = (value < tolerance.min) & (high < parity)
        is_high = (value > tolerance.max) & (low > parity)
        return np.asarray(((is_low | is_high) & pairs.wanted).any(axis=1))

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
        if not len(others):
            return pool
        z = quantile(self._statistics.confidence, len(others))
        best = np.array(self._contrasts.best_treated(pool))
        _, low, high = self._comparison.interval(best, others, z)
        tolerance, favoured = self._check.tolerance, np.zeros_like(pool)
        favoured[others] = (
            high < tolerance.min if self._check.low_is_adverse else low > tolerance.max
        )
        return (
            pool | favoured
            if self._groups.share(favoured) > self._statistics.max_unassessed
            else pool
        )

    def _untested(self, pairs: Pairs) -> Iterator[Reading]:
        for group, wanted in zip(pairs.groups.tolist(), pairs.wanted, strict=True):
            references = pairs.references[wanted]
            yield self._withheld(group, int(references[0]) if len(references) == 1 else None)

    def _withheld(self, group: int, reference: int | None) -> Reading:
        rows, small = int(self._comparison.rows[group]), bool(self._small[group])
        return Reading(group, rows, small, reference, self._comparison.name, withheld=True)

    def _read(self, group: int, contrast: Contrast) -> Reading:
        comparison, reference = self._comparison, contrast.reference
        differs = partial(comparison.differs, np.array(group), np.array(reference))
        if not (self._publishable[group] and self._publishable[reference]):
            withheld = self._withheld(group, reference)
            judged = contrast.exact if comparison.assumes else (contrast.value,)
            is_outside = self._check.tolerance.excludes(*judged)
            return replace(withheld, differs=differs) if is_outside else withheld
        return Reading(
            group=group,
            rows=int(comparison.rows[group]),
            too_small=bool(self._small[group]),
            reference=reference,
            part=comparison.name,
            value=contrast.value,
            low=contrast.low,
            high=contrast.high,
            least=contrast.least,
            most=contrast.most,
            differs=differs,
            doubt=comparison.doubt(group, reference),
            assumes=comparison.assumes,
            words=comparison.describe(group, reference),
            details=comparison.details(group, reference),
        )
