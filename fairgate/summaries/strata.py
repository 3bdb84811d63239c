"""Cuts the score into thin strata, inside which rows count as having the same score."""

from dataclasses import dataclass, replace

import numpy as np

from fairgate.arrays import Floats, Ints
from fairgate.policy.schema import Policy
from fairgate.summaries.batch import Batch
from fairgate.summaries.summaries import Summaries

# Fifty strata, and finer ones at the ends, where 2% of the rows span a wide range of scores.
_PER_THOUSAND = np.array([1, 3, 6, 12, *range(20, 1000, 20), 988, 994, 997, 999])
_MOST_DEVIATIONS = 5


@dataclass(frozen=True)
class Strata:
    """Set by the ranks of the scores alone, so neither row order nor batching moves them."""

    policy: Policy
    ranked: Floats
    """A thousand and one evenly ranked scores, from the lowest to the highest."""
    middles: Floats
    """The share of rows below the middle of each stratum."""
    edges: Floats
    """The score at which each stratum but the first starts."""

    def __len__(self) -> int:
        return len(self.middles)

    def codes(self, batch: Batch) -> Ints:
        """Each row's stratum."""
        # Several times quicker than a binary search, whose branches cannot be predicted.
        return np.asarray((batch.score >= self.edges[:, None]).sum(axis=0, dtype=np.int8))

    def bands(self, count: int) -> Ints:
        """Each stratum's band, of `count` with about equal rows. Ties can leave some empty."""
        return np.minimum(self.middles * count, count - 1).astype(np.intp)

    def merged(self, counts: list[int], *, keep_ends: bool) -> "Strata":
        """As few strata as can still be cut into each of these numbers of bands.

        `keep_ends` also keeps the outer 2% of rows at each end apart.
        """
        is_end = keep_ends & (np.abs(self.middles - 0.5) > 0.48)
        is_first = np.diff([is_end, *map(self.bands, counts)], prepend=-1).any(axis=0)
        codes = np.cumsum(is_first) - 1
        middles = np.bincount(codes, self.middles) / np.bincount(codes)
        return replace(self, middles=middles, edges=self.edges[np.diff(codes) > 0])

    @property
    def is_forecast(self) -> bool:
        """Whether the score can be read as an expected outcome: a price or a probability."""
        assert self.policy.score
        assert self.policy.outcome
        lowest, highest = self.ranked[[0, -1]]
        is_worse = self.policy.score.higher_is == "worse"
        if not self.policy.outcome.favourable:
            return bool(is_worse and lowest >= 0)
        return bool(lowest >= 0 and (highest <= 1 or (is_worse and self.policy.exposure)))

    def forecast(self, score: Floats) -> Floats:
        """The adverse outcome that is expected per unit of exposure, given `is_forecast`."""
        return score if self._sign > 0 else 1 - score

    def trend(self, score: Floats) -> Floats:
        """Something positive that risk roughly follows. It matters only inside a stratum."""
        if self.is_forecast:
            known = self.forecast(self.ranked)
            return np.maximum(self.forecast(score), min(known[known > 0], default=1))
        low, middle, high = self.ranked[[160, 500, 840]]
        deviation = (high - low) / 2 or np.ptp(self.ranked) or 1
        steps = np.clip((score - middle) / deviation, -_MOST_DEVIATIONS, _MOST_DEVIATIONS)
        return np.asarray(np.exp(self._sign * steps))

    @property
    def _sign(self) -> int:
        return 1 if self.policy.score and self.policy.score.higher_is == "worse" else -1


def score_strata(summaries: Summaries) -> Strata:
    """Groupings of the same rows share one cut."""
    return summaries.ungrouped.shared(_cut)


def _cut(summaries: Summaries) -> Strata:
    size = summaries.scores.size
    ranked = summaries.scores.at(np.minimum(np.arange(1001) * size // 1000, size - 1))
    edges, first = np.unique(ranked.value[_PER_THOUSAND], return_index=True)
    below = np.concatenate([[0], ranked.below[_PER_THOUSAND[first]], [size]])
    return Strata(summaries.policy, ranked.value, (below[:-1] + below[1:]) / (2 * size), edges)
