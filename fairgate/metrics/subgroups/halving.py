"""Splits a segment's rows in two by their content, if they are few enough to hold."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fairgate.arrays import Array, Bools
from fairgate.data.book import Book
from fairgate.data.segments import Segment
from fairgate.samples.drawing import most_rows, sample_of
from fairgate.summaries.hashing import by_frequency, column_content, row_hashes
from fairgate.summaries.summaries import Summaries


class Halves(NamedTuple):
    both: Summaries
    first: Summaries
    second: Summaries


def halves(
    summaries: Summaries, attributes: tuple[str, ...], columns: Sequence[str]
) -> Halves | None:
    """Identical rows can be dealt to both sides only where they are together."""
    size, policy = summaries.portfolio.headcount(summaries.segment).rows, summaries.policy
    if size > most_rows(summaries.portfolio):
        return None
    banded = summaries.regrouped(attributes, summaries.segment).portfolio
    sample = sample_of(banded, policy, summaries.segment, size)
    book, rows = sample.book, sample.marks
    first = np.zeros(len(rows), dtype=bool)
    hashes = row_hashes(_content(book, rows, attributes, columns), policy.statistics.seed)
    first[rows] = hashes % 2 == 0
    both = summaries.of_rows(book, rows)
    sides = (Segment(among=lambda _: first), Segment(among=lambda _: rows & ~first))
    return Halves(both, *(both.regrouped((), side) for side in sides))


def _content(
    book: Book, rows: Bools, attributes: Sequence[str], columns: Sequence[str]
) -> Iterator[Array]:
    yield from (values[rows] for values in book.roles.values())
    for attribute in (book.attributes[name] for name in attributes):
        if attribute.quantity is not None:
            yield attribute.quantity[rows]
        elif attribute.codes is not None:
            yield by_frequency(attribute.codes[rows])
    yield from (column_content(book.dataset, name)[rows] for name in columns)
