"""Samples chosen by the content of rows, so that their order changes nothing."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from fairgate.arrays import Array, Bools, Floats, Ints
from fairgate.data.dataset import Dataset
from fairgate.proxies.targets import attribute_content
from fairgate.samples.drawing import Sample
from fairgate.summaries.groups import Groups
from fairgate.summaries.hashing import Hashes, column_content, row_hashes
from fairgate.summaries.summaries import Summaries


def content_hashes(
    dataset: Dataset, columns: Sequence[str], seed: int, also: Iterable[Array] = ()
) -> Hashes:
    """`columns` and the arrays in `also` must hold everything that the sample is used for."""
    return row_hashes(chain((column_content(dataset, name) for name in columns), also), seed)


def lowest(hashes: Hashes, among: Ints, size: int) -> Ints:
    """A simple random sample of the rows `among`, in an order that follows from their content."""
    if len(among) > size:
        among = among[np.argpartition(hashes[among], size)[:size]]
    return among[np.argsort(hashes[among])]


def draw(
    summaries: Summaries,
    sample: Sample,
    columns: Sequence[str],
    size: int,
    kept: Bools | None = None,
) -> tuple[Ints, Floats]:
    """Some of a sample's marked rows, and their weights, scaled to a mean of 1.

    `kept` marks rows that are taken before any other.
    """
    book = sample.book
    weights = book.roles.get("weight", np.ones(book.dataset.size))
    content = [each for name in summaries.by for each in attribute_content(book.attributes[name])]
    seed = summaries.policy.statistics.seed
    hashes = content_hashes(book.dataset, columns, seed, [weights, *content])
    first = sample.marks & (False if kept is None else kept)
    rows = lowest(hashes, np.flatnonzero(first), size)
    rows = np.append(rows, lowest(hashes, np.flatnonzero(sample.marks & ~first), size - len(rows)))
    return rows, weights[rows] * len(rows) / weights[rows].sum()


def undivided(summaries: Summaries) -> Groups:
    """A grouping's rows as one group, for a metric that also takes a quantity with no bands."""
    rows = np.array([summaries.headcount.rows])
    return Groups(summaries.by, [()], rows, rows.astype(np.float64))


def spread_over_scores(
    dataset: Dataset, columns: Sequence[str], scores: Floats, weights: Floats, size: int, seed: int
) -> Ints:
    """The rows at evenly spaced weighted quantiles of the score. A heavy row may repeat.

    Their plain mean score is very nearly the weighted mean of all the rows. Only rows that tie
    with a chosen one are hashed, to settle which is taken.
    """
    rows = np.flatnonzero(weights)
    rows = rows[np.argsort(scores[rows])]

    def places() -> Ints:
        reached = np.cumsum(weights[rows])
        # Rounded, so that the order of the sum cannot tip a quantile over a boundary.
        return np.searchsorted((reached / reached[-1] * size).round(7), np.arange(size) + 0.5)

    ranked = scores[rows]
    chosen = np.unique(ranked[places()])
    starts, ends = (np.searchsorted(ranked, chosen, side) for side in ("left", "right"))
    ties = np.concatenate(list(map(np.arange, starts, ends)))
    tied = rows[ties]
    hashes = content_hashes(dataset.take(tied, columns), columns, seed, [weights[tied]])
    rows[ties] = tied[np.lexsort((hashes, ranked[ties]))]
    return rows[places()]
