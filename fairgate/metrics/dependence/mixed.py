"""Distances over labels and numbers whose combinations are too many for one table.

A distance depends only on the two rows' numbers and on how many of their labels match. By
inclusion and exclusion it is a sum with one term for each set of labels: a table over the numbers
alone, which counts only between rows that match on all of that set.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from fairgate.arrays import Floats, Ints, code_type
from fairgate.metrics.dependence.spaces import Space, Table


class Mixed(Space):
    def __init__(
        self,
        kinds: Ints,
        labels: Ints,
        cells: Ints,
        distances: Floats,
        counts: Floats | None = None,
    ) -> None:
        """Each row has a kind, whose labels are a line of `labels`, and a cell of numbers.

        `distances[m]` is the table between cells for two rows with m labels in common.
        """
        super().__init__(len(cells), counts)
        self._kinds, self._labels, self._cells, self._distances = kinds, labels, cells, distances

    def sums(self, values: Floats) -> Floats:
        sums = np.zeros(self.size)
        for groups, table in self._terms():
            slots = groups.astype(np.intp) * len(table) + self._cells
            held = np.bincount(slots, values, (int(groups.max()) + 1) * len(table))
            sums += (held.reshape(-1, len(table)) @ table).take(slots)
        return sums

    def sums_before(self, values: Floats) -> Floats:
        sums = np.zeros(values.shape)
        for groups, table in self._terms():
            order = np.argsort(groups, kind="stable")
            for rows in np.split(order, np.bincount(groups).cumsum()[:-1]):
                present, cells = np.unique(self._cells[rows], return_inverse=True)
                within = Table(cells, table[np.ix_(present, present)])
                sums[:, rows] += within.sums_before(values[:, rows])
        return sums

    def squares(self) -> Floats:
        return Mixed(self._kinds, self._labels, self._cells, self._distances**2, self.counts).totals

    def reordered(self, order: Ints) -> "Mixed":
        kinds, cells, counts = self._kinds[order], self._cells[order], self.counts[order]
        return Mixed(kinds, self._labels, cells, self._distances, counts)

    def _terms(self) -> Iterator[tuple[Ints, Floats]]:
        """For each set of labels: the rows' groups, and the table that counts inside a group."""
        count = self._labels.shape[1]
        for size in range(count + 1):
            table = np.diff(self._distances[: size + 1], size, axis=0)[0]
            for chosen in combinations(range(count), size):
                groups = np.unique(self._labels[:, list(chosen)], axis=0, return_inverse=True)[1]
                yield groups.ravel().astype(code_type(len(groups)))[self._kinds], table
