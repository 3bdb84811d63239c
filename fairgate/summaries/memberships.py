"""Sums of per-row terms, shared among an estimated attribute's groups as each row's proxy says.

Arrays are indexed by cell (the grouping's observed attributes), label, and stratum of the score.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from fairgate.arrays import Floats, Ints
from fairgate.data.attributes import Protected
from fairgate.parts.parts import added
from fairgate.summaries.apportioning import Terms, counts, pair_places, sums
from fairgate.summaries.summaries import Summaries

STEP = 1e-3
"""The share of a standard error by which rows that stand alone are moved."""
_MOST_STEPS = 1024
_CHUNK = 1 << 21
_BORROWED_ROWS = 3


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
        name, labels = attribute.name, len(attribute.groups)
        self._pairs = pair_places(labels, is_guessed=attribute.probabilities is None)
        counted, (numerator, denominator) = summaries.total(partial(counts, name=name, terms=terms))
        self.rows, self.counted, self.events, self.weight, squares = counted
        summed = partial(sums, name=name, terms=terms, level=numerator / denominator)
        *self._tables, moments, (absolute, squared) = summaries.reduce(summed, added)
        self.whole = Mixed(self._spread_out([t.sum(axis=1, keepdims=True) for t in self._tables]))
        self._clusters = 1 + np.flatnonzero(self._tables[-1][:, 1:].any(axis=(0, 2)))
        # A small group may show no rare event at all, and so look exact. Each is lent a few rows
        # that lie as far out as the book's events do.
        rows = self.rows.sum(axis=-1, keepdims=True)
        jump = np.nan_to_num(2 * squared / absolute * squares.sum(axis=-1, keepdims=True) / rows)
        spread = np.nan_to_num(self.counted / self.counted.sum(axis=-1, keepdims=True))
        moments[..., 0, 0] += _BORROWED_ROWS * jump**2 * spread
        self._moments = moments

    @property
    def clusters(self) -> int:
        return len(self._clusters)

    def replicates(self) -> Iterator[Mixed]:
        """The book, the book without each cluster, and then a step along each other error."""
        size = max(_CHUNK // self.whole.sums.size, 1)
        yield self.whole
        for start in range(0, self.clusters, size):
            yield Mixed(self.whole.sums - self._of_clusters(self._clusters[start : start + size]))
        values, vectors = np.linalg.eigh(self._moments)
        roots = vectors * np.sqrt(np.maximum(values, 0))[..., None, :] @ vectors.swapaxes(-1, -2)
        labels, width = np.arange(len(self._pairs)), self._pairs.shape[1]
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

    def _of_clusters(self, chosen: Ints) -> Floats:
        return self._spread_out([each.take(chosen, axis=1) for each in self._tables])

    def _spread_out(self, tables: list[Floats]) -> Floats:
        """As `Mixed` has them. Weights are only ever read over all strata, so go in the first."""
        numerator, denominator, weight = tables
        (labels, width), (_, clusters, cells, strata) = self._pairs.shape, numerator.shape
        mixed = np.zeros((clusters, cells, labels, strata, 1 + 2 * width))
        mixed[..., 0] = numerator.transpose(1, 2, 0, 3)
        mixed[..., 1 : 1 + width] = denominator[self._pairs].transpose(2, 3, 0, 4, 1)
        mixed[..., 0, 1 + width :] = weight[self._pairs].transpose(2, 3, 0, 1)
        return mixed
