"""Sets groups against their references, many pairs at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fairgate.arrays import Bools, Floats, Ints
from fairgate.metrics.estimates import Comparison, Interval, quantile

# Few enough for the arrays to stay in the processor's cache.
_PAIRS_AT_ONCE = 1 << 14


class Pairs(NamedTuple):
    groups: Ints
    references: Ints
    """The largest first, since it is chosen in a tie."""
    wanted: Bools
    """By group and reference."""

    def of(self, chosen: Bools) -> "Pairs":
        return Pairs(self.groups[chosen], self.references, self.wanted[chosen])


def blocks(groups: Ints, references: Ints) -> Iterator[Pairs]:
    """Each group against every reference but itself."""
    step = max(_PAIRS_AT_ONCE // max(len(references), 1), 1)
    for start in range(0, len(groups), step):
        some = groups[start : start + step]
        yield Pairs(some, references, some[:, None] != references)


class Contrast(NamedTuple):
    """A group against the reference beside which it fares worst."""

    reference: int
    value: float
    exact: tuple[float, float]
    """What no number of rows would narrow, against that reference."""
    low: float
    high: float
    least: float
    most: float
    """These four are the most adverse against any of its references."""


class Contrasts:
    def __init__(self, comparison: Comparison, confidence: float, *, low_is_adverse: bool) -> None:
        self._comparison, self._confidence = comparison, confidence
        self._low_is_adverse, self._harm = low_is_adverse, -1 if low_is_adverse else 1
        self._best: dict[bytes, int] = {}

    def interval(self, pairs: Pairs, z: float) -> Interval:
        return self._comparison.interval(pairs.groups[:, None], pairs.references, z)

    def best_treated(self, among: Bools) -> int:
        if (key := among.tobytes()) not in self._best:
            self._best[key] = self._least_harmed(np.flatnonzero(among))
        return self._best[key]

    def worst(self, pairs: Pairs) -> list[Contrast]:
        """One for each group, which must have a reference."""
        value, low, high = self.interval(pairs, quantile(self._confidence))
        _, least, most = self.interval(pairs, 0)
        harm, wanted = self._harm * value, pairs.wanted
        top = np.fmax.reduce(harm, axis=1, where=wanted, initial=np.nan, keepdims=True)
        chosen = np.argmax(wanted & ((harm == top) | np.isnan(top)), axis=1)
        pair = np.arange(len(chosen)), chosen
        ends = self._most_adverse(np.array([low, high, least, most]), wanted)
        # The best treated is itself an estimate. The adverse end must hold against each
        # candidate, and the other end must allow for having picked the luckiest.
        counts, other = wanted.sum(axis=1), int(self._low_is_adverse)
        for count in set(counts.tolist()) - {1}:
            alike = pairs.of(counts == count)
            _, *wide = self.interval(alike, quantile(self._confidence, count))
            ends[other, counts == count] = self._most_adverse(wide[other], alike.wanted)
        exact = zip(least[pair].tolist(), most[pair].tolist(), strict=True)
        references = pairs.references[chosen].tolist()
        return list(map(Contrast, references, value[pair].tolist(), exact, *ends.tolist()))

    def _least_harmed(self, members: Ints) -> int:
        if len(members) == 1:
            return int(members[0])
        most_harm = []
        for block in blocks(members, members):
            harm = self._harm * self.interval(block, 0).value
            most_harm.append(np.fmax.reduce(harm, axis=1, where=block.wanted, initial=np.nan))
        # A group that compares with no other must get a finding, so it is not the best.
        harm = np.fmin(np.concatenate(most_harm), np.inf)
        return int(members[np.lexsort((-self._comparison.support[members], harm))[0]])

    def _most_adverse(self, ends: Floats, wanted: Bools) -> Floats:
        """NaN against any one reference leaves the end undefined, and so never within tolerance."""
        pick = np.minimum if self._low_is_adverse else np.maximum
        picked: Floats = pick.reduce(
            ends, axis=-1, dtype=float, where=wanted, initial=-self._harm * np.inf
        )
        return picked
