"""Picks rows at random by their content, with no more of them in memory than a part has.

Each row has a ticket, made of its hash and its number among the rows that share that hash, and
the lowest tickets win. So the copies of each hash are first counted, across all the parts.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fairgate.arrays import Array, Bools, Ints
from fairgate.data.book import Book
from fairgate.data.portfolio import Portfolio
from fairgate.samples.content import Hasher
from fairgate.summaries.hashing import Hashes, hashed_apart, places_among_equals

ROWS_A_BUCKET = 1 << 18
_MANY_BUCKETS, _MOST_GROWTH = 128, 16


@dataclass(frozen=True)
class Quota:
    """Asks for a simple random sample of each stratum, or for all of one that is smaller."""

    strata: Callable[[Book], Array]
    """Each row's, from 1 to 32,767, or 0 for none. So marks make one stratum."""
    size: int


class Tickets(NamedTuple):
    """One for each of some rows."""

    numbers: Hashes
    hashes: Hashes
    strata: Ints
    """A row for each quota, and a column for each ticket."""

    def at(self, places: Ints) -> "Tickets":
        return Tickets(self.numbers[places], self.hashes[places], self.strata.take(places, axis=1))

    def winners(self, sizes: Sequence[int]) -> list[Bools]:
        """For each quota, of tickets that are in order."""
        return [
            (strata > 0) & (places_among_equals(strata) < size)
            for strata, size in zip(self.strata, sizes, strict=True)
        ]

    def winning(self, sizes: Sequence[int]) -> "Tickets":
        """Those that win under any quota, from the lowest."""
        ranked = self.at(np.argsort(self.numbers))
        return ranked.at(np.flatnonzero(np.any(ranked.winners(sizes), axis=0)))


class _Tally(NamedTuple):
    """Different hashes in order, with how many rows have each, and those rows' strata."""

    hashes: Hashes
    copies: Array
    strata: Ints

    @classmethod
    def of(cls, hashes: Hashes, copies: Array, strata: Ints) -> "_Tally":
        """From hashes that may repeat, or have no copies."""
        order = np.flatnonzero(copies)
        order = order[np.argsort(hashes[order])]
        ranked = hashes[order]
        is_last = np.diff(ranked, append=~ranked[-1:]) != 0
        totals = np.diff(copies[order].cumsum()[is_last], prepend=0).astype(np.uint32)
        return cls(ranked[is_last], totals, strata.take(order[is_last], axis=1))

    def at(self, places: Ints) -> "_Tally":
        return _Tally(self.hashes[places], self.copies[places], self.strata.take(places, axis=1))


def draw_tickets(portfolio: Portfolio, hasher: Hasher, quotas: Sequence[Quota]) -> Tickets:
    """Those that win under any of the quotas, from the lowest. It reads the rows once."""
    sizes, buckets = [each.size for each in quotas], _bucket_count(portfolio.size)

    def merge(first: Tickets, second: Tickets) -> Tickets:
        return Tickets(*_end_to_end([first, second])).winning(sizes)

    def of_bucket(pieces: list[_Tally]) -> Tickets:
        issued = _issued(_Tally.of(*_end_to_end(pieces)))
        return reduce(merge, (each.winning(sizes) for each in issued))

    split = partial(_in_buckets, hasher=hasher, quotas=quotas, buckets=buckets)
    return portfolio.with_inputs.exchange(split).reduce(of_bucket, merge)


def _bucket_count(rows: int) -> int:
    """Each part makes a piece for each bucket, so once they are many they grow larger instead."""
    usual = -(-rows // ROWS_A_BUCKET)
    return min(usual, max(_MANY_BUCKETS, usual // _MOST_GROWTH))


def _in_buckets(book: Book, hasher: Hasher, quotas: Sequence[Quota], buckets: int) -> list[_Tally]:
    """The rows that any quota wants, by ranges of hash, so that every part's copies meet."""
    strata = np.array([each.strata(book) for each in quotas], np.int16)
    tally = _Tally.of(hasher(book.dataset), np.asarray(strata.any(axis=0)), strata)
    least = np.arange(buckets, dtype=np.uint64) * ((2**64 - 1) // buckets)
    spans = pairwise([*np.searchsorted(tally.hashes, least), len(tally.hashes)])
    return [tally.at(np.arange(*span)) for span in spans]


def _issued(tally: _Tally) -> Iterator[Tickets]:
    """A run of rows at a time, since one hash may stand for most of the book."""
    ends = tally.copies.cumsum(dtype=np.intp)
    starts, total, run = ends - tally.copies, int(tally.copies.sum()), 2 * ROWS_A_BUCKET
    for start in range(0, max(total, 1), run):
        stop = min(start + run, total)
        own = np.repeat(np.arange(len(ends)), ends.clip(start, stop) - starts.clip(start, stop))
        hashes, copy_numbers = tally.hashes[own], np.arange(start, stop) - starts[own]
        yield Tickets(hashed_apart(hashes, copy_numbers), hashes, tally.strata.take(own, axis=1))


def _end_to_end(records: Sequence[tuple[Array, ...]]) -> list[Array]:
    return [np.concatenate(arrays, axis=-1) for arrays in zip(*records, strict=True)]
