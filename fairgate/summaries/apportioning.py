"""Shares each row's terms among an estimated attribute's labels, as its proxy says."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement
from math import prod

import numpy as np

from fairgate.arrays import Array, Floats, Ints
from fairgate.summaries.batch import Batch


@dataclass(frozen=True)
class Terms:
    """A group's level is the sum of its rows' numerators over the sum of their denominators."""

    of_rows: Callable[[Batch], tuple[Array, Array]]
    """Each row's numerator and denominator, before any sampling weight."""
    strata: Callable[[Batch], Ints] | None = None
    """Each row's stratum, if the score is to be sliced."""
    stratum_count: int = 1


def counts(batch: Batch, name: str, terms: Terms) -> list[Array]:
    """Five counts by cell, label and stratum, and the totals of the two terms."""
    rows, (numerator, denominator) = _Rows(batch, name, terms), terms.of_rows(batch)
    ones = np.ones(len(numerator))
    counted = [
        rows.by_stratum(each) for each in (ones, denominator > 0, numerator > 0, batch.weight)
    ]
    totals = np.array([(batch.weight * each).sum() for each in (numerator, denominator)])
    return [np.array([*counted, rows.by_stratum(ones, power=2)]), totals]


def sums(batch: Batch, name: str, terms: Terms, level: float) -> list[Array]:
    """Three tables by cluster, the moments of rows that stand alone, and the residuals' spread.

    The tables are the largest summaries of all, so they hold each pair of labels only once, and
    that of the weights has no strata. Cluster 0 takes the rows that stand alone.
    """
    rows, weight = _Rows(batch, name, terms), batch.weight
    numerator, denominator = (weight * term for term in terms.of_rows(batch))
    assert rows.attribute.clusters is not None
    cluster = batch.take(rows.attribute.clusters).astype(np.intp) + 1
    cells, labels, strata = rows.shape
    place, shape = cluster * cells + batch.group, (1 + rows.attribute.cluster_count, cells)
    slot = np.add(place * strata, rows.stratum)
    tables = [
        rows.by_label(numerator, slot, (*shape, strata)),
        rows.by_pair(denominator, slot, (*shape, strata)),
        rows.by_pair(weight, place, shape),
    ]
    moments = np.zeros((cells, labels, strata, 3, 3))
    if (is_alone := cluster == 0).any():
        alone = [term * is_alone for term in (numerator, denominator, weight)]
        for i, j in combinations_with_replacement(range(3), 2):
            moments[..., i, j] = moments[..., j, i] = rows.by_stratum(alone[i] * alone[j])
    residual = np.abs(numerator - level * denominator)
    return [*tables, moments, np.array([residual.sum(), (residual**2).sum()])]


def pair_places(labels: int, *, is_guessed: bool) -> Ints:
    """For each label and each probability, their place in a table by pair."""
    if is_guessed:
        return np.arange(labels)[:, None]
    places, (first, second) = np.empty((labels, labels), np.intp), np.triu_indices(labels)
    places[first, second] = places[second, first] = np.arange(len(first))
    return places


class _Rows:
    def __init__(self, batch: Batch, name: str, terms: Terms) -> None:
        self._batch, self.attribute = batch, batch.book.attributes[name]
        self.shape = batch.group_count, len(self.attribute.groups), terms.stratum_count
        self.stratum = terms.strata(batch) if terms.strata else 0
        given = self.attribute.probabilities
        self._shares = None if given is None else [batch.take(each) for each in given.T]

    def by_stratum(self, values: Array, power: int = 1) -> Floats:
        """Indexed by cell, label and stratum."""
        cells, _, strata = self.shape
        return self.by_label(values, self._slot, (cells, strata), power).swapaxes(0, 1)

    def by_label(self, values: Array, slot: Ints, shape: tuple[int, ...], power: int = 1) -> Floats:
        """Indexed by label, and then by the slots in that shape."""
        labels, size = self.shape[1], prod(shape)
        if self._shares is None:
            summed = np.bincount(self._codes * size + slot, values, labels * size)
            return summed.astype(np.float64, copy=False).reshape(labels, *shape)
        shared = (values * (share if power == 1 else share**power) for share in self._shares)
        return _summed(shared, labels, slot, shape)

    def by_pair(self, values: Array, slot: Ints, shape: tuple[int, ...]) -> Floats:
        """Likewise, times both probabilities of each pair of labels. A guess has one, of 1."""
        if self._shares is None:
            return self.by_label(values, slot, shape)
        shares, labels = self._shares, self.shape[1]
        once = (values * share for share in shares)
        twice = (each * other for at, each in enumerate(once) for other in shares[at:])
        return _summed(twice, labels * (labels + 1) // 2, slot, shape)

    @cached_property
    def _slot(self) -> Ints:
        return np.asarray(self._batch.group * self.shape[2] + self.stratum)

    @cached_property
    def _codes(self) -> Ints:
        assert self.attribute.codes is not None
        return self._batch.take(self.attribute.codes).astype(np.intp)


def _summed(columns: Iterable[Array], count: int, slot: Ints, shape: tuple[int, ...]) -> Floats:
    table = np.zeros((count, prod(shape)))
    for row, column in zip(table, columns, strict=True):
        if len(row) == 1:
            row[0] = column.sum()
        else:
            np.add.at(row, slot, column)
    return table.reshape(count, *shape)
