"""Which rows of any part a check is about, and how many of them there are in all."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from fairgate.arrays import Array, Bools
from fairgate.data.attributes import Protected
from fairgate.data.book import Book
from fairgate.data.dataset import Dataset
from fairgate.labels import FEWEST_PUBLISHED_ROWS


@dataclass(frozen=True)
class Segment:
    """By default, every row that counts. Equal segments share their summaries."""

    where: tuple[tuple[str, tuple[int, ...]], ...] = ()
    """Columns, each with the codes of the labels that a row may have there."""
    stating: tuple[str, ...] = ()
    """Attributes whose `missing: exclude` applies."""
    among: Callable[[Book], Bools] | None = None
    """Any further condition."""

    def rows(self, book: Book) -> Bools | None:
        """None stands for all of them."""
        conditions = [
            *([] if book.used is None else [book.used]),
            *(book.read(Dataset.labels, name).rows_with(codes) for name, codes in self.where),
            *(book.attributes[name].kept for name in self.stating),
            *([self.among(book)] if self.among else []),
        ]
        return reduce(np.logical_and, conditions) if conditions else None

    def marks(self, book: Book) -> Bools:
        rows = self.rows(book)
        return np.ones(book.dataset.size, bool) if rows is None else rows


@dataclass(frozen=True)
class Headcount:
    """Of a segment."""

    rows: int
    sizes: dict[str, Array]
    """For each attribute that has groups, their rows, or the rows that they expect."""
    ends: dict[str, tuple[float, float]]
    """For each of the others, its least and its most."""

    @classmethod
    def of(cls, book: Book, segment: Segment) -> "Headcount":
        rows, attributes = segment.rows(book), book.attributes.items()
        return cls(
            book.dataset.size if rows is None else int(np.count_nonzero(rows)),
            {name: each.sizes(rows) for name, each in attributes if each.codes is not None},
            {name: _ends(each, rows) for name, each in attributes if each.codes is None},
        )

    def __add__(self, other: "Headcount") -> "Headcount":
        return Headcount(
            self.rows + other.rows,
            {name: each + other.sizes[name] for name, each in self.sizes.items()},
            {
                name: (min(least, other.ends[name][0]), max(most, other.ends[name][1]))
                for name, (least, most) in self.ends.items()
            },
        )

    def varies(self, attribute: str) -> bool:
        """Whether some rows differ in it: for groups, more than a rare few."""
        if (sizes := self.sizes.get(attribute)) is not None:
            return bool(sizes.sum() - sizes.max() >= FEWEST_PUBLISHED_ROWS)
        least, most = self.ends[attribute]
        return least < most


def _ends(attribute: Protected, rows: Bools | None) -> tuple[float, float]:
    assert attribute.quantity is not None
    values = attribute.quantity if rows is None else attribute.quantity[rows]
    return np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
