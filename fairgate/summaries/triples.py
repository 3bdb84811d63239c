"""Rows reduced to (score, group, count) triples: all that rank statistics need.

Up to a budget the scores are kept as they are. Beyond it each stands for a fine bucket of scores,
and the statistic must allow for what that hides. Only the data's content decides which.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from fairgate.arrays import Array, Bools, Ints
from fairgate.errors import DataError
from fairgate.summaries.batch import Batch
from fairgate.summaries.distribution import Bins, Distribution
from fairgate.summaries.summaries import Summaries

MOST_TRIPLES = 4_000_000
MOST_BUCKETS = 1 << 14
"""Unless each can hold one value, and so hide nothing."""
BUCKETED = (
    "a book this large is ranked in fine buckets of the score, and the interval allows for that"
)
WHEN_BUCKETED = f"Narrow the check with `where`: up to {MOST_TRIPLES:,} rows are ranked exactly."


@dataclass(frozen=True)
class Triples:
    """One entry for each combination of keys that occurs, in order of the first key."""

    keys: Sequence[Array]
    """Numbers other than NaN, or codes from 0."""
    sums: Sequence[Array]

    def __len__(self) -> int:
        return len(self.keys[0])


def fits_budget(summaries: Summaries) -> bool:
    return summaries.headcount.rows <= MOST_TRIPLES


def smallest_that_fit(rows: Ints, among: Bools) -> Bools:
    """Some groups whose scores can be kept as they are. Those of one size are treated alike."""
    sizes = np.sort(rows[among])
    too_large = sizes[sizes.cumsum() > MOST_TRIPLES]
    return np.asarray(among & (rows < min(too_large, default=np.inf)))


def score_buckets(summaries: Summaries, cells: int) -> Bins:
    """As many as the budget allows, if each may have rows of so many groups."""
    if has_few_scores(summaries, cells):
        return summaries.scores.bins
    return summaries.ungrouped.shared(_score_buckets, min(_room(cells), MOST_BUCKETS))


def has_few_scores(summaries: Summaries, cells: int) -> bool:
    """Whether each can have a bucket to itself."""
    bins = summaries.scores.bins
    return len(bins) <= _room(cells) and not bins.is_blurred.any()


def _room(cells: int) -> int:
    return max(MOST_TRIPLES // (2 * max(cells, 1)), 8)


def _score_buckets(summaries: Summaries, count: int) -> Bins:
    return buckets(summaries.scores, count)


def buckets(values: Distribution, count: int) -> Bins:
    """About so many. None has many rows unless they tie, and none is wide for its rows."""
    if not values.size:
        return values.bins
    even = count // 2
    ranks, share = np.arange(even) * values.size // even, values.size // even
    bins = values.sharpened(ranks, share // 4)
    if len(bins) <= count:
        return bins
    starts = bins.holding(ranks)
    after_common = starts[bins.rows[starts] > 2 * share + 1] + 1
    # Cuts as dense as the cube root of the rows' density move the values least (Panter and Dite).
    reach = np.cumsum(np.cbrt(bins.rows[:-1]) * np.cbrt(np.diff(bins.low)) ** 2)
    by_width = np.searchsorted(reach, np.linspace(0, reach[-1], count - even + 1)[1:]) + 1
    starts = np.unique(np.concatenate([starts, after_common, by_width]))
    return bins.joined(starts[starts < len(bins)])


def triples(summaries: Summaries, of_rows: Callable[[Batch], Triples]) -> Triples:
    """Adds up, by their keys, the entries that `of_rows` gives for each row."""
    name, most = summaries.portfolio.name, MOST_TRIPLES

    def merge(some: list[Triples], more: list[Triples]) -> list[Triples]:
        # Adding up sorts them all again, so it waits until memory calls for it.
        if sum(map(len, piled := some + more)) <= most:
            return piled
        if len(added := _added(piled)) > max(most, MOST_BUCKETS):
            raise DataError(
                f"{name}: a check's attributes make over {most:,} combinations, which is the "
                "limit. Merge labels with `groups`, or intersect fewer."
            )
        return [added]

    piled = summaries.of_each_part(of_rows).reduce(lambda rows: [_added([rows])], merge)
    return _added(piled) if len(piled) > 1 else piled[0]


def _added(piled: list[Triples]) -> Triples:
    """One column at a time, to spare memory."""
    if not any(piled):
        return piled[0]
    keys = list(zip(*(each.keys for each in piled), strict=True))
    places, count = _dense_ranks(np.concatenate(keys[0]), is_in_runs=len(piled) > 1)
    for key in keys[1:]:
        if count < len(places):
            ranks, span = _dense_ranks(np.concatenate(key), is_in_runs=False)
            places *= span
            places += ranks
            places, count = _dense_ranks(places, is_in_runs=len(piled) > 1)
    distinct = [np.empty(count, key[0].dtype) for key in keys]
    for each, key in zip(distinct, keys, strict=True):
        each[places] = np.concatenate(key)
    sums = zip(*(each.sums for each in piled), strict=True)
    return Triples(distinct, [np.bincount(places, np.concatenate(each), count) for each in sums])


def _dense_ranks(key: Array, *, is_in_runs: bool) -> tuple[Ints, int]:
    """Each entry's position among the different values, and how many those are."""
    if key.dtype.kind == "i" and (highest := int(key.max())) < 8 * len(key):
        occurs = np.zeros(highest + 1, bool)
        occurs[key] = True
        present = np.flatnonzero(occurs)
        positions = np.empty(len(occurs), np.intp)
        positions[present] = np.arange(len(present))
        return positions[key], len(present)
    # The stable sort merges runs that are already in order, and is otherwise the slower.
    order = np.argsort(key, kind="stable" if is_in_runs else None)
    key = key[order]
    is_new = key[1:] != key[:-1]
    ranks = np.zeros(len(key), np.intp)
    ranks[order[1:]] = np.cumsum(is_new)
    return ranks, int(np.count_nonzero(is_new)) + 1
