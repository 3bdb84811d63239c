"""What `proxy_strength` predicts: membership of each group, or a quantity that has no bands."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np

from fairgate.arrays import Array, Bools, Floats, Ints
from fairgate.data.attributes import Protected
from fairgate.data.book import Book
from fairgate.data.segments import Segment
from fairgate.labels import NOT_STATED, label_key
from fairgate.policy.attributes import Attribute
from fairgate.summaries.hashing import by_frequency
from fairgate.summaries.summaries import Summaries

_LEAST_CLARITY = 1e-6


@dataclass(frozen=True)
class Membership:
    group: list[str] | None
    """None for a quantity."""
    values: Floats
    clarity: float = 1
    """The share of the true membership's variance that `values` account for."""


@dataclass(frozen=True)
class Stated:
    """Marks the rows in which some attributes are all known."""

    by: tuple[str, ...]

    def __call__(self, book: Book) -> Bools:
        rows = np.ones(book.dataset.size, bool)
        for attribute in map(book.attributes.__getitem__, self.by):
            if attribute.quantity is not None:
                rows &= ~np.isnan(attribute.quantity)
            elif NOT_STATED in attribute.groups:
                rows &= attribute.codes != attribute.groups.index(NOT_STATED)
        return rows


def attribute_content(attribute: Protected) -> Iterator[Array]:
    """For hashing."""
    if attribute.probabilities is not None:
        yield from np.sort(attribute.probabilities).T
    elif attribute.quantity is not None:
        yield attribute.quantity
    elif attribute.codes is not None:
        yield by_frequency(attribute.codes)


def group_count(attributes: Iterable[Protected]) -> int:
    return prod(len(set(each.groups) - {NOT_STATED}) for each in attributes)


def group_sizes(book: Book, by: tuple[str, ...], segment: Segment) -> Counter[int]:
    """Of the groups that have a row. A quantity with no bands makes one."""
    rows = segment.marks(book)
    cells = np.zeros(np.count_nonzero(rows), np.int64)
    for attribute in map(book.attributes.__getitem__, by):
        if attribute.codes is not None:
            cells = cells * len(attribute.groups) + attribute.codes[rows]
    sizes = np.bincount(cells)
    return Counter({int(cell): int(sizes[cell]) for cell in np.flatnonzero(sizes)})


def memberships(summaries: Summaries, book: Book, rows: Ints, weights: Floats) -> list[Membership]:
    attributes = [book.attributes[name] for name in summaries.by]
    if len(attributes) == 1 and attributes[0].codes is None:
        assert attributes[0].quantity is not None
        values = attributes[0].quantity[rows]
        return [Membership(None, (values - values.mean()) / (values.std() or 1))]
    specs = [summaries.policy.protected[name] for name in summaries.by]
    found = []
    for cell in product(
        *(_groups(a, s, rows, weights) for a, s in zip(attributes, specs, strict=True))
    ):
        names, columns, clarities = zip(*cell, strict=True)
        values = np.prod(columns, axis=0, dtype=np.float64)
        found.append(Membership(list(names), values, min(clarities)))
    return found


def shares_of(attribute: Protected, group: int, rows: Ints | slice) -> Array:
    """Whether each row is in a group, or the chance that it is."""
    if attribute.probabilities is not None:
        return attribute.probabilities[rows, group]
    assert attribute.codes is not None
    return np.asarray(attribute.codes[rows] == group)


def _groups(
    attribute: Protected, spec: Attribute, rows: Ints, weights: Floats
) -> list[tuple[str, Array, float]]:
    names = [name for name in attribute.groups if name != NOT_STATED]
    columns = np.array([shares_of(attribute, attribute.groups.index(n), rows) for n in names])
    clarities = np.fmax(np.minimum(_clarities(spec, names, columns, weights), 1), _LEAST_CLARITY)
    return list(zip(names, columns, clarities, strict=True))


def _clarities(spec: Attribute, names: list[str], columns: Array, weights: Floats) -> Floats:
    """The squared correlation of each group's estimate with truly being in the group."""
    shares = np.average(columns, axis=1, weights=weights)
    spread, keys = shares * (1 - shares), list(map(label_key, names))
    if spec.probabilities:
        return np.asarray((np.average(columns**2, axis=1, weights=weights) - shares**2) / spread)
    if spec.label_accuracy:
        # As many members are missed as are wrongly included, and all of those are the reference's.
        is_reference = np.array(keys) == label_key(spec.reference or "")
        wrong = (1 - spec.label_accuracy[0]) * np.where(is_reference, 1 - shares, shares)
        return np.asarray(np.maximum(1 - wrong / spread, 0) ** 2)
    if spec.confusion:
        given = {
            (label_key(true), label_key(guess)): share
            for true, guesses in spec.confusion.items()
            for guess, share in guesses.items()
        }
        matrix = np.array([[given.get((true, guess), 0) for guess in keys] for true in keys])
        true = np.clip(np.linalg.lstsq(matrix.T, shares)[0], 0, 1)
        return np.asarray(true * (matrix.diagonal() - shares) ** 2 / ((1 - true) * spread))
    return np.ones(len(names))
