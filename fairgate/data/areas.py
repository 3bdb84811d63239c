"""Deals the areas that rows lie in into the clusters by which an estimate's errors are judged.

Where no area is given, rows with the same probabilities are taken to share one. Areas are dealt in
the order of their content, so that their names matter only in a tie.
"""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairgate.arrays import Bools, Floats, Ints, code_type
from fairgate.bits import Words, scattered
from fairgate.data.columns import from_numbers, to_numpy
from fairgate.data.dataset import Dataset
from fairgate.data.key_index import KeyIndex, index_of
from fairgate.data.keys import Keys

MOST_CLUSTERS = 512
"""More areas than this are dealt into this many clusters, which are no less independent."""
MOST_RANKED = 1_000_000
"""More areas than this are not listed, and each is dealt by a hash of its name or content."""


@dataclass(frozen=True)
class Listing:
    """Areas, some of which may be in it more than once."""

    words: Words
    rows: Ints
    largest: Floats
    """For each way of reading the probabilities, the most content that any of its rows has."""
    names: pa.Array

    @staticmethod
    def of(listings: "list[Listing]") -> "Listing":
        """With each area once."""
        words = np.concatenate([each.words for each in listings])
        distinct, places = np.unique(words, return_inverse=True)
        rows = np.bincount(places, np.concatenate([each.rows for each in listings]), len(distinct))
        given = np.hstack([each.largest for each in listings])
        largest, samples = np.zeros((len(given), len(distinct))), np.empty(len(distinct), np.intp)
        for most, contents in zip(largest, given, strict=True):
            np.maximum.at(most, places, contents)
        samples[places] = np.arange(len(places))
        names = pa.concat_arrays([each.names for each in listings]).take(from_numbers(samples))
        return Listing(distinct, rows.astype(np.int64), largest, names)


@dataclass(frozen=True)
class AreaCount:
    listings: list[Listing] | None
    """None if there are too many areas."""

    def __add__(self, other: "AreaCount") -> "AreaCount":
        if self.listings is None or other.listings is None:
            return AreaCount(None)
        first, *rest = listings = self.listings + other.listings
        # Merging only when the rest outgrow the first keeps the time in proportion to the rows.
        if sum(len(each.words) for each in rest) < 2 * len(first.words):
            return AreaCount(listings)
        merged = Listing.of(listings)
        return AreaCount([merged] if len(merged.words) <= MOST_RANKED else None)

    @property
    def merged(self) -> Listing | None:
        if self.listings is None:
            return None
        return self.listings[0] if len(self.listings) == 1 else Listing.of(self.listings)


@dataclass(frozen=True)
class Whereabouts:
    """Of some rows."""

    size: int
    keys: Keys | None

    @classmethod
    def read(cls, dataset: Dataset, column: str | None) -> "Whereabouts":
        if column is None:
            return cls(dataset.size, None)
        is_fraction = pa.types.is_floating(dataset.arrow(column).type)
        return cls(dataset.size, Keys.of(dataset, column, as_text=is_fraction))

    @property
    def is_named(self) -> Bools:
        return self.keys.by_row(self.keys.is_filled) if self.keys else np.zeros(self.size, bool)

    def named(self, contents: list[Floats]) -> AreaCount:
        rows = np.flatnonzero(self.is_named)
        words, names = np.zeros(0, np.uint64), pa.nulls(0)
        if keys := self.keys:
            positions = keys.by_row(np.arange(len(keys.values))).take(rows)
            words, names = keys.words().take(positions), keys.at(positions)
        return _counted(words, np.array([each.take(rows) for each in contents]), names)

    def unnamed(self, probabilities: Floats | None) -> tuple[Ints, Floats]:
        """The rows that are placed by their probabilities alone, and the content of each."""
        rows = np.flatnonzero(~self.is_named)
        if probabilities is None or not len(rows):
            return rows[:0], np.zeros(0)
        rows = rows[probabilities.max(axis=1).take(rows) < 1]
        return rows, content_of(probabilities).take(rows)

    def alike(self, probabilities: Floats | None) -> AreaCount:
        content = self.unnamed(probabilities)[1]
        return _counted(content.view(np.uint64), content[None], pa.nulls(len(content)))


def content_of(probabilities: Floats) -> Floats:
    """Irrational weights give different rows different sums."""
    content = np.zeros(len(probabilities))
    for position, share in enumerate(probabilities.T):
        content += share * np.log(position + np.pi)
    return content


@dataclass(frozen=True)
class _Hand:
    """Each listed area's cluster."""

    index: KeyIndex
    clusters: Ints

    @classmethod
    def of(cls, words: Words, ranks: Ints) -> "_Hand":
        index = index_of(words.copy())
        clusters = np.zeros(index.size + 1, code_type(MOST_CLUSTERS))
        clusters[index.slots(words)] = ranks % MOST_CLUSTERS
        return cls(index, clusters)


@dataclass(frozen=True)
class Deal:
    """Gives the rows of any part their clusters."""

    clusters: int = MOST_CLUSTERS
    named: _Hand | None = None
    unnamed: _Hand | None = None

    @classmethod
    def of(cls, named: Listing | None, unnamed: Listing | None, reading: int) -> "Deal":
        if not (named and unnamed) or len(named.words) + len(unnamed.words) > MOST_RANKED:
            return cls()
        named = replace(named, largest=named.largest[reading])
        count, total = len(named.words), len(named.words) + len(unnamed.words)
        by_name = to_numpy(pc.sort_indices(named.names)).astype(np.intp)
        order = np.append(by_name, np.arange(count, total))
        rows, largest = (
            np.append(named.rows, unnamed.rows),
            np.append(named.largest, unnamed.largest),
        )
        ranks = np.empty(total, np.intp)
        ranks[order[np.lexsort((rows[order], largest[order]))]] = np.arange(total)
        hands = _Hand.of(named.words, ranks[:count]), _Hand.of(unnamed.words, ranks[count:])
        return cls(min(total, MOST_CLUSTERS), *hands)

    def __call__(self, whereabouts: Whereabouts, probabilities: Floats | None) -> Ints:
        """-1 for a row that stands alone and has a single group."""
        clusters = np.full(whereabouts.size, -1, code_type(MOST_CLUSTERS))
        if keys := whereabouts.keys:
            clusters[:] = keys.by_row(
                np.where(keys.is_filled, _dealt(keys.words(), self.named), -1)
            )
        rows, content = whereabouts.unnamed(probabilities)
        clusters[rows] = _dealt(content.view(np.uint64), self.unnamed)
        return clusters


def _dealt(words: Words, hand: _Hand | None) -> Ints:
    if hand:
        return hand.clusters.take(hand.index.slots(words))
    return (scattered(words) % np.uint64(MOST_CLUSTERS)).astype(code_type(MOST_CLUSTERS))


def _counted(words: Words, contents: Floats, names: pa.Array) -> AreaCount:
    return AreaCount([Listing.of([Listing(words, np.ones(len(words), np.int64), contents, names)])])
