"""Exact order statistics of any per-row value, in a few passes of bounded memory.

A pass counts the values in bins that share the leading bits of the float, with as many bits as
the budget allows. A later pass does the same inside only the bins that hold a wanted rank. So the
bins depend on the values alone, and ties, skew and outliers cost at most a few more passes.
"""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from fairgate.arrays import Array, Bools, Floats, Ints, code_type
from fairgate.parts.local import LocalParts
from fairgate.parts.parts import Parts

MOST_BINS = 1 << 16
"""Up to so many different values, one pass tells everything."""


class Ranked(NamedTuple):
    """The value at each rank, with how many rows lie below it and how many have it."""

    value: Floats
    below: Ints
    rows: Ints


@dataclass(frozen=True)
class Bins:
    """Ranges that do not overlap, in order. Each starts and ends on a value that some row has."""

    low: Floats
    high: Floats
    rows: Ints

    @cached_property
    def rows_through(self) -> Ints:
        return np.cumsum(self.rows)

    @cached_property
    def is_blurred(self) -> Bools:
        """The bins that hold more than one value."""
        return self.low < self.high

    def codes(self, values: Floats) -> Ints:
        """The bin of each of the values that were counted."""
        # Looking them up in order is so much quicker that it pays for the sort.
        order, codes = np.argsort(values), np.empty(len(values), code_type(len(self)))
        codes[order] = np.searchsorted(self.high, values[order])
        return codes

    def holding(self, ranks: Array) -> Ints:
        return np.searchsorted(self.rows_through, ranks, "right")

    def joined(self, starts: Ints) -> "Bins":
        """Each run of bins as one."""
        high, rows = np.maximum.reduceat(self.high, starts), np.add.reduceat(self.rows, starts)
        return Bins(self.low[starts], high, rows)

    def __getitem__(self, chosen: Array) -> "Bins":
        return Bins(self.low[chosen], self.high[chosen], self.rows[chosen])

    def __add__(self, other: "Bins") -> "Bins":
        low = np.append(self.low, other.low)
        both = Bins(low, np.append(self.high, other.high), np.append(self.rows, other.rows))
        return both[np.argsort(low, kind="stable")]

    def __len__(self) -> int:
        return len(self.rows)


@dataclass(frozen=True)
class Distribution:
    """Of the values that are not NaN."""

    values: Parts[Floats]
    bins: Bins

    @classmethod
    def of(cls, values: Parts[Floats]) -> "Distribution":
        return cls(values, _binned(values, MOST_BINS))

    @classmethod
    def of_array(cls, values: Floats) -> "Distribution":
        parts = LocalParts.of(lambda: [values])
        return cls(parts, _binned(parts, len(values)))

    @property
    def size(self) -> int:
        return int(self.bins.rows.sum())

    def at(self, ranks: Array) -> Ranked:
        """The lowest value has rank 0."""
        bins = self.sharpened(ranks)
        found = bins.holding(ranks)
        rows = bins.rows[found]
        return Ranked(bins.low[found], bins.rows_through[found] - rows, rows)

    def sharpened(self, ranks: Array, rows: int = 0) -> Bins:
        """With each of those ranks in a bin of one value, or else of at most so many rows."""
        bins = self.bins
        while True:
            is_wanted = np.zeros(len(bins), bool)
            is_wanted[bins.holding(ranks)] = True
            is_wanted &= bins.is_blurred & (bins.rows > rows)
            if not is_wanted.any():
                return bins
            wanted = bins[is_wanted]
            inside = self.values.map(partial(_inside, bins=wanted))
            bins = bins[~is_wanted] + _binned(inside, 4 * max(MOST_BINS, len(wanted)))

    def even_edges(self, bands: int) -> Floats:
        """Where each band but the first starts, for bands as equal in size as ties allow."""
        if len(self.bins) <= bands and not self.bins.is_blurred.any():
            return self.bins.low[1:]
        wanted = self.size * np.arange(1, bands) / bands
        bins = self.sharpened(wanted)
        found = bins.holding(wanted)
        through = bins.rows_through[found]
        below = through - bins.rows[found]
        is_after = (below == 0) | ((through < self.size) & ((below + through) / 2 < wanted))
        return np.unique(bins.low[found + is_after])


def _inside(values: Floats, bins: Bins) -> Floats:
    values = np.sort(values)
    starts, ends = np.searchsorted(values, bins.low), np.searchsorted(values, bins.high, "right")
    return np.concatenate([values[start:end] for start, end in zip(starts, ends, strict=True)])


def _binned(values: Parts[Floats], most: int) -> Bins:
    def of_part(part: Floats) -> tuple[Bins, int]:
        # Adding 0 gives -0.0 the bits of 0.0.
        in_order = np.add(np.sort(part[~np.isnan(part)]), 0, dtype=np.float64)
        return _coarsened(Bins(in_order, in_order, np.ones(len(in_order), np.int64)), 0, most)

    def merge(first: tuple[Bins, int], second: tuple[Bins, int]) -> tuple[Bins, int]:
        return _coarsened(first[0] + second[0], max(first[1], second[1]), most)

    return values.reduce(of_part, merge)[0]


def _coarsened(bins: Bins, ignored: int, most: int) -> tuple[Bins, int]:
    """Ignores as few more of the last bits as leave at most so many bins, and says how many."""
    if not len(bins):
        return bins, ignored
    bits = bins.low.view(np.uint64)
    changes = bits[1:] ^ bits[:-1]
    if np.count_nonzero(changes >> np.uint64(ignored)) >= most:
        ignored = int(np.partition(changes, -most)[-most]).bit_length()
    is_first = np.append(True, changes >> np.uint64(ignored) > 0)
    return bins.joined(np.flatnonzero(is_first)), ignored
