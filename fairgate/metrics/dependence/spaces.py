"""Sums of the distances between rows, without ever forming the matrix of all pairs."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from fairgate.arrays import Floats, Ints, code_type

_CHUNK_ROWS = 1 << 15


class Space(ABC):
    """A distance d(i, j) between entries. Every result has one value for each entry i."""

    def __init__(self, size: int, counts: Floats | None) -> None:
        """Each entry stands for one row, or for its count of rows that are just alike."""
        self.size, self.counts = size, np.ones(size) if counts is None else counts
        self.rows = float(self.counts.sum())

    @abstractmethod
    def sums(self, values: Floats) -> Floats:
        """The sum over all j of d(i, j) values[j]."""

    @abstractmethod
    def sums_before(self, values: Floats) -> Floats:
        """The same sum over j before i, for each line of a two-dimensional `values`."""

    @abstractmethod
    def squares(self) -> Floats:
        """The sum over all rows of their distance from i, squared."""

    @abstractmethod
    def reordered(self, order: Ints) -> "Space":
        """The same distances, with the entries in another order."""

    @cached_property
    def totals(self) -> Floats:
        """The sum over all rows of their distance from i."""
        return self.sums(self.counts)


class Table(Space):
    """Rows that fall in few cells, with a table of the distances between cells."""

    def __init__(self, cells: Ints, distances: Floats, counts: Floats | None = None) -> None:
        super().__init__(len(cells), counts)
        self.cells, self.distances = cells, distances

    def sums(self, values: Floats) -> Floats:
        by_cell: Floats = self.distances @ np.bincount(self.cells, values, len(self.distances))
        return by_cell[self.cells]

    def squares(self) -> Floats:
        return Table(self.cells, self.distances**2, self.counts).totals

    def reordered(self, order: Ints) -> "Table":
        return Table(self.cells[order], self.distances, self.counts[order])

    def sums_before(self, values: Floats) -> Floats:
        """Earlier blocks count through running totals by cell, and a row's own pair by pair."""
        count = len(self.distances)
        # Longer blocks mean fewer products with the table, and more pairs inside each.
        block = max(count // 6, 4)
        sums, earlier = np.empty(values.shape), np.zeros((len(values), count))
        for start in range(0, self.size, _CHUNK_ROWS):
            rows = slice(start, start + _CHUNK_ROWS)
            cells = _in_blocks(self.cells[rows].astype(np.intp), block)
            parts = [_in_blocks(line[rows], block) for line in values]
            blocks = cells.shape[1]
            slots = cells + count * np.arange(blocks)
            found = []
            for part, before in zip(parts, earlier, strict=True):
                held = np.bincount(slots.ravel() + count, part.ravel(), (blocks + 1) * count)
                held[:count] = before
                running = held.reshape(-1, count).cumsum(axis=0)
                before[:] = running[-1]
                found.append((running @ self.distances).take(slots))
            offsets = cells * count
            for lag in range(1, block):
                apart = self.distances.take(offsets[lag:] + cells[:-lag])
                for part, total in zip(parts, found, strict=True):
                    total[lag:] += apart * part[:-lag]
            for line, total in zip(sums, found, strict=True):
                line[rows] = total.T.ravel()[: len(line[rows])]
        return sums


def _in_blocks(column: Floats | Ints, block: int) -> np.ndarray:
    """One block to a column, so that rows a fixed way apart are contiguous slices."""
    padded = np.concatenate([column, np.zeros(-len(column) % block, column.dtype)])
    return np.ascontiguousarray(padded.reshape(-1, block).T)


class Line(Space):
    """Rows that are numbers, however many of them differ."""

    def __init__(self, numbers: Floats, counts: Floats | None = None) -> None:
        super().__init__(len(numbers), counts)
        # Far from zero, the differences of running sums would lose every digit.
        self.numbers = numbers - self.counts @ numbers / self.rows

    @cached_property
    def order(self) -> Ints | None:
        """What sorts the rows, unless they are sorted."""
        return None if (self.numbers[1:] >= self.numbers[:-1]).all() else np.argsort(self.numbers)

    def sums(self, values: Floats) -> Floats:
        rows = slice(None) if self.order is None else self.order
        numbers, values = self.numbers[rows], values[rows]
        sums = np.empty(self.size)
        sums[rows] = numbers * _before_less_after(values) - _before_less_after(numbers * values)
        return sums

    def squares(self) -> Floats:
        squares = self.numbers**2
        return np.asarray(self.rows * squares + self.counts @ squares)

    def reordered(self, order: Ints) -> "Line":
        return Line(self.numbers[order], self.counts[order])

    def sums_before(self, values: Floats) -> Floats:
        distinct = np.unique(self.numbers)
        ranks = np.searchsorted(distinct, self.numbers).astype(code_type(len(distinct)))
        sums = np.empty(values.shape)
        # One line at a time, to spare memory.
        for total, line in zip(sums, values, strict=True):
            plain, by_number = _signed_sums_before(ranks, [line, line * self.numbers])
            total[:] = self.numbers * plain - by_number
            del plain, by_number
        return sums


def _before_less_after(values: Floats) -> Floats:
    """A row counts as before itself, which does no harm since it is at distance 0."""
    running = np.cumsum(values)
    running -= running[-1] / 2
    running *= 2
    return running


def _signed_sums_before(ranks: Ints, lines: list[Floats]) -> Floats:
    """The sum over j before i of sign(ranks[i] - ranks[j]) line[j], in n log n steps.

    The highest bit in which two ranks differ settles their sign. So for each bit in turn, rows
    that agree in all the higher bits are kept together in one run, in their first order.
    """
    rows = np.arange(len(ranks), dtype=code_type(len(ranks)))
    sums = np.zeros((len(lines), len(ranks)))
    for bit in reversed(range(int(ranks.max()).bit_length())):
        is_high = (ranks >> bit & 1).astype(bool)
        starts = np.flatnonzero(np.diff(ranks >> (bit + 1), prepend=-1))
        lengths = np.diff(starts, append=len(ranks))
        order = np.argsort(is_high, kind="stable")
        for at, line in enumerate(lines):
            every, high = (np.cumsum(part) - part for part in (line, line * is_high))
            every -= np.repeat(every[starts], lengths)
            high -= np.repeat(high[starts], lengths)
            sums[at] = (sums[at] + every * is_high - high)[order]
            lines[at] = line[order]
        rows, ranks = rows[order], ranks[order]
    sums[:, rows] = sums.copy()
    return sums
