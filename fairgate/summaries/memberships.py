"""Sums of per-row terms, shared among an estimated attribute's groups as each row's proxy says.

Arrays are indexed by cell (the grouping's observed attributes), label, and stratum of the score.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from fairgate.arrays import Array, Floats, Ints
from fairgate.data.attributes import Protected
from fairgate.summaries.batch import Batch
from fairgate.summaries.summaries import Summaries

MOST_CLUSTERS = 512
"""More areas than this are dealt into this many clusters, which are no less independent."""
STEP = 1e-3
"""The share of a standard error by which rows that stand alone are moved."""
_MOST_STEPS = 1024
_CHUNK = 1 << 21
_BORROWED_ROWS = 3


@dataclass(frozen=True)
class Terms:
    """A group's level is the sum of its rows' numerators over the sum of their denominators."""

    of_rows: Callable[[Batch], tuple[Array, Array]]
    """Each row's numerator and denominator, before any sampling weight."""
    strata: Callable[[Batch], Ints] | None = None
    """Each row's stratum, if the score is to be sliced."""
    stratum_count: int = 1


@dataclass(frozen=True)
class Mixed:
    """Weighted sums by label, under a first axis that runs over replicates of the book."""

    sums: Floats

    @property
    def numerator(self) -> Floats:
        return self.sums[..., 0]

    @property
    def crossed_denominator(self) -> Floats:
        """Times each probability, along the last axis. A guessed label has one, of 1."""
        return self.sums[..., 1 : (1 + self.sums.shape[-1]) // 2]

    @property
    def crossed_weight(self) -> Floats:
        """Likewise, and over all strata."""
        return np.asarray(self.sums[..., (1 + self.sums.shape[-1]) // 2 :].sum(axis=-2))


class Memberships:
    def __init__(self, summaries: Summaries, attribute: Protected, terms: Terms) -> None:
        """`summaries` are those of the cells."""
        self._attribute, self._terms = attribute, terms
        self._shape = (len(summaries.groups), len(attribute.groups), terms.stratum_count)
        assert attribute.areas is not None
        self._areas = attribute.areas
        self._clusters = min(int(self._areas.max()) + 1, MOST_CLUSTERS)
        counts, (numerator, denominator) = summaries.total(self._counts)
        self.rows, self.counted, self.events, self.weight, squares = counts
        self._level = numerator / denominator
        clustered, moments, (absolute, squared) = summaries.total(self._sums)
        self.whole = Mixed(clustered.sum(axis=0, keepdims=True))
        self._by_cluster = clustered[1:][clustered[1:].any(axis=(1, 2, 3, 4))]
        # A small group may show no rare event at all, and so look exact. Each is lent a few rows
        # that lie as far out as the book's events do.
        rows = self.rows.sum(axis=-1, keepdims=True)
        jump = np.nan_to_num(2 * squared / absolute * squares.sum(axis=-1, keepdims=True) / rows)
        spread = np.nan_to_num(self.counted / self.counted.sum(axis=-1, keepdims=True))
        moments[..., 0, 0] += _BORROWED_ROWS * jump**2 * spread
        self._moments = moments

    @property
    def clusters(self) -> int:
        return len(self._by_cluster)

    def replicates(self) -> Iterator[Mixed]:
        """The book, the book without each cluster, and then a step along each other error."""
        size = max(_CHUNK // self.whole.sums.size, 1)
        yield self.whole
        for start in range(0, self.clusters, size):
            yield Mixed(self.whole.sums - self._by_cluster[start : start + size])
        values, vectors = np.linalg.eigh(self._moments)
        roots = vectors * np.sqrt(np.maximum(values, 0))[..., None, :] @ vectors.swapaxes(-1, -2)
        labels, width = np.arange(self._shape[1]), self.whole.sums.shape[-1] // 2
        own = labels if width > 1 else 0
        for steps in self._steps(size):
            moves = STEP * np.einsum("rckse,ckset->tkrcs", steps, roots, optimize=True)
            moved = np.repeat(self.whole.sums, len(steps), axis=0)
            for move, position in zip(moves, (0, 1 + own, 1 + width + own), strict=True):
                moved[:, :, labels, :, position] += move
            yield Mixed(moved)

    def _steps(self, size: int) -> Iterator[Floats]:
        """Each error by itself, or if they are many, random mixes with the same sum of squares."""
        variances = np.diagonal(self._moments, axis1=-2, axis2=-1)
        # In order of size, so that the groups' names do not decide the mixes.
        totals = np.broadcast_to(variances.sum(axis=(2, 3), keepdims=True), variances.shape)
        order = np.argsort(totals.astype(np.float32), axis=None, kind="stable")
        errors = order[variances.flat[order] > 0]
        count, random = min(len(errors), _MOST_STEPS), np.random.default_rng(0)
        for start in range(0, count, size):
            steps = np.zeros((min(size, count - start), variances.size))
            if count == len(errors):
                steps[np.arange(len(steps)), errors[start : start + size]] = 1
            else:
                signs = np.sign(random.random((len(steps), len(errors))) - 0.5)
                steps[:, errors] = signs / np.sqrt(count)
            yield steps.reshape(-1, *variances.shape)

    def _counts(self, batch: Batch) -> list[Array]:
        numerator, denominator = self._terms.of_rows(batch)
        ones = np.ones(len(numerator))
        columns = [ones, denominator > 0, numerator > 0, batch.weight]
        counts = self._shared_out(batch, columns, 0, 1)[0]
        squares = self._shared_out(batch, [ones], 0, 1, power=2)[0, ..., 0]
        totals = np.array([batch.weight @ numerator, batch.weight @ denominator])
        return [np.array([*np.moveaxis(counts, -1, 0), squares]), totals]

    def _sums(self, batch: Batch) -> list[Array]:
        weight, probabilities = batch.weight, self._attribute.probabilities
        numerator, denominator = (weight * term for term in self._terms.of_rows(batch))
        shares = [1] if probabilities is None else list(batch.take(probabilities).T)
        crossed = [term * share for term in (denominator, weight) for share in shares]
        areas = batch.take(self._areas)
        # Cluster 0 takes the rows that stand alone.
        cluster = np.where(areas < 0, 0, 1 + areas % MOST_CLUSTERS)
        clustered = self._shared_out(batch, [numerator, *crossed], cluster, 1 + self._clusters)
        moments = np.zeros((*self._shape, 9))
        if (is_alone := areas < 0).any():
            terms = [term * is_alone for term in (numerator, denominator, weight)]
            moments = self._shared_out(batch, [a * b for a, b in product(terms, terms)], 0, 1)[0]
        residual = np.abs(numerator - self._level * denominator)
        spread = np.array([residual.sum(), residual @ residual])
        return [clustered, moments.reshape(*self._shape, 3, 3), spread]

    def _shared_out(
        self, batch: Batch, columns: list[Array], cluster: Ints | int, clusters: int, power: int = 1
    ) -> Floats:
        """Each column's sums, indexed by cluster, cell, label, stratum and column."""
        cells, labels, strata = self._shape
        attribute, shape = self._attribute, (clusters, cells, labels, strata, len(columns))
        stratum = 0 if self._terms.strata is None else self._terms.strata(batch)
        place = cluster * cells + batch.group
        if attribute.probabilities is None:
            assert attribute.codes is not None
            slot = (place * labels + batch.take(attribute.codes)) * strata + stratum
            size = clusters * cells * labels * strata
            by_column = [np.bincount(slot, each, size) for each in columns]
            return np.stack(by_column, -1, dtype=np.float64).reshape(shape)
        slot, sums = place * strata + stratum, np.empty(shape)
        for label, share in enumerate(batch.take(attribute.probabilities).T):
            factor = share**power
            for position, column in enumerate(columns):
                summed = np.bincount(slot, column * factor, clusters * cells * strata)
                sums[:, :, label, :, position] = summed.reshape(clusters, cells, strata)
        return sums
