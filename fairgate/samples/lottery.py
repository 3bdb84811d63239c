"""Picks rows at random by their content, with no more of them in memory than a part has.

Each row has a ticket, made of its hash and its number among the rows that share that hash, and
the lowest tickets win. So the copies of each hash are first counted, across all the parts.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import pairwise

import numpy as np

from fairgate.arrays import Array, Bools, Ints
from fairgate.data.book import Book
from fairgate.data.portfolio import Portfolio
from fairgate.samples.content import Hasher
from fairgate.summaries.hashing import Hashes, hashed_apart, places_among_equals

ROWS_A_BUCKET = 1 << 18


@dataclass(frozen=True)
class Quota:
    """Asks for a simple random sample of each stratum, or for all of one that is smaller."""

    strata: Callable[[Book], Array]
    """Each row's, from 1 to 32,767, or 0 for none. So marks make one stratum."""
    size: int


@dataclass(frozen=True)
class Tickets:
    numbers: Hashes
    """From the lowest."""
    hashes: Hashes
    strata: Ints
    """A column for each quota."""

    def winners(self, sizes: Sequence[int]) -> list[Bools]:
        """For each quota."""
        return [
            (strata > 0) & (places_among_equals(strata) < size)
            for strata, size in zip(self.strata.T, sizes, strict=True)
        ]


def draw_tickets(portfolio: Portfolio, hasher: Hasher, quotas: Sequence[Quota]) -> Tickets:
    """Those that win under any of the quotas. It reads the rows once."""
    sizes, buckets = [each.size for each in quotas], -(-portfolio.size // ROWS_A_BUCKET)
    split = partial(_counted, hasher=hasher, quotas=quotas, buckets=buckets)

    def merge(first: Tickets, second: Tickets) -> Tickets:
        joined = map(np.concatenate, zip(vars(first).values(), vars(second).values(), strict=True))
        return _lowest(sizes, *joined)

    return portfolio.with_inputs.exchange(split).reduce(
        lambda pieces: reduce(merge, _issued(pieces, sizes)), merge
    )


_Counted = tuple[Hashes, Ints, Ints]
"""Different hashes, the rows with each, and their strata."""


def _counted(book: Book, hasher: Hasher, quotas: Sequence[Quota], buckets: int) -> list[_Counted]:
    strata = np.column_stack([each.strata(book).astype(np.int16) for each in quotas])
    is_wanted = np.asarray(strata.any(axis=1))
    hashes, counts, strata = _distinct(hasher(book.dataset), is_wanted, strata)
    edges = np.searchsorted(hashes, np.arange(buckets, dtype=np.uint64) * ((2**64 - 1) // buckets))
    spans = (slice(*span) for span in pairwise([*edges, len(hashes)]))
    return [(hashes[span], counts[span], strata[span]) for span in spans]


def _distinct(hashes: Hashes, counts: Array, strata: Ints) -> _Counted:
    order = np.flatnonzero(counts)
    order = order[np.argsort(hashes[order])]
    ranked = hashes[order]
    starts = np.flatnonzero(np.diff(ranked, prepend=~ranked[:1]))
    totals = np.add.reduceat(counts[order], starts, dtype=np.uint32)
    return ranked[starts], totals, strata[order[starts]]


def _issued(pieces: list[_Counted], sizes: Sequence[int]) -> Iterator[Tickets]:
    """A run of rows at a time, since one hash may stand for most of the book."""
    hashes, counts, strata = _distinct(*map(np.concatenate, zip(*pieces, strict=True)))
    starts, total, run = counts.cumsum(dtype=np.intp) - counts, int(counts.sum()), 2 * ROWS_A_BUCKET
    for start in range(0, max(total, 1), run):
        places = np.arange(start, min(start + run, total))
        own = np.searchsorted(starts, places, side="right") - 1
        numbers = hashed_apart(hashes[own], places - starts[own])
        yield _lowest(sizes, numbers, hashes[own], strata[own])


def _lowest(sizes: Sequence[int], numbers: Hashes, hashes: Hashes, strata: Ints) -> Tickets:
    order = np.argsort(numbers)
    everyone = Tickets(numbers[order], hashes[order], strata[order])
    wins = np.any(everyone.winners(sizes), axis=0)
    return Tickets(everyone.numbers[wins], everyone.hashes[wins], everyone.strata[wins])
