"""Random numbers that follow from rows' content, so that their order changes no split or sample."""

from collections.abc import Iterable
from hashlib import sha256

import numpy as np

from fairgate.arrays import Array, Ints
from fairgate.bits import Words, scattered, stirred
from fairgate.data.dataset import Dataset

Hashes = Words


def row_hashes(columns: Iterable[Array], seed: int) -> Hashes:
    """64 evenly spread bits for each row of some numeric columns.

    Identical rows are numbered and so hashed apart, or they would all fall on one side of a
    split. Which gets which number cannot matter, provided that `columns` has all that is used.
    """
    hashes = _seeded(seed)
    for column in columns:
        hashes = scattered(_words(column, blank=np.inf) ^ hashes)
    return hashed_apart(hashes, places_among_equals(hashes))


def plain_hashes(columns: Iterable[Array], seed: int) -> Hashes:
    """The same for identical rows. It is for large books, so each column is mixed only lightly."""
    hashes = _seeded(seed)
    for column in columns:
        words = _words(column, blank=np.nan)
        words ^= hashes
        hashes = stirred(words)
    return scattered(hashes)


def _seeded(seed: int) -> Hashes:
    return np.frombuffer(sha256(str(seed).encode()).digest(), "<u8", count=1)


def _words(column: Array, blank: float) -> Words:
    """A new array, in which equal numbers have the same bits whatever their type."""
    if column.dtype.kind in "biu":
        return column.astype(np.float64).view(np.uint64)
    # Adding 0 makes one number of 0 and -0, and NaN has many spellings too.
    numbers = np.add(column, 0, dtype=np.float64)
    numbers[np.isnan(numbers)] = blank
    return numbers.view(np.uint64)


def hashed_apart(hashes: Hashes, copy_numbers: Ints) -> Hashes:
    return scattered(hashes + copy_numbers.astype(np.uint64))


def places_among_equals(values: Array) -> Ints:
    """How many of the earlier values are the same as each."""
    order = np.argsort(values, kind="stable")
    ranked, places = values[order], np.arange(len(values))
    is_first = np.append(True, ranked[1:] != ranked[:-1])
    numbers = np.empty_like(places)
    numbers[order] = places - np.maximum.accumulate(places * is_first)
    return numbers


def column_content(dataset: Dataset, column: str) -> Array:
    """Any column as numbers that do not depend on the order of the rows."""
    if dataset.holds_numbers(column):
        return dataset.numbers(column)
    return by_frequency(dataset.labels(column).codes)


def by_frequency(codes: Ints) -> Ints:
    """Renumbers labels from the rarest, so that their names matter only where counts tie."""
    slots = codes.astype(np.intp) + 1
    return np.argsort(np.argsort(np.bincount(slots), kind="stable"))[slots]
