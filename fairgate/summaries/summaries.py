"""What a metric is given: one grouping's groups, and sums over its rows."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial, reduce
from typing import Any, TypeVar

import numpy as np

from fairgate.arrays import Array, Bools, Floats
from fairgate.data.attributes import AUTOMATIC_BANDS
from fairgate.data.book import Book
from fairgate.data.portfolio import Portfolio
from fairgate.data.segments import Headcount, Segment
from fairgate.errors import DataError, PolicyError
from fairgate.extensions import MetricOptions
from fairgate.parts.parts import Parts, added, as_floats
from fairgate.policy.binding import BoundCheck
from fairgate.policy.loading import LoadedPolicy
from fairgate.policy.schema import Policy
from fairgate.summaries.batch import Batch
from fairgate.summaries.distribution import Distribution
from fairgate.summaries.groups import Coding, Groups, form_groups

BATCH_ROWS = 1 << 16

Shared = TypeVar("Shared")


class Summariser:
    """Hands out each grouping's summaries, so that checks on the same groups share them."""

    def __init__(self, loaded: LoadedPolicy, portfolio: Portfolio) -> None:
        self.loaded, self.portfolio = loaded, portfolio
        self._made: dict[Hashable, Summaries] = {}

    def summaries(self, check: BoundCheck, by: tuple[str, ...]) -> "Summaries":
        key = (by, repr(check.spec.where))
        if key not in self._made:
            self._made[key] = Summaries(self, self.portfolio, by, self._segment(check))
        return self._made[key]

    @cached_property
    def banded(self) -> Portfolio:
        """With each quantity that has no bands cut into fifths."""
        edges = {
            name: Distribution.of(self.portfolio.books.map(partial(_quantity, name=name)))
            .even_edges(AUTOMATIC_BANDS)
            .tolist()
            for name, each in self.portfolio.outline.attributes.items()
            if each.codes is None
        }
        return self.portfolio.changed(partial(_cut_at, edges=edges)) if edges else self.portfolio

    def ungrouped(self, segment: Segment) -> "Summaries":
        if segment not in self._made:
            self._made[segment] = Summaries(self, self.portfolio, (), segment)
        return self._made[segment]

    def _segment(self, check: BoundCheck) -> Segment:
        dataset, where = self.portfolio.outline.dataset, []
        place = self.loaded.document.place("checks", check.id, "where")
        for column, wanted in (check.spec.where or {}).items():
            codes = dataset.find_labels(column, dataset.common_labels(column), wanted, place)
            where.append((column, tuple(codes)))
        if not self.portfolio.headcount(segment := Segment(tuple(where))).rows:
            raise DataError(f"{place}: no row meets all of `where`. Widen it.")
        return segment


