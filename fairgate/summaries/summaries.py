"""What a metric is given: one grouping's groups, and sums over its rows."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from fairgate.arrays import Array, Bools, Floats, Ints
from fairgate.data.book import Book
from fairgate.errors import DataError, PolicyError
from fairgate.extensions import MetricOptions
from fairgate.policy.binding import BoundCheck
from fairgate.policy.loading import LoadedPolicy
from fairgate.summaries.batch import Batch
from fairgate.summaries.groups import Groups, form_groups

BATCH_ROWS = 1 << 16

Shared = TypeVar("Shared")


class Summariser:
    """Hands out each grouping's summaries, so that checks on the same groups share them."""

    def __init__(self, loaded: LoadedPolicy, book: Book) -> None:
        self.loaded, self.book = loaded, book
        self._made: dict[Hashable, Summaries] = {}

    def summaries(self, check: BoundCheck, by: tuple[str, ...]) -> "Summaries":
        key = (by, repr(check.spec.where))
        if key not in self._made:
            self._made[key] = Summaries(self, self.book, by, self._segment(check))
        return self._made[key]

    @cached_property
    def score_order(self) -> Ints:
        """The one sort that all rank statistics share."""
        with np.errstate(divide="ignore", invalid="ignore"):
            everyone = np.zeros(self.book.dataset.size, np.int8)
            return np.argsort(Batch(self.book, self.loaded.policy, everyone, 1, slice(None)).score)

    @cached_property
    def banded_book(self) -> Book:
        banded = {name: each.with_bands() for name, each in self.book.attributes.items()}
        return replace(self.book, attributes=banded)

    def _segment(self, check: BoundCheck) -> Bools | None:
        dataset, rows = self.book.dataset, self.book.used
        place = self.loaded.document.place("checks", check.id, "where")
        for column, wanted in (check.spec.where or {}).items():
            labels = dataset.labels(column)
            matching = labels.rows_with(dataset.find_labels(column, labels, wanted, place))
            rows = matching if rows is None else rows & matching
        if rows is not None and not rows.any():
            raise DataError(f"{place}: no row meets all of `where`. Widen it.")
        return rows


class Summaries:
    """One grouping of one segment."""

    def __init__(
        self, summariser: Summariser, book: Book, by: tuple[str, ...], segment: Bools | None
    ) -> None:
        self._summariser, self._segment = summariser, segment
        self.policy, self.book, self.by = summariser.loaded.policy, book, by
        self._shared: dict[Hashable, Any] = {}

    @property
    def groups(self) -> Groups:
        """Formed when first asked for, which is refused for a quantity with no bands."""
        return self._formed[0]

    @property
    def segment(self) -> Bools:
        """The book's rows that count and that meet the check's `where`."""
        return np.ones(self.book.dataset.size, bool) if self._segment is None else self._segment

    @property
    def included(self) -> Bools:
        """Those of the segment that no attribute leaves out."""
        rows = self.segment
        for name in self.by:
            if (attribute := self.book.attributes[name]).left_out:
                rows = rows & attribute.kept
        return rows

    @property
    def is_estimated(self) -> bool:
        """If so, `groups` are only each row's likeliest, and must not be compared."""
        return any(self.policy.protected[name].is_estimated for name in self.by)

    @cached_property
    def observed(self) -> "Summaries":
        """The same rows, grouped by only those of the attributes that are not estimated."""
        by = tuple(name for name in self.by if not self.policy.protected[name].is_estimated)
        return Summaries(self._summariser, self.book, by, self.included)

    def regrouped(self, by: tuple[str, ...], among: Bools) -> "Summaries":
        """Another grouping of some rows. In it, a quantity with no bands is cut into fifths."""
        book = self._summariser.banded_book if by else self.book
        return Summaries(self._summariser, book, by, among)

    def check_of(self, options: MetricOptions) -> BoundCheck:
        """The check that a metric is measuring, known by the options that it was given."""
        return next(each for each in self._summariser.loaded.checks if each.options is options)

    def mistake(self, options: MetricOptions, message: str) -> PolicyError:
        """An error that points to that check in the policy."""
        place = self._summariser.loaded.document.place("checks", self.check_of(options).id)
        return PolicyError(f"{place}: {message}")

    def total(self, sums: Callable[[Batch], Sequence[Array]]) -> list[Floats]:
        """Add up what `sums` gives for each batch. How rows are batched must not matter."""
        totals: list[Floats] = []
        is_whole = self.groups.rows.sum() == len(self._codes)
        for start in range(0, len(self._codes), BATCH_ROWS):
            rows = slice(start, start + BATCH_ROWS)
            parts = sums(
                self._batch(rows if is_whole else start + np.flatnonzero(self._codes[rows] >= 0))
            )
            totals = totals or [np.zeros(np.shape(part)) for part in parts]
            for total, part in zip(totals, parts, strict=True):
                total += part
        return totals

    def shared(self, summary: Callable[..., Shared], *arguments: Hashable) -> Shared:
        """`summary(self, *arguments)`, worked out once however many checks ask."""
        key = (summary, arguments)
        if key not in self._shared:
            self._shared[key] = summary(self, *arguments)
        made: Shared = self._shared[key]
        return made

    def in_score_order(self) -> Batch:
        """All the rows, from the lowest score to the highest, for rank statistics."""
        order = self._summariser.score_order
        return self._batch(order[self._codes[order] >= 0])

    @cached_property
    def _formed(self) -> tuple[Groups, Ints]:
        return form_groups(self.book, self.by, self._segment)

    @property
    def _codes(self) -> Ints:
        return self._formed[1]

    def _batch(self, positions: slice | Ints) -> Batch:
        return Batch(self.book, self.policy, self._codes, len(self.groups), positions)
