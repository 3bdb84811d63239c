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
    codes: Ints
    """The stratum of each row of the book."""

    def __len__(self) -> int:
        return len(self.middles)

    def bands(self, count: int) -> Ints:
        """Each stratum's band, of `count` with about equal rows. Ties can leave some empty."""
        return np.minimum(self.middles * count, count - 1).astype(np.intp)

    def merged(self, counts: list[int], *, keep_ends: bool) -> "Strata":
        """As few strata as can still be cut into each of these numbers of bands.

        `keep_ends` also keeps the outer 2% of rows at each end apart.
        """
        is_end = keep_ends & (np.abs(self.middles - 0.5) > 0.48)
        is_first = np.diff([is_end, *map(self.bands, counts)], prepend=-1).any(axis=0)
        codes = (np.cumsum(is_first) - 1).astype(self.codes.dtype)
        middles = np.bincount(codes, self.middles) / np.bincount(codes)
        return replace(self, middles=middles, codes=codes[self.codes])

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
    """Use it through `summaries.shared`. Groupings of the whole book share one cut."""
    book = summaries.book
    whole = Batch(book, summaries.policy, np.zeros(book.dataset.size, np.int8), 1, slice(None))
    used = book.dataset.size if book.used is None else np.count_nonzero(book.used)
    if summaries.groups.rows.sum() < used:
        return _cut(whole, summaries.in_score_order().score)
    if Strata not in book.shared:
        scores = whole.score if book.used is None else whole.score[book.used]
        book.shared[Strata] = _cut(whole, np.sort(scores))
    strata: Strata = book.shared[Strata]
    return strata


def _cut(whole: Batch, in_order: Floats) -> Strata:
    size = len(in_order)
    ranked = in_order[np.minimum(np.arange(1001) * size // 1000, size - 1)]
    edges = np.unique(ranked[_PER_THOUSAND])
    below = np.concatenate([[0], np.searchsorted(in_order, edges), [size]])
    codes = np.zeros(len(whole.score), np.int8)
    # Several times quicker than a binary search, whose branches cannot be predicted.
    for start in range(0, len(codes), 1 << 15):
        rows = slice(start, start + (1 << 15))
        codes[rows] = (whole.score[rows] >= edges[:, None]).sum(axis=0, dtype=np.int8)
    return Strata(whole.policy, ranked, (below[:-1] + below[1:]) / (2 * size), codes)
