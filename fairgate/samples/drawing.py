"""Gives a check its rows: all of a small portfolio, and a sample of a large one.

Which it is, and which rows are taken, follows from their number and content alone.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np

from fairgate.arrays import Bools
from fairgate.data.book import Book
from fairgate.data.portfolio import Portfolio
from fairgate.data.segments import Segment
from fairgate.parts.memory import return_freed_memory
from fairgate.policy.schema import Policy
from fairgate.samples.content import Hasher
from fairgate.samples.fetching import all_rows, rows_with
from fairgate.samples.lottery import Quota, draw_tickets

MOST_ROWS = 1_000_000
MOST_CELLS = 25_000_000
_USUAL_ROWS = 50_000
"""Checks that want no more than this share one sample."""

Made = TypeVar("Made")


@dataclass(frozen=True)
class Sample:
    book: Book
    marks: Bools
    """The rows that were asked for. The others are not to be taken for a random sample."""
    is_drawn: bool = False
    """If not, `book` is the whole portfolio. If so, a column's labels are numbered afresh."""

    @property
    def facts(self) -> dict[str, int]:
        """For the evidence."""
        return {"rows_drawn": int(np.count_nonzero(self.marks))} if self.is_drawn else {}


def most_rows(portfolio: Portfolio) -> int:
    return min(MOST_ROWS, MOST_CELLS // len(portfolio.outline.dataset.table.columns))


def is_small(portfolio: Portfolio) -> bool:
    return portfolio.size <= most_rows(portfolio)


def whole_if_small(portfolio: Portfolio) -> Book | None:
    if not is_small(portfolio):
        return None
    if not portfolio.rebuild:
        return portfolio.outline
    return remembered(portfolio, all_rows, None, partial(all_rows, portfolio))


def draw_samples(portfolio: Portfolio, policy: Policy, quotas: Sequence[Quota]) -> list[Sample]:
    """One for each quota, all in one book. However many they are, the rows are read twice."""
    if book := whole_if_small(portfolio):
        return [Sample(book, each.strata(book) > 0) for each in quotas]
    return_freed_memory()
    hasher = Hasher.of(policy)
    tickets = draw_tickets(portfolio, hasher, quotas)
    book = rows_with(portfolio, hasher, tickets.hashes)
    return_freed_memory()
    return [Sample(book, wins, True) for wins in tickets.winners([each.size for each in quotas])]


def sample_of(portfolio: Portfolio, policy: Policy, segment: Segment, size: int) -> Sample:
    """At least `size` of a segment's rows, if it has so many and `most_rows` allows."""
    if book := whole_if_small(portfolio):
        return Sample(book, segment.marks(book))
    quota = Quota(segment.marks, min(max(size, _USUAL_ROWS), most_rows(portfolio)))
    draw = partial(draw_samples, portfolio, policy, [quota])
    return remembered(portfolio, sample_of, (segment, quota.size), draw)[0]


def remembered(
    portfolio: Portfolio, kind: Hashable, key: Hashable, make: Callable[[], Made]
) -> Made:
    """Only the latest of each kind is kept, so that memory does not grow with the checks."""
    shared = portfolio.outline.shared
    if key not in shared.get(kind, ()):
        shared.pop(kind, None)
        shared[kind] = {key: make()}
    made: Made = shared[kind][key]
    return made