class Summaries:
    """One grouping of one segment."""

    def __init__(
        self, summariser: Summariser, portfolio: Portfolio, by: tuple[str, ...], segment: Segment
    ) -> None:
        self._summariser, self.policy = summariser, summariser.loaded.policy
        self.portfolio, self.by, self.segment = portfolio, by, segment
        self._shared: dict[Hashable, Any] = {}

    def __getstate__(self) -> dict[str, Any]:
        """A function that refers to this takes no rows or summaries to another machine."""
        return {k: v for k, v in vars(self).items() if k in ("policy", "by", "segment", "_formed")}

    @property
    def groups(self) -> Groups:
        """Formed when first asked for, which is refused for a quantity with no bands."""
        return self._formed[0]

    @property
    def included(self) -> Segment:
        """The rows of the segment that none of the grouping's attributes leaves out."""
        stating = {*self.segment.stating, *self.by} & self.portfolio.left_out[1].keys()
        return replace(self.segment, stating=tuple(sorted(stating)))

    @property
    def headcount(self) -> Headcount:
        """Of the included rows."""
        return self.portfolio.headcount(self.included)

    @property
    def is_estimated(self) -> bool:
        """If so, `groups` are only each row's likeliest, and must not be compared."""
        return any(self.policy.protected[name].is_estimated for name in self.by)

    @cached_property
    def observed(self) -> "Summaries":
        """The same rows, grouped by only those of the attributes that are not estimated."""
        by = tuple(name for name in self.by if not self.policy.protected[name].is_estimated)
        return Summaries(self._summariser, self.portfolio, by, self.included)

    @property
    def ungrouped(self) -> "Summaries":
        """The same rows as one group, whose summaries all groupings of those rows share."""
        return self._summariser.ungrouped(self.included)

    def regrouped(self, by: tuple[str, ...], among: Segment) -> "Summaries":
        """Another grouping of some rows. In it, a quantity with no bands is cut into fifths."""
        portfolio = self._summariser.banded if by else self.portfolio
        return Summaries(self._summariser, portfolio, by, among)

    def of_rows(self, book: Book, rows: Bools) -> "Summaries":
        """The same grouping of some rows of a book that is in memory, such as a sample."""
        summariser = Summariser(self._summariser.loaded, Portfolio.of(book))
        return Summaries(summariser, summariser.portfolio, self.by, Segment(among=lambda _: rows))

    def check_of(self, options: MetricOptions) -> BoundCheck:
        """The check that a metric is measuring, known by the options that it was given."""
        return next(each for each in self._summariser.loaded.checks if each.options is options)

    def mistake(self, options: MetricOptions, message: str) -> PolicyError:
        """An error that points to that check in the policy."""
        place = self._summariser.loaded.document.place("checks", self.check_of(options).id)
        return PolicyError(f"{place}: {message}")

    def total(
        self, sums: Callable[[Batch], Sequence[Array]], *, with_inputs: bool = False
    ) -> list[Floats]:
        """Add up what `sums` gives for each batch. How rows are batched must not matter.

        With the model's inputs, the batches have no score or decision.
        """
        return self.reduce(lambda batch: as_floats(sums(batch)), added, with_inputs=with_inputs)

    def reduce(
        self,
        summary: Callable[[Batch], Shared],
        merge: Callable[[Shared, Shared], Shared],
        *,
        with_inputs: bool = False,
    ) -> Shared:
        """As `total`, for summaries that are not sums. Both run on other threads or machines."""
        groups, coding = self._formed
        batches = partial(_batches, policy=self.policy, coding=coding, group_count=len(groups))
        books = self.portfolio.with_inputs if with_inputs else self.portfolio.books
        return books.reduce(lambda book: reduce(merge, map(summary, batches(book))), merge)

    @property
    def scores(self) -> Distribution:
        return self.ungrouped.shared(_scores)

    def of_each_part(self, values: Callable[[Batch], Shared]) -> Parts[Shared]:
        """For statistics that make their own passes. All of a part's rows are one batch."""
        coding = self._formed[1] if self.by else Coding((), self.segment, [])
        policy, group_count = self.policy, len(self.groups) if self.by else 1

        def of_book(book: Book) -> Shared:
            return values(next(_batches(book, policy, coding, group_count, book.dataset.size)))

        return self.portfolio.books.map(of_book)

    def shared(self, summary: Callable[..., Shared], *arguments: Hashable) -> Shared:
        """`summary(self, *arguments)`, worked out once however many checks ask."""
        key = (summary, arguments)
        if key not in self._shared:
            self._shared[key] = summary(self, *arguments)
        made: Shared = self._shared[key]
        return made

    @cached_property
    def _formed(self) -> tuple[Groups, Coding]:
        return form_groups(self.portfolio, self.by, self.segment)


def _scores(summaries: Summaries) -> Distribution:
    return Distribution.of(summaries.of_each_part(lambda batch: batch.score))


def _quantity(book: Book, name: str) -> Floats:
    quantity = book.attributes[name].quantity
    assert quantity is not None
    return quantity


def _cut_at(book: Book, edges: dict[str, list[float]]) -> Book:
    banded = {name: book.attributes[name].cut_at(each) for name, each in edges.items()}
    return replace(book, attributes=book.attributes | banded)


def _batches(
    book: Book, policy: Policy, coding: Coding, group_count: int, size: int | None = None
) -> Iterator[Batch]:
    codes, size = coding(book), size or BATCH_ROWS
    is_whole = codes.min() >= 0
    for start in range(0, len(codes), size):
        rows = slice(start, start + size)
        positions = rows if is_whole else start + np.flatnonzero(codes[rows] >= 0)
        yield Batch(book, policy, codes, group_count, positions)
